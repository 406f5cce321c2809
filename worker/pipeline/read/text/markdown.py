"""Markdown, by way of HTML, so that tables and embedded tags are read as on a page."""

import re
from functools import cache
from textwrap import dedent

from lxml.html import HtmlElement, defs
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph

from ledger.records.dois import doi_of
from ledger.records.report import Reference, ReferenceAuthor
from worker.pipeline.read.document import Block, Document
from worker.pipeline.read.html.appearance import as_shown, drop_hidden
from worker.pipeline.read.html.markup import blocks_in
from worker.pipeline.read.html.panels import open_panels
from worker.pipeline.read.html.tree import parse_html
from worker.pipeline.read.identity import stated_date, stated_day
from worker.pipeline.read.references import listed_authors
from worker.pipeline.read.text.markdown_rules import TYPED_TABLE, formula, formula_block, table
from worker.pipeline.read.text.tables import typed_table

DEEPEST = 40
"""Levels of the parser, of which a list takes two. What lies deeper is read as paragraphs."""
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=[\w\"-]+\s*[:=])(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_FIELD = re.compile(r"^(\w+)[ \t]*[:=][ \t]*(.+)$", re.M)
_TAG = re.compile(r"<(/?([A-Za-z][\w:-]*+)[^<>]*+)>")
_HEADING_ID = re.compile(r" ?\{#[\w:.-]+\}(?=</h[1-6]>)")
_TASK = re.compile(r"(<li>(?:\n<p>)?)\[([ xX])\] ")
_PRODUCT = re.compile(r"(?<=\d)<(em|strong)>([^<]*)</\1>|<(em|strong)>([^<]*\d)</\3>(?=\d)")
_CALLOUT = re.compile(r"\[!(\w+)\][-+]?[ \t]*")
_FOOTNOTE = re.compile(r"\[\^[^\]\s]{1,50}\]:|\[[^\]\n]{1,50}\]: *[-$€£]?\d[\d.,]*%? *$", re.M)
_MATHML = (
    "math mi mn mo mrow ms msup msub msubsup mfrac msqrt mroot mtext mspace mstyle mover munder munderover mtable "
    "mtr mtd mfenced semantics annotation"
)
_REAL_TAGS = (defs.tags | {"details", "summary", "main", "picture", "path", "s", *_MATHML.split()}) - {"title"}
# What editors and site builders add to Markdown. Code comes first, so that nothing in it is taken for these.
_ADDITIONS = re.compile(
    r"""^[ \t>]*+(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z) | (?<!`)(?P<ticks>`{1,2})[^\n]+?(?P=ticks)
    | ^(?:\ {4}|\t)%%\w.*
    | (?P<comment>(?<![\d%])%%(?!%)
        (?:(?>(?:[^%\n]++|(?!%%|\n\n)(?s:.))+)%%(?![\w%]) | (?>(?:[^%]++|%(?!%))+)%%[ \t]*$)
        | \{/\*(?>(?:[^*{]++|(?!\*/|\{/\*).)*)\*/\}
        | \{%-?\ *comment\ *-?%\}(?>(?:[^{]++|\{(?!%))*)\{%-?\ *endcomment\ *-?%\})
    | ^(?:(?:!!!|\?\?\?\+?)\ +(?P<kind>\w+)|===(?=\ +"))[^"\n]*+(?:"(?P<title>[^\n]*)")?\ *+\n
        (?P<indented>(?>(?:\n*+(?:\ {4}|\t).*+\n?)+))
    | ^:::\ *(?P<fenced_kind>[a-z]++)(?P<fenced_title>.*+)\n(?P<fenced>(?>(?:(?!:::).*+\n)*)):::\ *$""",
    re.M | re.X,
)


def read_markdown(source: str) -> Document:
    fields = {}
    if front := _FRONT_MATTER.match(source):
        fields = {name.lower(): value.strip(" \"'[]") for name, value in _FIELD.findall(front[2])}
        source = source[front.end() :]
    page = _renderer().render(_ADDITIONS.sub(_as_common_markdown, source))
    # A placeholder such as <name> is the author's word, though Markdown takes it for a tag.
    page = _TAG.sub(lambda tag: tag[0] if tag[2].lower() in _REAL_TAGS else f"&lt;{tag[1]}&gt;", page)
    page = _TASK.sub(lambda task: f"{task[1]}{'☐' if task[2] == ' ' else '☒'} ", _HEADING_ID.sub("", page))
    root = parse_html(_PRODUCT.sub(_with_stars, page))
    as_shown(root, page)
    open_panels(root, page)
    drop_hidden(root)
    _mark_notes(root)
    return Document(
        [each for node, block in blocks_in(root) for each in _as_table(node, block) or [block]],
        fields.get("title", ""),
        stated_day(fields.get("date", "")),
        issuer=fields.get("publisher") or fields.get("author", ""),
        dated=stated_date(fields.get("updated") or fields.get("date", "")),
        version=fields.get("version", ""),
        reference=Reference(authors=_authors(fields), doi=doi_of(fields.get("doi", ""))),
    )


def _authors(fields: dict[str, str]) -> list[ReferenceAuthor]:
    """Quotation marks part the names of a list."""
    return listed_authors(re.sub(r"""["'], *["']""", ";", fields.get("authors") or fields.get("author", "")))


@cache
def _renderer() -> MarkdownIt:
    # At its own limit the parser drops the rest of the file, so `_too_deep` must come first.
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST + 5}).enable(["table", "strikethrough"])
    parser.block.ruler.at("table", table, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.before("table", "formula", formula_block, {"alt": ["paragraph"]})
    parser.inline.ruler.before("escape", "formula", formula)
    parser.block.ruler.before("formula", "too_deep", _too_deep)
    parser.block.ruler.before("reference", "footnote", _footnote, {"alt": ["paragraph", "reference"]})
    return parser


def _as_table(node: HtmlElement, block: Block) -> list[Block]:
    return typed_table(block.text.split("\n")) if node.get("class") == TYPED_TABLE else []


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.level >= DEEPEST and paragraph(state, start, end, silent)


def _footnote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Or `[^1]: Estimated.` and `[Total]: 920` would be taken for a link's address, and vanish."""
    if not _FOOTNOTE.match(state.src, state.bMarks[start] + state.tShift[start]):
        return False
    if not silent:
        paragraph(state, start, end, silent)
        state.tokens[-3].attrSet("class", "footnote")
    return True


def _as_common_markdown(found: re.Match[str]) -> str:
    if found["comment"]:
        return ""
    if not (body := found["indented"] or found["fenced"]):
        return found[0]
    body = dedent(body).strip("\n")
    kind, title = found["kind"] or found["fenced_kind"], (found["title"] or found["fenced_title"] or "").strip(" []")
    if not kind:
        return f"\n<details><summary>{title.replace('<', '&lt;')}</summary>\n\n{body}\n\n</details>\n\n"
    return "\n" + "".join(f"> {line}\n" for line in (f"[!{kind}] {title}", "", *body.split("\n"))) + "\n"


def _with_stars(found: re.Match[str]) -> str:
    """Markdown takes the stars in 2*3*4 for emphasis, which would leave 234."""
    stars = "*" if (found[1] or found[3]) == "em" else "**"
    return f"{stars}{found[2] or found[4] or ''}{stars}"


def _mark_notes(root: HtmlElement) -> None:
    for quote in root.iter("blockquote"):
        if len(quote) and (callout := _CALLOUT.match(quote[0].text or "")):
            quote.set("role", "note")
            quote[0].text = f"{callout[1].capitalize()}: {quote[0].text[callout.end() :]}"
