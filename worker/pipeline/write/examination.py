"""The first step of review: put each sentence that a model wrote to the check of its kind."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ledger.records.drafts import Draft, Examination, ExaminedStatement, Statement
from ledger.records.findings import Evidence, Finding
from queue_specs.plan import Plan
from worker.language.arithmetic import equation, written_result
from worker.language.detection import detect
from worker.language.relation import NoJudgeError
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.pipeline.verify import inferences
from worker.pipeline.verify.calculations import carried_out
from worker.pipeline.verify.citing import cite, quoted
from worker.pipeline.verify.support import OWN, Case, Quoted, assess

CANDIDATES = 2
"""How many findings that a statement does not cite are tried in its repair."""
RESEMBLANCE = 0.5
_MARKER = re.compile(r"\s*\[(\d{1,3}(?:,\s*\d{1,3})*)\]")


def needs_judging(draft: Draft) -> bool:
    return any(statement.author == "model" for statement in draft.statements)


def examine(draft: Draft, plan: Plan, language: str, findings: list[Finding]) -> Examination:
    """No learned model is loaded for a draft that has only quotes and code's own statements."""
    examiner = _Examiner(plan, language, {finding.id: finding for finding in findings if finding.passed})
    parts = enumerate([draft.summary, *(section.statements for section in draft.sections)])
    lines = [line for part, statements in parts for each in statements for line in examiner.lines(part, each)]
    return Examination(statements=lines, judges=list(examiner.judges), unjudged=examiner.unjudged)


def resembling(text: str, findings: list[Finding], least: float = RESEMBLANCE) -> list[Finding]:
    said = set(index_terms(text))
    shared = {finding.id: len(said.intersection(index_terms(finding.claim))) for finding in findings}
    return [each for each in sorted(findings, key=lambda f: -shared[f.id]) if shared[each.id] >= least * len(said)]


def _bearing(finding: Finding) -> list[Evidence]:
    """An inference needs all of its quotes; the further quotes of an observation only repeat the first."""
    return finding.evidence if finding.kind == "inference" else finding.evidence[:1]


@dataclass
class _Examiner:
    plan: Plan
    language: str
    findings: Mapping[int, Finding]
    judges: dict[str, None] = field(default_factory=dict)
    unjudged: str = ""

    def lines(self, part: int, statement: Statement) -> Iterator[ExaminedStatement]:
        if statement.author == "code":
            yield ExaminedStatement(part=part, written=statement, kept=statement)
        elif same := [finding for finding in self._cited(statement) if finding.claim == statement.text]:
            # That claim has passed its checks already.
            own = statement.model_dump(include={"form", "note", "part", "dated", "left_out"}) | {
                "findings": [each.id for each in same]
            }
            yield ExaminedStatement(part=part, written=statement, kept=Statement.of(same[0]).model_copy(update=own))
        else:
            for start, end in sentence_spans(statement.text, detect(statement.text)):
                sentence = statement.text[start:end]
                marked = [int(n) for marker in _MARKER.findall(sentence) for n in marker.split(",")]
                own = {"text": _MARKER.sub("", sentence).strip(), "findings": [*statement.findings, *marked]}
                line = ExaminedStatement(part=part, written=statement.model_copy(update=own | {"author": "model"}))
                if line.written.text:
                    self._check(line)
                    yield line

    def _cited(self, statement: Statement) -> list[Finding]:
        return [self.findings[n] for n in dict.fromkeys(statement.findings) if n in self.findings]

    def _check(self, line: ExaminedStatement) -> None:
        text, cited = line.written.text, self._cited(line.written)
        owners = [finding for finding in self.findings.values() if text.rstrip(".") in finding.claim]
        premises = [finding.evidence[0] for finding in cited]
        if owners and not any(owner in cited for owner in owners):
            line.problem = "these are the words of a finding that it does not cite"
        elif not cited:
            line.problem = "it cites no finding that exists"
        elif self._as_calculation(line, cited):
            return
        elif line.written.kind == "inference" and not inferences.is_only_a_fact(text, premises):
            self._as_inference(line, cited)
            return
        else:
            line.problem = self._as_fact(line, cited)
        if line.problem:
            others = owners or [each for each in resembling(text, list(self.findings.values())) if each not in cited]
            for finding in others[:CANDIDATES]:
                if not self._as_fact(line, [finding]):
                    break

    def _as_fact(self, line: ExaminedStatement, findings: list[Finding]) -> str:
        """Keep the line if these findings support it; else say why they do not."""
        owned = [(finding, each) for finding in findings for each in _bearing(finding)]
        citing = cite(line.written.text, [evidence for _, evidence in owned], self.language)
        self.judges[citing.assessment.judgement.judge] = None
        self.unjudged = self.unjudged or citing.assessment.unjudged
        if not citing.assessment.passed:
            return citing.assessment.judgement.reason
        line.kept = Statement(text=line.written.text, findings=list({owned[n][0].id: 0 for n in citing.used}))
        if not citing.assessment.verbatim:
            line.kept.author, line.kept.basis, line.grounds = "model", "fact", citing.case.grounds
        return ""

    def _as_inference(self, line: ExaminedStatement, cited: list[Finding]) -> None:
        text, premises = line.written.text, [finding.evidence[0] for finding in cited]
        try:
            line.problem = inferences.objection(text, premises, self.plan.question, self.language)
        except NoJudgeError as error:
            line.problem, self.unjudged = f"no model could judge it. {error}", str(error)
        if not line.problem:
            ids = [finding.id for finding in cited]
            line.kept = Statement(text=text, findings=ids, kind="inference", author="model", basis="inference")
            line.grounds = f"{self.plan.question}\n{Case(text, tuple(map(quoted, premises))).grounds}"

    def _as_calculation(self, line: ExaminedStatement, cited: list[Finding]) -> bool:
        """The model's sentence stands if its quotes and the result bear it out; else the bare equation does."""
        if not (line.written.working and (done := carried_out(line.written.working, cited, self.language))):
            return False
        used = [finding for finding in cited if any(each.finding == finding.id for each in done.operands)]
        result = Quoted(f"The {done.operation} is {written_result(done).removeprefix('-')}: {equation(done)}.")
        case = Case(line.written.text, (*(quoted(each.evidence[0]) for each in used), result), self.language, OWN)
        assessment, ids = assess(case), [finding.id for finding in used]
        line.kept = Statement(text=equation(done), findings=ids, author="code", basis="calculation", calculation=done)
        if assessment.passed:
            line.kept.text, line.kept.author, line.grounds = line.written.text, "model", case.grounds
        else:
            line.problem = assessment.judgement.reason
        return True
