"""Once a language model's report has passed review, its verdicts and its order of findings become the run's."""

from collections.abc import Mapping

from ledger.records.analysis import Analysis, Theme
from ledger.records.answers import Series, Value
from ledger.records.drafts import Draft, Review, Statement
from worker.pipeline.analyse.confidence import rate
from worker.pipeline.write.assignment import Assignment


def as_reported(assignment: Assignment, written: Draft, review: Review) -> tuple[Analysis, Draft, Review]:
    """Copies, with the findings numbered as they are cited. Those that the model never saw are cut."""
    analysis, review = assignment.analysis.model_copy(deep=True), review.model_copy(deep=True)
    if not review.draft.parts:
        return analysis, written, review
    final, written, same = review.draft, written.model_copy(deep=True), assignment.stands_for
    cited = [number for each in final.statements for number in each.findings]
    pairs = analysis.reported_contradictions
    for pair in pairs:
        pair.findings = (same[pair.findings[0]], same[pair.findings[1]])
    # A writer that cites both sides and sees no dispute has told them apart. One that cites one side may hide it.
    sides = (1, 2) if any(part.state == "disputed" for part in final.parts) else (1,)
    pairs = [x for x in pairs if len(set(x.findings)) == 2 and sum(n in cited for n in x.findings) in sides]
    order = [
        *cited,
        *(n for pair in pairs for n in pair.findings),
        *(n for x in written.statements for n in x.findings),
    ]
    order += [each.id for each in analysis.findings if each.picked_for]
    order += [each.finding for each in analysis.statistics if each.finding]
    new = {old: number for number, old in enumerate(dict.fromkeys(order), 1)}
    for draft in (written, final):
        _renumber(draft, new)
    for pair in pairs:
        pair.findings = (new[pair.findings[0]], new[pair.findings[1]])
    for statistic in analysis.statistics:
        statistic.finding = new.get(statistic.finding or 0)
    analysis.cut += [each for each in analysis.findings if each.id not in new]
    analysis.findings = [analysis.findings[old - 1].model_copy(update={"id": number}) for old, number in new.items()]
    analysis.parts, analysis.contradictions = final.parts, list({each.findings: each for each in pairs}.values())
    analysis.themes = [
        Theme(title=x.heading, findings=list({n: 0 for each in x.statements for n in each.findings}))
        for x in final.sections
    ]
    rate(analysis, assignment.sources)
    return analysis, written, review


def _renumber(draft: Draft, new: Mapping[int, int]) -> None:
    citers: list[Statement | Value | Series] = [*draft.statements]
    for part in draft.parts:
        citers += [*part.values, *part.series]
    for citing in citers:
        citing.findings = [new[number] for number in citing.findings]
    for step in (step for each in draft.statements if each.calculation for step in each.calculation.all_steps):
        step.operands = [x.model_copy(update={"finding": new.get(x.finding, 0)}) for x in step.operands]
