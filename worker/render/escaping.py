"""Text from pages, models and plans stays text. Markdown is escaped only where it must be, as people read it raw."""

import re
from collections.abc import Iterable, Sequence

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NOT_IN_XML = re.compile("[\x0b\x0c\ufffe\uffff]")
# Renderers link these by themselves, some of them in spite of a backslash; none does so inside a code span.
_ADDRESS = re.compile(r"://|www\.|\S@\S|//\w|mailto:|xmpp:", re.IGNORECASE)
_WORD = re.compile(r"""([(“"']*)([^\s`|]+?)([.,;:!?)”"']*)(?=[\s`|]|$)""")
_MARKUP = re.compile(r"[\\`*\[\]<|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|#(?=#*$)|(?<=\{)[{%]")
_BLOCK_START = re.compile(r"^[#>+=:-]|(?<=\d)[.)](?= |$)")


def printable(text: str) -> str:
    """Without what a terminal would obey, or what would reorder the text around it."""
    return _CONTROL.sub(" ", text)


def storable(text: str) -> str:
    """Also without what XML forbids."""
    return _NOT_IN_XML.sub(" ", printable(text))


def no_formula(text: str) -> str:
    """For CSV: a spreadsheet would run text that starts like a formula."""
    text = storable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def shorten(text: str, limit: int) -> str:
    """Never in the middle of a word or a number, where there are spaces to go by."""
    text = one_line(text)
    if len(text) <= limit:
        return text
    whole_words = text[: limit + 1].rpartition(" ")[0]
    return (whole_words if len(whole_words) > limit // 2 else text[:limit].rstrip("0123456789.,")) + " …"


def md(text: str) -> str:
    """Safe anywhere in a line: as a heading, a list item, a link's text or a table's cell."""
    text = one_line(text)
    parts, done = [], 0
    for word in _WORD.finditer(text) if _ADDRESS.search(text) else ():
        if _ADDRESS.search(word[0]):
            end = word.end(2) if _ADDRESS.search(word[2]) else word.end()
            parts += [_escape(text[done : word.start(2)]), f"`{text[word.start(2) : end]}`"]
            done = end
    escaped = "".join([*parts, _escape(text[done:])])
    start = _BLOCK_START.search(escaped)
    if start and (start.start() == 0 or escaped[: start.start()].isdigit()):
        return f"{escaped[: start.start()]}\\{escaped[start.start() :]}"
    return escaped


def code(text: str) -> str:
    """A code span, unless the text could break out of one."""
    text = one_line(text)
    return md(text) if not text or "`" in text or "|" in text else f"`{text}`"


def fenced(text: str) -> str:
    """A block of code, in a fence that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([fence, *printable(text).splitlines(), fence])


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Cells are escaped already. With no rows there is no table."""
    body = list(rows)
    lines = [header, ["---"] * len(header), *body] if body else []
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def section(heading: str, *blocks: str) -> str:
    """Nothing, if it would be empty."""
    return document(heading, *blocks).rstrip("\n") if any(blocks) else ""


def document(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
