"""The text of one OpenDocument paragraph as it is shown."""

from dataclasses import dataclass, field

from worker.pipeline.read.archive import Element, all_text, attribute, child, children, name_of, whole_number
from worker.pipeline.read.characters import note_mark
from worker.pipeline.read.office.asides import UNREAD_OBJECT
from worker.pipeline.read.office.equations import mathml_equation
from worker.pipeline.read.office.runs import PAGE_NUMBER, TextRun, as_drawn, joined
from worker.pipeline.read.opendocument.package import Package
from worker.pipeline.read.opendocument.styles import TextStyle
from worker.pipeline.read.symbols import TICKED, UNTICKED

_UNSHOWN = ("ruby-text", "number", "annotation-end", "hidden-paragraph")


@dataclass
class ParagraphReader:
    """Reads a paragraph when it is made."""

    node: Element
    package: Package
    around: TextStyle
    controls: dict[str, Element] = field(default_factory=dict)
    links: list[tuple[str, str]] = field(default_factory=list)
    beside: list[Element] = field(default_factory=list)
    """Its notes, comments, frames and shapes."""
    bold: bool = True
    text: str = ""

    def __post_init__(self) -> None:
        self._runs: list[TextRun] = []
        self._read(
            self.node, self.package.styles.look("paragraph", attribute(self.node, "style-name")).inside(self.around)
        )
        self.text = joined(self._runs)

    def _add(self, text: str | None, look: TextStyle) -> None:
        if text and not (look.hidden or look.struck):
            self.bold &= bool(look.bold) or text.isspace()
            self._runs.append(TextRun(as_drawn(text, look.font or "", self.package.asides), look.shift or ""))

    def _read(self, parent: Element, look: TextStyle) -> None:
        self._add(parent.text and parent.text.replace("\n", " "), look)
        plain = look._replace(shift="", font="", bold=True)
        for node in parent:
            match name_of(node):
                case "span":
                    self._read(node, self.package.styles.look("text", attribute(node, "style-name")).inside(look))
                case "tab":
                    self._add("\t", plain)
                case "s":
                    self._add(" " * min(80, whole_number(attribute(node, "c"), 1)), plain)
                case "line-break":
                    self._add("\n", plain)
                case "a" if "drawing" not in node.tag:
                    self._read(node, look)
                    self.links.append((all_text(node), attribute(node, "href")))
                case "note" | "annotation" if look.hidden or look.struck:
                    pass
                case "note" | "annotation":
                    self._add(note_mark(all_text(child(node, "note-citation"))), plain)
                    self.beside.append(node)
                case "page-number" | "page-count" if self.package.in_margin(node):
                    self._add(PAGE_NUMBER, plain)
                case "sheet-name" | "date" | "time" if (
                    self.package.in_margin(node) and attribute(node, "fixed") != "true"
                ):
                    pass  # filled in when it is printed
                case "control":
                    self._add(_control_value(self.controls.get(attribute(node, "control"))), plain)
                case "fieldmark" | "fieldmark-start":
                    self._add(_field_value(node), plain)
                case _ if isinstance(node.tag, str) and ":drawing:" in node.tag:
                    self._frame(node, plain)
                case name if name and name not in _UNSHOWN:
                    self._read(node, look)
            self._add(node.tail and node.tail.replace("\n", " "), look)

    def _frame(self, frame: Element, look: TextStyle) -> None:
        """An equation stands in the line. All else that is drawn stands beside it."""
        root = self.package.object_in(frame)
        if root is not None and name_of(root) == "math":
            self._runs.append(TextRun(mathml_equation(root), equation=True))
            return
        if child(frame, "object-ole") is not None:
            self._add(UNREAD_OBJECT, look)
        self.beside.append(frame)


def _control_value(control: Element | None) -> str:
    if control is not None and name_of(control) in ("checkbox", "radio"):
        state = attribute(control, "current-state") or attribute(control, "current-selected")
        return f"{TICKED if state in ('checked', 'true') else UNTICKED} {attribute(control, 'label')}"
    chosen = [
        attribute(each, "label")
        for each in children(control, "option")
        if attribute(each, "current-selected") == "true"
    ]
    return ", ".join(chosen) or attribute(control, "current-value")


def _field_value(mark: Element) -> str:
    """The tick boxes and drop-downs of a form that came from Word."""
    values = [(attribute(each, "name"), attribute(each, "value")) for each in children(mark, "param")]
    if attribute(mark, "type").endswith("FORMCHECKBOX"):
        return TICKED if ("Checkbox_Checked", "true") in values else UNTICKED
    entries = dict(enumerate(value for name, value in values if name == "Dropdown_ListEntry"))
    return entries.get(whole_number(dict(values).get("Dropdown_Selected")), "")
