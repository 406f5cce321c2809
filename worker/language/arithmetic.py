"""Work out a calculation, and write it down."""

from collections.abc import Sequence
from math import fsum, isclose, prod

from ledger.records.calculations import Calculation, Operand, Operation, Step
from worker.language.units import SYMBOLS, UNITS, UnitOfMeasure

OPERANDS: dict[Operation, int] = {"difference": 2, "ratio": 2, "change": 2, "conversion": 1}
"""The other operations take any number."""
CONSTANTS = {(12, "months"), (52, "weeks"), (365, "days"), (7, "days"), (24, "hours"), (60, "minutes")}
"""Factors that need no source."""


def calculate(operation: Operation, operands: Sequence[Operand], unit: str = "") -> Calculation | None:
    """None if the operands do not suit it. The result is in `unit` for a conversion, else in the first operand's."""
    if operation == "count":
        return Calculation(operation=operation, operands=list(operands), result=len(operands))
    if not operands or len(operands) != OPERANDS.get(operation, len(operands)):
        return None
    if operation == "product":
        return _product(operands)
    if operation == "ratio" and operands[1].value and _is_a_rate(*operands):
        result = operands[0].value / operands[1].value
        return Calculation(operation=operation, operands=list(operands), result=result, unit=operands[0].unit)
    target = _unit(unit if operation == "conversion" else operands[0].unit)
    if any(_unit(each.unit).dimension != target.dimension for each in operands):
        return None
    values = [each.value * _unit(each.unit).factor / target.factor for each in operands]
    name = target.name
    match operation:
        case "difference":
            result, name = values[0] - values[1], "percentage points" if name == "%" else name
        case "ratio" if values[1]:
            result, name = values[0] / values[1], "times"
        case "change" if values[0] > 0:
            result, name = 100 * (values[1] - values[0]) / values[0], "%"
        case "sum" | "average" | "conversion":
            result = fsum(values) / (len(values) if operation == "average" else 1)
        case "largest" | "smallest":
            result = max(values) if operation == "largest" else min(values)
        case _:
            return None
    return Calculation(operation=operation, operands=list(operands), result=result, unit=name)


def _product(operands: Sequence[Operand]) -> Calculation:
    """A price times a count is a price, so the result has the first unit that is no share and no span of time."""
    values = [each.value / 100 if each.unit == "%" else each.value for each in operands]
    units = [each.unit for each in operands if each.unit not in ("", "%")]
    unit = min(units, key=lambda name: _unit(name).dimension in ("time", "calendar"), default="")
    return Calculation(operation="product", operands=list(operands), result=prod(values), unit=unit)


def _is_a_rate(amount: Operand, by: Operand) -> bool:
    """An amount that is shared out over a count, or over a span of time, keeps its unit."""
    spans = ("", "time", "calendar")
    return _unit(amount.unit).dimension not in spans and _unit(by.unit).dimension in spans


def is_constant(operation: Operation, value: float, unit: str) -> bool:
    return operation in ("product", "ratio") and (value, _unit(unit).name) in CONSTANTS


def result_of(step: Step, number: int) -> Operand:
    """As an operand of a later step."""
    written = f"({_expression(step)})"
    return Operand(written=written, value=step.result, unit=step.unit, finding=0, start=0, end=0, step=number)


def holds(calculation: Step) -> bool:
    again = calculate(calculation.operation, calculation.operands, calculation.unit)
    return again is not None and again.unit == calculation.unit and isclose(again.result, calculation.result)


def written_result(calculation: Step) -> str:
    """To two decimals, or to three digits if it is small."""
    result = calculation.result
    digits = f"{result:,.2f}".rstrip("0").rstrip(".") if abs(result) >= 1 or not result else f"{result:.3g}"
    return f"{digits}%" if calculation.unit == "%" else f"{digits} {calculation.unit}".strip()


def equation(calculation: Step) -> str:
    """In signs, so that it reads in any language."""
    return (
        f"{_expression(calculation)}{':' if calculation.operation == 'change' else ' ='} {written_result(calculation)}"
    )


def _expression(step: Step) -> str:
    parts, operation = [each.written for each in step.operands], step.operation
    if sign := {"difference": " − ", "ratio": " ÷ ", "change": " → ", "sum": " + ", "product": " × "}.get(operation):
        return sign.join(parts)
    name = {"largest": "max", "smallest": "min", "average": "mean"}.get(operation, operation)
    return parts[0] if operation == "conversion" else f"{name}({'; '.join(parts)})"


def _unit(name: str) -> UnitOfMeasure:
    return SYMBOLS.get(name) or UNITS.get(name.lower()) or UnitOfMeasure(name, name)
