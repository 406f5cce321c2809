"""A model may ask for a sum. Code finds the operands in the quotes, and does it."""

from collections.abc import Sequence

from ledger.records.calculations import Calculation, Operand
from ledger.records.drafts import Working
from ledger.records.findings import Finding
from worker.language.arithmetic import calculate
from worker.language.detection import detect
from worker.language.quantities import quantities


def carried_out(working: Working, cited: Sequence[Finding], language: str) -> Calculation | None:
    """None unless each operand is an exact figure of a cited quote, and none is used twice."""
    stated = [
        Operand(
            written=figure.written,
            value=figure.value,
            unit=figure.unit,
            finding=finding.id,
            start=evidence.start + figure.start,
            end=evidence.start + figure.end,
        )
        for finding in cited
        for evidence in finding.evidence[:1]
        for figure in quantities(evidence.quote, detect(evidence.quote, language))
        if not (figure.bound or figure.approximate or figure.is_label or figure.is_date)
    ]
    operands = []
    for wanted in working.operands:
        named = quantities(wanted, language)[:1]
        fitting = (x for each in named for x in stated if x.value == each.value and each.unit in ("", x.unit))
        if not (operand := next(fitting, None)):
            return None
        stated.remove(operand)
        operands.append(operand)
    is_trivial = len(operands) < 2 and working.operation != "conversion"
    return None if is_trivial else calculate(working.operation, operands, working.unit)
