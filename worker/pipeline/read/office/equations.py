"""Equations as one line of text. Office's own notation is turned into MathML, so that they read as on web pages."""

from html import escape

from worker.pipeline.read.archive import Element, all_text, attribute, child, children, name_of
from worker.pipeline.read.html.mathml import write_formulas
from worker.pipeline.read.html.tree import parse_html
from worker.pipeline.read.office.package import is_on, setting
from worker.pipeline.read.symbols import numbered_symbol

_LAYOUTS = {
    "f": ("mfrac", "num", "den"),
    "sSup": ("msup", "e", "sup"),
    "sSub": ("msub", "e", "sub"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "limLow": ("munder", "e", "lim"),
    "limUpp": ("mover", "e", "lim"),
}


def office_equation(node: Element) -> str:
    return _line(_mathml(node))


def mathml_equation(root: Element) -> str:
    def without_namespace(node: Element) -> str:
        inside = escape(node.text or "") + "".join(map(without_namespace, children(node)))
        tag, thickness = name_of(node), escape(node.get("linethickness", ""))
        return f'<{tag} linethickness="{thickness}">{inside}</{tag}>'

    return _line("".join(map(without_namespace, children(root))))


def _line(mathml: str) -> str:
    source = f"<p><math>{mathml}</math></p>"
    root = parse_html(source)
    write_formulas(root, source)
    return str(root.text_content())


def _element(tag: str, *inside: str) -> str:
    return f"<{tag}>{''.join(inside)}</{tag}>"


def _text(text: str) -> str:
    return _element("mtext", escape(text))


def _characters(node: Element) -> str:
    return all_text(node) if name_of(node) == "t" else numbered_symbol(attribute(node, "char"), attribute(node, "font"))


def _mathml(node: Element | None) -> str:
    if node is None:
        return _element("mrow")
    name = name_of(node)

    def part(name: str) -> str:
        return _mathml(child(node, name))

    def sign(option: str, usual: str) -> str:
        stated = setting(node, f"{name}Pr", option)
        return _text(usual if stated is None else stated)

    match name:
        case "r":
            struck = any(is_on(setting(options, "strike")) for options in children(node, "rPr"))
            return _text("" if struck else "".join(map(_characters, children(node, "t", "sym"))))
        case "f" if setting(node, "fPr", "type") == "noBar":
            return _element("mrow", part("num"), _text("; "), part("den"))
        case _ if name in _LAYOUTS:
            tag, *parts = _LAYOUTS[name]
            return _element(tag, *map(part, parts))
        case "sPre":
            return _element("mmultiscripts", part("e"), _element("mprescripts"), part("sub"), part("sup"))
        case "rad" if all_text(child(node, "deg")).strip():
            return _element("mroot", part("e"), part("deg"))
        case "rad":
            return _element("msqrt", part("e"))
        case "d":
            inside = sign("sepChr", "|").join(map(_mathml, children(node, "e")))
            return _element("mrow", sign("begChr", "("), inside, sign("endChr", ")"))
        case "nary":
            operator = _element("msubsup", sign("chr", "∫"), part("sub"), part("sup"))
            return _element("mrow", operator, _text(" "), part("e"))
        case "func":
            return _element("mrow", part("fName"), _text(" "), part("e"))
        case "acc":
            return _element("mrow", part("e"), sign("chr", "\u0302"))
        case "bar":
            return _element("mrow", part("e"), _text("\u0305"))
        case "m" | "eqArr" | "oMathPara" if rows := children(node, "mr", "e", "oMath"):
            return _element("mtable", *map(_mathml, rows))
    inside = "".join(_mathml(each) for each in children(node) if not name_of(each).endswith("Pr"))
    return _element("mtr" if name == "mr" else "mrow", inside)
