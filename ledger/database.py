"""Connections to Postgres. Every query in the ledger takes an `Sql`: the database, or a transaction in it."""

import json
import logging
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import psycopg
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Connection, Engine, Executable, Row, create_engine, exc, insert, text
from sqlalchemy.dialects.postgresql import insert as upsert

from queue_specs.errors import NightdeskError

T = TypeVar("T")
log = logging.getLogger(__name__)

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_statement = lru_cache(maxsize=512)(text)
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


class Sql(ABC):
    @abstractmethod
    def _run(self, work: Callable[[Connection], T]) -> T: ...

    def rows(self, statement: str | Executable, /, **values: Any) -> Sequence[Row[Any]]:
        query = _statement(statement) if isinstance(statement, str) else statement
        return self._run(lambda connection: connection.execute(query, values).all())

    def row(self, statement: str | Executable, /, **values: Any) -> Row[Any] | None:
        rows = self.rows(statement, **values)
        return rows[0] if rows else None

    def value(self, statement: str | Executable, /, **values: Any) -> Any:
        row = self.row(statement, **values)
        return row[0] if row else None

    def execute(self, statement: str | Executable, /, **values: Any) -> int:
        """Returns the number of rows changed."""
        query = _statement(statement) if isinstance(statement, str) else statement
        return self._run(lambda connection: connection.execute(query, values).rowcount)

    def insert(self, table: type, rows: Sequence[Mapping[str, Any]], *, keep_existing: bool = False) -> None:
        if rows:
            query = upsert(table).on_conflict_do_nothing() if keep_existing else insert(table)
            self._run(lambda connection: connection.execute(query, rows))


class Transaction(Sql):
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def _run(self, work: Callable[[Connection], T]) -> T:
        return work(self.connection)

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
        if self._pid != os.getpid():  # a forked child must not share its parent's sockets
            self._engine.dispose(close=False)
            self._pid = os.getpid()
        give_up, pause = time.monotonic() + self.patience, 0.05
        while True:
            try:
                with self._engine.connect() as connection:
                    return work(connection)
            except exc.DBAPIError as error:
                if not _may_pass(error):
                    raise
                cause = str(error.orig).strip().splitlines()[0]
                if time.monotonic() >= give_up:
                    raise DatabaseDownError(
                        f"The database does not answer ({cause}). Start it, or correct NIGHTDESK_DATABASE_URL."
                    ) from None
                if pause == 0.8:
                    log.warning("waiting for the database: %s", cause)
                time.sleep(pause)
                pause = min(pause * 2, 1.0)


def _may_pass(error: exc.DBAPIError) -> bool:
    """A lost connection, a deadlock, a full disk or a server that is starting or stopping."""
    state = getattr(error.orig, "sqlstate", None)
    if state is None:
        return error.connection_invalidated or isinstance(error, exc.OperationalError)
    return bool(state.startswith(("08", "40", "53", "57P", "25P03")))
