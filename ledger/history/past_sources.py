"""What has been read over all runs, and which hosts fail."""

from uuid import UUID

from ledger.database import Sql
from ledger.history import words
from ledger.history.filters import ALWAYS, Period, Row, Where, domain_of, row_limit, select

_UNDER_DOMAIN = "right('.' || host, length(:domain) + 1) = '.' || :domain"


def read(
    db: Sql,
    text: str = "",
    *,
    run_id: UUID | None = None,
    domain: str | None = None,
    period: Period = ALWAYS,
    cited: bool = False,
    limit: int | None = None,
) -> list[Row]:
    """One row for each URL or file, the last read first. The filters choose them; the counts are over all runs."""
    where = Where(["state = 'read'", *(["cited"] if cited else [])])
    where.add("run_id = :run", run=run_id)
    where.add(_UNDER_DOMAIN, domain=None if domain is None else domain_of(domain))
    where.within("received_at", period)
    for number, pattern in enumerate(words.patterns(text)):
        where.add(f"(title || ' ' || url) ~ :word{number}", **{f"word{number}": pattern})
    return select(
        db,
        f"""WITH chosen AS (
                SELECT url FROM sources WHERE {where} GROUP BY url ORDER BY max(received_at) DESC, url LIMIT :limit)
            SELECT url, max(site) AS site, (array_agg(title ORDER BY received_at DESC))[1] AS title,
                   max(coalesce(fetched_at, received_at)) AS last_read_at, count(DISTINCT run_id) AS runs,
                   coalesce(array_agg(DISTINCT slug) FILTER (WHERE cited), '{{}}') AS cited_by,
                   coalesce(array_agg(run_id ORDER BY received_at DESC) FILTER (WHERE cited), '{{}}') AS cited_by_ids
            FROM chosen JOIN sources USING (url) WHERE state = 'read'
            GROUP BY url ORDER BY max(received_at) DESC, url""",
        limit=row_limit(limit),
        **where.values,
    )


def failing(db: Sql, *, domain: str | None = None, period: Period = ALWAYS, limit: int | None = None) -> list[Row]:
    """Hosts with a failed request, by how many have failed since the last that did not."""
    where = Where()
    where.add(_UNDER_DOMAIN, domain=None if domain is None else domain_of(domain))
    where.within("fetched_at", period)
    return select(
        db,
        f"""WITH hosts AS (
                SELECT host, count(*) AS requests, max(fetched_at) FILTER (WHERE error = '') AS last_success_at
                FROM fetches WHERE {where} GROUP BY host)
            SELECT host, requests, count(*) AS failures,
                   count(*) FILTER (WHERE coalesce(fetched_at > last_success_at, true)) AS failures_in_a_row,
                   max(fetched_at) AS last_failure_at, last_success_at,
                   (array_agg(error ORDER BY fetched_at DESC))[1] AS last_error
            FROM hosts JOIN fetches USING (host) WHERE error <> '' AND {where}
            GROUP BY host, requests, last_success_at
            ORDER BY failures_in_a_row DESC, failures DESC, host LIMIT :limit""",
        limit=row_limit(limit),
        **where.values,
    )
