"""Keep only the statements of a draft that its findings bear out."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from ledger.records.drafts import Draft, Fault, Review, Section, Statement
from ledger.records.findings import Finding
from ledger.records.snapshots import Snapshot
from queue_specs.plan import Plan
from worker.language.detection import detect
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.pipeline.verify.citing import Citing, cite
from worker.pipeline.verify.support import RULES, SecondJudge, second_opinions
from worker.pipeline.verify.uncited import Grounds
from worker.render.labels import report_language

SUMMARY = "summary"
LEAST_SURVIVING = 0.5
"""With a smaller share of its statements left, the model's draft gives way to the local writer's."""
CANDIDATES = 2
"""How many findings that a statement does not cite are tried in its repair."""
RESEMBLANCE = 0.5
_MARKER = re.compile(r"\s*\[(\d{1,3}(?:,\s*\d{1,3})*)\]")

Severity = Literal["FATAL", "MAJOR", "MINOR"]


@dataclass
class _UnderReview:
    """One statement on its way through the review."""

    part: int
    """0 is the summary; the sections follow."""
    place: str
    written: Statement
    kept: Statement | None = None
    citing: Citing | None = None
    problem: str = ""
    """Why it cannot stand as it was written and cited."""
    is_prose: bool = True


@dataclass
class _Reviewer:
    plan: Plan
    language: str
    findings: Mapping[int, Finding]
    snapshots: Mapping[str, Snapshot]
    second_judge: SecondJudge | None
    faults: list[Fault] = field(default_factory=list)
    judges: dict[str, None] = field(default_factory=lambda: {RULES: None})

    def statements(self, draft: Draft) -> Draft | None:
        """What survives of the draft, or None if that is too little."""
        parts = [(SUMMARY, draft.summary), *((each.heading, each.statements) for each in draft.sections)]
        lines = [
            line
            for part, (place, statements) in enumerate(parts)
            for statement in statements
            for line in self._lines(part, place or "findings", statement)
        ]
        self._ask_second_judge([line for line in lines if line.citing and line.kept])
        prose = [line for line in lines if line.is_prose]
        surviving = sum(line.kept is not None for line in prose)
        gives_way = surviving < LEAST_SURVIVING * len(prose)
        kept: list[list[Statement]] = [[] for _ in parts]
        for line in lines:
            # The summary may say again what a section says; neither repeats itself.
            beside = [other for other in lines if bool(other.part) == bool(line.part)]
            if gives_way and not line.kept:
                self._fault("FATAL", line.place, line.written.text, line.problem, "removed")
            elif not gives_way and (statement := self._settled(line, beside)):
                kept[line.part].append(statement)
        if gives_way:
            reason = f"only {surviving} of the model's {len(prose)} statements passed, so the local writer's stand"
            self._fault("MAJOR", "draft", "", reason, "repaired")
            return None
        sections = [Section(heading=heading, statements=each) for (heading, _), each in zip(parts, kept, strict=True)]
        return Draft(summary=kept[0], sections=sections[1:], gaps=draft.gaps)

    def _lines(self, part: int, place: str, statement: Statement) -> Iterator[_UnderReview]:
        cited = [self.findings[n] for n in dict.fromkeys(statement.findings) if n in self.findings]
        if same := [finding for finding in cited if finding.claim == statement.text]:
            # That claim has passed its checks already.
            kept = Statement.of(same[0]).model_copy(update={"findings": [finding.id for finding in same]})
            yield _UnderReview(part, place, statement, kept, is_prose=statement.author == "model")
            return
        for start, end in sentence_spans(statement.text, detect(statement.text)):
            sentence = statement.text[start:end]
            marked = [int(n) for marker in _MARKER.findall(sentence) for n in marker.split(",")]
            update = {"text": _MARKER.sub("", sentence).strip(), "findings": [*statement.findings, *marked]}
            line = _UnderReview(part, place, statement.model_copy(update=update | {"author": "model"}))
            if line.written.text:
                self._check(line)
                yield line

    def _check(self, line: _UnderReview) -> None:
        text = line.written.text
        cited = [self.findings[n] for n in dict.fromkeys(line.written.findings) if n in self.findings]
        owners = [finding for finding in self.findings.values() if text.rstrip(".") in finding.claim]
        if owners and not any(owner in cited for owner in owners):
            line.problem = "these are the words of a finding that it does not cite"
        elif not cited:
            line.problem = "it cites no finding that exists"
        else:
            line.problem = self._try(line, cited)
        if line.problem:
            others = owners or [each for each in self._resembling(text, list(self.findings)) if each not in cited]
            for finding in others[:CANDIDATES]:
                if not self._try(line, [finding]):
                    break

    def _try(self, line: _UnderReview, findings: list[Finding]) -> str:
        """Keep the line if these findings support it; else say why they do not."""
        citing = cite(line.written.text, [each.evidence for each in findings], self.snapshots, self.language)
        self.judges |= dict.fromkeys(citing.assessment.models)
        # A translation is compared with no more than it cites: any finding without a number would fit it.
        if not (citing.assessment.passed or (citing.assessment.translation and not line.problem)):
            return citing.assessment.judgement.reason
        author = "source" if citing.assessment.verbatim else "model"
        line.kept = line.written.model_copy(
            update={"findings": [findings[n].id for n in citing.used], "author": author}
        )
        line.citing = citing
        return ""

    def _resembling(self, text: str, among: list[int], least: float = RESEMBLANCE) -> list[Finding]:
        said = set(index_terms(text))
        shared = {n: len(said.intersection(index_terms(self.findings[n].claim))) for n in among if n in self.findings}
        return [self.findings[n] for n in sorted(shared, key=lambda n: -shared[n]) if shared[n] >= least * len(said)]

    def _ask_second_judge(self, lines: list[_UnderReview]) -> None:
        citings = [line.citing for line in lines if line.citing]
        cases, assessments = [each.case for each in citings], [each.assessment for each in citings]
        for line, final in zip(lines, second_opinions(cases, assessments, self.second_judge), strict=True):
            self.judges |= dict.fromkeys(final.models)
            if not final.passed:
                line.kept, line.problem = None, final.judgement.reason
            elif final.translation:
                self._fault("MINOR", line.place, line.written.text, final.support.reason, "kept")

    def _settled(self, line: _UnderReview, beside: list[_UnderReview]) -> Statement | None:
        """The line's statement or its one repair, with the fault noted."""
        text = line.written.text
        if not line.kept:
            told = {n for other in beside if other.kept for n in other.kept.findings}
            spare = [each for each in self._resembling(text, line.written.findings, 0)[:1] if each.id not in told]
            line.kept = Statement.of(spare[0]) if spare else None
            remedy = f"; the claim of finding {spare[0].id} stands in its place" if spare else ""
            self._fault("FATAL", line.place, text, line.problem + remedy, "repaired" if spare else "removed")
            return line.kept
        earlier = beside[: next(n for n, other in enumerate(beside) if other is line)]
        if any(other.kept and other.kept.text == line.kept.text for other in earlier):
            self._fault("MINOR", line.place, text, "it repeats an earlier statement", "removed")
            return None
        now_cited = ", ".join(map(str, line.kept.findings))
        if line.problem:
            self._fault("FATAL", line.place, text, f"{line.problem}; it now cites {now_cited}", "repaired")
        elif set(line.written.findings) - set(line.kept.findings):
            reason = f"of the findings that it cited, it rests only on {now_cited}"
            self._fault("MINOR", line.place, text, reason, "repaired")
        return line.kept

    def headings_and_gaps(self, draft: Draft) -> Draft:
        statements = [*draft.summary, *(each for section in draft.sections for each in section.statements)]
        quotes = [item.quote for each in statements for n in each.findings for item in self.findings[n].evidence]
        grounds = Grounds(self.plan, quotes, self.language)
        sections: dict[str, list[Statement]] = {}
        for section in (section for section in draft.sections if section.statements):
            if objection := grounds.objection(section.heading):
                self._fault("MAJOR", "heading", section.heading, objection, "removed")
            # What has no heading is laid out under the report's own.
            sections.setdefault("" if objection else section.heading, []).extend(section.statements)
        gaps = []
        for gap in dict.fromkeys(draft.gaps):
            if objection := grounds.objection(gap):
                self._fault("MAJOR", "gaps", gap, objection, "removed")
            else:
                gaps.append(gap)
        kept = [Section(heading=heading, statements=each) for heading, each in sections.items()]
        return Draft(summary=draft.summary, sections=kept, gaps=gaps)

    def _fault(
        self, severity: Severity, place: str, text: str, reason: str, action: Literal["repaired", "removed", "kept"]
    ) -> None:
        self.faults.append(Fault(severity=severity, place=place, text=text, reason=reason, action=action))


def review(
    written: Draft,
    fallback: Draft,
    plan: Plan,
    language: str,
    findings: list[Finding],
    snapshots: Mapping[str, Snapshot],
    second_judge: SecondJudge | None = None,
) -> Review:
    """What fails is kept only among the faults. `fallback` stands in for a part of which too little survives.

    `language` is the question's, and `snapshots` holds those that the findings cite.
    """
    passed = {finding.id: finding for finding in findings if finding.passed}
    reviewer = _Reviewer(plan, report_language(plan, language), passed, snapshots, second_judge)
    draft = reviewer.statements(written) or Draft()
    if not (draft.summary and any(section.statements for section in draft.sections)):
        local = reviewer.statements(fallback) or Draft()
        body = draft if any(section.statements for section in draft.sections) else local
        draft = Draft(summary=draft.summary or local.summary, sections=body.sections, gaps=body.gaps)
    draft = reviewer.headings_and_gaps(draft)
    return Review(draft=draft, faults=reviewer.faults, judge=" and ".join(reviewer.judges))
