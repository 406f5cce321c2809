"""The parts of an OpenDocument file, and what it stores about itself."""

from worker.pipeline.read.archive import Archive, Element, attribute, child, descendants, member_name
from worker.pipeline.read.document import Document
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.office.asides import Asides, length_in_cm
from worker.pipeline.read.office.stored_identity import stored_name, with_stored_issuer
from worker.pipeline.read.opendocument.styles import Styles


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

    def in_margin(self, node: Element) -> bool:
        return node.getroottree().getroot() is self.common

    def count_picture(self, frame: Element) -> None:
        self.asides.picture(*(length_in_cm(attribute(frame, side)) for side in ("width", "height")))

    def stored_title(self) -> str:
        return stored_name(child(self.archive.optional_xml("meta.xml"), "meta", "title"))

    def finished(self, document: Document) -> Document:
        issuer = stored_name(child(self.archive.optional_xml("meta.xml"), "meta", "initial-creator"))
        return self.asides.added_to(with_stored_issuer(document, issuer))
