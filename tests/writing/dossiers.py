"""Dossiers built by hand, whose quotes are true spans of their snapshots."""

from datetime import UTC, date, datetime

from ledger.records.analysis import Contradiction, Statistic, Theme
from ledger.records.answers import Part, Series
from ledger.records.briefs import Brief, Gap, Query, Reflection
from ledger.records.dossier import Dossier
from ledger.records.drafts import Review
from ledger.records.findings import Check, Evidence, Finding
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Fetch, SearchResult, Source
from queue_specs.plan import Plan
from worker.pipeline.write.local import write
from worker.render.files import report_files

NOON = datetime(2026, 4, 25, 12, tzinfo=UTC)
QUESTION = "Why are there two high tides a day?"
BEFORE, AFTER = "Sailors have long kept tables of the water.", "Harbours publish the times a year ahead."
QUOTES = [
    "Most coasts have two high tides a day because the Moon raises two bulges in the oceans.",
    "One bulge faces the Moon, where its pull is strongest, and the other lies on the far side of the Earth.",
    "The Bay of Fundy has a tidal range of 16 metres.",
    "As the Earth turns, a coast passes through both bulges, 12 hours and 25 minutes apart.",
    "Spring tides occur when the Sun and the Moon are in line.",
    "Neap tides occur when the Sun and the Moon pull at right angles.",
    "Parts of the Gulf of Mexico see the water rise only once daily.",
    "The shape of an ocean basin decides whether successive tides are equal.",
    "Friction with the sea floor slowly lengthens the day.",
    "Lakes are too small to show more than a ripple.",
    "Wind can hold back an ebb for hours.",
    "The Bay of Fundy has a tidal range of 11 metres.",
]


class Case:
    def __init__(self, question=QUESTION, **plan):
        self.snapshots = {}
        self.dossier = Dossier(
            run_id="0123abcd", slug="tides", plan=Plan(question=question, **plan), started_at=NOON, finished_at=NOON
        )

    def find(self, quote, *, claim=None, url=None, title="", page=None, dimension="causes", confidence=0.7, **source):
        """Add a finding, with a source of its own."""
        dossier, number = self.dossier, len(self.dossier.sources) + 1
        snapshot = Snapshot(text=f"{BEFORE}\n{quote} {AFTER}")
        self.snapshots[snapshot.sha256] = snapshot
        url = url or f"https://site{number}.example/tides"
        dossier.sources.append(
            Source(
                id=number,
                url=url,
                title=title or f"Tide notes, part {number}",
                state="read",
                snapshot=snapshot.sha256,
                published=date(2024, 3, 1),
                chosen_for={dimension: 1},
                fetch=Fetch(url=url, fetched_at=NOON),
                **source,
            )
        )
        start = len(BEFORE) + 1
        span = {"snapshot": snapshot.sha256, "start": start, "end": start + len(quote)}
        finding = Finding(
            id=len(dossier.findings) + 1,
            claim=claim or quote,
            author="model" if claim else "source",
            dimension=dimension,
            relevance=0.9**number,
            confidence=confidence,
            evidence=[Evidence(source=number, quote=quote, page=page, **span)],
            checks={
                "quote": Check(result="passed", reason="it is the exact span"),
                "numbers": Check(result="passed", reason="every number is in the quote"),
                "support": Check(result="passed", reason="the quote says so", judge="rules"),
            },
        )
        dossier.checked.append(finding)
        dossier.analysis.findings.append(finding)
        return finding

    def count(self, finding, name, written, **fields):
        figure = {"name": name, "value": float(written), "written": written, **fields}
        self.dossier.analysis.statistics.append(Statistic(finding=finding.id, evidence=finding.evidence[0], **figure))

    def written(self):
        dossier = self.dossier
        dossier.analysis.themes = [
            Theme(title=name, findings=[each.id for each in dossier.findings if each.dimension == name])
            for name in dict.fromkeys(each.dimension for each in dossier.findings)
        ]
        if dossier.findings:
            opening = [Series(findings=[each.id]) for each in dossier.findings[:3]]
            dossier.analysis.parts = [Part(question=dossier.plan.question, state="answered", series=opening)]
        dossier.draft = write(dossier.analysis, dossier.language, dossier.gaps)
        dossier.review = Review(draft=dossier.draft.model_copy(deep=True))
        return self

    def rendered(self, output_format):
        dossier = self.dossier.model_copy(deep=True)
        dossier.plan.output_format = output_format
        return report_files(dossier, self.snapshots)["final.json" if output_format == "json" else "final.md"]

    def files(self):
        return report_files(self.dossier, self.snapshots)


def tides(**plan):
    """Twelve findings, two cycles, a contradiction, a statistic and a source that failed."""
    case = Case(**plan)
    dossier = case.dossier
    for number, quote in enumerate(QUOTES):
        case.find(quote, dimension="causes" if number % 2 else "places", confidence=0.9 - number / 20)
    dossier.sources.append(Source(id=13, url="https://down.example/", state="failed", reason="HTTP 503"))
    dossier.briefs = [Brief(question=QUESTION, dimension=name) for name in ("causes", "places")]
    dossier.add_queries([Query(text="semidiurnal lunar forcing", dimension="causes")])
    dossier.searches = [SearchResult(query=1, providers=["searxng"], hits=13)]
    dossier.reflections = [
        Reflection(
            cycle=cycle,
            coverage=share,
            coverage_by_dimension={"causes": share + 0.1, "places": share - 0.1},
            gaps=[Gap(dimension="places", text="Little was found on estuaries.", is_told=True)],
            decision=decision,
            reason="the rules said so",
        )
        for cycle, share, decision in ((1, 0.5, "continue"), (2, 0.85, "stop"))
    ]
    dossier.analysis.contradictions = [Contradiction(findings=(3, 12), kind="implied", reason="16 against 11 metres")]
    case.count(dossier.findings[2], "Tidal range of the Bay of Fundy", "16", unit="metres")
    return case.written()
