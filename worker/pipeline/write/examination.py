"""The first step of review: put each sentence that a model wrote to the check of its kind."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import isclose

from ledger.records.calculations import Calculation, Step
from ledger.records.drafts import Draft, Examination, ExaminedStatement, Statement
from ledger.records.findings import Evidence, Finding
from worker.language.arithmetic import equation, written_result
from worker.language.detection import detect
from worker.language.guard import is_label
from worker.language.quantities import quantities
from worker.language.relation import NoJudgeError
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.pipeline.verify import inferences
from worker.pipeline.verify.calculations import carried_out
from worker.pipeline.verify.cells import CELL, Subjects
from worker.pipeline.verify.citing import cite, quoted
from worker.pipeline.verify.support import OWN, Bar, Case, Quoted, assess
from worker.pipeline.write.assignment import Assignment
from worker.render.labels import labels

CANDIDATES = 2
"""How many findings that a statement does not cite are tried in its repair."""
RESEMBLANCE = 0.5
WORKED_OUT = Bar(0.2, 0.2)
"""The judge cannot follow a sum, so it only stops a sentence that is about something else. A language model rules."""
_PLACE = {"form", "opens_block", "row", "column"}


def needs_judging(draft: Draft) -> bool:
    return any(statement.author == "model" for statement in draft.statements)


def examine(draft: Draft, assignment: Assignment, earlier: Examination | None = None) -> Examination:
    """With an `earlier` one, only what was rewritten since. Quotes and code's own statements load no learned model."""
    written = [
        ExaminedStatement(piece=number, written=each, is_checked=False)
        for number, piece in enumerate(draft.pieces)
        for each in piece
    ]
    done = earlier or Examination(statements=written)
    examiner = _Examiner(assignment, dict.fromkeys(done.judges), done.unjudged)
    lines = [line for each in done.statements for line in ([each] if each.is_checked else examiner.lines(each))]
    return Examination(
        statements=lines, judges=list(examiner.judges), unjudged=examiner.unjudged, is_heard=done.is_heard
    )


def resembling(text: str, findings: list[Finding], least: float = RESEMBLANCE) -> list[Finding]:
    said = set(index_terms(text))
    shared = {finding.id: len(said.intersection(index_terms(finding.claim))) for finding in findings}
    return [each for each in sorted(findings, key=lambda f: -shared[f.id]) if shared[each.id] >= least * len(said)]


def in_place_of(written: Statement, statement: Statement) -> Statement:
    return statement.model_copy(update=written.model_dump(include=_PLACE))


def _bearing(finding: Finding) -> list[Evidence]:
    """An inference needs all of its quotes; the further quotes of an observation only repeat the first."""
    return finding.evidence if finding.kind == "inference" else finding.evidence[:1]


@dataclass
class _Examiner:
    assignment: Assignment
    judges: dict[str, None] = field(default_factory=dict)
    unjudged: str = ""

    def lines(self, unchecked: ExaminedStatement) -> Iterator[ExaminedStatement]:
        statement, line = unchecked.written, unchecked.model_copy(update={"is_checked": True})
        cited = self.assignment.among(statement.findings)
        if statement.form == "cell" and not (is_label(statement.row) and is_label(statement.column)):
            line.problem = "its row or its column has a sentence for a name"
        elif statement.author == "code":
            line.kept = statement
        elif not statement.text:
            missing = labels(self.assignment.language)["not_found"]
            line.kept = in_place_of(statement, Statement(text=missing, findings=[], author="code", basis="not_found"))
        elif statement.form != "cell" and (same := [x for x in cited if x.claim == statement.text]):
            # That claim has passed its checks already.
            own = statement.model_dump(include={"note", "part", "dated", "left_out"}) | {
                "findings": [x.id for x in same]
            }
            line.kept = in_place_of(statement, Statement.of(same[0]).model_copy(update=own))
        else:
            yield from self._sentences(line)
            return
        yield line

    def _sentences(self, whole: ExaminedStatement) -> Iterator[ExaminedStatement]:
        text = whole.written.text
        spans = [(0, len(text))] if whole.written.form == "cell" else sentence_spans(text, detect(text))
        for place, (start, end) in enumerate(spans):
            own = {"text": text[start:end], "author": "model", "opens_block": whole.written.opens_block and not place}
            line = whole.model_copy(update={"written": whole.written.model_copy(update=own)})
            self._check(line)
            line.kept = line.kept and in_place_of(line.written, line.kept)
            yield line

    def _check(self, line: ExaminedStatement) -> None:
        text, cited, shown = line.written.text, self.assignment.among(line.written.findings), self.assignment.evidence
        is_a_cell = line.written.form == "cell"
        owners = [] if is_a_cell else [finding for finding in (*cited, *shown) if text.rstrip(".") in finding.claim]
        if owners and owners[0] not in cited:
            line.problem = "these are the words of a finding that it does not cite"
        elif not cited:
            line.problem = "it cites no finding that exists"
        elif is_a_cell and (label := self._subjects.stranger(line.written.row, line.written.column, _first(cited))):
            line.problem, line.is_misplaced = f'what it cites does not speak of "{label}"', True
            return
        elif self._as_calculation(line, cited):
            return
        elif line.written.kind == "inference":
            self._as_inference(line, cited)
        else:
            line.problem = self._as_fact(line, cited)
        if not (line.kept or self._as_total(line, cited) or is_a_cell or line.written.kind == "inference"):
            for finding in (owners or [each for each in resembling(text, shown) if each not in cited])[:CANDIDATES]:
                if not self._as_fact(line, [finding]):
                    break

    def _as_fact(self, line: ExaminedStatement, findings: list[Finding]) -> str:
        """Keep the line if these findings support it; else say why they do not."""
        owned = [(finding, each) for finding in findings for each in _bearing(finding)]
        for claim in self._claims(line.written):
            bar = CELL if line.written.row else OWN
            citing = cite(claim, [evidence for _, evidence in owned], self.assignment.language, bar)
            self.judges[citing.assessment.judgement.judge] = None
            self.unjudged = self.unjudged or citing.assessment.unjudged
            if citing.assessment.passed:
                # A cell may lack the full stop of the quote that it is.
                text = claim if citing.assessment.verbatim else line.written.text
                line.kept = Statement(text=text, findings=list({owned[n][0].id: 0 for n in citing.used}))
                if not citing.assessment.verbatim:
                    line.kept.author, line.kept.basis, line.grounds = "model", "fact", citing.case.grounds
                return ""
        return citing.assessment.judgement.reason

    def _as_inference(self, line: ExaminedStatement, cited: list[Finding]) -> None:
        text, premises, language = line.written.text, _first(cited), self.assignment.language
        plan, claim = self.assignment.plan, next(self._claims(line.written))
        given = inferences.given_by(text, premises, plan, self.assignment.outline.framing.premises, language)
        if why := inferences.only_a_fact(text, premises, given):
            problem = self._as_fact(line, cited)
            line.problem = problem and f"{why}, so it was checked as a fact, and {problem}"
            return
        try:
            line.problem = inferences.objection(claim, premises, plan, language)
        except NoJudgeError as error:
            line.problem, self.unjudged = f"no model could judge it. {error}", str(error)
        if not line.problem:
            own = {"kind": "inference", "author": "model", "basis": "inference", "given": given}
            line.kept = Statement.model_validate(own | {"text": text, "findings": [each.id for each in cited]})
            line.grounds = f"{plan.question}\n{Case(text, tuple(map(quoted, premises))).grounds}"

    def _as_calculation(self, line: ExaminedStatement, cited: list[Finding]) -> bool:
        """The model's sentence stands if its quotes and the result bear it out; else the bare equation does."""
        question, language = self.assignment.plan.question, self.assignment.language
        if not (line.written.working and (done := carried_out(line.written.working, cited, question, language))):
            return False
        figures = {each.value for each in quantities(line.written.text, language)}
        said = [step for step in done.all_steps if step is done or round(step.result, 2) in figures]
        stated = {x.value for each in cited for x in quantities(each.claim, language)}
        # A sum that gives the sentence no new figure is no way round the bar of a fact.
        bar = WORKED_OUT if any(isclose(x, abs(done.result), rel_tol=0.005) for x in figures - stated) else OWN
        for told in dict.fromkeys(" ".join(map(_told, steps)) for steps in (said, done.all_steps)):
            self._with_result(line, cited, done, told, equation(done), bar)
            if not line.problem:
                break
        return True

    def _as_total(self, line: ExaminedStatement, cited: list[Finding]) -> bool:
        """It may tell what code has worked out from a whole table."""
        for finding in cited:
            total = self.assignment.totals.get(finding.id)
            if (
                total
                and total.calculation
                and not set(index_terms(line.written.text)).isdisjoint(index_terms(total.wording))
            ):
                operands = [each.model_copy(update={"finding": finding.id}) for each in total.calculation.operands]
                done = total.calculation.model_copy(update={"operands": operands})
                self._with_result(
                    line, [finding], done, f"{self.assignment.plan.question} {total.wording}", total.wording, OWN
                )
                return True
        return False

    def _with_result(
        self, line: ExaminedStatement, cited: list[Finding], done: Calculation, told: str, bare: str, bar: Bar
    ) -> None:
        text, language, ids = line.written.text, self.assignment.language, [finding.id for finding in cited]
        asked = [x.start for step in done.all_steps for x in step.operands if x.end and not x.finding]
        given = inferences.sentence_at(self.assignment.plan.question, asked)
        quotes = (*(quoted(each.evidence[0]) for each in cited), Quoted(f"{given} {told}".strip()))
        line.kept = Statement(
            text=bare, findings=ids, author="code", basis="calculation", calculation=done, given=given
        )
        for claim in self._claims(line.written):
            assessment = assess(case := Case(claim, quotes, language, bar))
            line.problem = "" if assessment.passed else assessment.judgement.reason
            if assessment.passed:
                line.kept.text, line.kept.author, line.grounds = text, "model", case.grounds
                return

    def _claims(self, statement: Statement) -> Iterator[str]:
        if not statement.row:
            return iter([statement.text])
        cited, language = _first(self.assignment.among(statement.findings)), self.assignment.language
        return self._subjects.readings(statement.row, statement.column, statement.text, cited, language)

    @cached_property
    def _subjects(self) -> Subjects:
        return Subjects(self.assignment.plan.question, _first(self.assignment.evidence))


def _told(step: Step) -> str:
    opening = "That comes to" if step.operation in ("sum", "product") else f"The {step.operation} is"
    return f"{opening} {written_result(step).removeprefix('-')}: {equation(step)}."


def _first(findings: list[Finding]) -> list[Evidence]:
    return [each.evidence[0] for each in findings]
