"""The files of a report folder."""

from collections.abc import Mapping

from ledger.records.dossier import Dossier
from ledger.records.drafts import Draft
from ledger.records.snapshots import Snapshot
from queue_specs.plan import OutputFormat
from worker.writing.final import final_report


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


def render(dossier: Dossier, output_format: OutputFormat) -> str:
    """The report in one of the plan's formats."""
    return _final_json(dossier) if output_format == "json" else report_files(dossier, {})["final.md"]


def _final_json(dossier: Dossier) -> str:
    return final_report(dossier).model_dump_json(indent=2) + "\n"
