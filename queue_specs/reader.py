"""From a file's bytes, or from fields given in code, to plans. What has one meaning is taken; the rest is refused."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from queue_specs import spellings as spelled
from queue_specs.errors import Fault, IncompletePlanError, PlanError
from queue_specs.loose_json import Pairs, loads
from queue_specs.matrix import LONGEST_ROW, MAX_COLUMNS, MAX_ROWS, ROW_FILES, Column, ColumnType
from queue_specs.plan import Dimension, Plan, SourceType
from queue_specs.text import decode_typed

SUFFIXES = (".json", ".jsonc", ".json5")
MAX_BYTES = 1_000_000
MAX_PLANS = 1000
MAX_ITEMS = 1000
MOST_FAULTS = 5
_NOTE = re.compile(r"\$schema$|[_$]?comments?$|//|#|_", re.I)
_COMMAS = r"[,;，、；\n]"
_MEANT = {"query": "question", "topic": "question", "prompt": "question", "timeout": "time_limit", "name": "dimension"}
_MEANT |= {"max_tokens": "token_limit", "budget": "cost_limit", "depth": "scope", "files": "documents"}
_MEANT |= dict.fromkeys(("ignore", "exclude_files", "exclude_paths"), "exclude_documents")
_MEANT |= {"docs": "documents", "cron": "schedule", "questions": "specific_questions"}

Spelling = Callable[[Any], Any]


@dataclass(frozen=True)
class _ListOf:
    item: Spelling
    separator: str = ""
    """What parts the items, when they come as one string."""
    most: int = MAX_ITEMS

    def __call__(self, value: Any) -> list[Any]:
        if isinstance(value, set | frozenset):
            value = sorted(value)
        if isinstance(value, str) and self.separator:
            value = re.split(self.separator, value)
        elif isinstance(value, Pairs) or not isinstance(value, list | tuple):
            value = [value]
        if len(value) > self.most:
            raise ValueError(f"has more than {self.most:,} items. Split the plan")
        items: list[Any] = []
        for item in (self.item(item) for item in value if not _is_blank(item)):
            items += [item] * (item not in items)
        return items


def _choice(field: str) -> Spelling:
    return partial(spelled.choice, choices=get_args(Plan.model_fields[field].annotation))


def _named(model: type[BaseModel], value: Any) -> Any:
    """An object, or only its name, which is its first field."""
    if isinstance(value, model):
        return value
    if not isinstance(value, Pairs | Mapping):
        return {next(iter(model.model_fields)): spelled.prose(value)}
    fields, faults = _understood(value, model)
    if faults:
        raise ValueError(" ".join(fault.message for fault in faults))
    return fields


def _rows(value: Any) -> list[str] | str:
    lone = value[0] if isinstance(value, list | tuple) and len(value) == 1 else value
    if hasattr(lone, "__fspath__") or (isinstance(lone, str) and lone.strip().lower().endswith(ROW_FILES)):
        return spelled.path(lone)
    if isinstance(value, str):
        raise ValueError(f"{spelled.shown(value)} is no CSV file or workbook. Name one, or write a list of names")
    names = _ListOf(lambda name: " ".join(spelled.prose(name).split()), most=MAX_ROWS)(value)
    if long := next((name for name in names if len(name) > LONGEST_ROW), None):
        raise ValueError(f"{spelled.shown(long)} has more than {LONGEST_ROW} characters. Give only the name")
    return names


def _column_type(value: Any) -> str:
    return spelled.choice(spelled.text(value).replace("/", "_"), get_args(ColumnType))


_SPELLINGS: dict[str, Spelling] = {
    "question": spelled.question,
    "after": spelled.prose,
    "dimensions": _ListOf(partial(_named, Dimension)),
    "rows": _rows,
    "columns": _ListOf(partial(_named, Column), _COMMAS, MAX_COLUMNS),
    "name": spelled.prose,
    "type": _column_type,
    "choices": _ListOf(spelled.prose, _COMMAS),
    "dimension": spelled.prose,
    "specific_questions": _ListOf(spelled.prose),
    "language": spelled.prose,
    "instructions": spelled.question,
    "keywords": _ListOf(spelled.prose, _COMMAS),
    "required_source_types": _ListOf(partial(spelled.choice, choices=get_args(SourceType)), _COMMAS),
    "providers": _ListOf(lambda name: spelled.text(name).lower(), rf"{_COMMAS}|\s"),
    "documents": _ListOf(spelled.path),
    "exclude_documents": _ListOf(spelled.path_pattern, r"[,;，、；](?![^{]*\})|\n"),
    "output_path": spelled.path,
    "cost_limit": spelled.dollars,
    "since": spelled.first_day,
    "until": spelled.last_day,
    "created_at": spelled.moment,
    "schedule": spelled.cron,
    **{field: _choice(field) for field in ("scope", "output_format", "engine")},
    **dict.fromkeys(("time_limit", "max_age"), spelled.seconds),
    **dict.fromkeys(("include_domains", "exclude_domains"), _ListOf(spelled.domain, rf"{_COMMAS}|\s")),
    **dict.fromkeys(("urls", "documentation_sites"), _ListOf(spelled.url, r"[,;]\s|[,;\s](?=https?://)")),
    **dict.fromkeys(("parallel", "refetch", "batch_api", "documents_in_queries"), spelled.yes_or_no),
    **dict.fromkeys(
        ("max_cycles", "token_limit", "max_sources", "context_limit", "min_statistics", "priority"), spelled.count
    ),
}


def names_a_plan_file(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def read_plans(data: bytes, name: str) -> list[Plan]:
    """The plans in a file. Callers need read no more than `MAX_BYTES + 1` bytes of it."""
    if len(data) > MAX_BYTES:
        raise PlanError(f"{name}: larger than {MAX_BYTES:,} bytes. Split it into several files.")
    value = loads(_text(data, name), name)
    items = [value] if isinstance(value, Pairs) or not isinstance(value, list) else value
    if not items or not all(isinstance(item, Pairs) for item in items):
        raise PlanError(f'{name}: holds no plan. Write an object such as {{"question": "..."}}, or a list of them.')
    if len(items) > MAX_PLANS:
        raise PlanError(f"{name}: holds more than {MAX_PLANS:,} plans. Split it into several files.")
    return [make_plan(item, name if len(items) == 1 else f"{name}, plan {n}") for n, item in enumerate(items, 1)]


def _text(data: bytes, name: str) -> str:
    if data.startswith((b"{\\rtf", b"PK\x03\x04", b"%PDF", b"\x1f\x8b")):
        raise PlanError(f"{name}: a word processor's file or an archive, not JSON. Save it as plain text.")
    try:
        return decode_typed(data).rstrip("\x00")
    except UnicodeDecodeError as error:
        if error.reason in ("unexpected end of data", "truncated data"):
            raise IncompletePlanError(f"{name}: ends early, in the middle of a character. Complete it.") from None
        line = data.count(b"\n", 0, error.start) + 1
        raise PlanError(f"{name}: line {line}: not UTF-8 or UTF-16 text. Save the file as UTF-8.") from None


def make_plan(written: Mapping[str, Any] | Pairs, place: str = "plan") -> Plan:
    """`place` names the plan in an error. Null and an empty text mean the default."""
    fields, faults = _understood(written, Plan)
    try:
        plan = Plan.model_validate(fields)
    except ValidationError as error:
        explained = any("'question'" in fault.message for fault in faults)
        # A half of a matrix that was not understood has been left out, and must not be called missing too.
        is_halved = any(fault.field in ("rows", "columns") for fault in faults)
        told = [*[("question",)] * explained, *[()] * is_halved]
        left = [fault for fault in error.errors() if fault["loc"] not in told]
        faults += [Fault(str(fault["loc"][0]) if fault["loc"] else "", _explain(fault)) for fault in left]
    if faults := faults[:MOST_FAULTS]:
        raise PlanError(f"{place}: {' '.join(fault.message for fault in faults)}", faults)
    return plan


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _understood(written: Mapping[str, Any] | Pairs, model: type[BaseModel]) -> tuple[dict[str, Any], list[Fault]]:
    """The fields under their own names and in their own types, and a sentence for each that is not understood."""
    names = {spelled.squeezed(name): name for name in model.model_fields}
    fields: dict[str, Any] = {}
    faults: list[Fault] = []
    for key, value in written if isinstance(written, Pairs) else written.items():
        if len(faults) >= MOST_FAULTS:
            break
        name = None if _NOTE.match(str(key)) else names.get(spelled.squeezed(str(key)), "")
        if name == "":
            faults.append(Fault(str(key), _unknown(str(key), model)))
        elif name and not _is_blank(value):
            try:
                understood = _SPELLINGS[name](value)
                if fields.setdefault(name, understood) not in [understood]:  # unlike !=, this lets NaN be itself
                    raise ValueError("is given twice, with different values. Keep one")
            except ValueError as error:
                faults.append(Fault(name, _sentence(f"'{name}': {error}")))
    return fields, faults


def _unknown(key: str, model: type[BaseModel]) -> str:
    meant = _MEANT.get(key.lower())
    near = meant if meant in model.model_fields else spelled.suggestion(key, model.model_fields)
    remedy = f"Did you mean '{near}'?" if near else f"The keys are {', '.join(model.model_fields)}."
    return f"unknown key {spelled.shown(key)}. {remedy}"


def _explain(fault: ErrorDetails) -> str:
    field = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
    if fault["type"] == "missing":
        return f"'{field}' is missing or empty. Add it."
    if fault["type"] == "value_error":
        return _sentence(f"'{field}': " * bool(field) + fault["msg"].removeprefix("Value error, "))
    value = fault["input"]
    given = f", not {value:.12g}" if isinstance(value, float) else f", not {value}" if isinstance(value, int) else ""
    rule = re.sub(r"^\w+ should| after validation", "", fault["msg"])
    return f"'{field}': must{rule}{given[:40]}. Correct it."


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."
