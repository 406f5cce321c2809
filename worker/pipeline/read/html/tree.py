"""From HTML to a tree that holds all of its text, however badly the tags are nested."""

import re
from collections.abc import Mapping

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dir div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody td tfoot th "
    "thead tr ul".split()
)
DEEPEST = 400
# The parser would drop whatever follows a stray closing tag, which browsers show.
_NOISE = re.compile(r"</(?:body|html)\s*>|<\?xml[^<>]*>", re.I)
_CONTROL_BYTES = bytes.maketrans(bytes([*range(9), 11, 12, *range(14, 32)]), b" " * 29)
_CONTROL_REFERENCE = re.compile(
    r"&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)|x0*(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]));?", re.I
)
_STRIKE = re.compile(r"<(/?)s(?:trike)?(?=[\s>])", re.I)
_NAME = re.compile(r"[a-z][a-z0-9:_-]*")


def parse_html(source: str) -> HtmlElement:
    ends = _STRIKE.findall(source)
    if ends and ends == ["", "/"] * (len(ends) // 2):  # the parser would close an <s> at the first paragraph in it
        source = _STRIKE.sub(r"<\1del", source)
    # lxml parses control characters, but then refuses to move text that holds one.
    data = _CONTROL_REFERENCE.sub(" ", _NOISE.sub("", source)).encode("utf-8", "replace").translate(_CONTROL_BYTES)
    data = data.replace(b"\xef\xbf\xbe", b"").replace(b"\xef\xbf\xbf", b"")
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(data, parser)
    if parser.error_log.filter_from_fatals():  # it gives up at a depth of 2,048
        root = etree.fromstring(data, etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_ShallowBuilder()))
    return parser.makeelement("html") if root is None else root


class _ShallowBuilder:
    """Closes the tags that a page left open, whenever they pile up."""

    def __init__(self) -> None:
        self._builder = etree.TreeBuilder(parser=lxml.html.HTMLParser())
        self._open: list[tuple[str, int]] = []
        self._depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) >= DEEPEST:
            self._close_down_to(DEEPEST // 10)
        self._depth += 1
        self._open.append((tag if _NAME.fullmatch(tag) else "span", self._depth))
        self._builder.start(self._open[-1][0], {key: attributes[key] for key in attributes if _NAME.fullmatch(key)})

    def end(self, tag: str) -> None:
        if self._open and self._open[-1][1] == self._depth > 1:
            self._builder.end(self._open.pop()[0])
        self._depth -= 1

    def data(self, text: str) -> None:
        self._builder.data(text)

    def close(self) -> HtmlElement:
        self._close_down_to(0)
        return self._builder.close()

    def _close_down_to(self, count: int) -> None:
        while len(self._open) > count:
            self._builder.end(self._open.pop()[0])


def holds_blocks(node: HtmlElement) -> bool:
    return len(node) > 0 and next(node.iterdescendants(*BLOCK_TAGS), None) is not None


def set_text(node: HtmlElement, text: str) -> None:
    """In place of all that it holds."""
    del node[:]
    node.text = text


def text_of(root: HtmlElement, between: str = " ") -> str:
    """With `between` at each line break and around each block."""
    if not len(root):
        return root.text or ""
    parts = []
    for event, node in etree.iterwalk(root, events=("start", "end")):
        if event == "start":
            if node.tag == "br" or (between != "\n" and node.tag in BLOCK_TAGS):
                parts.append(between)
            parts.append(node.text or "")
        elif node is not root:
            parts += [between if node.tag in BLOCK_TAGS else "", node.tail or ""]
    return "".join(parts)


def main_region(root: HtmlElement) -> HtmlElement:
    marked = root.xpath("//main | //*[@role='main'] | //*[@id='mw-content-text']")
    if marked and all(node in marked[-1].iterancestors() for node in marked[:-1]):
        return marked[-1] if marked[-1].text_content().strip() else root
    return root
