"""A digest of many runs, and its three forms: Markdown, HTML and plain text."""

from collections import Counter
from datetime import datetime
from typing import Any
from urllib.parse import quote

from ledger.records.base import Record
from worker.analysis.confidence import level, mark
from worker.writing.escaping import code, document, md, section, shorten
from worker.writing.html import page
from worker.writing.outcome import count

SIGNATURE = "Nightdesk keeps this file up to date, and overwrites any change to it."
NOTHING = "No run ended in this period."


class Entry(Record):
    """One plan: its run, or the file that was rejected."""

    status: str
    id: str | None = None
    slug: str | None = None
    file: str | None = None
    question: str = ""
    at: datetime | None = None
    attention: bool = False
    cause: str = ""
    answer: str = ""
    confidence: float | None = None
    findings: int = 0
    contradictions: int = 0
    cost: float = 0
    warnings: list[str] = []
    mock: bool = False
    exported: bool = False

    @property
    def title(self) -> str:
        return shorten(self.question or self.file or "", 200)

    @property
    def outcome(self) -> str:
        return self.status.replace("_", " ").capitalize()

    @property
    def why(self) -> str:
        return shorten(self.cause, 500)

    @property
    def warning(self) -> str:
        more = f" (and {len(self.warnings) - 1} more)" if self.warnings[1:] else ""
        return shorten(self.warnings[0], 240) + more if self.warnings else ""

    @property
    def facts(self) -> list[str]:
        facts = ["mock run, not real research"] if self.mock else []
        if self.id and self.at:
            if self.confidence is not None:
                facts.append(f"{mark(self.confidence)} {level(self.confidence)} confidence ({self.confidence:.2f})")
            if self.findings:
                warn = "⚠️ " if self.contradictions else ""
                facts += [count(self.findings, "finding"), warn + count(self.contradictions, "contradiction")]
            facts.append(_dollars(self.cost))
        return [*facts, _local(self.at)] if self.at else facts

    def path(self, name: str) -> str | None:
        """Under `memory/research/`."""
        if self.status == "rejected":
            return "rejected/" if self.file else None
        return f"{self.slug}/{name}" if self.exported else None

    def link(self, name: str) -> str | None:
        return quote(path, errors="replace") if (path := self.path(name)) else None


class Digest(Record):
    since: datetime
    cost: float = 0
    attention: list[Entry] = []
    answered: list[Entry] = []
    open: list[Entry] = []
    earlier: list[Entry] = []

    @property
    def headline(self) -> str:
        recent = [*self.answered, *self.attention]
        if not recent:
            return NOTHING
        tally = ", ".join(f"{n} {name}" for name, n in Counter(each.outcome.lower() for each in recent).items())
        return f"{count(len(recent), 'plan')} since {_local(self.since)}: {tally}. Cost: {_dollars(self.cost)}."

    @property
    def groups(self) -> list[tuple[str, list[Entry]]]:
        named = zip(
            ("Needs attention", "Answered", "Still open", "Earlier"),
            (self.attention, self.answered, self.open, self.earlier),
            strict=True,
        )
        return [(heading, entries) for heading, entries in named if entries]


def markdown(digest: Digest) -> str:
    groups = [section(f"## {heading}", *map(_markdown_entry, entries)) for heading, entries in digest.groups]
    return document("# Research digest", md(digest.headline), *groups, f"*{SIGNATURE}*")


def html(digest: Digest) -> str:
    return page("digest.html", digest=digest, language="en", signature=SIGNATURE)


def text(digest: Digest, folder: str) -> str:
    """For a terminal. `folder` is where the reports are."""
    blocks = [digest.headline]
    for heading, entries in digest.groups:
        blocks.append(f"{heading} ({len(entries)})".upper())
        for entry in entries:
            path = entry.path("final.md")
            facts = " · ".join([entry.outcome, *entry.facts])
            lines = [entry.title, facts, entry.why, entry.answer, entry.warning and f"Note: {entry.warning}"]
            blocks.append("\n  ".join(filter(None, [*lines, path and f"{folder}/{path}"])))
    return "\n\n".join(blocks)


def rows(digest: Digest, folder: str) -> list[dict[str, Any]]:
    """For programs: `digest --json` and the webhook."""
    entries = [(entry, entry.path("final.md")) for _, group in digest.groups for entry in group]
    return [{**entry.model_dump(exclude={"exported"}), "path": path and f"{folder}/{path}"} for entry, path in entries]


def _markdown_entry(entry: Entry) -> str:
    link = entry.link("final.md")
    title = f"[{md(entry.title)}]({link})" if link else md(entry.title)
    facts = " · ".join([f"**{entry.outcome}**", *map(md, entry.facts), *([code(entry.slug)] if entry.slug else [])])
    lines = [title, facts, md(entry.why), md(entry.answer), entry.warning and f"*Note:* {md(entry.warning)}"]
    return "- " + "  \n  ".join(filter(None, lines))


def _dollars(amount: float) -> str:
    return f"USD {amount:.4f}" if 0 < amount < 0.1 else f"USD {amount:.2f}"


def _local(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
