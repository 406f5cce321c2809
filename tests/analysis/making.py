"""Dossiers as the stages before the analysis leave them."""

from ledger.records.dossier import Dossier
from ledger.records.findings import Check, Evidence, Finding
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Source
from queue_specs.plan import Plan
from worker.pipeline.analyse.analyst import analyse

PASSED = Check(result="passed", reason="it does")


class Research:
    def __init__(self, question="What is known of the Harlow Bridge?", language="en", **plan):
        self.dossier = Dossier(run_id="0" * 32, slug="bridge", plan=Plan(question=question, **plan), language=language)
        self.snapshots = {}

    def page(self, *lines, **fields):
        number = len(self.dossier.sources) + 1
        snapshot = Snapshot(text="\n".join([*lines, f"Page {number} ends here."]))
        self.snapshots[snapshot.sha256] = snapshot
        usual = {"url": f"https://site{number}.example/page", "site": f"site{number}.example", "state": "read"}
        self.dossier.sources.append(Source(id=number, snapshot=snapshot.sha256, **usual | fields))
        return self.dossier.sources[-1]

    def find(self, source, quote, claim=None, heading="", **fields):
        start = self.snapshots[source.snapshot].text.index(quote)
        evidence = Evidence(
            source=source.id,
            snapshot=source.snapshot,
            start=start,
            end=start + len(quote),
            quote=quote,
            heading=heading,
        )
        usual = {"relevance": 0.8, "checks": dict.fromkeys(("quote", "numbers", "support"), PASSED)}
        author = "model" if claim else "source"
        self.dossier.checked.append(Finding(claim=claim or quote, author=author, evidence=[evidence], **usual | fields))
        return self.dossier.checked[-1]

    def says(self, *quotes, **source):
        """Each on a page of its own."""
        for quote in quotes:
            self.find(self.page(quote, **source), quote)
        return self

    def analyse(self):
        dossier = self.dossier
        dossier.analysis = analyse(
            dossier.checked, dossier.plan, dossier.outline, dossier.sources_by_id, self.snapshots
        )
        return dossier.analysis
