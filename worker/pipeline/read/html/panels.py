"""Open accordions and tabs. Each panel becomes a definition, under the words that a reader would click."""

import re

from lxml.html import HtmlElement

from worker.pipeline.read.characters import normalised
from worker.pipeline.read.html.appearance import is_hidden
from worker.pipeline.read.html.tree import HEADINGS, holds_blocks

_ANY_PANEL = re.compile(r"aria-controls|tab-?pane|tab-?content|tabs|tablist|tabbed|accordion|collaps|faq")
_TAB_ROWS = (
    "//*[@role='tablist' or @class='tabbed-labels'] | //*[contains(@class, 'tabs')]/ul | //ul[contains(@class, 'tabs')]"
)
_CONTROLS = "//*[@aria-controls or @data-bs-target or @data-target or @data-toggle or @data-bs-toggle]"
_NAMED_PANEL = re.compile(r"accordion|collaps|tab[-_]*(pane|content)|faq", re.I)
_NOT_PANELS = frozenset(("dialog", "menu", "listbox", "tooltip", "navigation", "search"))
_PROSE = 15
LONGEST_QUESTION = 200


def open_panels(root: HtmlElement, source: str) -> None:
    for details in list(root.iter("details")):
        if (summary := details.find("summary")) is not None and not holds_blocks(summary):
            label = normalised(summary.text_content())
            summary.drop_tree()
            _put_under(label, details)
    _open_after_questions(root)
    if not _ANY_PANEL.search(source):
        return
    by_id = {node.get("id"): node for node in root.xpath("//*[@id]")}
    opened = set()
    for control in root.xpath(_CONTROLS):
        panel = by_id.get(_target(control))
        if panel is not None and panel not in opened and _is_panel(panel) and _opens_a_panel(control, panel):
            opened.add(panel)
            _open(panel, control)
    for tabs in root.xpath(_TAB_ROWS):
        for panel, control in _in_order(tabs, by_id):
            if panel not in opened and _is_panel(panel):
                opened.add(panel)
                _open(panel, control)
    for node in root.xpath("//*[@hidden or @style or @role='tabpanel']"):
        if node in opened or node is root:
            continue
        if node.get("role") == "tabpanel" and _is_panel(node):
            _open(node, by_id.get(node.get("aria-labelledby")))
        elif is_hidden(node) and _is_named_panel(node) and _is_panel(node):
            _open(node, next(node.itersiblings("button", preceding=True), None))


def _open_after_questions(root: HtmlElement) -> None:
    """An accordion needs no names: a hidden answer stands straight after its heading, term or button."""
    for node in list(root.iter("div", "dd", "p", "section")):
        if is_hidden(node) and (before := node.getprevious()) is not None and _is_panel(node):
            label = normalised(before.text_content())
            clicked = before.tag in ("dt", "button", *HEADINGS[1:]) or label.endswith(("?", "？"))
            if (
                clicked
                and 0 < len(label) < LONGEST_QUESTION
                and not is_hidden(before)
                and node.find(".//input") is None
            ):
                _open(node, None if before.tag == "dt" or holds_blocks(before) else before)


def _in_order(tabs: HtmlElement, by_id: dict[str, HtmlElement]) -> list[tuple[HtmlElement, HtmlElement]]:
    """Each panel with its tab: by the tab's link, or else by its place among as many panels."""
    controls = list(tabs)
    links = (next(iter(control.xpath(".//@href")), "").removeprefix("#") for control in controls)
    targets = [by_id[link] for link in links if link in by_id]
    if len(targets) < len(controls):
        beside = list(tabs.itersiblings())
        targets = list(beside[0]) if len(beside) == 1 else beside
        named = all(each.get("role") == "tabpanel" or "tab" in each.get("class", "") for each in targets)
        if not named or len(targets) != len(controls) or tabs.xpath(".//@aria-controls"):
            return []
    return list(zip(targets, controls, strict=True))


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
    text = normalised(node.text_content())
    linked = sum(len(normalised(link.text_content())) for link in node.iter("a", "button", "label"))
    return (len(text) >= _PROSE or any(map(str.isdigit, text))) and linked < len(text) / 2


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
        label = normalised(control.text_content())
        control.drop_tree()
        _put_under(label, panel)


def _put_under(label: str, panel: HtmlElement) -> None:
    term, definition = panel.makeelement("dt"), panel.makeelement("dd")
    term.text, definition.text, panel.text = label, panel.text, None
    definition.extend(list(panel))
    panel.extend((term, definition))
    panel.tag = "dl"
