"""From an HTML tree to blocks, in the order of the page."""

import re
from dataclasses import dataclass, field

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from worker.pipeline.read.characters import one_line, raised
from worker.pipeline.read.document import Block, code, heading
from worker.pipeline.read.tables import RawCell, table_blocks

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dir div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody td tfoot th "
    "thead tr ul".split()
)
NEVER_TEXT = (
    "script style noscript template svg canvas iframe object video audio select textarea datalist map "
    "annotation annotation-xml rt rp title".split()
)
LONGEST_TERM = 200
# The parser would drop whatever follows a stray closing tag, which browsers show.
_NOISE = re.compile(r"</(?:body|html)\s*>|<\?xml[^>]*>", re.I)
_CONTROL_BYTES = bytes.maketrans(bytes([*range(9), 11, 12, *range(14, 32)]), b" " * 29)
_CONTROL_REFERENCE = re.compile(
    r"&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01])(?!\d)|x0*(?:[1-8bcef]|1[\da-f])(?![\da-f]));?", re.I
)

Placed = tuple[HtmlElement, Block]
"""A block with the element that holds it."""


def parse_html(source: str) -> HtmlElement:
    # lxml parses control characters, but then refuses to move text that holds one.
    data = _CONTROL_REFERENCE.sub(" ", _NOISE.sub("", source)).encode("utf-8", "replace").translate(_CONTROL_BYTES)
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(data.replace(b"\xef\xbf\xbe", b"").replace(b"\xef\xbf\xbf", b""), parser)
    return parser.makeelement("html") if root is None else root


def strip_unread(root: HtmlElement) -> None:
    """Struck-out words go too: without their line, an old price or a deleted clause would read as valid."""
    # An unclosed <s> swallows the paragraphs after it.
    for node in list(root.iter("s", "strike")):
        if next(node.iterdescendants(*BLOCK_TAGS), None) is None:
            node.tag = "del"
    etree.strip_elements(root, *NEVER_TEXT, "del", with_tail=False)


def main_region(root: HtmlElement) -> HtmlElement:
    marked = root.xpath("//main | //*[@role='main'] | //*[@id='mw-content-text']")
    if marked and all(node in marked[-1].iterancestors() for node in marked[:-1]):
        return marked[-1] if marked[-1].text_content().strip() else root
    return root


@dataclass
class _Walk:
    placed: list[Placed] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)
    after_break: bool = False

    def flush(self, owner: HtmlElement, *, at_break: bool = False) -> None:
        text = one_line("".join(self.parts)) if self.parts else ""
        if text and self.after_break and text[0].islower() and self.placed[-1][1].text[-1] not in ".!?:":
            wrapped = self.placed[-1][1]  # a <br> in mid-sentence only wraps the line
            wrapped.text += f" {text}"
            wrapped.links += self.links
        elif text:
            self.placed.append((owner, Block(text, links=self.links)))
        if text:
            self.links = []
        self.parts, self.after_break = [], at_break and bool(text)


def blocks_in(root: HtmlElement) -> list[Placed]:
    walk, owners = _Walk(), [root]
    events = etree.iterwalk(root, events=("start", "end"))
    for event, node in events:
        tag = node.tag
        if event == "end":
            if tag in BLOCK_TAGS:
                walk.flush(owners.pop())
            if node.tail and node is not root:
                walk.parts.append(node.tail)
            continue
        if tag in BLOCK_TAGS:
            walk.flush(owners[-1])
            owners.append(node)
            if whole := _whole(node, tag):
                whole[-1].links = walk.links + [_link(anchor) for anchor in node.iter("a") if anchor.get("href")]
                walk.links = []
                walk.placed += [(node, block) for block in whole if block.text]
                events.skip_subtree()
                continue
        elif tag == "br":
            walk.flush(owners[-1], at_break=True)
        elif tag == "a" and node.get("href"):
            walk.links.append(_link(node))
        if node.text:
            walk.parts.append(_own_text(node))
    walk.flush(root)
    if next(root.iter("dd"), None) is not None:
        _tie_to_terms(walk.placed)
    return walk.placed


def _tie_to_terms(placed: list[Placed]) -> None:
    """A definition seldom repeats its subject, so its term serves as its heading."""
    latest: dict[HtmlElement, Block | None] = {}
    for node, block in placed:
        entry = node if node.tag == "dd" else next(node.iterancestors("dd"), None)
        block.term = None if entry is None else latest.get(entry.getparent())
        if node.tag == "dt":
            latest[node.getparent()] = block if block.kind == "paragraph" and len(block.text) <= LONGEST_TERM else None


def _own_text(node: HtmlElement) -> str:
    text: str = node.text
    is_raised = len(text) < 8 and (node.tag == "sup" or next(node.iterancestors("sup"), None) is not None)
    return raised(text) if is_raised else text


def _link(anchor: HtmlElement) -> tuple[str, str]:
    return one_line(anchor.text_content() if len(anchor) else anchor.text or ""), anchor.get("href")


def _whole(node: HtmlElement, tag: str) -> list[Block]:
    """The blocks of an element that is read in one piece."""
    if tag == "pre":
        return [code(_text(node, "\n"))]
    if tag in HEADINGS:
        text = _text(node, " ")
        # An unclosed heading swallows the paragraphs after it.
        return [] if len(text) > 300 and node.find(".//p") is not None else [heading(text, int(tag[1]))]
    return _data_table(node) if tag == "table" else []


def _text(root: HtmlElement, between: str) -> str:
    if not len(root):
        return root.text or ""
    parts = []
    for event, node in etree.iterwalk(root, events=("start", "end")):
        if event == "start":
            if node.tag == "br" or (between == " " and node.tag in BLOCK_TAGS):
                parts.append(between)
            if node.text:
                parts.append(_own_text(node))
        elif node is not root:
            parts += [between if node.tag in BLOCK_TAGS else "", node.tail or ""]
    return "".join(parts)


def _data_table(node: HtmlElement) -> list[Block]:
    """Nothing if the table only lays out the page."""
    if node.get("role") == "presentation" or next(node.iterdescendants("table"), None) is not None:
        return []
    rows = [(row, cells) for row in node.iter("tr") if (cells := list(row.iterchildren("td", "th")))]
    if max((len(cells) for _, cells in rows), default=0) < 2:
        return []
    first = next(number for number, (_, cells) in enumerate(rows) if len(cells) > 1)
    heads = [_names_columns(row, cells, first=number == first) for number, (row, cells) in enumerate(rows)]
    raw = [
        [
            RawCell(_text(cell, " "), _span(cell, "colspan"), _span(cell, "rowspan"), head or cell.tag == "th")
            for cell in cells
        ]
        for (_, cells), head in zip(rows, heads, strict=True)
    ]
    if not heads[first] and (
        next(node.iter("pre", *HEADINGS), None) is not None
        or any(len(one_line(cell.text)) > 600 for row in raw for cell in row)
    ):
        return []
    return table_blocks(raw, caption=" ".join(_text(caption, " ") for caption in node.iter("caption")))


def _names_columns(row: HtmlElement, cells: list[HtmlElement], *, first: bool) -> bool:
    filled = [cell for cell in cells if cell.text_content().strip()]
    if not filled or (len(cells) == 1 and not first):
        return False
    if row.getparent().tag == "thead" or all(cell.tag == "th" for cell in filled):
        return True
    return first and all(
        cell.tag == "th"
        or "".join(bold.text_content() for bold in cell.iter("b", "strong")).strip() == cell.text_content().strip()
        for cell in filled
    )


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 6 else 1
