"""A model may ask for a sum. Code finds the operands in the quotes, and does it."""

from collections.abc import Sequence

from ledger.records.calculations import Calculation, Operand, Step
from ledger.records.drafts import Working
from ledger.records.findings import Finding
from worker.language.arithmetic import calculate, is_constant, result_of
from worker.language.detection import detect
from worker.language.quantities import quantities

LARGEST = 1e100
"""Products of products soon reach infinity, which cannot be stored."""


def carried_out(
    working: Sequence[Working], cited: Sequence[Finding], question: str, language: str
) -> Calculation | None:
    """None unless each operand is an exact figure of a cited quote or of the question, a result or a constant."""
    texts = [*((each.id, each.evidence[0].start, each.evidence[0].quote) for each in cited), (0, 0, question)]
    stated = [
        Operand(written=x.written, value=x.value, unit=x.unit, finding=number, start=start + x.start, end=start + x.end)
        for number, start, text in texts
        for x in quantities(text, detect(text, language))
        if not (x.bound or x.approximate or x.is_label or x.is_date)
    ]
    done: list[Calculation] = []
    for step in working:
        results = {f"#{number}": result_of(each, number) for number, each in enumerate(done, 1)}
        operands = _operands(step, list(stated), results, language)
        is_trivial = len(operands) < 2 and step.operation != "conversion"
        if is_trivial or not (calculation := calculate(step.operation, operands, step.unit)):
            return None
        if abs(calculation.result) > LARGEST:
            return None
        done.append(calculation)
    if not any(each.finding for step in done for each in step.operands):
        return None
    return done[-1].model_copy(
        update={"steps": [Step.model_validate(x.model_dump(exclude={"steps"})) for x in done[:-1]]}
    )


def _operands(step: Working, unused: list[Operand], results: dict[str, Operand], language: str) -> list[Operand]:
    """Empty if one cannot be found. A step uses no figure twice."""
    operands = []
    for wanted in step.operands:
        if wanted in results:
            operands.append(results.pop(wanted))
        elif not (named := next(iter(quantities(wanted, language)), None)):
            return []
        elif fitting := [x for x in unused if x.value == named.value and named.unit in ("", x.unit)]:
            operands.append(unused.pop(unused.index(fitting[0])))
        elif operands and is_constant(step.operation, named.value, named.unit):
            operands.append(
                Operand(written=named.written, value=named.value, unit=named.unit, finding=0, start=0, end=0)
            )
        else:
            return []
    return operands
