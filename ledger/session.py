"""SQLModel's sessions, on the connections of a `Database` and with its patience and errors."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from pydantic import BaseModel
from sqlalchemy import NullPool, Select, exc
from sqlmodel import Session, SQLModel, create_engine
from sqlmodel.sql.expression import SelectOfScalar

from ledger.database import Connection, Sql

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)
AnySelect = Select[*tuple[Any, ...]]


class _Borrowed:
    """A connection that SQLAlchemy may query, but whose transaction and life remain its lender's."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def _leave_to_lender(self, *_: object) -> None:
        pass

    commit = rollback = close = add_notice_handler = _leave_to_lender


_borrowed: ContextVar[_Borrowed] = ContextVar("borrowed")
# One engine serves every database, since it holds no connections: only the statements that it has compiled.
_ENGINE = create_engine(
    "postgresql+psycopg://", creator=lambda: _borrowed.get(), poolclass=NullPool, use_native_hstore=False
)


def in_session(db: Sql, read: Callable[[Session], T]) -> T:
    """On a `Database`, `read` is called again after an outage. On a `Transaction`, it reads inside it."""

    def on(connection: Connection) -> T:
        lent = _borrowed.set(_Borrowed(connection))
        try:
            with Session(_ENGINE) as session:
                return read(session)
        except exc.DBAPIError as error:  # an outage is known by the driver's own errors
            raise error.orig or error from None
        finally:
            _borrowed.reset(lent)

    return db.with_connection(on)


def read_rows(db: Sql, model: type[Model], statement: AnySelect) -> list[Model]:
    """Each row as a `model`, whose fields are the statement's columns."""
    rows = in_session(db, lambda session: session.connection().execute(statement).all())
    names = statement.selected_columns.keys()
    return [model.model_validate(dict(zip(names, row, strict=True))) for row in rows]


def read_values(db: Sql, statement: SelectOfScalar[T]) -> list[T]:
    """The rows of a statement that has one column."""
    return in_session(db, lambda session: list(session.exec(statement)))


def select_fields(model: type[BaseModel], table: type[SQLModel]) -> AnySelect:
    """Select those fields of `model` that are columns of a table or view."""
    return Select(*(getattr(table, name) for name in model.model_fields if name in table.model_fields))
