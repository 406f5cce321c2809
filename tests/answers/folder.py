"""Put a question to a few files, through every stage from reading to the report."""

from dataclasses import dataclass

from ledger.records.dossier import Dossier
from ledger.records.report import FinalReport
from nightdesk.proof.claims import faults
from nightdesk.proof.manifest import snapshot_path
from queue_specs.plan import Plan
from worker.pipeline.analyse.analyst import analyse
from worker.pipeline.engine import Engine
from worker.pipeline.read import read
from worker.pipeline.search.candidates import local_source
from worker.pipeline.select.briefing import asks_for
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.scoring import score
from worker.pipeline.verify.findings import verify
from worker.pipeline.write.examination import examine
from worker.render.files import report_files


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


def ask(question, files):
    """Whatever it answers must pass an audit."""
    plan, engine, snapshots = Plan(question=question, documents=["."]), Engine(), {}
    outline = engine.outline(plan)
    dossier = Dossier(run_id="0" * 32, slug="asked", plan=plan, language=outline.language, briefs=outline.briefs)
    for number, (path, text) in enumerate(files.items(), 1):
        page = read(text.encode(), content_type="", name=path)
        snapshots[page.sha256] = page
        source = local_source(path, page.sha256, page.title, page.published)
        dossier.sources.append(source.model_copy(update={"id": number, "state": "read"}))
    origins = {source.id: Origin.of(source, snapshots[source.snapshot]) for source in dossier.sources}
    for brief in outline.briefs:
        dossier.checked += verify(
            engine.extract(brief, score(brief, asks_for(brief, plan, outline), origins)), snapshots
        )
    analysis = dossier.analysis = analyse(dossier.checked, plan, outline, dossier.sources_by_id, snapshots)
    for number in analysis.retracted:
        dossier.source(number).retracted = True
    if dossier.findings:
        draft = dossier.draft = engine.write(plan, outline, analysis, [])
        dossier.review = engine.review(
            draft, examine(draft, plan, outline.language, dossier.findings), plan, outline, analysis, []
        )
    asked = Asked(dossier, snapshots, report_files(dossier, snapshots))
    assert asked.audit() == []
    return asked
