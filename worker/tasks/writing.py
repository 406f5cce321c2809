"""Between a dossier and the steps of writing, for a run's stages and for the stages used alone."""

from ledger.records.dossier import Dossier
from ledger.records.drafts import Draft, Examination, Review
from worker.models.chat.allowance import for_writing
from worker.pipeline.engine import Engine
from worker.pipeline.write.assignment import Assignment
from worker.pipeline.write.examination import examine
from worker.pipeline.write.reported import as_reported


def assignment_of(dossier: Dossier) -> Assignment:
    tokens = for_writing(dossier.plan, dossier.cycle, dossier.excerpts)
    return Assignment(dossier.plan, dossier.outline, dossier.analysis, dossier.sources_by_id, dossier.gaps, tokens)


def conclude(dossier: Dossier, review: Review) -> None:
    written = dossier.draft or Draft()
    dossier.analysis, dossier.draft, dossier.review = as_reported(assignment_of(dossier), written, review)
    if written.parts and not review.draft.parts:
        dossier.warn("Too little of the model's text passed review, so the local engine wrote the opening.")


def write_and_review(dossier: Dossier, engine: Engine) -> None:
    """All the steps, in this process."""
    assignment = assignment_of(dossier)
    draft = dossier.draft = engine.write(assignment)
    done = engine.review(draft, examine(draft, assignment), assignment)
    while isinstance(done, Examination):
        done = engine.review(draft, examine(draft, assignment, done), assignment)
    conclude(dossier, done)
