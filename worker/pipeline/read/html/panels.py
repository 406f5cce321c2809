"""Open accordions and tabs. Each panel becomes a definition, under the words that a reader would click."""

import re

from lxml.html import HtmlElement

from worker.pipeline.read.characters import one_line
from worker.pipeline.read.html.appearance import is_hidden
from worker.pipeline.read.html.tree import HEADINGS, holds_blocks

_ANY_PANEL = re.compile(r"aria-controls|tab-?pane|tab-?content|accordion|collaps|faq")
_CONTROLS = "//*[@aria-controls or @data-bs-target or @data-target or @data-toggle or @data-bs-toggle]"
_NAMED_PANEL = re.compile(r"accordion|collaps|tab[-_]*(pane|content)|faq", re.I)
_NOT_PANELS = frozenset(("dialog", "menu", "listbox", "tooltip", "navigation", "search"))
_PROSE = 15


def open_panels(root: HtmlElement, source: str) -> None:
    for details in list(root.iter("details")):
        if (summary := details.find("summary")) is not None and not holds_blocks(summary):
            label = one_line(summary.text_content())
            summary.drop_tree()
            _put_under(label, details)
    if not _ANY_PANEL.search(source):
        return
    by_id = {node.get("id"): node for node in root.xpath("//*[@id]")}
    opened = set()
    for control in root.xpath(_CONTROLS):
        panel = by_id.get(_target(control))
        if panel is not None and panel not in opened and _is_panel(panel) and _opens_a_panel(control, panel):
            opened.add(panel)
            _open(panel, control)
    for node in root.xpath("//*[@hidden or @style or @role='tabpanel']"):
        if node in opened or node is root:
            continue
        if node.get("role") == "tabpanel" and _is_panel(node):
            _open(node, by_id.get(node.get("aria-labelledby")))
        elif is_hidden(node) and _is_named_panel(node) and _is_panel(node):
            _open(node, next(node.itersiblings("button", preceding=True), None))


def _target(control: HtmlElement) -> str:
    names = ("aria-controls", "data-bs-target", "data-target", "href")
    return next((str(value).removeprefix("#") for name in names if (value := control.get(name))), "")


def _opens_a_panel(control: HtmlElement, panel: HtmlElement) -> bool:
    toggles = control.get("data-toggle") or control.get("data-bs-toggle")
    marked = control.get("aria-expanded") is not None or control.get("role") == "tab"
    apart = control is not panel and panel not in control.iterancestors() and control not in panel.iterancestors()
    return apart and control.get("aria-haspopup") in (None, "false") and (marked or toggles in ("collapse", "tab"))


def _is_named_panel(node: HtmlElement) -> bool:
    return bool(_NAMED_PANEL.search(f"{node.get('class', '')} {node.getparent().get('class', '')}"))


def _is_panel(node: HtmlElement) -> bool:
    """Menus and forms open in the same way."""
    if node.tag not in ("div", "section", "dd", "p", "article", "ul", "ol") or node.get("role") in _NOT_PANELS:
        return False
    size = len(one_line(node.text_content()))
    linked = sum(len(one_line(link.text_content())) for link in node.iter("a", "button", "label"))
    return size >= _PROSE and linked < size / 2


def _open(panel: HtmlElement, control: HtmlElement | None) -> None:
    for name in ("hidden", "style"):
        panel.attrib.pop(name, None)
    if control is None or control is panel or control.getparent() is None or panel in control.iterancestors():
        return
    if control.tag in HEADINGS or next(control.iterancestors(*HEADINGS, "dt"), None) is not None:
        control.tag = "span" if control.tag == "button" else control.tag
    elif next(control.iter(*HEADINGS), None) is not None or panel.tag not in ("div", "section", "article", "p"):
        control.tag = "div"
    elif control not in panel.iterancestors():
        label = one_line(control.text_content())
        control.drop_tree()
        _put_under(label, panel)


def _put_under(label: str, panel: HtmlElement) -> None:
    term, definition = panel.makeelement("dt"), panel.makeelement("dd")
    term.text, definition.text, panel.text = label, panel.text, None
    definition.extend(list(panel))
    panel.extend((term, definition))
    panel.tag = "dl"
