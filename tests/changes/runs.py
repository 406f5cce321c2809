"""Dossiers made from pages, for comparing without a ledger."""

from datetime import UTC, datetime
from uuid import uuid4

from ledger.records.changes import Recheck
from ledger.records.dossier import Dossier
from ledger.records.findings import Evidence, Finding
from ledger.records.sources import Fetch, Source
from queue_specs.plan import Plan
from worker.language.detection import detect
from worker.language.sentences import sentence_spans
from worker.pipeline.compare.comparison import compare
from worker.pipeline.read import read
from worker.tasks.stages.compare import side_of

KINDS = ("changed", "withdrawn", "gone", "new", "contradictions", "unchecked")


class Shelf:
    def __init__(self):
        self.snapshots = {}

    def run(self, pages, cites=None, **plan):
        """`pages` is Markdown by name. It cites the sentences that hold one of `cites`; without, all but headings."""
        dossier = Dossier(run_id=str(uuid4()), slug="s", plan=Plan(question="What holds now?", **plan))
        for name, text in pages.items():
            page, url = read(text.encode(), content_type="text/markdown", name="page.md"), f"https://{name}.example/"
            self.snapshots[page.sha256] = page
            source, fetch = len(dossier.sources) + 1, Fetch(url=url, final_url=url, fetched_at=datetime.now(UTC))
            dossier.sources.append(Source(id=source, url=url, state="read", snapshot=page.sha256, fetch=fetch))
            for start, end in sentence_spans(page.text, detect(page.text)):
                quote, is_heading = page.text[start:end], any(h.start <= start < h.end for h in page.headings)
                if not is_heading and (cites is None or any(words in quote for words in cites)):
                    evidence = Evidence(source=source, snapshot=page.sha256, start=start, end=end, quote=quote)
                    dossier.findings.append(Finding(id=len(dossier.findings) + 1, claim=quote, evidence=[evidence]))
        return dossier

    def compare(self, earlier, later):
        """As for a recheck. Whatever is compared, every quote must be a span of a stored text."""
        later.recheck = Recheck(baseline=earlier.run_id, revisited=later.recheck.revisited if later.recheck else [])
        changes, later.recheck.watch = compare(
            side_of(earlier), side_of(later), later.plan, lambda names: self.snapshots
        )
        for quote in changes.quotes():
            if quote.snapshot in self.snapshots:
                assert self.snapshots[quote.snapshot].text[quote.start : quote.end] == quote.quote != ""
        return changes


def edited(old, new):
    shelf = Shelf()
    return shelf.compare(shelf.run({"page": old}), shelf.run({"page": new}))


def counts(changes):
    changes = changes if isinstance(changes, dict) else changes.model_dump()
    return {kind: len(changes[kind]) for kind in KINDS if changes[kind]}
