"""The files of a report folder."""

import json
from collections.abc import Mapping

from ledger.records.dossier import Dossier
from ledger.records.drafts import Draft
from ledger.records.snapshots import Snapshot


def report_files(dossier: Dossier, snapshots: Mapping[str, Snapshot]) -> dict[str, str]:
    """By file name. `snapshots` holds those that the findings cite."""
    draft = dossier.review.draft if dossier.review else Draft()
    lines = [f"# {dossier.plan.question}", *dossier.warnings, dossier.error]
    for section in draft.sections:
        lines += [f"## {section.heading}", *(f"- {each.text} {each.findings}" for each in section.statements)]
    lines += ["## Sources", *(f"{f.id}. {dossier.source(f.evidence[0].source).url}" for f in dossier.findings)]
    provenance = ["# Provenance", *(f"- {query.text}" for query in dossier.queries)]
    provenance += [f"- {s.url}: {s.snapshot or s.reason}" for s in dossier.sources if s.state != "candidate"]
    return {
        "plan.json": dossier.plan.model_dump_json(indent=2),
        "final.md": "\n\n".join(filter(None, lines)) + "\n",
        "provenance.md": "\n".join(provenance) + "\n",
        "final.json": _final_json(dossier),
    }


def failure_files(dossier: Dossier) -> dict[str, str]:
    """The least that every run leaves, for when `report_files` itself fails."""
    return {"final.json": _final_json(Dossier(**dossier.model_dump(include={"run_id", "slug", "plan", "error"})))}


def _final_json(dossier: Dossier) -> str:
    cited = {source.id for source in dossier.cited_sources()}
    report = {
        "format": 1,
        "run_id": dossier.run_id,
        "slug": dossier.slug,
        "question": dossier.plan.question,
        "status": dossier.status,
        "warnings": [*dossier.warnings, *filter(None, [dossier.error])],
        "summary": " ".join(each.text for each in dossier.review.draft.summary) if dossier.review else "",
        "findings": [
            finding.model_dump(include={"id", "claim", "kind", "confidence"})
            | {"checks": {name: check.result for name, check in finding.checks.items()}}
            | {"evidence": [{"url": dossier.source(e.source).url, **e.model_dump()} for e in finding.evidence]}
            for finding in dossier.findings
        ],
        "contradictions": [],
        "gaps": dossier.review.draft.gaps if dossier.review else [],
        "sources": [
            {"url": s.url, "read": s.state == "read", "cited": s.id in cited}
            for s in dossier.sources
            if s.state != "candidate"
        ],
        "usage": dossier.usage.model_dump(),
    }
    return json.dumps(report, indent=2, ensure_ascii=False)
