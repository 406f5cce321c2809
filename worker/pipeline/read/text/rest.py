"""reStructuredText, read for its words. Directives are never run, so Sphinx's own need no Sphinx."""

import csv
import re
from collections.abc import Iterator
from textwrap import dedent

from worker.pipeline.read.characters import lowered, raised
from worker.pipeline.read.document import Block, Document, Kind, code, heading, paragraph
from worker.pipeline.read.tables import RawCell, table_blocks

MAX_DEPTH = 30
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}")
_DIRECTIVE = re.compile(r"\.\. +([\w:+.-]+?) ?::(?: +(.*))?")
_NOTE = re.compile(r"\.\. +\[[^\]]+\] *")
_SUBSTITUTION = re.compile(r"^\.\. +\|([^|]+)\| +replace:: +(.+)$", re.M)
_ITEM = re.compile(r"(?:[-*+•|]|(?:\d{1,3}|#)\.|\(?(?:\d{1,3}|[a-z#])\)) +")
_FIELD = re.compile(r":([^:`]+):(?: +|$)")
_GRID_RULE = re.compile(r"\+([-=]+\+)+")
_SIMPLE_RULE = re.compile(r"=+( +=+)+")
_CODE = frozenset("code code-block sourcecode doctest testcode testoutput parsed-literal math productionlist".split())
_SILENT = frozenset(
    "toctree index image include literalinclude raw contents highlight meta module currentmodule moduleauthor "
    "sectionauthor testsetup testcleanup tabularcolumns default-role role sectnum".split()
)
_NOTES = frozenset("attention caution danger error hint important note seealso tip warning".split())
_QUOTES = frozenset(("epigraph", "highlights", "pull-quote"))
_SHIFTS = {"sup": raised, "superscript": raised, "sub": lowered, "subscript": lowered}
_VERSIONS = {"versionadded": "Added in", "versionchanged": "Changed in", "deprecated": "Deprecated since"}
_INLINE = re.compile(
    r"``(?P<literal>.+?)``(?!`)|(?::(?P<role>[\w:+.-]{1,50}):)?`(?P<phrase>[^`]+)`(?:__?|:(?P<late_role>[\w:-]+):)?"
    r"|(?<![\w*\\])(?P<stars>\*\*?)(?P<stressed>[^\s*](?:[^*]{0,500}[^\s*])?)(?P=stars)(?![\w*])"
    r"| ?\[(?:#[\w-]*|\*|\d+)\]_|\\(?P<escaped>.)|(?<=[A-Za-z0-9])(?<![_\w]_)__?(?=[\s.,;:)]|$)",
    re.S,
)


def read_rest(source: str) -> Document:
    if names := dict(_SUBSTITUTION.findall(source)):
        source = re.sub(r"(?<!\.\. )\|([^|\n]+)\|", lambda found: names.get(found[1], found[0]), source)
    return Document(list(_blocks([line.rstrip() for line in source.expandtabs(8).split("\n")], [], 0)))


def _words(text: str) -> str:
    def plain(found: re.Match[str]) -> str:
        if phrase := found["phrase"]:
            if shift := _SHIFTS.get(found["role"] or found["late_role"]):
                return shift(phrase)
            if found["role"] == "math":
                return phrase
            if found["role"] in ("pep", "rfc"):
                return f"{found['role'].upper()} {phrase}"
            label = re.sub(r"\s*<[^<>]+>$", "", phrase) or phrase.strip("<>")
            return label.rpartition(".")[2].lstrip("~") if label.startswith("~") else label.lstrip("!")
        return found["literal"] or found["stressed"] or (found["escaped"] or "").strip()

    return _INLINE.sub(plain, text)


def _indented_end(lines: list[str], start: int) -> int:
    return next((n for n in range(start, len(lines)) if lines[n][:1].strip()), len(lines))


def _dedented(lines: list[str]) -> list[str]:
    return dedent("\n".join(lines)).split("\n")


def _blocks(lines: list[str], styles: list[str], depth: int) -> Iterator[Block]:
    """`styles` collects the headings' adornments, whose order gives their levels."""
    if depth > MAX_DEPTH:
        yield paragraph(_words("\n".join(lines)))
        return
    at, literal = 0, False
    while at < len(lines):
        line, (second, third) = lines[at], [*lines[at + 1 : at + 3], "", ""][:2]
        if not line:
            at += 1
            continue
        end, was_literal, literal = _indented_end(lines, at + 1), literal, False
        if line[0] == " ":
            inner = _dedented(lines[at:end])
            if was_literal:
                yield code("\n".join(inner))
            else:  # with no blank line above, it defines the term there
                quoted = at > 0 and not lines[at - 1]
                yield from _as("quotation" if quoted else "paragraph", _blocks(inner, styles, depth + 1))
        elif (over := bool(_ADORNMENT.fullmatch(line) and second and third == line)) or (
            _ADORNMENT.fullmatch(second) and not _ADORNMENT.fullmatch(line)
        ):
            style = line[0] * 2 if over else second[0]
            styles += [style] * (style not in styles)
            yield heading(_words(second if over else line), min(6, styles.index(style) + 1))
            end = at + 2 + over
        elif _ADORNMENT.fullmatch(line):
            end = at + 1
        elif _GRID_RULE.fullmatch(line):
            end = next((n for n in range(at, len(lines)) if not lines[n].startswith(("+", "|"))), len(lines))
            yield from _drawn_table(lines[at:end])
        elif _SIMPLE_RULE.fullmatch(line):
            ends = (n + 1 for n in range(at + 1, len(lines)) if lines[n] == line and not any(lines[n + 1 : n + 2]))
            end = next(ends, at + 1)
            yield from _drawn_table(lines[at:end])
        elif directive := _DIRECTIVE.fullmatch(line):
            yield from _directive(directive[1].lower(), directive[2] or "", _dedented(lines[at + 1 : end]), depth)
        elif marker := _NOTE.match(line) or _ITEM.match(line) or _FIELD.match(line):
            label = f"{marker[1]}: " if marker.re is _FIELD else ""
            entry = _blocks([label + line[marker.end() :], *_dedented(lines[at + 1 : end])], styles, depth + 1)
            if marker.re is _ITEM and marker[0][0] != "|":
                yield from _as_item(marker[0].strip(), entry)
            else:
                yield from _as("note" if marker.re is _NOTE else "paragraph", entry)
        elif line != ".." and not line.startswith((".. ", "__ ")):
            doctest = line.startswith(">>>")
            ends = (n for n in range(at, len(lines)) if not lines[n] or (lines[n][0] == " " and not doctest))
            end = next(ends, len(lines))
            text = "\n".join(lines[at:end])
            if literal := text.endswith("::"):
                text = text[:-2] + ":" * bool(text[-3:-2].strip())
            yield code(text) if doctest else paragraph(_words(text))
        at = end


def _as(kind: Kind, blocks: Iterator[Block]) -> Iterator[Block]:
    for block in blocks:
        if block.kind == "paragraph":
            block.kind = kind
        yield block


def _as_item(marker: str, blocks: Iterator[Block]) -> Iterator[Block]:
    for number, block in enumerate(blocks):
        block.depth += 1
        if number == 0 and block.kind == "paragraph":
            block.kind = "item" if len(marker) == 1 else "step"
            block.label = "" if len(marker) == 1 or "#" in marker else marker
        yield block


def _directive(name: str, argument: str, body: list[str], depth: int) -> Iterator[Block]:
    options = []
    while body and _FIELD.match(body[0]):
        options.append(body.pop(0))
    if name in _CODE:
        yield code("\n".join([argument * (name == "math"), *body]))
    elif name in ("list-table", "csv-table"):
        stated = [option.removeprefix(":header:").strip() for option in options if option.startswith(":header:")]
        if name == "csv-table":
            rows = list(csv.reader(filter(None, stated + body), skipinitialspace=True))
        else:
            items = re.split(r"^\* +(?=-)", "\n".join(body), flags=re.M)[1:]
            rows = [re.split(r"^-(?: +|$)|^ {1,3}-(?: +|$)", item, flags=re.M)[1:] for item in items]
        counts = (int(found[1]) for option in options if (found := re.match(r":header-rows: *([0-9])", option)))
        cells = [[_words(cell.strip()) for cell in row] for row in rows]
        yield from table_blocks(cells, caption=_words(argument), header_rows=len(stated) + sum(counts) or None)
    elif name == "table":
        blocks = list(_blocks(body, [], depth + 1))
        for block in blocks:
            if block.table:
                block.table.caption = _words(argument)
        yield from [paragraph(_words(argument)), *blocks]
    elif name in _NOTES or name in _QUOTES:
        yield from _as("note" if name in _NOTES else "quotation", _blocks([argument, *body], [], depth + 1))
    elif name in _VERSIONS:
        yield paragraph(f"{_VERSIONS[name]} version {argument}")
        yield from _blocks(body, [], depth + 1)
    elif name in ("rubric", "topic", "sidebar", "admonition"):
        yield heading(_words(argument), 6)
        yield from _blocks(body, [], depth + 1)
    elif name not in _SILENT:
        unseen = name in ("figure", "only", "container", "rst-class")
        yield from _blocks(body if unseen else [argument, *body], [], depth + 1)


def _drawn_table(lines: list[str]) -> list[Block]:
    from docutils.parsers.rst.tableparser import GridTableParser, SimpleTableParser, TableMarkupError
    from docutils.statemachine import StringList

    parser = GridTableParser() if lines[0][0] == "+" else SimpleTableParser()
    drawn = StringList(lines)
    drawn.pad_double_width(parser.double_width_pad_char)
    try:
        _, head, body = parser.parse(drawn)
    except (TableMarkupError, AssertionError, IndexError):  # its lines do not meet, so it is kept as it was drawn
        return [code("\n".join(lines))]
    rows = [
        [cell and RawCell(_words("\n".join(cell[3]).strip()), cell[1] + 1, cell[0] + 1) for cell in row]
        for row in (*head, *body)
    ]
    return table_blocks(rows, header_rows=len(head) or None)
