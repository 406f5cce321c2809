"""A model may ask for a sum. Code finds the operands in the quotes, and does it."""

from collections.abc import Sequence

from ledger.records.calculations import Calculation, Operand
from ledger.records.drafts import Working
from ledger.records.findings import Finding
from worker.language.arithmetic import calculate
from worker.language.detection import detect
from worker.language.quantities import quantities


def carried_out(working: Working, cited: Sequence[Finding], question: str, language: str) -> Calculation | None:
    """None unless each operand is an exact figure of a cited quote or of the question, and none is used twice."""
    texts = [*((each.id, each.evidence[0].start, each.evidence[0].quote) for each in cited), (0, 0, question)]
    stated = [
        Operand(written=x.written, value=x.value, unit=x.unit, finding=number, start=start + x.start, end=start + x.end)
        for number, start, text in texts
        for x in quantities(text, detect(text, language))
        if not (x.bound or x.approximate or x.is_label or x.is_date)
    ]
    operands = []
    for wanted in working.operands:
        named = quantities(wanted, language)[:1]
        fitting = (x for each in named for x in stated if x.value == each.value and each.unit in ("", x.unit))
        if not (operand := next(fitting, None)):
            return None
        stated.remove(operand)
        operands.append(operand)
    is_trivial = (len(operands) < 2 and working.operation != "conversion") or not any(x.finding for x in operands)
    return None if is_trivial else calculate(working.operation, operands, working.unit)
