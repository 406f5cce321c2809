"""The short listings: standing plans, what the webhook has not taken, and the views."""

from sqlalchemy.dialects.postgresql import REGCLASS, aggregate_order_by
from sqlmodel import Text, and_, case, cast, col, column, func, or_, select, table

from ledger.database import Sql
from ledger.history.results import StandingPlanSummary, UndeliveredNotice, ViewColumns
from ledger.session import read_rows, select_fields
from ledger.tables.standing import Notice, NoticeMark
from ledger.tables.views import StandingPlansView

_RELATIONS = table("pg_class", column("oid"), column("relname"), column("relkind"), column("relnamespace"))
_ATTRIBUTES = table("pg_attribute", column("attrelid"), column("attname"), column("attnum"))


def standing_plans(db: Sql) -> list[StandingPlanSummary]:
    """The next to run comes first."""
    plans = select_fields(StandingPlanSummary, StandingPlansView)
    return read_rows(db, StandingPlanSummary, plans.order_by(col(StandingPlansView.next_at), StandingPlansView.slug))


def undelivered_notices(db: Sql) -> list[UndeliveredNotice]:
    """Those still being tried, and the latest if it was given up. Newest first."""
    is_pending = col(Notice.status) == "pending"
    is_latest = Notice.created_at == select(func.max(Notice.created_at)).correlate(None).scalar_subquery()
    next_at = case((is_pending, func.greatest(Notice.retry_at, Notice.not_before)))
    notices = (
        select_fields(UndeliveredNotice, Notice)
        .add_columns(next_at.label("next_at"))
        .where(select(NoticeMark).exists(), or_(is_pending, and_(Notice.status == "failed", is_latest)))
        .order_by(col(Notice.created_at).desc())
    )
    return read_rows(db, UndeliveredNotice, notices)


def views(db: Sql, *, limit: int | None = None) -> list[ViewColumns]:
    """Every view in the ledger's schema, the user's own included."""
    relation, attribute = _RELATIONS.c, _ATTRIBUTES.c
    our_schema = select(relation.relnamespace).where(relation.oid == cast("run", REGCLASS)).correlate(None)
    names = func.array_agg(aggregate_order_by(attribute.attname.cast(Text), attribute.attnum))
    listing = (
        select(relation.relname.label("view"), names.label("columns"))
        .join_from(_RELATIONS, _ATTRIBUTES, attribute.attrelid == relation.oid)
        .where(relation.relkind == "v", relation.relnamespace == our_schema.scalar_subquery())
        .group_by(relation.relname)
        .order_by(relation.relname)
    )
    return read_rows(db, ViewColumns, listing.limit(limit))
