"""The one place that chooses, for each step, between the model and the local engine.

The local result always comes first and the model improves on it, so a model that fails costs the run nothing.
"""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from ledger.records.analysis import Analysis
from ledger.records.briefs import Brief, Gap, Outline, Passage, Reflection
from ledger.records.drafts import Draft, Examination, Review
from ledger.records.findings import Finding
from ledger.records.lifecycle import StopReason
from ledger.records.progress import Progress
from queue_specs.plan import Plan
from worker.models.chat.client import Model
from worker.models.chat.memory import Memory
from worker.models.chat.settings import choose_model
from worker.pipeline.plan.model import improve_outline, steer
from worker.pipeline.plan.outline import outline
from worker.pipeline.plan.reflection import reflect
from worker.pipeline.select.extraction import extract
from worker.pipeline.select.model import improve_findings
from worker.pipeline.verify.findings import confirm
from worker.pipeline.verify.model import SecondJudge, judge
from worker.pipeline.write.local import write
from worker.pipeline.write.model import improve_draft
from worker.pipeline.write.review import review
from worker.render.labels import report_language


@dataclass(frozen=True)
class Engine:
    model: Model | None = None
    memory: Memory | None = None

    @classmethod
    def alone(cls, plan: Plan, warn: Callable[[str], None] = warnings.warn) -> "Engine":
        """With no servers: the configured model, if the plan allows one, under the plan's limits from now on."""
        choice = choose_model(plan)
        return cls(Model.alone(plan, choice, warn) if choice else None)

    def outline(self, plan: Plan) -> Outline:
        local = outline(plan)
        return improve_outline(self.model, plan, local) if self.model else local

    def extract(self, brief: Brief, passages: list[Passage], pages: Collection[str] = ()) -> list[Finding]:
        """`pages` names the snapshots among which the passages were chosen."""
        local = extract(brief, passages)
        return improve_findings(self.model, brief, passages, local, self.memory, pages) if self.model else local

    def confirm(self, checked: list[Finding]) -> list[Finding]:
        return confirm(checked, self.second_judge("verification"))

    def reflect(
        self, plan: Plan, outline: Outline, progress: Progress, stop_reason: StopReason | None = None
    ) -> Reflection:
        local = reflect(plan, outline, progress, stop_reason)
        if self.model and self.model.settings.model_steers:
            return steer(self.model, plan, outline, progress, local, stop_reason)
        return local

    def write(self, plan: Plan, outline: Outline, analysis: Analysis, gaps: Sequence[Gap] = ()) -> Draft:
        local = write(analysis, report_language(plan, outline.language), gaps)
        if self.model and analysis.findings:
            return improve_draft(self.model, plan, outline.language, analysis, local, self.memory)
        return local

    def review(
        self,
        draft: Draft,
        examination: Examination,
        plan: Plan,
        outline: Outline,
        analysis: Analysis,
        gaps: Sequence[Gap],
    ) -> Review:
        language = report_language(plan, outline.language)
        local = write(analysis, language, gaps)
        return review(draft, examination, local, plan, language, analysis.findings, self.second_judge("review"))

    def second_judge(self, purpose: str = "verification") -> SecondJudge | None:
        return partial(judge, self.model, purpose, memory=self.memory) if self.model else None
