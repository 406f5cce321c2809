"""From a file's bytes, or from fields given in code, to plans."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from queue_specs.errors import IncompletePlanError, PlanError
from queue_specs.plan import Plan

MAX_BYTES = 1_000_000


def make_plan(fields: Mapping[str, Any], place: str = "plan") -> Plan:
    try:
        return Plan.model_validate({key: value for key, value in fields.items() if value is not None})
    except ValidationError as error:
        faults = [f"'{'.'.join(map(str, fault['loc']))}': {fault['msg']}" for fault in error.errors()]
        raise PlanError(f"{place}: {'; '.join(faults)}. Correct that field.") from None


def read_plans(data: bytes, name: str) -> list[Plan]:
    """The plans in a file. Callers need read no more than `MAX_BYTES + 1` bytes of it."""
    if len(data) > MAX_BYTES:
        raise PlanError(f"{name}: larger than {MAX_BYTES:,} bytes. Split it into several files.")
    try:
        value = json.loads(data)
    except json.JSONDecodeError as error:
        ends_early = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        kind = IncompletePlanError if ends_early else PlanError
        raise kind(f"{name}: line {error.lineno}: {error.msg}. Correct the JSON there.") from None
    except UnicodeDecodeError:
        raise PlanError(f"{name}: not text. Save it as UTF-8.") from None
    items = value if isinstance(value, list) else [value]
    if not items or not all(isinstance(item, dict) for item in items):
        raise PlanError(f'{name}: holds no plan. Write an object such as {{"question": "..."}}.')
    return [make_plan(item, name) for item in items]
