"""JSON as people write it: comments, trailing commas, other quotes and bare keys.

Each is rewritten in place as strict JSON, so the standard parser does the rest at its own speed and with true line
numbers.
"""

import json
import re
from typing import Any

from queue_specs.errors import IncompletePlanError, PlanError

MAX_DEPTH = 10
_TOKEN = re.compile(
    r"""(?P<string>"(?>(?:[^"\\]++|\\.)*)"|'(?>(?:[^'\\\n]++|\\.)*)'
        |[“„”][^\n]{0,20000}?[”“](?=\s*[,:\]}]|[ \t]*(?://|\n)))
      |(?P<comment>//[^\n]*|\#[^\n]*|/\*.*?\*/|^```[^\n]*)
      |(?P<unclosed>["'“„”]|/\*)
      |(?P<word>[^\W\d][\w$-]*|\$\w+)
      |(?P<space>[\s\ufeff\u200b\x1a]+)
      |(?P<other>[-+.\d][\w.+-]*|.)""",
    re.S | re.M | re.X,
)
_COLON = re.compile(r"\s*:")
_ESCAPE = re.compile(r'\\(u[0-9a-fA-F]{4}|["\\/bfnrt\'])?|"')
_WORDS = {"true": "true", "false": "false", "null": "null", "none": "null"}
_CAUSES = {
    "Expecting ',' delimiter": "a comma or a closing bracket is missing, or a quote inside a text needs a backslash",
    "Expecting ':' delimiter": "a colon is missing after the key",
    "Expecting value": "a value is missing, or a text lacks its quotes",
    "Extra data": "more follows the plan's end; several plans go in a list, [{...}, {...}]",
}


class Pairs(list[tuple[str, Any]]):
    """An object's members as written, so that a repeated key is seen."""


def loads(text: str, name: str) -> Any:
    strict = _strict(text, name)
    try:
        return json.loads(strict, strict=False, object_pairs_hook=Pairs)
    except json.JSONDecodeError as error:
        rest = strict[error.pos :].strip()
        if not strict.strip():
            raise IncompletePlanError(f'{name}: holds no plan. Write one such as {{"question": "..."}}.') from None
        if not rest or (error.pos and error.msg != "Extra data" and re.fullmatch(r"[\w./+-]+", rest)):
            raise _ends_early(name, strict.rstrip().count("\n") + 1, "a bracket") from None
        cause = _CAUSES.get(error.msg, error.msg.lower())
        raise PlanError(f"{name}: line {error.lineno}: {cause}. Correct the JSON there.") from None
    except ValueError:
        raise PlanError(f"{name}: holds a number with thousands of digits. Correct it.") from None


def _ends_early(name: str, line: int, what: str) -> IncompletePlanError:
    return IncompletePlanError(f"{name}: line {line}: the JSON ends early, with {what} still open. Complete it.")


def _strict(text: str, name: str) -> str:
    parts: list[str] = []
    depth, last, wrapped_at = 0, -1, None

    def line(position: int) -> int:
        return text.count("\n", 0, position) + 1

    for found in _TOKEN.finditer(text):
        kind, token = found.lastgroup, found[0]
        if kind in ("comment", "space"):
            parts.append("\n" * token.count("\n") or " ")
            continue
        if kind == "unclosed":
            # A forgotten quote pairs all later ones wrongly, so the fault is at the first text that spans lines.
            start = found.start() if wrapped_at is None else wrapped_at
            if token in "'“„”" and "\n" in text[found.end() :].rstrip():
                raise PlanError(f"{name}: line {line(start)}: a quote is not closed. Correct the JSON there.")
            raise _ends_early(name, line(start), "a comment" if token == "/*" else "a quote")
        if kind == "string":
            wrapped_at = found.start() if wrapped_at is None and "\n" in token else wrapped_at
            token = f'"{_ESCAPE.sub(_escaped, token[1:-1])}"'
        elif kind == "word":
            token = f'"{token}"' if _COLON.match(text, found.end()) else _WORDS.get(token.lower(), token)
        elif token in "[{":
            depth += 1
            if depth > MAX_DEPTH:
                raise PlanError(f"{name}: line {line(found.start())}: nested more than {MAX_DEPTH} deep. Flatten it.")
        elif token in "]}":
            depth -= 1
            if last >= 0 and parts[last] == ",":
                parts[last] = " "
        last = len(parts)
        parts.append(token)
    return "".join(parts)


def _escaped(found: re.Match[str]) -> str:
    """A backslash that starts no escape is itself, as in a Windows path."""
    if found[1] == "'":
        return "'"
    return found[0] if found[1] else f"\\{found[0]}"
