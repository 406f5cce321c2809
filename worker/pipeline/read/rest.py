"""reStructuredText, read for its words. Directives are never run, so Sphinx's own need no Sphinx."""

import csv
import re
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent

from worker.pipeline.read.document import Block, Document, code, heading, paragraph
from worker.pipeline.read.tables import table_blocks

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
_VERSIONS = {"versionadded": "Added in", "versionchanged": "Changed in", "deprecated": "Deprecated since"}
_INLINE = re.compile(
    r"``(?P<literal>.+?)``(?!`)|(?::(?P<role>[\w:+.-]+):)?`(?P<phrase>[^`]+)`(?:__?|:[\w:-]+:)?"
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
            yield from [code("\n".join(inner))] if was_literal else _blocks(inner, styles, depth + 1)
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
            yield from _grid_table(lines[at:end])
        elif _SIMPLE_RULE.fullmatch(line):
            ends = (n + 1 for n in range(at + 1, len(lines)) if lines[n] == line and not any(lines[n + 1 : n + 2]))
            end = next(ends, at + 1)
            yield from _simple_table(lines[at:end])
        elif directive := _DIRECTIVE.fullmatch(line):
            yield from _directive(directive[1].lower(), directive[2] or "", _dedented(lines[at + 1 : end]), depth)
        elif marker := _NOTE.match(line) or _ITEM.match(line) or _FIELD.match(line):
            label = f"{marker[1]}: " if marker.re is _FIELD else ""
            yield from _blocks([label + line[marker.end() :], *_dedented(lines[at + 1 : end])], styles, depth + 1)
        elif line != ".." and not line.startswith((".. ", "__ ")):
            doctest = line.startswith(">>>")
            ends = (n for n in range(at, len(lines)) if not lines[n] or (lines[n][0] == " " and not doctest))
            end = next(ends, len(lines))
            text = "\n".join(lines[at:end])
            if literal := text.endswith("::"):
                text = text[:-2] + ":" * bool(text[-3:-2].strip())
            yield code(text) if doctest else paragraph(_words(text))
        at = end


def _directive(name: str, argument: str, body: list[str], depth: int) -> Iterator[Block]:
    options = []
    while body and _FIELD.match(body[0]):
        options.append(body.pop(0))
    if name in _CODE:
        yield code("\n".join([argument * (name == "math"), *body]))
    elif name in ("list-table", "csv-table"):
        yield paragraph(_words(argument))
        stated = [option.removeprefix(":header:").strip() for option in options if option.startswith(":header:")]
        if name == "csv-table":
            rows = list(csv.reader(filter(None, stated + body), skipinitialspace=True))
        else:
            items = re.split(r"^\* +(?=-)", "\n".join(body), flags=re.M)[1:]
            rows = [re.split(r"^-(?: +|$)|^ {1,3}-(?: +|$)", item, flags=re.M)[1:] for item in items]
        headed = bool(stated) or any(re.match(":header-rows: *[1-9]", option) for option in options)
        yield from _table(rows, headed)
    elif name in _VERSIONS:
        yield paragraph(f"{_VERSIONS[name]} version {argument}")
        yield from _blocks(body, [], depth + 1)
    elif name in ("rubric", "topic", "sidebar", "admonition"):
        yield heading(_words(argument), 6)
        yield from _blocks(body, [], depth + 1)
    elif name not in _SILENT:
        unseen = name in ("figure", "only", "container", "rst-class")
        yield from _blocks(body if unseen else [argument, *body], [], depth + 1)


def _table(rows: list[list[str]], headed: bool) -> list[Block]:
    cells = [[_words(cell.strip()) for cell in row] for row in rows]
    return table_blocks(cells, header_rows=int(headed))


def _grid_table(lines: list[str]) -> list[Block]:
    rows: list[list[str]] = []
    headed = False
    for above, line in pairwise(lines):
        if line.startswith("+"):
            headed |= "=" in line and len(rows) == 1
            continue
        cells = re.split(r"(?<=\s)\||\|(?=\s)", line[1:-1])
        if above.startswith("+") or len(cells) != len(rows[-1]):
            rows.append(cells)
        else:
            rows[-1] = [f"{before}\n{cell}" for before, cell in zip(rows[-1], cells, strict=True)]
    return _table(rows, headed)


def _simple_table(lines: list[str]) -> list[Block]:
    edges = [*(found.start() for found in re.finditer("=+", lines[0])), None]
    rows: list[list[str]] = []
    headed = False
    for line in lines[1:-1]:
        cells = [line[start:end] for start, end in pairwise(edges)]
        if line == lines[0]:
            headed = len(rows) == 1
        elif rows and not cells[0].strip():
            rows[-1] = [f"{before}\n{cell}" for before, cell in zip(rows[-1], cells, strict=True)]
        elif line.strip("- "):
            rows.append(cells)
    return _table(rows, headed)
