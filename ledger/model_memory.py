"""What the model has made of a standing question's passages and claims."""

from collections.abc import Collection, Mapping
from typing import Any

from ledger.database import Sql


def recall(db: Sql, slug: str, keys: Collection[str]) -> dict[str, dict[str, Any]]:
    """Those that are known. They are marked as used, so that pruning leaves them."""
    rows = db.rows(
        """WITH used AS (UPDATE model_memory SET used_at = now() WHERE slug = :slug AND key IN (
               SELECT key FROM model_memory WHERE slug = :slug AND key = ANY(:keys) FOR UPDATE SKIP LOCKED))
           SELECT key, value FROM model_memory WHERE slug = :slug AND key = ANY(:keys)""",
        slug=slug,
        keys=list(keys),
    )
    return {row.key: row.value for row in rows}


def keep(db: Sql, slug: str, values: Mapping[str, dict[str, Any]]) -> None:
    """The first value of a key stays. Sorted, so that two units cannot deadlock."""
    rows = [{"slug": slug, "key": key, "value": values[key]} for key in sorted(values)]
    db.insert("model_memory", rows, keep_existing=True)
