"""Put a question to a few files, through every stage from reading to the report."""

import warnings
from dataclasses import dataclass

from ledger.records.dossier import Dossier
from ledger.records.report import FinalReport
from nightdesk.proof.claims import faults
from nightdesk.proof.manifest import snapshot_path
from queue_specs.plan import Plan
from worker.models.chat.allowance import for_reading
from worker.pipeline.analyse.analyst import analyse
from worker.pipeline.engine import Engine
from worker.pipeline.read import read
from worker.pipeline.search.candidates import local_source
from worker.pipeline.select.briefing import asks_for
from worker.pipeline.select.extraction import extract
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.scoring import score
from worker.pipeline.select.survey import survey
from worker.pipeline.verify.findings import verify
from worker.render.files import report_files
from worker.tasks.stages.evidence import briefs_of
from worker.tasks.writing import write_and_review


@dataclass
class Asked:
    dossier: Dossier
    snapshots: dict
    files: dict

    @property
    def report(self):
        return FinalReport.model_validate_json(self.files["final.json"])

    @property
    def verdict(self):
        return self.report.answer.state, [each.text for each in self.report.answer.values]

    @property
    def opening(self):
        return self.files["final.md"].split("\n## ")[1]

    def audit(self, report=None, **replaced):
        texts = {snapshot_path(digest): page.text for digest, page in self.snapshots.items()}
        files = self.files | texts | {f"{name}.md": text for name, text in replaced.items()}
        return list(faults(report or self.report, {name: text.encode() for name, text in files.items()}))


def researched(plan, files, engine):
    """One cycle, up to the analysis."""
    outline, snapshots = engine.outline(plan), {}
    dossier = Dossier(run_id="0" * 32, slug="asked", plan=plan, language=outline.language, cycle=1)
    dossier.briefs, dossier.queries, dossier.framing = outline.briefs, outline.queries, outline.framing
    for number, (path, text) in enumerate(files.items(), 1):
        page = read(text.encode(), content_type="", name=path)
        snapshots[page.sha256] = page
        source = local_source(path, page.sha256, page.title, page.published)
        dossier.sources.append(source.model_copy(update={"id": number, "state": "read"}))
    origins = {source.id: Origin.of(source, snapshots[source.snapshot]) for source in dossier.sources}
    briefs, found = briefs_of(dossier), []
    for brief in briefs:
        dossier.passages[brief.dimension] = score(brief, asks_for(brief, plan, outline), origins)
        found += extract(brief, dossier.passages[brief.dimension])
    if engine.model:
        dossier.excerpts = survey(briefs, dossier.queries, origins, dossier.progress, [], for_reading(plan, 1, []))
    for sheaf in sorted({each.sheaf for each in dossier.excerpts}):
        own = [each for each in dossier.excerpts if each.sheaf == sheaf]
        found += engine.read(outline, own, origins, dossier.sources_by_id)
    dossier.checked = verify(found, snapshots)
    dossier.analysis = analyse(dossier.checked, plan, outline, dossier.sources_by_id, snapshots)
    for number in dossier.analysis.retracted:
        dossier.source(number).retracted = True
    return dossier, snapshots


def ask(question, files, warn=warnings.warn, **fields):
    """With the language model, if one is set. Whatever it answers must pass an audit."""
    plan = Plan(question=question, documents=["."], **fields)
    engine = Engine.alone(plan, warn)
    dossier, snapshots = researched(plan, files, engine)
    if dossier.findings:
        write_and_review(dossier, engine)
    asked = Asked(dossier, snapshots, report_files(dossier, snapshots))
    assert asked.audit() == []
    return asked
