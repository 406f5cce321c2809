"""Markdown, by way of HTML, so that tables and embedded tags are read as on a page."""

import re
from functools import cache

from lxml.html import defs
from markdown_it import MarkdownIt

from worker.pipeline.read.document import Document
from worker.pipeline.read.markup import blocks_in, parse_html, strip_unread
from worker.pipeline.read.metadata import stated_date

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=[\w\"-]+\s*[:=])(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_FIELD = re.compile(r"^(title|date)[ \t]*[:=][ \t]*(.+)$", re.M | re.I)
_TAG = re.compile(r"<(/?([A-Za-z][\w-]*)[^<>]*)>")
_HEADING_ID = re.compile(r"\s*\{#[\w:.-]+\}(?=</h[1-6]>)")
_CALLOUT = re.compile(r"(?<=<p>)\[!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]|(?<=<li>)\[[ xX]\] ")
_REAL_TAGS = (defs.tags | {"details", "summary", "main", "picture", "path", "s"}) - {"title"}


@cache
def _renderer() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read_markdown(source: str) -> Document:
    fields = {}
    if front := _FRONT_MATTER.match(source):
        fields = {name.lower(): value.strip(" \"'") for name, value in _FIELD.findall(front[2])}
        source = source[front.end() :]
    # A placeholder such as <name> is the author's word, though Markdown takes it for a tag.
    page = _TAG.sub(
        lambda tag: tag[0] if tag[2].lower() in _REAL_TAGS else f"&lt;{tag[1]}&gt;", _renderer().render(source)
    )
    root = parse_html(_CALLOUT.sub("", _HEADING_ID.sub("", page)))
    strip_unread(root)
    blocks = [block for _, block in blocks_in(root)]
    return Document(blocks, fields.get("title", ""), stated_date(fields.get("date", "")))
