"""Each formula on a page as one line of text, once, whichever ways the page draws it."""

import re

from lxml.html import HtmlElement

from worker.pipeline.read.characters import lowered, raised
from worker.pipeline.read.html.tree import holds_blocks, set_text

DEEPEST = 50
_WRAPPER = re.compile(r"(?:^|\s)(?:katex|mwe-math-element|MathJax\w*)(?:\s|$)")
_UNSEEN = frozenset(("annotation", "annotation-xml", "mphantom", "none", "mprescripts"))
_SIMPLE = re.compile(r"[\w.]+|\([^()]*\)")
_SPACED_SIGNS = frozenset("=≈≠<>≤≥→")
_INVISIBLE_SIGNS = str.maketrans({"\u2061": " ", "\u2062": "", "\u2063": ",", "\u2064": " "})
_KATEX_SCRIPTS = "descendant::span[@class='msupsub']"


def write_formulas(root: HtmlElement, source: str) -> None:
    """KaTeX, MathJax and MediaWiki set a drawing beside the MathML; the text takes the place of both."""
    for math in list(root.iter("math", "mml:math", "m:math")):
        if holds_blocks(math):  # never closed
            continue
        above = [node for node, _ in zip(math.iterancestors(), range(3), strict=False) if _is_wrapper(node)]
        whole = above[-1] if above else math
        text = _linear(math, 0).strip() or math.get("alttext", "")
        _replace(whole, f" {text} " if math.get("display") == "block" else text)
    for script in root.iter("script"):
        drawn = script.getprevious()
        if script.get("type", "").startswith("math/tex") and (drawn is None or drawn.get("data-formula") is None):
            if drawn is not None and not drawn.tail and _is_wrapper(drawn):
                set_text(drawn, "")
            script.tail = f"{script.text or ''}{script.tail or ''}"
    if "msupsub" in source:  # KaTeX told to leave the MathML out
        for scripts in reversed(root.xpath(_KATEX_SCRIPTS)):
            parts = [text for row in scripts.xpath("*/*[1]/*[1]/*") if (text := row.text_content())]
            parts = parts or [scripts.text_content()]
            low = lowered(parts.pop(0)) if scripts.xpath("*[contains(@class, 'vlist-t2')]") else ""
            set_text(scripts, low + raised("".join(parts)))
        for fraction in reversed(root.xpath("descendant::span[@class='mfrac']")):
            parts = [text for row in fraction.xpath("*/*[1]/*[1]/*") if (text := row.text_content())]
            set_text(fraction, " " + "/".join(map(_grouped, reversed(parts or [fraction.text_content()]))))


def _is_wrapper(node: HtmlElement) -> bool:
    return node.tag == "mjx-container" or (node.tag != "p" and bool(_WRAPPER.search(node.get("class", ""))))


def _replace(node: HtmlElement, text: str) -> None:
    node.tag = "span"
    node.attrib.clear()
    node.set("data-formula", "")
    set_text(node, text)


def _grouped(text: str) -> str:
    text = text.strip()
    return text if _SIMPLE.fullmatch(text) else f"({text})"


def _linear(node: HtmlElement, depth: int) -> str:
    tag = node.tag.rpartition(":")[2]
    if tag in _UNSEEN:
        return ""
    if depth > DEEPEST:
        return " ".join(node.itertext())
    if not len(node):
        text = (node.text or "") if tag == "mtext" else (node.text or "").strip().translate(_INVISIBLE_SIGNS)
        return f" {text} " if text in _SPACED_SIGNS or tag == "mspace" else text
    parts = [_linear(child, depth + 1) for child in node]
    match tag, parts:
        case "msup" | "mover", [base, top]:
            return _base(base) + raised(top.strip())
        case "msub" | "munder", [base, bottom]:
            return _base(base) + lowered(bottom.strip())
        case "msubsup" | "munderover", [base, bottom, top]:
            return _base(base) + lowered(bottom.strip()) + raised(top.strip())
        case "mfrac", [top, bottom]:
            return f"{_grouped(top)}/{_grouped(bottom)}"
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{_grouped(degree)})"
        case "msqrt", _:
            return "√" + _grouped("".join(parts))
        case "mfenced", _:
            return f"{node.get('open', '(')}{', '.join(parts)}{node.get('close', ')')}"
        case "mtable" | "mtr" | "mlabeledtr", _:
            return ("; " if tag == "mtable" else " ").join(parts)
        case "mmultiscripts", _:
            return _with_scripts(node, parts)
    return (node.text or "").strip() + _in_a_row(node, parts)


def _base(text: str) -> str:
    return _grouped(text) if "/" in text and not text.endswith(")") else text


def _with_scripts(node: HtmlElement, parts: list[str]) -> str:
    """After the base come pairs of a subscript and a superscript; those after `mprescripts` stand before it."""
    cut = next((number for number, child in enumerate(node) if child.tag.endswith("mprescripts")), len(parts))
    after, before = (
        "".join(raised(text) if number % 2 else lowered(text) for number, text in enumerate(scripts))
        for scripts in (parts[1:cut], parts[cut + 1 :])
    )
    return before + parts[0] + after


def _in_a_row(node: HtmlElement, parts: list[str]) -> str:
    """A fraction is set off from its neighbours, or 5½ would read as 51/2."""
    line, after_fraction = "", False
    for child, part in zip(node, parts, strict=True):
        fraction = "/" in part and len(child) > 0
        apart = (fraction or after_fraction) and line[-1:].isalnum() and part[:1].isalnum()
        line += " " * apart + part + (child.tail or "").strip()
        after_fraction = fraction or (after_fraction and not part)
    return line
