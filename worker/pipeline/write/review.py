"""The second step of review: hear the language model's verdicts, and keep only what has passed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ledger.records.drafts import Draft, Examination, ExaminedStatement, Fault, Review, Section, Statement
from ledger.records.findings import Finding
from queue_specs.plan import Plan
from worker.language.guard import Known
from worker.pipeline.verify.model import SecondJudge
from worker.pipeline.verify.support import RULES
from worker.pipeline.write.examination import resembling

SUMMARY = "summary"
LEAST_SURVIVING = 0.5
"""With a smaller share of its statements left, the model's draft gives way to the local writer's."""

Severity = Literal["FATAL", "MAJOR", "MINOR"]


@dataclass
class _Reviewer:
    plan: Plan
    language: str
    findings: Mapping[int, Finding]
    faults: list[Fault] = field(default_factory=list)
    judges: dict[str, None] = field(default_factory=lambda: {RULES: None})

    def hear(self, lines: list[ExaminedStatement], second_judge: SecondJudge | None) -> None:
        """It can only refuse. A fact stands without its verdict, but an inference does not."""
        asked = [(line, line.kept) for line in lines if line.kept and line.grounds]
        pairs = [(kept.text, line.grounds, kept.basis == "inference") for line, kept in asked]
        opinions = second_judge(pairs) if second_judge and pairs else [None] * len(pairs)
        for (line, kept), opinion in zip(asked, opinions, strict=True):
            if opinion:
                self.judges[opinion.judge] = None
            if opinion and opinion.verdict != "supported":
                line.kept, line.problem = None, opinion.reason
            elif not opinion and kept.basis == "inference":
                line.kept, line.problem = None, "no language model judged whether it follows"

    def surviving(self, draft: Draft, lines: list[ExaminedStatement]) -> Draft | None:
        """None if that is too little."""
        headings = [SUMMARY, *(each.heading for each in draft.sections)]
        prose = [line for line in lines if line.written.author == "model"]
        surviving = sum(line.kept is not None for line in prose)
        if surviving < LEAST_SURVIVING * len(prose):
            for line in (line for line in lines if not line.kept):
                self._fault("FATAL", headings[line.part] or "findings", line.written.text, line.problem, "removed")
            reason = f"only {surviving} of the model's {len(prose)} statements passed, so the local writer's stand"
            self._fault("MAJOR", "draft", "", reason, "repaired")
            return None
        sections = [Section(heading=heading) for heading in headings]
        for line in lines:
            # The summary may say again what a section says; neither repeats itself.
            beside = [other for other in lines if bool(other.part) == bool(line.part)]
            if statement := self._settled(line, headings[line.part] or "findings", beside):
                sections[line.part].statements.append(statement)
        return Draft(summary=sections[0].statements, sections=sections[1:], gaps=draft.gaps)

    def _settled(self, line: ExaminedStatement, place: str, beside: list[ExaminedStatement]) -> Statement | None:
        """The line's statement or its one repair, with the fault noted."""
        text = line.written.text
        if not line.kept:
            told = {n for other in beside if other.kept for n in other.kept.findings}
            cited = [self.findings[n] for n in line.written.findings if n in self.findings]
            spare = [each for each in resembling(text, cited, 0)[:1] if each.id not in told]
            line.kept = Statement.of(spare[0]) if spare else None
            remedy = f"; the claim of finding {spare[0].id} stands in its place" if spare else ""
            self._fault("FATAL", place, text, line.problem + remedy, "repaired" if spare else "removed")
            return line.kept
        if line.written.author != "model":
            return line.kept
        earlier = beside[: next(n for n, other in enumerate(beside) if other is line)]
        if any(other.kept and other.kept.text == line.kept.text for other in earlier):
            self._fault("MINOR", place, text, "it repeats an earlier statement", "removed")
            return None
        now_cited = ", ".join(map(str, line.kept.findings))
        if line.problem:
            remedy = "its equation stands in its place" if line.kept.calculation else f"it now cites {now_cited}"
            self._fault("FATAL", place, text, f"{line.problem}; {remedy}", "repaired")
        elif set(line.written.findings) - set(line.kept.findings):
            self._fault(
                "MINOR", place, text, f"of the findings that it cited, it rests only on {now_cited}", "repaired"
            )
        return line.kept

    def headings_and_gaps(self, draft: Draft) -> Draft:
        evidence = [item for each in draft.statements for n in each.findings for item in self.findings[n].evidence]
        known = Known(self.plan, [text for item in evidence for text in (item.quote, *item.context)], self.language)
        sections: dict[str, list[Statement]] = {}
        for section in (section for section in draft.sections if section.statements):
            if objection := known.objection(section.heading):
                self._fault("MAJOR", "heading", section.heading, objection, "removed")
            # What has no heading is laid out under the report's own.
            sections.setdefault("" if objection else section.heading, []).extend(section.statements)
        gaps = []
        for gap in dict.fromkeys(draft.gaps):
            if objection := known.objection(gap):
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
    examination: Examination,
    fallback: Draft,
    plan: Plan,
    language: str,
    findings: list[Finding],
    second_judge: SecondJudge | None = None,
) -> Review:
    """What fails is kept only among the faults. `fallback` stands in for a part of which too little survives."""
    reviewer = _Reviewer(plan, language, {finding.id: finding for finding in findings if finding.passed})
    reviewer.judges |= dict.fromkeys(name for each in examination.judges for name in each.split(" and "))
    lines = examination.model_copy(deep=True).statements
    reviewer.hear(lines, second_judge)
    draft = reviewer.surviving(written, lines) or Draft()
    body = draft if any(section.statements for section in draft.sections) else fallback
    draft = Draft(summary=draft.summary or fallback.summary, sections=body.sections, gaps=body.gaps)
    return Review(draft=reviewer.headings_and_gaps(draft), faults=reviewer.faults, judge=" and ".join(reviewer.judges))
