"""Run a user's own SQL so that it changes nothing.

A read-only transaction is not enough: the ledger's user may be a superuser, whose functions end sessions and write
files in one. So Postgres first parses the text as the body of a view, which admits a single query and runs nothing,
and the functions in that parse tree are looked at.
"""

import re
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg import errors

from ledger.database import Database, DatabaseDownError
from queue_specs.errors import InputError, NightdeskError

_AS_A_VIEW = "CREATE TEMPORARY VIEW asked AS SELECT FROM (\n"
_AS_A_CURSOR = "DECLARE asked NO SCROLL CURSOR FOR\n"
_LONGEST_TIMEOUT = 86_400
_HARMLESS = (
    "bernoulli clock_timestamp gen_random_uuid pg_database_size pg_indexes_size pg_relation_size pg_sleep "
    "pg_table_size pg_total_relation_size random system timeofday"
).split()
_VOLATILE_FUNCTIONS = r"""
    SELECT DISTINCT proname FROM pg_rewrite,
        regexp_matches(ev_action::text, ':(?:funcid|opfuncid|aggfnoid|winfnoid) (\d+)', 'g') AS used, pg_proc
    WHERE ev_class = 'pg_temp.asked'::regclass AND pg_proc.oid = used[1]::oid AND provolatile = 'v'
      AND NOT (pronamespace = 'pg_catalog'::regnamespace AND proname = ANY(%s))"""
_ONLY_READS = "`sql` only reads, and takes one SELECT, WITH, TABLE or VALUES. For more, use `nightdesk db -- psql`."


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: list[dict[str, Any]]


def ask(db: Database, text: str, *, timeout: float, limit: int | None = None) -> QueryResult:
    if not 0 < timeout <= _LONGEST_TIMEOUT:
        raise InputError(f"'timeout': {timeout} is out of range. Give seconds, above 0 and up to {_LONGEST_TIMEOUT}.")
    query = _without_last_semicolon(text)
    if not query.strip():
        raise InputError('There is no query. Try: nightdesk sql "SELECT slug, status FROM runs"')
    if re.search("[\x00\ud800-\udfff]", query):
        raise InputError("The query is not valid UTF-8 text. Correct its encoding.")
    try:
        with db.connect() as connection:
            connection.execute(f"SET statement_timeout = {max(1, round(timeout * 1000))}")
            _refuse_side_effects(connection, query)
            connection.read_only = True
            with connection.transaction(force_rollback=True):
                connection.execute(f"{_AS_A_CURSOR}{query}", prepare=True)
                cursor = connection.execute(f"FETCH {limit if limit and limit < 2**31 else 'ALL'} FROM asked")
                columns = _distinct([column.name for column in cursor.description or []])
                return QueryResult(columns, [dict(zip(columns, map(_plain, row), strict=True)) for row in cursor])
    except errors.QueryCanceled:
        raise NightdeskError(f"The query took more than {timeout:g} s. Narrow it, or raise --timeout.") from None
    except errors.ReadOnlySqlTransaction as error:
        raise InputError(f"{error.diag.message_primary}. {_ONLY_READS}") from None
    except psycopg.Error as error:
        if isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08").startswith(("08", "57")):
            raise DatabaseDownError("The database went away during the query. Try again.") from None
        raise InputError(_explained(error)) from None


def _without_last_semicolon(text: str) -> str:
    body, semicolon, rest = text.rpartition(";")
    return body if semicolon and not re.sub(r"--.*|(?s:/\*.*?\*/)", "", rest).strip() else text


def _refuse_side_effects(connection: psycopg.Connection[Any], query: str) -> None:
    with connection.transaction(force_rollback=True):
        try:
            # Prepared, because only then does Postgres refuse a second statement.
            connection.execute(f"{_AS_A_VIEW}{query}\n) AS query", prepare=True)
        except (errors.SyntaxError, errors.FeatureNotSupported) as error:
            raise InputError(_misworded(error, query)) from None
        if names := sorted(name for (name,) in connection.execute(_VOLATILE_FUNCTIONS, [_HARMLESS])):
            raise InputError(f"{names[0]}() may change something. {_ONLY_READS}")


def _misworded(error: psycopg.Error, query: str) -> str:
    if not re.match(r"(?is)(?>(\s|\(|--[^\n]*\n|/\*.*?\*/)*)(select|with|table|values)\b", query):
        return f"That is not a query. {_ONLY_READS}"
    offset = int(error.diag.statement_position or 0) - len(_AS_A_VIEW) - 1
    if offset >= len(query):
        return "The query ends too early. Complete it."
    # An unclosed quote is echoed to the end of the text, which takes in our own closing bracket.
    cause = str(error.diag.message_primary).replace("\n) AS query", "")
    line = query.count("\n", 0, max(offset, 0)) + 1
    return f"Line {line} of the query: {cause}. {_ONLY_READS}"


def _explained(error: psycopg.Error) -> str:
    remedy = error.diag.message_hint or "`nightdesk sql --views` lists the views and their columns."
    return f"The query failed: {error.diag.message_primary or error}. {remedy}"


def _distinct(names: list[str]) -> list[str]:
    """A second `id` becomes `id_2`, so that no column is lost."""
    taken: list[str] = []
    for name in names:
        free, number = name, 1
        while free in taken or (free != name and free in names):
            number += 1
            free = f"{name}_{number}"
        taken.append(free)
    return taken


def _plain(value: Any) -> Any:
    return f"\\x{value.hex()}" if isinstance(value, bytes) else value
