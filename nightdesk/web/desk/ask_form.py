"""What was typed on the Ask page, and the plan that it means."""

import re
from typing import Any, Self, get_args

from pydantic import BaseModel
from starlette.datastructures import FormData

from queue_specs.errors import Fault
from queue_specs.matrix import ColumnType

OWN_SCHEDULE = "own"
_TYPED_COLUMN = re.compile(r"(?P<name>.+?)\s*:\s*(?P<kind>[^:]+)")
_SHOWN_AT = {"providers": "documents", "after": "question"}


class AskForm(BaseModel):
    """Each field is named as the plan's is, so that a fault in the plan finds its place on the page."""

    question: str = ""
    after: str = ""
    documents: list[str] = []
    web_too: str = ""
    urls: str = ""
    rows: str = ""
    columns: str = ""
    repeat: str = ""
    schedule: str = ""
    scope: str = "comprehensive"
    instructions: str = ""
    cost_limit: str = ""
    when: str = "now"

    @classmethod
    def of(cls, posted: FormData) -> Self:
        texts = [(name, value.replace("\r\n", "\n")) for name, value in posted.multi_items() if isinstance(value, str)]
        documents = [value.strip() for name, value in texts if name == "documents" and value.strip()]
        return cls.model_validate({**dict(texts), "documents": documents})

    def plan(self) -> dict[str, Any]:
        """The reader of plans judges all of it."""
        fields = self.model_dump(include={"question", "after", "documents", "scope", "instructions", "cost_limit"})
        return fields | {
            "urls": self.urls.splitlines(),
            "rows": [line.partition("\t")[0] for line in self.rows.splitlines() if line.strip()],
            "columns": [_column(each.strip()) for each in re.split(r"[\n\t]", self.columns) if each.strip()],
            "schedule": self.schedule if self.repeat == OWN_SCHEDULE else self.repeat,
        }

    def faults(self) -> list[Fault]:
        """Where one field asks for another. The reader of plans could not say which of the two to mark."""
        needs = [
            ("columns", self.rows.strip(), "Rows need columns. Name what to find out about each, or empty the rows."),
            ("rows", self.columns.strip(), "Columns need rows. Name the things to look up, or empty the columns."),
            ("schedule", self.repeat == OWN_SCHEDULE, "It is empty. Write one such as 30 1 * * 1-5, or choose Once."),
        ]
        return [Fault(name, why) for name, is_needed, why in needs if is_needed and not getattr(self, name).strip()]


def by_field(faults: list[Fault]) -> dict[str, str]:
    """The key is empty for a fault that belongs to no field of the page."""
    messages: dict[str, str] = {}
    for fault in faults:
        field = _SHOWN_AT.get(fault.field, fault.field)
        field = field if field in AskForm.model_fields else ""
        message = fault.message.removeprefix(f"'{field}': ")
        messages[field] = f"{messages.get(field, '')} {message}".strip()
    return messages


def _column(line: str) -> str | dict[str, Any]:
    """`Depth: number`, or `State: open / closed`. After any other colon, the name goes on."""
    if typed := _TYPED_COLUMN.fullmatch(line):
        kind = re.sub(r"\s*/\s*", "_", typed["kind"].lower())
        if kind in get_args(ColumnType):
            return {"name": typed["name"], "type": kind}
        if " / " in typed["kind"]:
            return {"name": typed["name"], "choices": typed["kind"].split(" / ")}
    return line
