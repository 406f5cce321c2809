"""The text of one Word paragraph as it is shown: its runs, symbols, equations, fields and form controls."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from worker.pipeline.read.archive import Element, attribute, child, children, name_of, whole_number
from worker.pipeline.read.characters import note_mark
from worker.pipeline.read.docx.styles import Options, Styles, options
from worker.pipeline.read.office.asides import OBJECTS, UNREAD_OBJECT
from worker.pipeline.read.office.equations import office_equation
from worker.pipeline.read.office.package import PackagePart, is_on, setting
from worker.pipeline.read.office.runs import PAGE_NUMBER, Shift, TextRun, as_drawn, joined, symbol
from worker.pipeline.read.symbols import TICKED, UNTICKED

LEAST_SHIFT = 4
"""In half points. Text that is moved less has only been lined up."""
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PAGE_FIELDS = ("PAGE", "NUMPAGES", "SECTIONPAGES")
_SYMBOL_FIELD = re.compile(r'SYMBOL (0x[\da-f]{1,4}|\d{1,5})(?:.{0,40}?\\f "?([^"\\]+))?', re.I)
_MARKS = re.compile(r"[-−–\d, ]{1,20}")
_LINK_FIELD = re.compile(r'HYPERLINK "([^"]+)"')


@dataclass
class _Field:
    form: Element | None
    start: int
    instruction: str = ""
    in_result: bool = False


@dataclass
class ParagraphReader:
    """Reads a paragraph when it is made."""

    node: Element
    inherited: Options
    styles: Styles
    part: PackagePart
    mark_of: Callable[[Element, str], str]
    """Gives the mark of a reference to a note, from the mark that the author typed, if any."""
    links: list[tuple[str, str]] = field(default_factory=list)
    drawings: list[Element] = field(default_factory=list)
    bold: bool = True
    text: str = ""

    def __post_init__(self) -> None:
        self._runs: list[TextRun] = []
        self._fields: list[_Field] = []
        self._awaiting_mark: Element | None = None
        self._read(self.node)
        self.text = joined(self._runs)

    def _read(self, parent: Element) -> None:
        for node in parent:
            match name_of(node):
                case "r":
                    self._run(node)
                case "oMath" | "oMathPara":
                    self._runs.append(TextRun(office_equation(node), equation=True))
                case "sdt":
                    self._control(node)
                case "hyperlink":
                    start = len(self._runs)
                    self._read(node)
                    if link := self.part.link(node):
                        self.links.append((joined(self._runs[start:]), link.target))
                    elif self._follows_digit(start) and (label := joined(self._runs[start:])).isdecimal():
                        self._runs[start:] = [TextRun(note_mark(label))]
                case "fldSimple":
                    self._fields.append(_Field(None, len(self._runs), attribute(node, "instr"), in_result=True))
                    self._read(node)
                    self._end_field()
                case name if not name.endswith("Pr"):
                    self._read(node)

    def _add(self, text: str, shift: Shift = "") -> None:
        if not self._fields or self._fields[-1].in_result:
            self._runs.append(TextRun(text, shift))

    def _follows_digit(self, start: int) -> bool:
        return start > 0 and self._runs[start - 1].text[-1:].isdecimal() and not self._runs[start - 1].shift

    def _control(self, node: Element) -> None:
        box = child(node, "sdtPr", "checkbox")
        if box is not None:
            self._add(TICKED if is_on(setting(box, "checked")) else UNTICKED)
        elif not is_unfilled(node):
            self._read(node)

    def _run(self, run: Element) -> None:
        own = options(child(run, "rPr"))
        look = self.inherited | self.styles[own["rStyle"]].run | own if "rStyle" in own else self.inherited | own
        shown = not any(is_on(look.get(mark)) for mark in ("vanish", "strike", "dstrike"))
        asides = self.part.package.asides
        for node in run:
            match name_of(node):
                case "fldChar":
                    self._field_sign(node, shown)
                case "instrText" if self._fields:
                    self._fields[-1].instruction += node.text or ""
                case _ if not shown:
                    pass
                case "t" if node.text:
                    self.bold &= is_on(look.get("b")) or node.text.isspace()
                    self._text(as_drawn(node.text, look.get("font", ""), asides), look)
                case "sym":
                    self._text(self._symbol(node), look)
                case "footnoteReference" | "endnoteReference" | "commentReference":
                    if is_on(attribute(node, "customMarkFollows") or None):
                        self._awaiting_mark = node
                    else:
                        self._add(self.mark_of(node, ""))
                case "ruby":
                    self._read(children(node, "rubyBase"))
                case "drawing" | "pict" | "object" | "AlternateContent":
                    self.drawings.append(node)
                    control = child(node, "control") is not None  # an ActiveX tick box, whose state is binary
                    asides.unread[OBJECTS] += control
                    if control or attribute(child(node, "OLEObject"), "ProgID").startswith("Equation"):
                        self._add(UNREAD_OBJECT)
                    for emoji in children(child(node, "Choice"), "symEx"):
                        self._add(self._symbol(emoji))
                case name if name in _SIGNS:
                    self._add(_SIGNS[name])

    def _symbol(self, node: Element) -> str:
        return symbol(attribute(node, "char"), attribute(node, "font"), self.part.package.asides)

    def _text(self, text: str, look: Options) -> None:
        if self._awaiting_mark is not None:
            self._add(self.mark_of(self._awaiting_mark, text))
            self._awaiting_mark = None
            return
        alignment, height = look.get("vertAlign"), _half_points(look.get("position", ""))
        digits = _MARKS.fullmatch(text) and (self._follows_digit(len(self._runs)) or text[0] in "-−,")
        if self.inherited.get("position") == look.get("position") or (len(text) > 4 and not digits):
            height = 0
        elif digits and look.get("sz") != self.inherited.get("sz"):  # smaller digits need less of a lift
            height *= 2
        up, down = (
            alignment == "superscript" or height >= LEAST_SHIFT,
            alignment == "subscript" or height <= -LEAST_SHIFT,
        )
        self._add(text, "raised" if up else "lowered" if down else "")

    def _field_sign(self, node: Element, shown: bool) -> None:
        kind = attribute(node, "fldCharType")
        if kind == "begin":
            self._fields.append(_Field(child(node, "ffData") if shown else None, len(self._runs)))
        elif kind == "separate" and self._fields:
            self._fields[-1].in_result = len(self._fields) == 1 or self._fields[-2].in_result
        elif kind == "end" and self._fields:
            self._end_field()

    def _end_field(self) -> None:
        """Most fields are read by their saved result. These have none, or one that differs from page to page."""
        if not self._fields:
            return
        ended, asides = self._fields.pop(), self.part.package.asides
        instruction = " ".join(ended.instruction.split())
        kind, result = instruction.partition(" ")[0].upper(), self._runs[ended.start :]
        box, choices = child(ended.form, "checkBox"), child(ended.form, "ddList")
        text = None
        if box is not None:
            state = setting(box, "checked")
            text = TICKED if is_on(setting(box, "default") if state is None else state) else UNTICKED
        elif choices is not None:
            entries = dict(enumerate(attribute(entry, "val") for entry in children(choices, "listEntry")))
            text = entries.get(whole_number(setting(choices, "result") or setting(choices, "default")), "")
        elif kind in _PAGE_FIELDS and in_margin(self.node):
            text = PAGE_NUMBER
        elif sign := _SYMBOL_FIELD.match(instruction):
            text = symbol(
                sign[1][2:] if "x" in sign[1].lower() else f"{int(sign[1]):x}", (sign[2] or "").strip(), asides
            )
        elif kind == "NOTEREF" and self._follows_digit(ended.start):
            text = note_mark("".join(run.text for run in result))
        elif kind == "EQ" and not result:
            asides.unread[OBJECTS] += 1
            text = UNREAD_OBJECT
        elif link := _LINK_FIELD.match(instruction):
            self.links.append((joined(result), link[1]))
        if text is not None:
            del self._runs[ended.start :]
            self._add(text)


def _half_points(length: str) -> float:
    points = re.fullmatch(r"(-?\d{1,4}(?:\.\d+)?)pt", length)
    return 2 * float(points[1]) if points else whole_number(length)


def in_margin(node: Element) -> bool:
    return name_of(node.getroottree().getroot()) in ("hdr", "ftr")


def is_unfilled(control: Element) -> bool:
    """It shows only a prompt, such as "Choose an item"."""
    return is_on(setting(control, "sdtPr", "showingPlcHdr"))
