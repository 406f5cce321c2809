"""Compare two runs by their stored texts. What a run happened to select is never, by itself, a change."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from ledger.records.changes import Watch
from ledger.records.findings import Evidence
from ledger.records.report import ChangedQuote, Changes, DatedQuote, MissingQuote, NewContradiction, NewFinding
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Source
from queue_specs.plan import Plan
from worker.pipeline.compare import sides
from worker.pipeline.compare.answers import changed_answers
from worker.pipeline.compare.revision import Revision, SentenceEdit, Span
from worker.pipeline.compare.sides import Side, Visit, place
from worker.pipeline.search.urls import canonical

Load = Callable[[Collection[str]], Mapping[str, Snapshot]]
"""Gives those of the named snapshots that are still stored."""
MOST_QUOTES, MOST_PAGES = 200, 500
"""Taken over from earlier runs. Beyond these the oldest are let go, but never a quote that is yet to be checked."""
NOT_READ = "the later run did not read it"
PRUNED = "its stored text has been pruned"


def compare(earlier: Side, later: Side, plan: Plan, load: Load) -> tuple[Changes, Watch]:
    """The changes, and what the run after `later` must take over. `plan` is that of `later`."""
    follows = later.recheck is not None and later.recheck.baseline == earlier.run.run_id
    watched = sides.watched_quotes(earlier, plan) if follows else sides.cited_quotes(earlier)
    cited, visits, known = sides.cited_quotes(later), sides.visits(later), sides.researched_pages(earlier)
    wanted = {quote.snapshot for quote in (*watched, *cited)} | {known.get(place(quote)) for quote in cited}
    for source in (visit.source for quote in watched if (visit := visits.get(place(quote)))):
        wanted |= {source.snapshot, source.refetch_snapshot}
    changes = Changes(baseline=earlier.run, run=later.run)
    work = _Comparison(earlier, later, watched, cited, visits, known, load(set(filter(None, wanted))), changes)
    for quote in watched:
        work.check(quote)
    work.find_new()
    work.find_contradictions()
    changes.answers = changed_answers(earlier, later, changes, work.news)
    standing = sides.distinct([*cited, *work.standing])[len(cited) :][:MOST_QUOTES]
    quotes = [each.model_copy(update={"finding": None}) for each in (*(m.old for m in changes.unchecked), *standing)]
    gone = {place(each.old) for each in changes.gone}
    pages = [(where, digest) for where, digest in known.items() if where not in gone]
    return changes, Watch(quotes=quotes, pages=dict(pages[:MOST_PAGES]))


@dataclass
class _Comparison:
    earlier: Side
    later: Side
    watched: list[DatedQuote]
    cited: list[DatedQuote]
    visits: dict[str, Visit]
    known: dict[str, str]
    snapshots: Mapping[str, Snapshot]
    changes: Changes
    standing: list[DatedQuote] = field(default_factory=list)
    """The watched quotes as their sources now have them."""
    news: set[int] = field(default_factory=set)
    """The later run's findings that are new or changed."""
    _revisions: dict[tuple[str, str], Revision] = field(default_factory=dict)
    _told: set[tuple[str, str, Span]] = field(default_factory=set)
    """Sentences that are reported already, since quotes may overlap."""

    def check(self, quote: DatedQuote) -> None:
        visit = self._visit_to(quote)
        if not visit or not (digest := visit.source.snapshot):
            reason = (visit.source.reason if visit else "") or NOT_READ
            missing = MissingQuote(old=quote, reason=reason, checked_at=visit.at if visit else None)
            (self.changes.gone if visit and visit.is_gone else self.changes.unchecked).append(missing)
        elif digest == quote.snapshot:
            self.changes.unchanged += 1
            self.standing.append(quote.model_copy(update={"fetched_at": visit.at, "url": visit.source.url}))
        elif revision := self._revision(quote.snapshot, digest):
            self._report(quote, visit, revision, revision.edits(quote.start, quote.end))
        else:
            self.changes.unchecked.append(MissingQuote(old=quote, reason=PRUNED))

    def _visit_to(self, quote: DatedQuote) -> Visit | None:
        visit = self.visits.get(place(quote))
        if quote.local and not (visit and visit.source.snapshot):  # a file may only have been renamed
            twins = (each for each in self.visits.values() if each.source.snapshot == quote.snapshot)
            return next(twins, visit)
        is_another_run = self.earlier.run.run_id != self.later.run.run_id
        return sides.own_visit(self.later, visit, quote) if visit and is_another_run else visit

    def _report(self, quote: DatedQuote, visit: Visit, revision: Revision, edits: list[SentenceEdit]) -> None:
        fresh = [edit for edit in edits if (place(visit.source), quote.snapshot, edit.old) not in self._told]
        self._told |= {(place(visit.source), quote.snapshot, edit.old) for edit in edits}
        spans = _joined([edit.new for edit in edits if edit.new], revision.new)
        self.standing += [self._now(visit, revision, span) for span in spans]
        for span in _joined([edit.old for edit in fresh if not edit.new], revision.old):
            old, reason = _part(quote, revision.old, span), _withdrawal(quote, visit.source)
            missing = MissingQuote(old=old, reason=reason, checked_at=visit.at, snapshot=revision.new.sha256)
            self.changes.withdrawn.append(missing)
        if changed := [edit for edit in fresh if edit.differences]:
            self.changes.changed += self._pairs(quote, visit, revision, edits, changed)
        elif all(edit.new and not edit.differences for edit in edits):
            self.changes.unchanged += 1
            if reworded := [edit for edit in fresh if edit.reworded]:
                self.changes.reworded += self._pairs(quote, visit, revision, edits, reworded)

    def _pairs(
        self, quote: DatedQuote, visit: Visit, revision: Revision, edits: list[SentenceEdit], shown: list[SentenceEdit]
    ) -> list[ChangedQuote]:
        """The whole quote beside its counterpart, if that still stands together; else sentence by sentence."""
        spans = _joined([edit.new for edit in edits if edit.new], revision.new)
        if all(edit.new for edit in edits) and len(spans) == 1:
            differences = [each for edit in shown for each in edit.differences]
            shown = [SentenceEdit((edits[0].old[0], edits[-1].old[1]), spans[0], differences)]
        return [
            ChangedQuote(
                old=_part(quote, revision.old, edit.old),
                new=self._now(visit, revision, edit.new),
                differences=edit.differences,
            )
            for edit in shown
            if edit.new
        ]

    def _now(self, visit: Visit, revision: Revision, span: Span) -> DatedQuote:
        quote = visit.quote(_evidence(revision.new, span))
        quote.finding = next((each.finding for each in self.cited if _overlap(each, quote)), None)
        return quote

    def find_new(self) -> None:
        self.news = {pair.new.finding for pair in self.changes.changed if pair.new.finding}
        for finding in self.later.analysis.findings:
            quotes = [sides.quote_of(self.later, each, finding.id) for each in finding.evidence]
            # An inference needs all of its quotes; each quote of an observation says the whole of it.
            is_new = any if finding.kind == "inference" else all
            if is_new([self._is_news(quote) for quote in quotes]):
                self.changes.new.append(NewFinding(finding=finding.id, claim=finding.claim, evidence=quotes))
                self.news.add(finding.id)

    def _is_news(self, quote: DatedQuote) -> bool:
        """Whether it has a sentence that no earlier text held. One that replaced another is reported as changed."""
        before = self.known.get(place(quote))
        if before == quote.snapshot or any(quote.quote in each.quote for each in self.watched):
            return False
        if not (page := self.snapshots.get(quote.snapshot)):
            return True
        backward = self._revision(quote.snapshot, before or "") or Revision(page, self._all_watched(), unrelated=True)
        fresh = []
        for edit in backward.edits(quote.start, quote.end):
            sentence = _part(quote, page, edit.old)
            if edit.new and not edit.differences:
                continue
            adds_a_figure = any(each.kind == "figure" and not each.new for each in edit.differences)
            told = [pair.new for pair in self.changes.changed] + ([] if adds_a_figure else self.standing)
            if any(_overlap(sentence, each) for each in told) or self._was_cited_elsewhere(sentence):
                continue
            replaces = any(each.old and each.new for each in edit.differences)
            if not (before in self.snapshots and replaces and self._report_uncited(sentence, backward, edit)):
                fresh.append(sentence)
        return bool(fresh)

    def _all_watched(self) -> Snapshot:
        return Snapshot(text="\n".join(quote.quote for quote in self.watched))

    def _was_cited_elsewhere(self, sentence: DatedQuote) -> bool:
        """On another page that was cited, word for word."""
        others = {quote.snapshot for quote in self.watched if place(quote) != place(sentence)}
        return any(sentence.quote in self.snapshots[digest].text for digest in others if digest in self.snapshots)

    def _report_uncited(self, sentence: DatedQuote, backward: Revision, edit: SentenceEdit) -> bool:
        """A finding that replaces a sentence which the baseline had read, but not cited."""
        visit = sides.visits(self.earlier).get(place(sentence))
        if not (edit.new and visit and visit.source.snapshot == backward.new.sha256):
            return False
        old = visit.quote(_evidence(backward.new, edit.new))
        differences = [each.model_copy(update={"old": each.new, "new": each.old}) for each in edit.differences]
        self.changes.changed.append(ChangedQuote(old=old, new=sentence, differences=differences))
        self.news |= {sentence.finding or 0}
        return True

    def find_contradictions(self) -> None:
        """One is new if a side is, and if it is not an old dispute in which a figure has merely moved."""
        disputed = [set(pair.findings) for pair in self.earlier.analysis.reported_contradictions]
        findings = {finding.id: finding for finding in self.later.analysis.findings}
        for pair in self.later.analysis.reported_contradictions:
            first, second = (sides.quote_of(self.later, findings[n].evidence[0], n) for n in pair.findings)
            was = [self._earlier_findings(quote) for quote in (first, second)]
            is_old = any({a, b} in disputed for a in was[0] for b in was[1])
            if not is_old and not self.news.isdisjoint(pair.findings):
                new = NewContradiction(sides=(first, second), severity=pair.severity, reason=pair.reason)
                self.changes.contradictions.append(new)

    def _earlier_findings(self, quote: DatedQuote) -> set[int | None]:
        pairs = [*self.changes.changed, *self.changes.reworded]
        same = {each.finding for each in self.watched if each.quote == quote.quote}
        return same | {pair.old.finding for pair in pairs if _overlap(pair.new, quote)}

    def _revision(self, old: str, new: str) -> Revision | None:
        if (old, new) not in self._revisions and old in self.snapshots and new in self.snapshots:
            self._revisions[old, new] = Revision(self.snapshots[old], self.snapshots[new])
        return self._revisions.get((old, new))


def _withdrawal(quote: DatedQuote, source: Source) -> str:
    if source.fetch and source.fetch.final_url and canonical(source.fetch.final_url) != place(quote):
        return f"the address now leads to {source.fetch.final_url}, which does not say so"
    return f"the {'document' if source.local else 'page'} no longer says so"


def _evidence(snapshot: Snapshot, span: Span) -> Evidence:
    start, end = span
    found: dict[str, object] = {
        "quote": snapshot.text[start:end],
        "heading": snapshot.heading_at(start),
        "page": snapshot.page_at(start),
    }
    found |= {"ocr": snapshot.from_ocr(start, end), "context": snapshot.context_at(start)}
    return Evidence.model_validate({"source": 0, "snapshot": snapshot.sha256, "start": start, "end": end, **found})


def _part(quote: DatedQuote, snapshot: Snapshot, span: Span) -> DatedQuote:
    """Another span of the same text."""
    source = Source(id=0, url=quote.url, title=quote.title, local=quote.local)
    return Visit(source, quote.fetched_at).quote(_evidence(snapshot, span), quote.finding)


def _overlap(a: DatedQuote, b: DatedQuote) -> bool:
    return a.snapshot == b.snapshot and a.start < b.end and b.start < a.end and place(a) == place(b)


def _joined(spans: list[Span], snapshot: Snapshot) -> list[Span]:
    """In order, with neighbours made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not snapshot.text[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
