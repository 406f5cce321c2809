"""The parts of an OpenDocument file, and what it stores about itself."""

import re

from worker.pipeline.read.archive import Archive, Element, attribute, child, descendants, member_name
from worker.pipeline.read.document import Document
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.office.asides import Asides
from worker.pipeline.read.office.stored_identity import stored_name, with_stored_issuer
from worker.pipeline.read.opendocument.styles import Styles

_LENGTH = re.compile(r"(\d{1,6}(?:\.\d+)?)(cm|mm|in|pt)")
_CM = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72}


class Package:
    def __init__(self, content: bytes) -> None:
        self.archive, self.asides, self.styles = Archive(content), Asides(), Styles()
        if descendants(self.archive.optional_xml("META-INF/manifest.xml"), "encryption-data"):
            raise UnreadableError("an encrypted OpenDocument file", kind="encrypted")
        self.common = self.archive.optional_xml("styles.xml")
        self.styles.add(self.common)

    def object_in(self, frame: Element) -> Element | None:
        """The root of the equation, chart or document that a frame holds, if it is stored in this file."""
        name = member_name("", f"{attribute(child(frame, 'object'), 'href')}/content.xml")
        stored = attribute(child(frame, "object"), "href") and name != "content.xml" and name in self.archive
        return self.archive.xml(name) if stored else None

    def count_picture(self, frame: Element) -> None:
        sides = (_LENGTH.fullmatch(attribute(frame, side)) for side in ("width", "height"))
        self.asides.picture(*(float(found[1]) * _CM[found[2]] if found else 0 for found in sides))

    def stored_title(self) -> str:
        return stored_name(child(self.archive.optional_xml("meta.xml"), "meta", "title"))

    def finished(self, document: Document) -> Document:
        issuer = stored_name(child(self.archive.optional_xml("meta.xml"), "meta", "initial-creator"))
        return self.asides.added_to(with_stored_issuer(document, issuer))
