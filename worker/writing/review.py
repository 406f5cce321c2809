"""Keep only the statements of a draft that its findings bear out."""

from collections.abc import Mapping

from ledger.records.dossier import Dossier
from ledger.records.drafts import Draft, Review
from ledger.records.snapshots import Snapshot
from worker.verification.support import SecondJudge


def review(dossier: Dossier, snapshots: Mapping[str, Snapshot], second_judge: SecondJudge | None = None) -> Review:
    draft = (dossier.draft or Draft()).model_copy(deep=True)
    claims = {(finding.id, finding.claim) for finding in dossier.findings}
    for statements in (draft.summary, *(section.statements for section in draft.sections)):
        statements[:] = [each for each in statements if any((cited, each.text) in claims for cited in each.findings)]
    return Review(draft=draft)
