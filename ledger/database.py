"""Connections to Postgres. Every query in the ledger takes an `Sql`: the database, or a transaction in it."""

import json
import logging
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cache, lru_cache
from typing import Any, TypeVar

import psycopg
from psycopg.pq import ExecStatus
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import (
    Connection,
    Engine,
    Insert,
    PoolProxiedConnection,
    Row,
    create_engine,
    exc,
    insert,
    make_url,
    text,
)
from sqlalchemy.dialects import postgresql
from sqlalchemy.engine import result_tuple

from queue_specs.errors import NightdeskError

T = TypeVar("T")
log = logging.getLogger(__name__)

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_DIALECT = make_url("postgresql+psycopg://").get_dialect()(paramstyle="pyformat")  # type: ignore[call-arg]
# A frozen or cut-off client must not keep a run's row locked, nor hang on a dead socket.
_CONNECTION_OPTIONS: dict[str, Any] = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "tcp_user_timeout": 20_000,
    "client_encoding": "utf8",
}
_SESSION = "SET idle_in_transaction_session_timeout = '15s'; SET timezone = 'UTC'; SET jit = off"


class DatabaseDownError(NightdeskError):
    pass


class _StorableText(StrDumperUnknown):
    """Pages and models can send characters that Postgres refuses; one must not cost a run."""

    def dump(self, obj: str) -> bytes:
        return _UNSTORABLE.sub("\ufffd", obj).encode()


@lru_cache(maxsize=512)
def _for_the_driver(statement: str) -> str:
    return str(text(statement).compile(dialect=_DIALECT))


@lru_cache(maxsize=512)
def _row_maker(names: tuple[bytes, ...]) -> Callable[[Iterable[Any]], Row[Any]]:
    return result_tuple([name.decode() for name in names])


@cache
def _insert(table: Any, keep_existing: bool) -> Insert:
    into = table.__table__
    return postgresql.insert(into).on_conflict_do_nothing().inline() if keep_existing else insert(into).inline()


def _execute(pooled: PoolProxiedConnection, statement: str, values: Mapping[str, Any]) -> tuple[list[Row[Any]], int]:
    """The rows, and how many were changed. It goes straight to the driver, at half the cost of SQLAlchemy's way."""
    driver: Any = pooled.driver_connection
    try:
        cursor = driver.execute(_for_the_driver(statement), values)
    except psycopg.Error as error:
        if lost := driver.closed:
            pooled.invalidate(error, soft=True)
        raise exc.DBAPIError.instance(statement, None, error, psycopg.Error, connection_invalidated=lost) from None
    result = cursor.pgresult
    if result.status != ExecStatus.TUPLES_OK:
        return [], cursor.rowcount
    make = _row_maker(tuple(map(result.fname, range(result.nfields))))
    return list(map(make, cursor.fetchall())), cursor.rowcount


class Sql(ABC):
    """Statements take their values as `:name`."""

    @abstractmethod
    def _run(self, work: Callable[[Connection], T]) -> T: ...

    @abstractmethod
    def _ask(self, statement: str, values: Mapping[str, Any]) -> tuple[list[Row[Any]], int]: ...

    def rows(self, statement: str, /, **values: Any) -> Sequence[Row[Any]]:
        return self._ask(statement, values)[0]

    def row(self, statement: str, /, **values: Any) -> Row[Any] | None:
        rows = self.rows(statement, **values)
        return rows[0] if rows else None

    def value(self, statement: str, /, **values: Any) -> Any:
        row = self.row(statement, **values)
        return row[0] if row else None

    def execute(self, statement: str, /, **values: Any) -> int:
        """Returns the number of rows changed."""
        return self._ask(statement, values)[1]

    def insert(self, table: type, rows: Sequence[Mapping[str, Any]], *, keep_existing: bool = False) -> None:
        if rows:
            self._run(lambda connection: connection.execute(_insert(table, keep_existing), rows))


class Transaction(Sql):
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def _run(self, work: Callable[[Connection], T]) -> T:
        return work(self.connection)

    def _ask(self, statement: str, values: Mapping[str, Any]) -> tuple[list[Row[Any]], int]:
        return _execute(self.connection.connection, statement, values)

    def lock(self, name: str) -> None:
        """Wait for a lock that lasts until the transaction ends."""
        self.execute("SELECT pg_advisory_xact_lock(hashtext(:name))", name=f"nightdesk {name}")


class Database(Sql):
    """Each statement commits by itself and holds a connection only while it runs.

    During an outage it is tried again for `patience` seconds. A commit can succeed while its reply is lost,
    so every statement and transaction must be safe to run twice.
    """

    def __init__(self, url: str, *, patience: float = 5, connections: int = 8) -> None:
        self.url = re.sub(r"^postgres(ql)?(\+\w+)?://", "postgresql://", url)
        self.patience = patience
        self._engine: Engine = create_engine(
            "postgresql+psycopg://",
            creator=self.connect,
            isolation_level="AUTOCOMMIT",
            pool_size=connections,
            max_overflow=0,
            pool_timeout=None,
            pool_reset_on_return=None,
            pool_use_lifo=True,
            hide_parameters=True,
            use_native_hstore=False,
            json_serializer=lambda value: json.dumps(value, default=str),
        )
        self._pid = os.getpid()

    def connect(self) -> psycopg.Connection[Any]:
        """A connection outside the pool, for LISTEN or COPY."""
        connection = psycopg.connect(self.url, autocommit=True, **_CONNECTION_OPTIONS)
        connection.adapters.register_dumper(str, _StorableText)
        connection.execute(_SESSION)
        return connection

    def transact(self, work: Callable[[Transaction], T]) -> T:
        def in_transaction(connection: Connection) -> T:
            with connection.execution_options(isolation_level="READ COMMITTED").begin():
                return work(Transaction(connection))

        return self._run(in_transaction)

    def close(self) -> None:
        self._engine.dispose()

    def _run(self, work: Callable[[Connection], T]) -> T:
        def attempt() -> T:
            with self._engine.connect() as connection:
                return work(connection)

        return self._patiently(attempt)

    def _ask(self, statement: str, values: Mapping[str, Any]) -> tuple[list[Row[Any]], int]:
        def attempt() -> tuple[list[Row[Any]], int]:
            with closing(self._engine.raw_connection()) as pooled:
                return _execute(pooled, statement, values)

        return self._patiently(attempt)

    def _patiently(self, attempt: Callable[[], T]) -> T:
        if self._pid != os.getpid():  # a forked child must not share its parent's sockets
            self._engine.dispose(close=False)
            self._pid = os.getpid()
        give_up, pause = time.monotonic() + self.patience, 0.05
        while True:
            try:
                return attempt()
            except (exc.DBAPIError, psycopg.Error) as error:
                if not may_pass(error):
                    raise
                cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
                if time.monotonic() >= give_up:
                    raise DatabaseDownError(
                        f"The database does not answer ({cause}). Start it, or correct NIGHTDESK_DATABASE_URL."
                    ) from None
                if pause == 0.8:
                    log.warning("waiting for the database: %s", cause)
                time.sleep(pause)
                pause = min(pause * 2, 1.0)


def may_pass(error: Exception) -> bool:
    """A lost connection, a deadlock, a full disk or a server that is starting or stopping."""
    cause = getattr(error, "orig", error)
    if not isinstance(cause, psycopg.Error):
        return False
    if cause.sqlstate is None:
        return isinstance(cause, psycopg.OperationalError | psycopg.InterfaceError)
    return cause.sqlstate.startswith(("08", "40", "53", "57P", "25P03"))
