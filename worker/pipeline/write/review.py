"""The last step of review: keep only what has passed, and mend the text around what has not."""

from dataclasses import dataclass, field
from typing import Literal

from ledger.records.drafts import Draft, Examination, ExaminedStatement, Fault, Review, Section, Statement
from worker.language.context import needs_context
from worker.language.guard import Known, is_label
from worker.pipeline.verify.support import RULES
from worker.pipeline.write.assignment import Assignment
from worker.pipeline.write.examination import in_place_of, resembling
from worker.pipeline.write.local import quote_of, write
from worker.pipeline.write.verdicts import with_verdicts
from worker.render.labels import labels

SUMMARY = "summary"
LEAST_SURVIVING = 0.5
"""With a smaller share of its statements left as it cited them, the model's text gives way to the local writer's."""
LONGEST_CELL = 160
"""Characters of a quote that may stand in for a cell."""

Severity = Literal["FATAL", "MAJOR", "MINOR"]
Action = Literal["repaired", "removed", "kept"]


def review(written: Draft, examination: Examination, assignment: Assignment) -> Review:
    """What fails is kept only among the faults. The local writer stands in for a piece of which too little survives."""
    local = write(assignment.analysis, assignment.language, assignment.gaps)
    reviewer = _Reviewer(assignment, [SUMMARY, *(each.heading or "findings" for each in written.sections)])
    lines = examination.model_copy(deep=True).statements
    reviewer.refuse_strange_labels(lines)
    pieces = [reviewer.settled([x for x in lines if x.piece == n]) for n in range(len(written.pieces))]
    sections = [Section(heading=x.heading, statements=own) for x, own in zip(written.sections, pieces[1:], strict=True)]
    draft = written.model_copy(update={"summary": pieces[0], "sections": sections})
    if reviewer.fails("draft", lines):
        draft = local
    elif reviewer.fails(SUMMARY, [line for line in lines if not line.piece]) or not _says_something(draft):
        draft = local.model_copy(update={"sections": sections}) if any(pieces[1:]) else local
    draft = reviewer.headings_and_gaps(draft, {*assignment.parts, *(each.heading for each in local.sections)})
    judges = dict.fromkeys([RULES, *(name for each in examination.judges for name in each.split(" and "))])
    final = with_verdicts(draft, assignment) if draft.parts else draft
    return Review(draft=final, faults=reviewer.faults, judge=" and ".join(judges))


def _says_something(draft: Draft) -> bool:
    return bool(draft.summary) or {part.state for part in draft.parts} == {"not_found"}


@dataclass
class _Reviewer:
    assignment: Assignment
    places: list[str]
    faults: list[Fault] = field(default_factory=list)

    def fails(self, place: str, lines: list[ExaminedStatement]) -> bool:
        prose = [line for line in lines if line.written.author == "model" and line.written.text]
        sound = sum(bool(line.kept and (not line.problem or line.kept.calculation)) for line in prose)
        if is_failed := sound < LEAST_SURVIVING * len(prose):
            reason = f"only {sound} of the model's {len(prose)} statements passed, so the local writer's stand"
            self._fault("MAJOR", place, "", reason, "repaired")
        return is_failed

    def refuse_strange_labels(self, lines: list[ExaminedStatement]) -> None:
        """A row or a column is named as a heading is. Without its name, a cell cannot stand at all."""
        cells = [line for line in lines if line.written.form == "cell"]
        known = self._known([each.written for each in cells])
        for label in dict.fromkeys(x for line in cells for x in (line.written.row, line.written.column)):
            if objection := (None if is_label(label) else "it is no name") or known.objection(label):
                self._fault("MAJOR", "table", label, objection, "removed")
                lines[:] = [x for x in lines if x not in cells or label not in (x.written.row, x.written.column)]

    def settled(self, own: list[ExaminedStatement]) -> list[Statement]:
        """The opening may say again what a section says; no piece repeats itself."""
        found: list[Statement] = []
        opens, is_after_a_gap = False, False
        for line in own:
            opens |= line.written.opens_block
            if line.kept and is_after_a_gap and not opens and line.kept.author == "model" and _leans(line.kept):
                line = line.model_copy(update={"kept": None, "problem": "it leans on a statement that was refused"})
            told = {n for x in (*found, *(x.kept for x in own if x.kept)) for n in x.findings}
            statement = self._kept(line, line.kept, found) if line.kept else self._stand_in(line, told, not found)
            is_after_a_gap = statement is None
            if statement:
                found.append(statement.model_copy(update={"opens_block": opens}))
                opens = False
        is_empty_table = not any(each.findings for each in found if each.form == "cell")
        return [each for each in found if not (each.form == "cell" and is_empty_table)]

    def headings_and_gaps(self, draft: Draft, given: set[str]) -> Draft:
        """The `given` headings are not the model's own, and so may have any length."""
        known, sections = self._known(draft.statements), dict[str, list[Statement]]()
        for section in (section for section in draft.sections if section.statements):
            is_a_sentence = section.heading and not is_label(section.heading) and section.heading not in given
            if objection := "it is no heading" if is_a_sentence else known.objection(section.heading):
                self._fault("MAJOR", "heading", section.heading, objection, "removed")
            # What has no heading is laid out under the report's own.
            before, (first, *rest) = sections.setdefault("" if objection else section.heading, []), section.statements
            # A table that has lost its first cell would run on from the one before.
            before += [first.model_copy(update={"opens_block": True}) if before and first.row else first, *rest]
        gaps = []
        for gap in dict.fromkeys(draft.gaps):
            if objection := known.objection(gap):
                self._fault("MAJOR", "gaps", gap, objection, "removed")
            else:
                gaps.append(gap)
        kept = [Section(heading=heading, statements=each) for heading, each in sections.items()]
        return draft.model_copy(update={"sections": kept, "gaps": gaps})

    def _known(self, statements: list[Statement]) -> Known:
        cited = self.assignment.among(number for each in statements for number in each.findings)
        cited += [each for each in self.assignment.evidence if each.picked_for]
        texts = [text for finding in cited for text in finding.texts]
        return Known(self.assignment.plan, texts, self.assignment.language)

    def _kept(self, line: ExaminedStatement, kept: Statement, before: list[Statement]) -> Statement | None:
        place, text = self.places[line.piece], line.written.text
        self._tell_of_refusal(line, "it was rewritten", "repaired")
        if line.written.author != "model":
            return kept
        if kept.form != "cell" and any(other.text == kept.text for other in before):
            self._fault("MINOR", place, text, "it repeats an earlier statement", "removed")
            return None
        if line.problem:
            remedy = "its equation stands in its place" if kept.calculation else "it now cites another finding"
            self._fault("FATAL", place, text, f"{line.problem}; {remedy}", "repaired")
        return kept

    def _stand_in(self, line: ExaminedStatement, told: set[int], is_first: bool) -> Statement | None:
        """A quote takes a fact's place, and that of the answer, unless the piece cites it anyway."""
        written, words = line.written, labels(self.assignment.language)
        nearest = resembling(written.text, self.assignment.among(written.findings), 0)[:1]
        statement = None
        if written.form == "cell":
            unconfirmed = Statement(
                text=words["unconfirmed"], findings=[], author="code", basis="not_found", note="unconfirmed"
            )
            is_short = nearest and len(nearest[0].claim) <= LONGEST_CELL and written.kind != "inference"
            is_short = is_short and not line.is_misplaced
            statement = in_place_of(written, Statement.of(nearest[0]) if is_short else unconfirmed)
        elif nearest and nearest[0].id not in told and (written.kind != "inference" or (is_first and not line.piece)):
            statement = quote_of(nearest[0])
            if statement.form != "code":
                statement.form = "quote" if written.form == "paragraph" else written.form
        is_replaced = bool(statement and statement.findings)
        action: Action = "repaired" if is_replaced else "removed"
        self._tell_of_refusal(line, "its rewriting was refused too", action)
        remedy = "; its quote stands in its place" * is_replaced
        self._fault("FATAL", self.places[line.piece], written.wording, line.problem + remedy, action)
        return statement

    def _tell_of_refusal(self, line: ExaminedStatement, sequel: str, action: Action) -> None:
        if (refusal := line.refusal) and all(fault.text != refusal.text for fault in self.faults):
            self._fault("FATAL", self.places[line.piece], refusal.text, f"{refusal.reason}; {sequel}", action)

    def _fault(self, severity: Severity, place: str, text: str, reason: str, action: Action) -> None:
        self.faults.append(Fault(severity=severity, place=place, text=text, reason=reason, action=action))


def _leans(statement: Statement) -> bool:
    return statement.form == "paragraph" and needs_context(statement.text)
