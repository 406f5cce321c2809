"""`follow-ups.md`, which leads from a report to the questions that were asked after it."""

from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from worker.render.escaping import bullets, code, document, md, shorten
from worker.render.signature import signed


class FollowUp(NamedTuple):
    question: str
    run_id: str
    folder: str
    """Relative to the earlier run's."""


def listing(follow_ups: Iterable[FollowUp]) -> str:
    lines = (markdown_link(*each) for each in follow_ups)
    return signed(document("# Follow-ups", bullets(lines)))


def markdown_link(question: str, run_id: str, folder: str) -> str:
    """With the id, since a later run may take the folder."""
    return f"[{md(shorten(question, 200))}]({quote(folder)}/final.md) ({code(run_id[:8])})"
