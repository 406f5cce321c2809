"""PowerPoint presentations. A slide is a page: its title, its shapes, and then the speaker's notes."""

from collections.abc import Iterator
from functools import partial

from worker.pipeline.read.archive import (
    Element,
    all_text,
    attribute,
    child,
    children,
    descendants,
    name_of,
)
from worker.pipeline.read.document import Block, Document, heading, note
from worker.pipeline.read.office.asides import OBJECTS
from worker.pipeline.read.office.drawings import count_picture, graphic_blocks, plain_text, text_blocks
from worker.pipeline.read.office.package import Package, PackagePart

_TITLES = ("title", "ctrTitle")


def read_pptx(content: bytes) -> Document:
    package = Package(content)
    presentation = package.main_part("ppt/presentation.xml")
    slides = children(child(presentation.root, "sldIdLst"))
    blocks: list[Block] = []
    footers: set[str] = set()
    for page, slide in enumerate(slides):
        read = partial(_slide, presentation.part_at(slide), page + 1, footers)
        for block in package.asides.attempt(f"slide {page + 1}", read):
            block.page, block.turns = page, []
            blocks.append(block)
    document = Document(blocks, pages=len(slides))
    document.title = blocks[0].text if blocks and blocks[0].level == 1 else package.stored_title()
    return package.finished(document)


def _slide(slide: PackagePart, number: int, footers: set[str]) -> list[Block]:
    """`footers` has those that earlier slides have shown."""
    title, level, blocks = "", 2, []
    for shape in _shapes(child(slide.root, "cSld", "spTree")):
        role, body = _role(shape), child(shape, "txBody")
        if name_of(shape) == "pic":
            count_picture(shape, slide)
            slide.package.asides.unread[OBJECTS] += bool(descendants(shape, "videoFile", "audioFile"))
        elif name_of(shape) == "graphicFrame":
            blocks += graphic_blocks(shape, slide)
        elif role in _TITLES and not title:
            title, level = plain_text(body, slide), 1 if role == "ctrTitle" or number == 1 else 2
        elif role in ("ftr", "hdr"):
            if (text := plain_text(body, slide)) not in footers:
                footers.add(text)
                blocks.append(note(text))
        elif role not in ("sldNum", "dt"):
            blocks += text_blocks(body, slide, bulleted=role in ("body", "obj"))
    for page in slide.linked("notesSlide"):
        bodies = (child(shape, "txBody") for shape in descendants(page.root, "sp") if _role(shape) in ("body", ""))
        blocks += [note(f"Speaker's note: {block.text}") for body in bodies for block in text_blocks(body, page)]
    for comments in slide.linked("comments"):
        texts = (all_text(each) or plain_text(each, comments) for each in descendants(comments.root, "text", "txBody"))
        blocks += [note(f"Comment: {text}") for text in texts if text]
    if not (title or any(block.text for block in blocks)):
        return []
    # Without a heading of its own, a slide would be taken for part of the one before it.
    hidden = " (hidden slide)" * (attribute(slide.root, "show") in ("0", "false"))
    return [heading((title or f"Slide {number}") + hidden, level if title else 2), *blocks]


def _role(shape: Element) -> str:
    """The kind of placeholder that it fills, if any."""
    placeholder = child(shape, "nvSpPr", "nvPr", "ph")
    return "" if placeholder is None else attribute(placeholder, "type") or "obj"


def _shapes(group: Element | None) -> Iterator[Element]:
    """In the order in which they were added, which screen readers follow too. A group's shapes stay together."""
    for node in children(group):
        if name_of(node) in ("sp", "pic", "graphicFrame"):
            yield node
        elif name_of(node) in ("grpSp", "AlternateContent", "Choice"):
            yield from _shapes(node)
