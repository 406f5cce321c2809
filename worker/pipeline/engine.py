"""The one place that chooses, for each step, between the model and the local engine.

The local result is always there to fall back on, so a model that fails costs the run nothing.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ledger.records.briefs import Excerpt, Outline, Reflection
from ledger.records.drafts import Draft, Examination, Review
from ledger.records.findings import Finding
from ledger.records.lifecycle import StopReason
from ledger.records.progress import Progress
from ledger.records.sources import SourcesById
from queue_specs.plan import Plan
from worker.models.chat.client import Model
from worker.models.chat.memory import Memory
from worker.models.chat.settings import choose_model
from worker.pipeline.plan.model import improve_outline
from worker.pipeline.plan.outline import outline
from worker.pipeline.plan.reflection import must_stop, reflect
from worker.pipeline.plan.steering import steer
from worker.pipeline.select.briefing import parts_of
from worker.pipeline.select.model import BlockPicker
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.showing import request_of
from worker.pipeline.verify.model import SecondJudge, judge
from worker.pipeline.write.assignment import Assignment
from worker.pipeline.write.hearing import hear
from worker.pipeline.write.local import write
from worker.pipeline.write.model import write_draft
from worker.pipeline.write.review import review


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

    def read(
        self, outline: Outline, excerpts: Sequence[Excerpt], origins: Mapping[int, Origin], sources: SourcesById
    ) -> list[Finding]:
        """What the model picks. The local engine's findings are drawn beside these."""
        if not self.model:
            return []
        parts = parts_of(self.model.plan, outline)
        reader = BlockPicker(self.model, request_of(self.model.plan, outline, parts), len(parts), origins, sources)
        return reader.findings(excerpts, self.memory)

    def reflect(
        self, plan: Plan, outline: Outline, progress: Progress, stop_reason: StopReason | None = None
    ) -> Reflection:
        local = reflect(plan, outline, progress, stop_reason)
        is_free = plan.scope != "quick" and not must_stop(plan, progress.cycle, stop_reason)
        if self.model and self.model.settings.model_steers and is_free:
            return steer(self.model, plan, outline, progress, local)
        return local

    def write(self, assignment: Assignment) -> Draft:
        local = write(assignment.analysis, assignment.language, assignment.gaps)
        return write_draft(self.model, assignment, local) if self.model and assignment.findings else local

    def review(self, draft: Draft, examination: Examination, assignment: Assignment) -> Review | Examination:
        """An examination, if it holds rewritten statements that must be examined before review can end."""
        heard = hear(self.model, examination, assignment, draft.tokens_left)
        return review(draft, heard, assignment) if heard.is_complete else heard

    def second_judge(self) -> SecondJudge | None:
        return partial(judge, self.model, "verification") if self.model else None
