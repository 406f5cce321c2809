"""A digest of many runs, and its three forms: Markdown, HTML and plain text."""

from collections import Counter
from datetime import datetime
from typing import Any
from urllib.parse import quote

from pydantic import Field

from ledger.records.base import Record
from ledger.records.changes import ChangeTally
from ledger.records.report import ReportUnread
from worker.render import changes as changes_layout
from worker.render import unread as unread_layout
from worker.render.confidence import level, mark
from worker.render.escaping import code, document, md, section, shorten
from worker.render.html import page
from worker.render.outcome import count, next_night, perhaps_more

SIGNATURE = "Nightdesk keeps this file up to date, and overwrites any change to it."
NO_CHANGE, HELD = "No change", "Waiting for the next night"
ONE_LINE_EACH = (NO_CHANGE, HELD)
VERDICTS = {"answered": "Answered", "partly": "Partly answered", "disputed": "Disputed", "not_found": "Not found"}
NOTHING = "No run ended in this period."


class Entry(Record):
    """One plan: its run, or the file that was rejected or ignored."""

    status: str
    id: str | None = None
    slug: str | None = None
    file: str | None = None
    question: str = ""
    at: datetime | None = None
    attention: bool = False
    cause: str = ""
    verdict: str | None = None
    answer: str = ""
    source: str = ""
    """The address or path that the answer cites first."""
    confidence: float | None = None
    findings: int = 0
    contradictions: int = 0
    cost: float = 0
    uncertain_cost: float = 0
    saving: float = 0
    held_for: str | None = None
    held_until: datetime | None = None
    waiting_for: str | None = None
    """A service that is away."""
    waiting_since: datetime | None = None
    warnings: list[str] = []
    mock: bool = False
    exported: bool = False
    folder: str = Field("", exclude=True)
    """Where a later run has put its files, within its slug's folder."""
    changes: ChangeTally | None = None
    """Only of a standing question."""
    unread: ReportUnread | None = None

    @property
    def has_changed(self) -> bool:
        return bool(self.changes and self.changes.total)

    @property
    def is_quiet(self) -> bool:
        """A standing question of which all was checked, and nothing has changed."""
        return bool(self.changes and self.changes.baseline and not (self.changes.total or self.changes.unchecked))

    @property
    def news(self) -> str:
        return changes_layout.headline(self.changes) if self.changes else ""

    @property
    def body(self) -> list[str]:
        """What changed stands in place of the answer, which the reader has had before."""
        if self.changes and self.changes.total:
            return self.changes.highlights
        return [self.answer, *([f"Source: {self.source}"] if self.source else [])] if self.answer else []

    @property
    def title(self) -> str:
        return shorten(self.question or self.file or "", 200)

    @property
    def outcome(self) -> str:
        return outcome_of(self.status, self.verdict)[1]

    @property
    def why(self) -> str:
        return shorten(self.cause, 500)

    @property
    def warning(self) -> str:
        more = f" (and {len(self.warnings) - 1} more)" if self.warnings[1:] else ""
        return shorten(self.warnings[0], 240) + more if self.warnings else ""

    @property
    def not_read(self) -> str:
        """The counts, and the cause that is most likely to matter."""
        if not self.unread:
            return ""
        tally, groups = unread_layout.tally(self.unread), self.unread.groups
        if not groups:
            return tally and f"{tally}."
        first = unread_layout.line(groups[0])
        return f"{tally}. Among them, {first}" if groups[1:] else first

    @property
    def facts(self) -> list[str]:
        facts = ["mock run, not real research"] if self.mock else []
        if self.id and self.at:
            if self.confidence is not None:
                facts.append(f"{mark(self.confidence)} {level(self.confidence)} confidence ({self.confidence:.2f})")
            if self.findings:
                warn = "⚠️ " if self.contradictions else ""
                facts += [count(self.findings, "finding"), warn + count(self.contradictions, "contradiction")]
            facts.append(_cost(self))
        if self.waiting_since:
            facts.append(f"waits for {self.waiting_for}, away since {_local(self.waiting_since)}")
        return [*facts, _local(self.at)] if self.at else facts

    @property
    def brief_facts(self) -> list[str]:
        mock = "mock run, not real research" if self.mock else ""
        warnings = count(len(self.warnings), "warning") if self.warnings else ""
        unread = unread_layout.tally(self.unread) if self.unread else ""
        return list(filter(None, [self.slug, mock, warnings, unread, _local(self.at) if self.at else ""]))

    def path(self, name: str) -> str | None:
        """Under `memory/research/`."""
        if self.status == "ignored":
            return "queued/"
        if self.status == "rejected":
            return "rejected/" if self.file else None
        return f"{self.slug}/{self.folder}{name}" if self.exported else None

    def link(self, name: str) -> str | None:
        return quote(path, errors="replace") if (path := self.path(name)) else None


class Digest(Record):
    since: datetime
    cost: float = 0
    uncertain_cost: float = 0
    saving: float = 0
    awaited: list[str] = []
    """A sentence for each service that open runs wait for."""
    changed: list[Entry] = []
    attention: list[Entry] = []
    answered: list[Entry] = []
    unchanged: list[Entry] = []
    open: list[Entry] = []
    held: list[Entry] = []
    earlier: list[Entry] = []

    @property
    def headline(self) -> str:
        news = " ".join([self._results, *self.awaited])
        if not (first := next(iter(self.held), None)) or not first.held_until:
            return news
        plans_wait = "1 plan waits" if len(self.held) == 1 else f"{len(self.held)} plans wait"
        return f"{news} {plans_wait} for {next_night(first.held_for, first.held_until)}."

    @property
    def _results(self) -> str:
        recent = [*(each for each in self.changed if not each.folder), *self.answered, *self.unchanged, *self.attention]
        if not recent:
            return NOTHING
        tally = ", ".join(f"{n} {name}" for name, n in Counter(each.outcome.lower() for each in recent).items())
        changed = len({each.slug for each in self.changed})
        lead = f"{count(changed, 'standing question')} changed. " if changed else ""
        cost = _cost(self)
        return f"{lead}{count(len(recent), 'plan')} since {_local(self.since)}: {tally}. Cost: {cost}."

    @property
    def groups(self) -> list[tuple[str, list[Entry]]]:
        named = zip(
            ("What changed", "Needs attention", "Answers", NO_CHANGE, "Still open", HELD, "Earlier"),
            (self.changed, self.attention, self.answered, self.unchanged, self.open, self.held, self.earlier),
            strict=True,
        )
        return [(heading, entries) for heading, entries in named if entries]


def outcome_of(status: str, verdict: str | None) -> tuple[str, str]:
    """Its name, and a reader's words for it. A verdict stands only for a run that went to its end."""
    if status == "complete" and verdict:
        return verdict, VERDICTS[verdict]
    return status, status.replace("_", " ").capitalize()


def markdown(digest: Digest) -> str:
    groups = [
        section(f"## {heading}", *map(_markdown_line if heading in ONE_LINE_EACH else _markdown_entry, entries))
        for heading, entries in digest.groups
    ]
    return document("# Research digest", md(digest.headline), *groups, f"*{SIGNATURE}*")


def html(digest: Digest) -> str:
    return page("digest.html", digest=digest, language="en", signature=SIGNATURE, one_line_each=ONE_LINE_EACH)


def text(digest: Digest, folder: str) -> str:
    """For a terminal. `folder` is where the reports are."""
    blocks = [digest.headline]
    for heading, entries in digest.groups:
        blocks.append(f"{heading} ({len(entries)})".upper())
        if heading in ONE_LINE_EACH:
            blocks.append("\n".join(f"{entry.title} ({' · '.join(entry.brief_facts)})" for entry in entries))
            continue
        for entry in entries:
            path = entry.path("changes.md" if entry.has_changed else "final.md")
            facts = " · ".join([entry.outcome, *entry.facts])
            lines = [entry.title, facts, entry.why, entry.news, *entry.body, entry.warning and f"Note: {entry.warning}"]
            blocks.append("\n  ".join(filter(None, [*lines, entry.not_read, path and f"{folder}/{path}"])))
    return "\n\n".join(blocks)


def rows(digest: Digest, folder: str) -> list[dict[str, Any]]:
    """For programs: `digest --json` and the webhook."""
    entries = [(entry, entry.path("final.md")) for _, group in digest.groups for entry in group]
    return [{**entry.model_dump(exclude={"exported"}), "path": path and f"{folder}/{path}"} for entry, path in entries]


def _linked(text: str, link: str | None) -> str:
    return f"[{md(text)}]({link})" if text and link else md(text)


def _markdown_line(entry: Entry) -> str:
    return f"- {_linked(entry.title, entry.link('final.md'))} · {md(' · '.join(entry.brief_facts))}"


def _markdown_entry(entry: Entry) -> str:
    title, news = _linked(entry.title, entry.link("final.md")), _linked(entry.news, entry.link("changes.md"))
    facts = " · ".join([f"**{entry.outcome}**", *map(md, entry.facts), *([code(entry.slug)] if entry.slug else [])])
    lines = [title, facts, md(entry.why), news, *map(md, entry.body), entry.warning and f"*Note:* {md(entry.warning)}"]
    return "- " + "  \n  ".join(filter(None, [*lines, md(entry.not_read)]))


def _cost(of: Entry | Digest) -> str:
    saved = f" (the Batch API saved {dollars(of.saving)})" if of.saving else ""
    return dollars(of.cost) + saved + perhaps_more(of.uncertain_cost)


def dollars(amount: float) -> str:
    return f"USD {amount:.4f}" if 0 < amount < 0.1 else f"USD {amount:.2f}"


def _local(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
