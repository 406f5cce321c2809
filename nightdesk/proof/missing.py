"""Where a run lost a text that its reader expected, and which setting would bring it in."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal
from uuid import UUID

from ledger import documents, runs, texts
from ledger.database import Sql
from ledger.names import find_run
from ledger.records.base import Record
from ledger.records.dossier import Dossier
from ledger.records.findings import Finding
from ledger.records.sources import Source
from nightdesk.proof.matching import Wanted
from nightdesk.proof.why import row
from queue_specs.errors import InputError
from worker.language.terms import INDEX_VERSION, index_terms
from worker.render.escaping import shorten
from worker.render.final import reviewed_draft
from worker.render.links import source_url
from worker.render.markdown import BRIEF_FINDINGS
from worker.render.outcome import count

Outcome = Literal["reported", "cut", "refused", "ranked_out", "not_read", "never_found"]
LONGEST_PASSAGE = 600
_KEYWORDS = "Add its most telling words to 'keywords'."
_ASK_FOR_IT = "Add a question that it answers to 'dimensions', or put that to this run with `nightdesk ask`."


class Fate(Record):
    """What became of the text, at the furthest point that it reached."""

    outcome: Outcome
    reason: str
    setting: str | None = None
    """The plan field that would bring it in, if one would."""
    remedy: str = ""
    source: str = ""
    """An address or a path."""
    passage: str = ""
    """Empty if only the source's name has the words."""
    finding: int | None = None


def fate_of(db: Sql, name: str, text: str) -> Fate:
    run = runs.get(db, find_run(db, name))
    if not run.finished_at:
        raise InputError(f"The run {run.slug} is still {run.status}. Ask again when it has ended.")
    if not (terms := index_terms(text)):
        raise InputError(f"--missing: {text!r} has no word to look for. Give some words of what you expected.")
    dossier = runs.dossier_of(db, run.id)
    phrase, loose = (_Tracer(db, dossier, Wanted(terms, each, dossier.language)) for each in (True, False))
    fates = chain(phrase.in_texts(), loose.in_texts(), phrase.in_names(), loose.in_names())
    fate = next(fates, None) or _never_found(db, dossier)
    if fate.outcome in ("ranked_out", "not_read", "never_found") and run.status not in ("complete", "no_evidence"):
        fate.remedy = f"The run ended as {run.status}, so first try `nightdesk resume {run.slug}`. {fate.remedy}"
    if dossier.matrix and fate.outcome == "ranked_out":
        fate.reason = "Its source was read, but it gave no checked value for a row and a column."
        fate.setting, fate.remedy = (
            "columns",
            "Add a column for it, or give its column a 'question' in the source's words.",
        )
    fate.passage = shorten(fate.passage, LONGEST_PASSAGE)
    return fate


def lines(fate: Fate) -> Iterator[str]:
    yield fate.outcome.replace("_", " ").capitalize() + (f", as finding {fate.finding}" if fate.finding else "")
    rows = {"Passage": fate.passage, "Source": fate.source, "Why": fate.reason, "Remedy": fate.remedy}
    yield from (row(label, value) for label, value in rows.items() if value)


@dataclass(frozen=True)
class _Tracer:
    db: Sql
    dossier: Dossier
    wanted: Wanted

    def in_texts(self) -> Iterator[Fate]:
        """The furthest first. Stored texts are loaded only if it comes to them."""
        findings = [fate for each in self.dossier.findings if (fate := self._of_finding(each))]
        yield from (fate for fate in findings if fate.outcome == "reported")
        yield from self._in_the_draft()
        yield from findings
        yield from self._left_out()
        yield from self._in_sources()
        yield from self._in_other_files()

    def in_names(self) -> Iterator[Fate]:
        """Of what has no stored text, only the address and the title are known."""
        for source in self.dossier.sources:
            if self._names(source.url, source.title):
                yield self._of_named(source)
        for group in self.dossier.unread_files.groups:
            for item in (each for each in group.items if self._names(each.name)):
                reason = f"A file of that name could not be read in full: {item.cause}."
                yield Fate(outcome="not_read", reason=reason, remedy=f"{_capital(group.remedy)}.", source=item.name)
        for path in filter(self._names, documents.paths_of(self.db, UUID(self.dossier.run_id))):
            yield _unchosen(self.dossier, path, "", is_found=False)

    def _names(self, *names: str) -> bool:
        return self.wanted.are_among(index_terms(" ".join(names)))

    def _quoting(self, finding: Finding) -> dict[str, str] | None:
        """The source and passage, if the finding has the words."""
        said = [(each.source, text) for each in finding.evidence for text in (each.quote, finding.claim)]
        found = ((self.dossier.source(source), text) for source, text in said if self.wanted.is_in(text))
        return next(({"source": source_url(source), "passage": text} for source, text in found), None)

    def _of_finding(self, finding: Finding) -> Fate | None:
        if not (quoting := self._quoting(finding)):
            return None
        draft, form = reviewed_draft(self.dossier.review), self.dossier.plan.output_format
        told = {n for each in (draft.summary if form == "summary" else draft.statements) for n in each.findings}
        told |= {n for part in self.dossier.analysis.parts for each in part.compared for n in each.findings}
        where = {"finding": finding.id, **quoting}
        form = "report" if self.dossier.matrix else form  # every format has the whole table
        if form in ("summary", "brief") and (
            finding.id > BRIEF_FINDINGS if form == "brief" else finding.id not in told
        ):
            reason, remedy = f"A {form} leaves it out.", "Open final.html, or set 'output_format' to report."
            return Fate(outcome="cut", reason=reason, setting="output_format", remedy=remedy, **where)
        if form == "report" and draft.parts and finding.id not in told:
            reason = "The language model did not use it in the text. It is among the findings in final.html."
            remedy = "Ask for it in 'instructions'."
            return Fate(outcome="cut", reason=reason, setting="instructions", remedy=remedy, **where)
        return Fate(outcome="reported", reason="The report quotes or cites it.", **where)

    def _in_the_draft(self) -> Iterator[Fate]:
        review = self.dossier.review
        for statement in reviewed_draft(review).statements:
            if statement.findings and statement.author != "source" and self.wanted.is_in(statement.text):
                reason, first = "The report says so in its own words.", statement.findings[0]
                yield Fate(outcome="reported", reason=reason, passage=statement.text, finding=first)
        for fault in review.faults if review else ():
            if fault.action != "kept" and self.wanted.is_in(fault.text):
                reason = f"The draft said it, and review refused that: {fault.reason}"
                remedy = "No setting lifts a check. With 'engine' set to local, the report is the sources' own words."
                yield Fate(outcome="refused", reason=reason, setting="engine", remedy=remedy, passage=fault.text)

    def _left_out(self) -> Iterator[Fate]:
        """Release 0.1.0 kept no list of what it cut, so this goes by all that was checked."""
        for finding in sorted(self.dossier.checked, key=lambda each: not each.passed):
            if not (quoting := self._quoting(finding)):
                continue
            if finding.passed:
                reason = "It passed its checks, but other findings served the question better, or said the same."
                yield Fate(outcome="cut", reason=reason, setting="dimensions", remedy=_ASK_FOR_IT, **quoting)
            else:
                failed = (f"{name} ({x.reason})" for name, x in finding.checks.items() if x.result == "failed")
                reason, remedy = f"It failed a check: {'; '.join(failed)}.", "No setting lifts a check. See review.md."
                yield Fate(outcome="refused", reason=reason, remedy=remedy, **quoting)

    def _in_sources(self) -> Iterator[Fate]:
        for source in sorted(self.dossier.sources, key=lambda each: each.state != "read"):
            if source.snapshot and (found := self._find(source.snapshot)):
                start, passage = found
                if source.state == "read":
                    yield self._ranked_out(source, start, passage)
                else:
                    yield _unchosen(self.dossier, source_url(source), passage, is_found=bool(source.ranks))

    def _in_other_files(self) -> Iterator[Fate]:
        known = {source.url for source in self.dossier.sources}
        for file in documents.perhaps_holding(self.db, UUID(self.dossier.run_id), INDEX_VERSION, self.wanted.terms):
            if file.path not in known and (found := self._find(file.snapshot)):
                yield _unchosen(self.dossier, file.path, found[1], is_found=False)

    def _find(self, digest: str) -> tuple[int, str] | None:
        page = texts.snapshots(self.db, [digest]).get(digest)
        span = page and self.wanted.span_in(page.text)
        return (span[0], page.text[span[0] : span[1]]) if page and span else None

    def _ranked_out(self, source: Source, start: int, passage: str) -> Fate:
        blocks = [block for each in self.dossier.excerpts if each.source == source.id for block in each.blocks]
        reason, remedy = "Its source was read, but other passages ranked higher for the question.", _ASK_FOR_IT
        if any(first < start + len(passage) and start < last for first, last, _ in blocks):
            reason = "The language model was shown it, and did not pick it for the question."
        elif self.dossier.excerpts:
            reason = "Its source was read, but it ranked too low to be among the sections shown to the language model."
            remedy += " With a higher 'token_limit' the model may be shown more." * (self.dossier.plan.scope != "quick")
        where = {"source": source_url(source), "passage": passage}
        return Fate(outcome="ranked_out", reason=reason, setting="dimensions", remedy=remedy, **where)

    def _of_named(self, source: Source) -> Fate:
        url = source_url(source)
        if source.state == "failed":
            reason = f"A page with those words in its title or address could not be used: {source.reason}."
            remedy = "Save the page from a browser, and name the file in 'documents'."
            return Fate(outcome="not_read", reason=reason, setting="documents", remedy=remedy, source=url)
        if source.state != "read":
            return _unchosen(self.dossier, url, "", is_found=bool(source.ranks))
        if cited := [x.id for x in self.dossier.findings if any(each.source == source.id for each in x.evidence)]:
            return Fate(outcome="reported", reason="A source of that name is cited.", source=url, finding=cited[0])
        reason = "A source of that name was read, but none of its passages made the report."
        return Fate(outcome="ranked_out", reason=reason, setting="dimensions", remedy=_ASK_FOR_IT, source=url)


def _unchosen(dossier: Dossier, source: str, passage: str, *, is_found: bool) -> Fate:
    if is_found:
        reason, setting = "A search found its source, but others took the places for reading.", "max_sources"
        remedy = f"Raise 'max_sources', which was {dossier.plan.max_sources}."
    else:
        reason, setting = "No query brought its source near enough to the top to be read.", "keywords"
        remedy = _KEYWORDS
    return Fate(outcome="not_read", reason=reason, setting=setting, remedy=remedy, source=source, passage=passage)


def _never_found(db: Sql, dossier: Dossier) -> Fate:
    """It says what could not be looked through, since the text may be there."""
    plan, stored = dossier.plan, {source.snapshot for source in dossier.sources if source.snapshot}
    unseen = {
        "found and not read": sum(not source.snapshot for source in dossier.sources),
        "not readable": dossier.unread_files.counts.get("not_read", 0),
        "since removed by `prune`": len(stored - texts.unpruned(db, stored)),
    }
    reason = "No stored text of this run has those words in one sentence."
    if doubts := [f"{count(number, 'source')} {what}" for what, number in unseen.items() if number]:
        reason += f" They may be in {', or '.join(doubts)}."
    if not dossier.setup.providers:
        setting, remedy = "documents", "Add its file to 'documents', or name 'providers' to search the web."
    elif dossier.has_private_question:
        setting, remedy = "documents_in_queries", "The web was not searched. Set 'documents_in_queries'."
    else:
        setting, remedy = "keywords", f"{_KEYWORDS} If you know its page, name that in 'urls'."
    filters = ("exclude_documents", "include_domains", "exclude_domains", "since", "until")
    if narrowing := [f"'{field}'" for field in filters if getattr(plan, field)]:
        remedy += f" Check too that {' or '.join(narrowing)} does not rule it out."
    return Fate(outcome="never_found", reason=reason, setting=setting, remedy=remedy)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
