"""Check a statement again by its kind, as far as that takes no model."""

import re
from collections.abc import Iterator, Mapping
from math import isclose

from ledger.records.calculations import Calculation, Operand, Step
from ledger.records.report import FinalReport, ReportFinding, ReportStatement
from nightdesk.proof.manifest import snapshot_path
from worker.language.agreement import disagreement
from worker.language.arithmetic import equation, holds, is_constant, result_of, written_result
from worker.language.detection import detect
from worker.language.quantities import quantities
from worker.language.relation import in_setting
from worker.language.vetoes import foreign_reference, veto
from worker.render.escaping import one_line


def statement_fault(
    statement: ReportStatement, cited: list[ReportFinding], report: FinalReport, texts: Mapping[str, str]
) -> str:
    """Empty if there is none. `texts` are the snapshots, by their paths."""
    quotes, asked = grounds(cited, report, texts), f"{report.question} {report.instructions}"
    if one_line(statement.given) not in one_line(asked):
        return "its premise is not in the plan"
    if statement.basis == "not_found":
        parts = [each.question for each in report.answer.parts] if report.answer else []  # such as a plan's dimensions
        vetoed = disagreement(statement.text, " ".join([asked, *parts, *quotes]), report.language)
        return vetoed.reason if vetoed else ""
    if not cited:
        return "it cites no finding"
    if (statement.basis == "calculation") != (statement.calculation is not None):
        return "only a calculation has operands, and it must have them"
    if statement.calculation:
        return _of_calculation(statement, cited, quotes, report, texts)
    if statement.basis == "quote":
        is_exact = any(one_line(statement.text) == one_line(each.evidence[0].quote) for each in cited if each.evidence)
        return "" if is_exact else "it is given as a quote, but differs from those that it cites"
    if statement.basis == "inference":
        if statement.kind != "inference":
            return "it is an inference, but is not labelled as one"
        vetoed = veto(statement.text, " ".join([asked, *quotes]), report.language)
        return vetoed.reason if vetoed else ""
    if any(statement.text == finding.claim for finding in cited):
        return ""
    foreign = statement.basis and foreign_reference(statement.text, " ".join(quotes), report.language)
    return foreign.reason if foreign else wrong_number(statement.text, quotes, report.language, is_of_0_1(report))


def is_of_0_1(report: FinalReport) -> bool:
    return report.unread is None


def grounds(findings: list[ReportFinding], report: FinalReport, texts: Mapping[str, str]) -> list[str]:
    """Each quote, after those parts of its context that the export bears out."""
    named = {text for source in report.sources for text in (source.url, source.title)}
    return [
        in_setting(
            each.quote, [x for x in each.context if x in named or x in texts.get(snapshot_path(each.snapshot), "")]
        )
        for finding in findings
        for each in finding.evidence
    ]


def wrong_number(claim: str, quotes: list[str], language: str, lenient: bool = False) -> str:
    """Merging adds quotes to those that the claim was checked against, so one alone or the first few may serve."""
    reasons = []
    for evidence in dict.fromkeys([*quotes, *("\n".join(quotes[:count]) for count in range(2, len(quotes) + 1))]):
        if claim == evidence or not (fault := disagreement(claim, evidence, language)):
            return ""
        reasons.append(fault.reason)
    return "" if lenient and _has_the_values(claim, quotes, language) else reasons[0]


def _has_the_values(claim: str, quotes: list[str], language: str) -> bool:
    """Release 0.1.0 checked less about a figure, and an audit holds a report to the checks of its day."""
    text = "\n".join(quotes)
    stated = {each.value for told in {language, detect(text), "en"} for each in quantities(text, told)}
    return any(all(each.value in stated for each in quantities(claim, told)) for told in {language, detect(claim)})


def value_faults(report: FinalReport, snapshots: Mapping[str, str]) -> Iterator[str]:
    """A short answer or a table's cell is words of a quote that it cites, or comes from a checked statement."""
    parts = report.answer.parts if report.answer else []
    cells = [cell for table in report.tables for row in table.rows for cell in row.cells]
    shown = [(each.text, each.findings) for part in parts for each in part.values]
    shown += [(each.text, each.findings) for each in report.answer.values] if report.answer else []
    shown += [(cell.value, cell.findings) for cell in cells if cell.value]
    shown += [(other.value, other.findings) for cell in cells for other in cell.others]
    for value, numbers in shown:
        cited = [each for each in report.findings if each.id in numbers]
        texts = [text for each in cited for text in (each.claim, *(evidence.quote for evidence in each.evidence))]
        for each in report.statements:
            texts += [each.text] if each.form == "cell" and each.findings == numbers else []
            if each.calculation and set(each.findings) & set(numbers):
                texts += [each.text, *(operand.label for operand in each.calculation.operands)]
        tables = [
            snapshots.get(snapshot_path(x.snapshot), "") for each in cited for x in each.evidence if x.form == "table"
        ]
        if not all(is_held(piece, texts, tables) for piece in value.split(" … ")):
            yield f"the answer “{value}” is not in what it cites"


def is_held(value: str, texts: list[str], tables: list[str]) -> bool:
    """A cell may be followed by its unit, which its table states elsewhere."""
    words = value.split(" ")
    for count in range(1, len(words) + 1):
        cell, unit = re.escape(" ".join(words[:count])), " ".join(words[count:])
        is_a_unit = not re.search("[1-9]", unit) and any(unit in table for table in tables)
        if (not unit or is_a_unit) and any(re.search(rf"(?<!\d){cell}(?!\d)", text) for text in texts):
            return True
    return False


def _of_calculation(
    statement: ReportStatement,
    cited: list[ReportFinding],
    quotes: list[str],
    report: FinalReport,
    texts: Mapping[str, str],
) -> str:
    calculation = Calculation.model_validate(statement.calculation, from_attributes=True)
    snapshots = {each.id: texts.get(snapshot_path(each.evidence[0].snapshot), "") for each in cited if each.evidence}
    snapshots[0] = report.question
    for number, step in enumerate(calculation.all_steps):
        if fault := _of_step(step, calculation.steps[:number], snapshots, report.language):
            return fault
    result = written_result(calculation)
    # What follows in brackets says which rows were taken. A column's unit stands in its header, not in the cells.
    told = statement.text.partition(" (")[0] if statement.author == "code" else statement.text
    unit = told.removeprefix(result)
    worked = [result, result.removeprefix("-"), *(f"{each.label} {each.written}" for each in calculation.operands)]
    worked += [text for step in calculation.steps for text in (written_result(step), equation(step))]
    worked += [result + unit] if any(unit.strip() in text for text in snapshots.values()) else []
    wrong = disagreement(
        told, "; ".join([*worked, *quotes, report.question if statement.author == "model" else ""]), report.language
    )
    return wrong.reason if wrong else ""


def _of_step(step: Step, earlier: list[Step], snapshots: Mapping[int, str], language: str) -> str:
    places = [(each.finding, each.start, each.step) for each in step.operands if each.end or each.step]
    if len(set(places)) < len(places):
        return "an operand is used twice"
    results = [result_of(each, number) for number, each in enumerate(earlier, 1)]
    for operand in step.operands:
        text = snapshots.get(operand.finding, "")
        if operand in results or (not operand.end and is_constant(step.operation, operand.value, operand.unit)):
            continue
        if text[operand.start : operand.end] != operand.written or operand.label not in text:
            return f"its source does not have the operand {operand.written} there"
        if step.operation != "count" and not _has_its_value(operand, text, language):
            return f"the operand {operand.written} does not have the value {operand.value:.12g}"
    return "" if holds(step) else f"its operands do not give {step.result:.12g}"


def _has_its_value(operand: Operand, text: str, language: str) -> bool:
    """In the language of its own line, since a range's unit or a decimal comma may lie beside it."""
    start = max(0, operand.start - 200)
    around = text[start : operand.end + 200]
    return any(
        start + each.start < operand.end
        and operand.start < start + each.end
        and isclose(abs(each.value), abs(operand.value))
        for told in {language, detect(around), "en"}
        for each in quantities(around, told)
    )
