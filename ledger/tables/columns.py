"""Column types with their defaults in the database, where plain SQL also gets them."""

from typing import Any

from sqlalchemy import BigInteger, CheckConstraint, Column, DateTime, Double, ForeignKey, Identity, Integer, Text, Uuid
from sqlalchemy import text as sql
from sqlalchemy.types import TypeEngine
from sqlmodel import Field


def column(kind: TypeEngine[Any] | type[TypeEngine[Any]], default: str | None = None, **options: Any) -> Any:
    references = options.pop("references", None)
    link = [ForeignKey(references, ondelete=options.pop("ondelete", None))] if references else []
    server_default = None if default is None else sql(default)
    return Field(sa_column=Column(kind, *link, server_default=server_default, **{"nullable": False, **options}))


def text(default: str | None = None, **options: Any) -> Any:
    return column(Text, None if default is None else f"'{default}'", **options)


def count() -> Any:
    return column(Integer, "0")


def amount() -> Any:
    return column(Double, "0")


def now(**options: Any) -> Any:
    return column(DateTime(timezone=True), "now()", **options)


def moment() -> Any:
    return column(DateTime(timezone=True), nullable=True)


def serial() -> Any:
    return Field(sa_column=Column(BigInteger, Identity(), primary_key=True))


def run_id(**options: Any) -> Any:
    return column(Uuid, references="run.id", ondelete="CASCADE", **options)


def one_of(table: str, name: str, *values: str) -> CheckConstraint:
    return CheckConstraint(f"{name} IN ({', '.join(map(repr, values))})", name=f"{table}_{name}_known")
