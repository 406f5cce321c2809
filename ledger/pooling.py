"""Notice a pooler that lends server connections by the transaction, such as PgBouncer in that mode."""

from ledger.database import Connection, Database
from queue_specs.errors import NightdeskError


def refuse_transaction_pooling(db: Database) -> None:
    """Behind one, `SET`, `LISTEN` and prepared statements end up in other clients' sessions, or are lost."""
    if db.patiently(lambda: _sessions_are_shared(db)):
        raise NightdeskError(
            "NIGHTDESK_DATABASE_URL leads to a pooler in transaction mode, such as PgBouncer, where Nightdesk's "
            "sessions would be mixed up. Point it at Postgres itself, or at a pool with pool_mode = session."
        )


def _sessions_are_shared(db: Database) -> bool:
    """Two clients that have sessions of their own keep one server process each."""
    with db.connect() as first, db.connect() as second:
        firsts, seconds = ({_process(client) for _ in range(3)} for client in (first, second))
    return len(firsts) > 1 or len(seconds) > 1 or firsts == seconds


def _process(connection: Connection) -> object:
    return connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
