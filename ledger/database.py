"""Connections to Postgres. Every query in the ledger takes an `Sql`: the database, or a transaction in it.

It speaks to the driver itself: importing SQLAlchemy would take a third of every process's start. `ledger.session`
lends these connections to SQLModel.
"""

import json
import logging
import os
import re
import threading
import time
from abc import ABC, abstractmethod
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from typing import Any, Protocol, TypeVar

import psycopg
from psycopg.adapt import Dumper
from psycopg.pq import ExecStatus, TransactionStatus
from psycopg.types.string import StrDumperUnknown

from queue_specs.errors import NightdeskError

T = TypeVar("T")
Connection = psycopg.Connection[Any]
log = logging.getLogger(__name__)

_SURROGATE = re.compile("[\ud800-\udfff]")
_PARAMETER = re.compile(r"(?<![:\w]):(\w+)")
# A frozen or cut-off client must not keep a run's row locked, nor hang on a dead socket.
_CONNECTION_OPTIONS: dict[str, Any] = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "tcp_user_timeout": 20_000,
    "client_encoding": "utf8",
}
_SESSION = """SET idle_in_transaction_session_timeout = '15s'; SET timezone = 'UTC'; SET jit = off;
              SET default_transaction_isolation = 'read committed'"""


class DatabaseDownError(NightdeskError):
    pass


class Row(Protocol):
    """A named tuple of a result's columns."""

    def __getattr__(self, column: str) -> Any: ...

    def __getitem__(self, position: int) -> Any: ...

    def __iter__(self) -> Iterator[Any]: ...

    def _asdict(self) -> dict[str, Any]: ...


def _storable(text: str) -> bytes:
    """Pages and models can send characters that Postgres refuses; one must not cost a run."""
    text = text.replace("\0", "\ufffd")
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text).encode()


class _TextDumper(StrDumperUnknown):
    def dump(self, obj: str) -> bytes:
        return _storable(obj)


class _JsonDumper(Dumper):
    """It names no type, so that it suits both `json` and `jsonb`."""

    def dump(self, obj: dict[str, Any]) -> bytes:
        return json.dumps(obj, default=str).encode()


@lru_cache(maxsize=512)
def _for_the_driver(statement: str) -> str:
    return _PARAMETER.sub(r"%(\1)s", statement.replace("%", "%%"))


@lru_cache(maxsize=512)
def _row_maker(names: tuple[bytes, ...]) -> Callable[[tuple[Any, ...]], Any]:
    return namedtuple("Row", [name.decode() for name in names], rename=True)._make  # type: ignore[attr-defined,no-any-return]


class Sql(ABC):
    """Statements take their values as `:name`."""

    @abstractmethod
    def with_connection(self, work: Callable[[Connection], T]) -> T: ...

    def rows(self, statement: str, /, **values: Any) -> Sequence[Row]:
        def ask(connection: Connection) -> list[Row]:
            cursor = connection.execute(_for_the_driver(statement), values)
            result = cursor.pgresult
            if result is None or result.status != ExecStatus.TUPLES_OK:
                return []
            return list(map(_row_maker(tuple(map(result.fname, range(result.nfields)))), cursor.fetchall()))

        return self.with_connection(ask)

    def row(self, statement: str, /, **values: Any) -> Row | None:
        rows = self.rows(statement, **values)
        return rows[0] if rows else None

    def value(self, statement: str, /, **values: Any) -> Any:
        row = self.row(statement, **values)
        return row[0] if row else None

    def execute(self, statement: str, /, **values: Any) -> int:
        """Returns the number of rows changed."""
        return self.with_connection(lambda connection: connection.execute(_for_the_driver(statement), values).rowcount)

    def insert(self, table: str, rows: Sequence[Mapping[str, Any]], *, keep_existing: bool = False) -> None:
        """Every row has the same columns."""
        if not rows:
            return
        columns, values = ", ".join(f'"{name}"' for name in rows[0]), ", ".join(f":{name}" for name in rows[0])
        statement = f'INSERT INTO "{table}" ({columns}) VALUES ({values}){" ON CONFLICT DO NOTHING" * keep_existing}'
        if len(rows) == 1:  # the driver's way with many rows costs more than it saves
            self.execute(statement, **rows[0])
        else:
            self.with_connection(lambda connection: connection.cursor().executemany(_for_the_driver(statement), rows))


class Transaction(Sql):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def with_connection(self, work: Callable[[Connection], T]) -> T:
        return work(self._connection)

    def savepoint(self) -> AbstractContextManager[object]:
        """An exception undoes what was done inside, and the transaction goes on."""
        return self._connection.transaction()

    def allow_pause(self, seconds: float) -> None:
        """For work between its statements that may take longer than the session's usual limit."""
        self.execute("SELECT set_config('idle_in_transaction_session_timeout', :it, true)", it=f"{int(seconds)}s")

    def lock(self, name: str) -> None:
        """Wait for a lock that lasts until the transaction ends."""
        self.execute("SELECT pg_advisory_xact_lock(hashtext(:name))", name=f"nightdesk {name}")


class _Pool:
    """Unlike the driver's own pool it runs no threads, so it survives a fork and gives the cause of a refusal."""

    def __init__(self, connect: Callable[[], Connection], size: int) -> None:
        self.pid, self._connect = os.getpid(), connect
        self._turns, self._idle = threading.Semaphore(size), list[Connection]()

    @contextmanager
    def lend(self) -> Iterator[Connection]:
        with self._turns:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                yield connection
            finally:
                if connection.pgconn.transaction_status == TransactionStatus.IDLE:
                    self._idle.append(connection)
                else:
                    if connection.broken:  # what cut off this one has probably cut off all
                        self.empty()
                    connection.close()

    def empty(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()


class Database(Sql):
    """Each statement commits by itself and holds a connection only while it runs.

    During an outage it is tried again for `patience` seconds. A commit can succeed while its reply is lost,
    so every statement and transaction must be safe to run twice.
    """

    def __init__(self, url: str, *, patience: float = 5, connections: int = 8) -> None:
        self.url = re.sub(r"^postgres(ql)?(\+\w+)?://", "postgresql://", url)
        self.patience, self._connections = patience, connections
        self._pool = _Pool(self.connect, connections)

    def connect(self) -> Connection:
        """A connection outside the pool, for LISTEN or COPY."""
        connection = psycopg.connect(self.url, autocommit=True, **_CONNECTION_OPTIONS)
        connection.adapters.register_dumper(str, _TextDumper)
        connection.adapters.register_dumper(dict, _JsonDumper)
        connection.execute(_SESSION)
        return connection

    def transact(self, work: Callable[[Transaction], T]) -> T:
        def in_transaction(connection: Connection) -> T:
            with connection.transaction():
                result = work(Transaction(connection))
                if connection.broken:  # the driver would leave without a commit, and without a word
                    raise psycopg.OperationalError("the connection is lost")
            return result

        return self.with_connection(in_transaction)

    def close(self) -> None:
        self._own_pool().empty()

    def _own_pool(self) -> _Pool:
        if self._pool.pid != os.getpid():  # a forked child must not share its parent's sockets
            self._pool = _Pool(self.connect, self._connections)
        return self._pool

    def with_connection(self, work: Callable[[Connection], T]) -> T:
        def attempt() -> T:
            with self._own_pool().lend() as connection:
                return work(connection)

        return self.patiently(attempt)

    def patiently(self, attempt: Callable[[], T]) -> T:
        give_up, pause = time.monotonic() + self.patience, 0.05
        while True:
            try:
                return attempt()
            except psycopg.Error as error:
                if not may_pass(error):
                    raise
                cause = str(error).strip().partition("\n")[0]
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
    if not isinstance(error, psycopg.Error):
        return False
    if error.sqlstate is None:
        return isinstance(error, psycopg.OperationalError | psycopg.InterfaceError)
    return error.sqlstate.startswith(("08", "40", "53", "57P", "25P03"))
