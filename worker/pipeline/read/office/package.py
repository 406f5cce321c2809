"""The parts of a DOCX, XLSX or PPTX file, and the links between them."""

from dataclasses import dataclass
from functools import cached_property

from lxml import etree

from worker.pipeline.read.archive import Archive, Element, attribute, child, children, member_name
from worker.pipeline.read.document import Block, Document
from worker.pipeline.read.office.asides import OBJECTS, Asides
from worker.pipeline.read.office.stored_identity import stored_name, with_stored_issuer


@dataclass(frozen=True)
class Link:
    kind: str
    target: str
    """A member's name, or an address if `external`."""
    external: bool


class Package:
    def __init__(self, content: bytes) -> None:
        self.archive = Archive(content)
        self.asides = Asides()

    def main_part(self, usual: str) -> "PackagePart":
        stated = PackagePart(self, "").linked("officeDocument")
        return stated[0] if stated and stated[0].name in self.archive else PackagePart(self, usual)

    def stored_title(self) -> str:
        return stored_name(child(self.archive.optional_xml("docProps/core.xml"), "title"))

    def finished(self, document: Document) -> Document:
        core, app = (self.archive.optional_xml(f"docProps/{name}.xml") for name in ("core", "app"))
        issuer = stored_name(child(app, "Company")) or stored_name(child(core, "creator"))
        return self.asides.added_to(with_stored_issuer(document, issuer))


class PackagePart:
    def __init__(self, package: Package, name: str) -> None:
        self.package, self.name = package, name

    @cached_property
    def root(self) -> Element:
        root = self.package.archive.xml(self.name)
        # The same thing again, for older programs.
        etree.strip_elements(root, "{*}Fallback")
        return root

    @cached_property
    def links(self) -> dict[str, Link]:
        folder, _, name = self.name.rpartition("/")
        links = {}
        for node in children(self.package.archive.optional_xml(f"{folder}/_rels/{name}.rels".lstrip("/"))):
            target, external = attribute(node, "Target"), attribute(node, "TargetMode") == "External"
            kind = attribute(node, "Type").rpartition("/")[2]
            links[attribute(node, "Id")] = Link(kind, target if external else member_name(self.name, target), external)
        return links

    def linked(self, kind: str) -> list["PackagePart"]:
        links = (link for link in self.links.values() if link.kind == kind and not link.external)
        return [PackagePart(self.package, link.target) for link in links]

    def link(self, node: Element | None, name: str = "id") -> Link | None:
        """The one that an attribute such as r:id names."""
        for key, value in () if node is None else node.items():
            if key.endswith(f"relationships}}{name}"):
                return self.links.get(value)
        return None

    def part_at(self, node: Element | None, name: str = "id") -> "PackagePart":
        """Without such a link, it is a part that proves to be missing when it is read."""
        link = self.link(node, name)
        return PackagePart(self.package, link.target if link else f"linked from {self.name}")

    def embedded(self, node: Element) -> list[Block]:
        """The file that the node links to. Objects in the old binary container are only counted."""
        link, asides = self.link(node), self.package.asides
        if not link or link.external or link.target.lower().endswith(".bin"):
            asides.unread[OBJECTS] += 1
            return []
        return asides.attempt(link.target, lambda: asides.embedded(link.target, self.package.archive.read(link.target)))


def setting(node: Element | None, *path: str) -> str | None:
    """The `val` of the element at this path, or None if there is no such element."""
    found = child(node, *path)
    return None if found is None else attribute(found, "val")


def is_on(value: str | None) -> bool:
    """For a `setting`, which is on by being there."""
    return value not in (None, "0", "false", "off", "none")
