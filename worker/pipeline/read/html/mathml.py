"""Each formula on a page as one line of text, once, whichever ways the page draws it."""

import re
from unicodedata import normalize

from lxml.html import HtmlElement

from worker.pipeline.read.characters import lowered, normalised, raised
from worker.pipeline.read.html.tree import holds_blocks, set_text

DEEPEST = 50
_WRAPPER = re.compile(r"(?:^|\s)(?:katex|mwe-math-element|MathJax\w*)(?:\s|$)")
_UNSEEN = frozenset(("annotation", "annotation-xml", "mphantom", "none", "mprescripts"))
_OPEN_END = re.compile(r"(?:[_^√][\w.]+|[∑∏∫]\S*)$")
_FORMULA_PICTURE = re.compile(r"(?<![a-z])(?:(?:la)?tex|math|equation|formula)", re.I)
_SIMPLE = re.compile(r"(?!\d[\d.]*+[^\W\d⁰¹²³⁴-⁹])[\w.]+|\([^()]*\)")
_DRAWN_TAGS = frozenset("mi mn mo mtext mrow texatom msup msub msubsup mfrac".split())
_SPACED_SIGNS = frozenset("=≈≠<>≤≥→")
_INVISIBLE_SIGNS = str.maketrans({"\u2061": " ", "\u2062": "", "\u2063": ",", "\u2064": " "})
_KATEX_SCRIPTS = "descendant::span[@class='msupsub']"


def write_formulas(root: HtmlElement, source: str) -> None:
    """KaTeX, MathJax and MediaWiki set a drawing beside the MathML; the text takes the place of both."""
    for container in root.iter("mjx-container"):
        if container.find(".//math") is None:
            _restore_mathml(container)
    for math in list(root.iter("math", "mml:math", "m:math")):
        if holds_blocks(math):  # never closed
            continue
        above = [node for node, _ in zip(math.iterancestors(), range(3), strict=False) if _is_wrapper(node)]
        whole = above[-1] if above else math
        text = _linear(math, 0).strip() or math.get("alttext", "")
        _replace(whole, f" {text} " if math.get("display") == "block" else text)
    for picture in list(root.iter("img")):
        if picture.get("alt") and _FORMULA_PICTURE.search(picture.get("class", "")):
            _replace(picture, picture.get("alt"))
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


def _restore_mathml(container: HtmlElement) -> None:
    """MathJax's drawing keeps the formula's shape, and the code of each sign."""

    def rebuilt(node: HtmlElement, depth: int) -> list[HtmlElement]:
        name = node.get("data-mml-node") or node.tag.removeprefix("mjx-")
        code = re.match(
            r"(?:mjx-c)?([\dA-F]{2,5})\b", node.get("data-c") or node.get("class", "").removeprefix("mjx-c ")
        )
        text = (node.text or "").strip() or (chr(int(code[1], 16)) if code else "")
        if text or depth > DEEPEST:
            sign = node.makeelement("mi")
            sign.text = normalised(normalize("NFKC", text or node.text_content()))
            return [sign]
        inside = [each for child in node for each in rebuilt(child, depth + 1)]
        if not inside or name.lower() not in _DRAWN_TAGS:
            return inside
        made = node.makeelement(name.lower())
        made.extend([inside[0], *inside[:0:-1]] if name == "msubsup" else inside)  # the upper script is drawn first
        return [made]

    math = container.makeelement("math")
    math.extend(rebuilt(container, 0))
    set_text(container, "")
    container.append(math)


def _replace(node: HtmlElement, text: str) -> None:
    left = "".join(node.xpath("preceding-sibling::node()[1]/descendant-or-self::text()"))
    if left[-1:].isdigit() and text[:1].isdecimal():  # 5 and a half are not 51/2
        text = f" {text}"
    if text[-1:].isdecimal() and (node.tail or "")[:1].isdecimal():
        text += " "
    node.tag = "span"
    node.attrib.clear()
    node.set("data-formula", "")
    set_text(node, text)


def _grouped(text: str) -> str:
    text = text.strip()
    return text if _SIMPLE.fullmatch(text) else f"({text})"


def _linear(node: HtmlElement, depth: int) -> str:
    tag = node.tag.rpartition(":")[2]
    if tag in _UNSEEN or "strike" in node.get("notation", ""):
        return ""
    if depth > DEEPEST:
        return " ".join(node.itertext())
    if not len(node):
        text = (node.text or "") if tag == "mtext" else (node.text or "").strip().translate(_INVISIBLE_SIGNS)
        return f" {text} " if text in _SPACED_SIGNS or tag == "mspace" else text
    parts = [_linear(child, depth + 1) for child in node]
    match tag, parts:
        case "msup" | "mover", [base, top]:
            return _base(node[0], base) + raised(top.strip())
        case "msub" | "munder", [base, bottom]:
            return _base(node[0], base) + lowered(bottom.strip())
        case "msubsup" | "munderover", [base, bottom, top]:
            return _base(node[0], base) + lowered(bottom.strip()) + raised(top.strip())
        case "mfrac", [top, bottom] if re.fullmatch(r"0[a-z]*", node.get("linethickness", "")):
            return f"{top}; {bottom}"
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


def _base(node: HtmlElement, text: str) -> str:
    """Authors put all of 3×10 or m/s in a power's base, where only a fraction or a power shows as a whole."""
    while len(node) == 1:
        node = node[0]
    return f"({text.strip()})" if node.tag.endswith(("mfrac", "msup")) else text


def _with_scripts(node: HtmlElement, parts: list[str]) -> str:
    """After the base come pairs of a subscript and a superscript; those after `mprescripts` stand before it."""
    cut = next((number for number, child in enumerate(node) if child.tag.endswith("mprescripts")), len(parts))
    after, before = (
        "".join(raised(text) if number % 2 else lowered(text) for number, text in enumerate(scripts))
        for scripts in (parts[1:cut], parts[cut + 1 :])
    )
    return before + parts[0] + after


def _in_a_row(node: HtmlElement, parts: list[str]) -> str:
    """A fraction is set off from its neighbours, or 5½ would read as 51/2. So is what follows a script or a root."""
    line, after_fraction, after_layout = "", False, False
    for child, part in zip(node, parts, strict=True):
        fraction = "/" in part and len(child) > 0
        apart = (fraction or after_fraction) and line[-1:].isalnum() and part[:1].isalnum()
        apart |= after_layout and part[:1].isalnum() and bool(_OPEN_END.search(line[-50:]))
        if (child.text or "").strip() == "\u2062" and line[-1:].isdecimal():
            following = child.getnext()
            part = "×" * (following is not None and following.text_content().strip()[:1].isdecimal())
        after_layout = len(child) > 0 if part else after_layout
        line += " " * apart + part + (child.tail or "").strip()
        after_fraction = fraction or (after_fraction and not part)
    return line
