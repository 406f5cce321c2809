"""Trace one finding back to its quotes, their sources and the queries that found them."""

import re
from collections.abc import Iterator
from typing import Any

from ledger import runs, texts
from ledger.database import Sql
from ledger.names import find_run
from ledger.records.dossier import Dossier
from ledger.records.findings import Evidence, Finding
from ledger.records.snapshots import Snapshot
from queue_specs.errors import NotFoundError
from worker.render import confidence
from worker.render.final import all_checks
from worker.render.links import quote_link, source_url
from worker.render.outcome import count, in_utc

SURROUNDINGS = 300
"""Characters on each side of a quote."""


def trace(db: Sql, run: str, finding_name: str) -> dict[str, Any]:
    dossier = runs.dossier_of(db, find_run(db, run))
    finding = _named(dossier, run, finding_name)
    snapshots = texts.snapshots(db, {evidence.snapshot for evidence in finding.evidence})
    return {
        "run_id": dossier.run_id,
        "slug": dossier.slug,
        **finding.model_dump(include={"id", "claim", "kind", "author", "dimension", "cycle"}),
        **finding.model_dump(include={"confidence", "independent_sources"}),
        "cell": _cell(dossier, finding.id),
        "checks": {name: check.model_dump() for name, check in all_checks(finding).items()},
        "evidence": [_evidence(dossier, each, snapshots.get(each.snapshot)) for each in finding.evidence],
        "contradictions": [
            {"finding": other.id, "claim": other.claim, "reason": pair.reason}
            for pair in dossier.analysis.contradictions
            for other in dossier.findings
            if {finding.id, other.id} == set(pair.findings)
        ],
    }


def lines(traced: dict[str, Any]) -> Iterator[str]:
    """For people. No text from outside starts a line, so a page cannot pass its words off as a check."""
    rating, sources = traced["confidence"], count(traced["independent_sources"], "independent source")
    author = "the source's own words" if traced["author"] == "source" else "worded by the model"
    yield f"Finding {traced['id']} of {traced['slug']} ({traced['kind']}, {author})"
    if traced["cell"]:
        yield row("Cell", "{row}, {column}: {value}".format(**traced["cell"]))
    yield row("Claim", traced["claim"])
    yield row("Confidence", f"{confidence.mark(rating)} {rating:.2f}, {confidence.level(rating)}; {sources}")
    for number, evidence in enumerate(traced["evidence"], 1):
        yield f"\nEvidence {number} of {len(traced['evidence'])}"
        yield from _evidence_lines(evidence)
    yield "\nChecks"
    for name, check in traced["checks"].items():
        judge = f" (judge: {check['judge']})" if check["judge"] else ""
        yield row(name, f"{check['result']}: {check['reason']}{judge}")
    for other in traced["contradictions"]:
        yield f"\nContradicted by finding {other['finding']}"
        yield row("Claim", other["claim"])
        yield row("Reason", other["reason"])


def _named(dossier: Dossier, run: str, name: str) -> Finding:
    if not dossier.findings:
        raise NotFoundError(f"Run {run!r} has no findings to explain. `nightdesk runs` shows how it stands.")
    number = re.fullmatch(r"\[?[#Ff]?([0-9]{1,9})\]?", name.strip())
    for finding in dossier.findings:
        if number and finding.id == int(number[1]):
            return finding
    raise NotFoundError(
        f"Run {run!r} has no finding {name!r}. Give a number from 1 to {len(dossier.findings)}, as in its final.json."
    )


def _cell(dossier: Dossier, finding: int) -> dict[str, str] | None:
    """The cell of a matrix that cites the finding, with the value that it gives."""
    table = dossier.matrix.table if dossier.matrix else None
    for line in table.rows if table else ():
        for column, cell in zip(table.columns if table else (), line.cells, strict=True):
            for each in cell.all_values:
                if finding in each.findings:
                    return {"row": line.name, "column": column, "value": each.value}
    return None


def _evidence(dossier: Dossier, evidence: Evidence, snapshot: Snapshot | None) -> dict[str, Any]:
    source = dossier.source(evidence.source)
    text = snapshot.text if snapshot else ""
    found_by = [
        query.model_dump(include={"text", "dimension", "cycle"}) | {"rank": source.ranks[query.id]}
        for query in dossier.queries
        if query.id in source.ranks
    ]
    return {
        **evidence.model_dump(exclude={"source"}),
        "in_snapshot": text[evidence.start : evidence.end] == evidence.quote if snapshot else None,
        "before": _before(text, evidence.start),
        "after": _after(text, evidence.end),
        "url": source_url(source),
        "link": quote_link(source, evidence),
        **source.model_dump(include={"title", "type", "reliability", "retracted", "published", "required"}),
        "fetched_at": source.fetch.fetched_at if source.fetch else None,
        "queries": sorted(found_by, key=lambda query: (query["cycle"], query["rank"])),
    }


def _before(text: str, start: int) -> str:
    if start <= SURROUNDINGS or not text:
        return text[:start]
    return "…" + re.sub(r"^\S{0,30}\s", "", text[start - SURROUNDINGS : start])


def _after(text: str, end: int) -> str:
    if len(text) - end <= SURROUNDINGS:
        return text[end:]
    return re.sub(r"\s\S{0,30}$", "", text[end : end + SURROUNDINGS]) + "…"


def _evidence_lines(evidence: dict[str, Any]) -> Iterator[str]:
    about = [evidence["type"].replace("_", " "), f"reliability {evidence['reliability']:.2f}"]
    about += ["RETRACTED"] if evidence["retracted"] else []
    about += [f"published {evidence['published']}"] if evidence["published"] else []
    about += [f"fetched {in_utc(evidence['fetched_at'])}"] if evidence["fetched_at"] else []
    place = f"characters {evidence['start']} to {evidence['end']}"
    state = {
        True: "the quote is there",
        False: "THE QUOTE IS NOT THERE",
        None: "no longer stored",
    }[evidence["in_snapshot"]]
    rows = [
        ("Before", evidence["before"]),
        ("▶ Quote", evidence["quote"]),
        ("After", evidence["after"]),
        ("Source", f"{evidence['title'] or evidence['url']} ({', '.join(about)})"),
        ("Section", evidence["heading"]),
        ("Page", str(evidence["page"] or "")),
        ("OCR", "recognised in a picture, so letters and digits may be wrong" * evidence["ocr"]),
        ("Address", evidence["url"]),
        ("Link", evidence["link"] or ""),
        ("Snapshot", f"{evidence['snapshot']}, {place}: {state}"),
        *(("Query", f"“{q['text']}” (cycle {q['cycle']}, result {q['rank']})") for q in evidence["queries"]),
    ]
    if not evidence["queries"]:
        rows.append(("Query", "none: the plan names this source" if evidence["required"] else "none recorded"))
    return (row(label, value) for label, value in rows if value.strip())


def row(label: str, value: str) -> str:
    return f"  {label:<11}{' '.join(value.split())}"
