"""The files of a report folder."""

from collections.abc import Mapping

from pydantic import BaseModel

from ledger.records.dossier import Dossier
from ledger.records.snapshots import Snapshot
from worker.render import changes, markdown, workings
from worker.render.final import final_report
from worker.render.html import report_page
from worker.render.layout import Layout
from worker.render.provenance import provenance
from worker.render.signature import signed

_MARKDOWN = {"report": markdown.report, "summary": markdown.summary, "brief": markdown.brief, "json": markdown.report}


def report_files(dossier: Dossier, snapshots: Mapping[str, Snapshot]) -> dict[str, str]:
    """By file name. `snapshots` holds those that are cited; they give each quote its surroundings."""
    layout = Layout(final_report(dossier, snapshots), snapshots)
    files = {
        "plan.json": _json(dossier.plan.published()),
        "plan.md": workings.plan(dossier),
        **{
            f"researcher-output-{number}.json": workings.researcher_output(dossier, brief)
            for number, brief in enumerate(dossier.briefs, 1)
        },
        **({} if dossier.matrix else {"analyst-output.json": workings.analyst_output(dossier)}),
        **{f"reflection-cycle-{each.cycle}.md": workings.reflection(dossier, each) for each in dossier.reflections},
        **({} if dossier.matrix else {"draft.md": workings.draft(dossier), "review.md": workings.review(dossier)}),
        "brief.md": markdown.brief(layout),
        "provenance.md": provenance(dossier),
        **({"changes.md": changes.markdown(dossier.changes)} if dossier.changes else {}),
        "final.md": _MARKDOWN[dossier.plan.output_format](layout),
        "final.html": report_page(layout),
        "final.json": _json(layout.report),
    }
    return _signed(files)


def failure_files(dossier: Dossier) -> dict[str, str]:
    """The least that every run leaves, for when `report_files` itself fails: nothing that was researched is used."""
    kept = {"run_id", "slug", "plan", "earlier", "setup", "started_at", "finished_at", "usage", "stop_reason", "error"}
    bare = Dossier.model_validate(dossier.model_dump(include=kept))
    layout = Layout(final_report(bare), {})
    files = {
        "plan.json": _json(bare.plan.published()),
        "final.md": markdown.brief(layout),
        "final.html": report_page(layout),
        "final.json": _json(layout.report),
    }
    return _signed(files)


def _json(record: BaseModel) -> str:
    return record.model_dump_json(indent=2) + "\n"


def _signed(files: Mapping[str, str]) -> dict[str, str]:
    return {name: text if name.endswith(".json") else signed(text) for name, text in files.items()}
