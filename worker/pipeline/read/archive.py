"""The ZIP file inside an Office file or a book, and the XML in it: within limits, with no entities and no network."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from lxml import etree

from worker.pipeline.read.limits import check_member_size, check_members, check_ratio, count_unpacked
from worker.pipeline.read.notices import UnreadableError

Element = Any
_SAFE_XML = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_CHUNK = 1 << 16


class Archive:
    def __init__(self, content: bytes) -> None:
        with _as_damage("a damaged or incomplete Office or ZIP file"):
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        check_members(len(self._zip.filelist))
        self.names = [member.filename.replace("\\", "/") for member in self._zip.filelist]
        self._members = dict(zip(map(str.lower, self.names), self._zip.filelist, strict=True))

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def read(self, name: str) -> bytes:
        member = self._member(name)
        check_member_size(member.file_size)
        with self._opened(member) as file:
            return bytes(file.read(member.file_size))

    def xml(self, name: str) -> Element:
        content = self.read(name)
        with _as_damage(f"damaged: its part {name} is not valid XML"):
            return _without_entities(etree.fromstring(content, etree.XMLParser(**_SAFE_XML)))

    def optional_xml(self, name: str) -> Element:
        """An empty element if there is no such member."""
        return self.xml(name) if name in self else etree.Element("missing")

    def elements(self, name: str, *tags: str) -> Iterator[Element]:
        """The elements with these names as they end, without holding the member: each is emptied after its turn."""
        parser = etree.XMLPullParser(tag=[f"{{*}}{tag}" for tag in tags], **_SAFE_XML)
        held = 0
        with self._opened(self._member(name)) as file, _as_damage(f"damaged: its part {name} is not valid XML"):
            while chunk := file.read(_CHUNK):
                parser.feed(chunk)
                held += len(chunk)
                for _, node in parser.read_events():
                    if held:
                        _without_entities(node)
                    held = 0
                    yield node
                    node.clear()
                    if (before := node.getprevious()) is not None and before.tag == node.tag:
                        node.getparent().remove(before)
                check_member_size(held)
            parser.close()

    def _member(self, name: str) -> zipfile.ZipInfo:
        if name not in self:
            raise UnreadableError(f"damaged: its part {name:.100} is missing")
        return self._members[name.lower()]

    @contextmanager
    def _opened(self, member: zipfile.ZipInfo) -> Iterator[Any]:
        if member.flag_bits & 1:
            raise UnreadableError("an encrypted file", kind="encrypted")
        # Only these two are unpacked piece by piece, and they stop at the size that the member states.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError("packed in a way that Office files and books are not", "save it again")
        count_unpacked(member.file_size, members=1)
        check_ratio(member.file_size, member.compress_size)
        with _as_damage(f"damaged: its part {member.filename:.100} cannot be unpacked"), self._zip.open(member) as file:
            yield file


@contextmanager
def _as_damage(cause: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, OSError, NotImplementedError, ValueError):
        raise UnreadableError(cause) from None


def _without_entities(node: Element) -> Element:
    """An entity that is left unexpanded would be a hole in the text."""
    declared = node.getroottree().docinfo.internalDTD
    if declared is not None and next(declared.iterentities(), None) is not None:
        raise UnreadableError("its XML declares entities, which are never expanded", "open it and save it again")
    return node


def member_name(base: str, target: str) -> str:
    """The member that a link in the member `base` leads to."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(base), unquote(target))).lstrip("/")


# Each format has dialects that differ only in their namespaces, so names are compared without them.


def name_of(node: Element) -> str:
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""


def attribute(node: Element | None, name: str) -> str:
    for key, value in () if node is None else node.items():
        if key.endswith(name) and key.rpartition("}")[2] == name:
            return str(value)
    return ""


def child(node: Element | None, *path: str) -> Element | None:
    for name in path:
        node = None if node is None else next(node.iterchildren(f"{{*}}{name}"), None)
    return node


def children(node: Element | None, *names: str) -> list[Element]:
    return [] if node is None else list(node.iterchildren(*(f"{{*}}{name}" for name in names or "*")))


def descendants(node: Element | None, *names: str) -> list[Element]:
    return [] if node is None else list(node.iterdescendants(*(f"{{*}}{name}" for name in names)))


def all_text(node: Element | None) -> str:
    return "" if node is None else "".join(node.itertext())


def whole_number(text: str | None, default: int = 0) -> int:
    return int(text) if text and len(text) < 11 and text.removeprefix("-").isdecimal() else default
