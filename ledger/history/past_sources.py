"""What has been read over all runs, and which hosts fail."""

from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement
from sqlalchemy.dialects.postgresql import aggregate_order_by
from sqlalchemy.orm import Mapped
from sqlmodel import col, desc, func, literal_column, select, true

from ledger.database import Sql
from ledger.history.conditions import has_words, under_domain, within
from ledger.history.filters import ALWAYS, Period, row_limit
from ledger.history.results import FailingHost, PastSource
from ledger.session import read_rows
from ledger.tables.views import FetchesView, SourcesView

_EMPTY_ARRAY: ColumnElement[Any] = literal_column("'{}'")


def read(
    db: Sql,
    text: str = "",
    *,
    run_id: UUID | None = None,
    domain: str | None = None,
    period: Period = ALWAYS,
    cited: bool = False,
    limit: int | None = None,
) -> list[PastSource]:
    """One for each URL or file, the last read first. The filters choose them; the counts are over all runs."""
    source = SourcesView
    url, received_at, is_cited = col(source.url), col(source.received_at), col(source.cited)
    urls = select(url).where(source.state == "read").group_by(url).order_by(func.max(received_at).desc(), url)

    wanted = urls.where(
        *under_domain(col(source.host), domain), *within(received_at, period), *has_words(col(source.title), url, text)
    )
    if cited:
        wanted = wanted.where(is_cited)
    if run_id:
        wanted = wanted.where(source.run_id == run_id)
    chosen = wanted.limit(row_limit(limit)).cte("chosen")

    citing_slugs = func.array_agg(col(source.slug).distinct()).filter(is_cited)
    citing_ids = _newest_first(col(source.run_id), received_at).filter(is_cited)
    totals = urls.join(chosen, chosen.c.url == url).add_columns(
        func.max(source.site).label("site"),
        _newest_first(col(source.title), received_at)[1].label("title"),
        func.max(func.coalesce(source.fetched_at, received_at)).label("last_read_at"),
        func.count(col(source.run_id).distinct()).label("runs"),
        func.coalesce(citing_slugs, _EMPTY_ARRAY).label("cited_by"),
        func.coalesce(citing_ids, _EMPTY_ARRAY).label("cited_by_ids"),
    )
    return read_rows(db, PastSource, totals)


def failing(
    db: Sql, *, domain: str | None = None, period: Period = ALWAYS, limit: int | None = None
) -> list[FailingHost]:
    """Hosts with a failed request, by how many have failed since the last that did not."""
    host, fetched_at, error = col(FetchesView.host), col(FetchesView.fetched_at), col(FetchesView.error)
    wanted = [*under_domain(host, domain), *within(fetched_at, period)]
    last_success = func.max(fetched_at).filter(error == "").label("last_success_at")
    hosts = select(host, func.count().label("requests"), last_success).where(*wanted).group_by(host).cte("hosts")
    failures = (
        select(*hosts.c)
        .add_columns(
            func.count().label("failures"),
            func.count().filter(func.coalesce(fetched_at > hosts.c.last_success_at, true())).label("failures_in_a_row"),
            func.max(fetched_at).label("last_failure_at"),
            _newest_first(error, fetched_at)[1].label("last_error"),
        )
        .join_from(hosts, FetchesView, hosts.c.host == host)
        .where(error != "", *within(fetched_at, period))
        .group_by(*hosts.c)
        .order_by(desc("failures_in_a_row"), desc("failures"), hosts.c.host)
    )
    return read_rows(db, FailingHost, failures.limit(row_limit(limit)))


def _newest_first(value: Mapped[Any], moment: Mapped[Any]) -> Any:
    """A group's values as an array, which counts from 1."""
    return func.array_agg(aggregate_order_by(value, moment.desc()))
