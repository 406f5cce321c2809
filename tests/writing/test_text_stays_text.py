import re
from urllib.parse import unquote

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ledger.records.analysis import Contradiction
from ledger.records.briefs import Brief, Gap, Query, Reflection
from ledger.records.unread import Omission, Unread
from tests.writing.dossiers import Case
from worker.render.escaping import md, one_line, table
from worker.render.links import text_fragment

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"\\`*_[]()<>|~$&#!+-=:.@\"' \n\t\x1b\x00\u202e",
    *("a", "é", "1", "1. ", "&amp;", "&#60;", "---", "```", "![x](y)", "<b>", "[q1]: ", "    ", "{{"),
    *("http://evil.example/", "www.evil.example", "me@evil.example"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).filter(one_line)
HOSTILE = (
    "x](http://evil.example) ![i](http://evil.example/i.png) <script>alert(1)</script> <img src=x onerror=alert(1)>"
    '\n\n# Planted\n[q1]: http://evil.example | `a` "><a href="//evil.example"> www.evil.example \x1b[31m\x00 $x$'
)


def rendered(markdown):
    return lxml.html.fragment_fromstring(RENDERER.render(markdown), create_parent="div")


@settings(max_examples=400)
@given(texts)
@pytest.mark.parametrize(
    ("place", "tags"),
    [("{}", {"p"}), ("## {}", {"h2"}), ("- {}", {"ul", "li"}), ("[{}](x)", {"p", "a"}), ("above  \n{}", {"p", "br"})],
)
def test_any_text_renders_as_itself(place, tags, text):
    page = rendered(place.replace("{}", md(text)))
    assert {each.tag for each in page.iterdescendants()} - {"code"} == tags
    assert page.text_content().removeprefix("above").strip() == one_line(text)


@given(texts)
def test_any_text_stays_in_its_table_cell(text):
    page = rendered(table(["a", "b"], [[md(text), "next"]]))
    assert [cell.text_content() for cell in page.iter("td")] == [one_line(text), "next"]


@settings(max_examples=400)
@given(texts)
def test_no_address_is_left_where_a_renderer_would_link_it(text):
    page = rendered(md(text))
    for span in page.iter("code"):
        span.text = " "
    assert not re.search(r"http://|www\.|\w@\w", page.text_content())


def test_ordinary_prose_is_left_readable():
    text = "Set max_wal_size (default: 1 GB) to 2.5 times that & wait; it's #1 for x > 3!"
    assert md(text) == text


@given(st.text(" \n|-,&ab，。潮", min_size=1, max_size=120))
def test_a_text_fragment_holds_only_the_quotes_own_words_in_order(quote):
    rest = " ".join(quote.split())
    fragment = text_fragment(quote)
    assert not re.search(r"[-&\s]", fragment)
    assert fragment.count(",") <= 1
    for term in map(unquote, fragment.split(",")):
        assert term in rest
        rest = rest.partition(term)[2] if term else rest


def hostile_case():
    case = Case(question=HOSTILE, keywords=[HOSTILE], language=HOSTILE[:60])
    dossier = case.dossier
    first = case.find(HOSTILE, url='https://good.example/a)b "<c>', title=HOSTILE, dimension=HOSTILE, site=HOSTILE)
    case.find(f"Also {HOSTILE}", claim=f"So {HOSTILE}", url="javascript:alert(1)", dimension=HOSTILE)
    case.find(f"And {HOSTILE}", url=f"notes/{HOSTILE}.md", local=True, dimension=HOSTILE)
    for number in range(8):
        case.find(f"{number}. {HOSTILE}", url=f"https://good.example/{number}", dimension=HOSTILE)
    case.count(first, HOSTILE, "1", unit=HOSTILE, period=HOSTILE)
    case.count(first, HOSTILE, "2", verdict="rejected", reason=HOSTILE)
    first.checks["support"].reason = first.checks["support"].judge = first.evidence[0].heading = HOSTILE
    dossier.analysis.contradictions = [Contradiction(findings=(1, 2), kind="stated", reason=HOSTILE)]
    dossier.briefs = [Brief(question=HOSTILE, dimension=HOSTILE, specific_questions=[HOSTILE])]
    dossier.add_queries([Query(text=HOSTILE, dimension=HOSTILE, purpose=HOSTILE)])
    said = {"reason": HOSTILE, "leads": [HOSTILE], "gaps": [Gap(dimension=HOSTILE, text=HOSTILE)]}
    dossier.reflections = [Reflection(cycle=1, coverage=1, coverage_by_dimension={HOSTILE: 1}, decision="stop", **said)]
    dossier.warnings, dossier.skipped, dossier.error = [f"Beware {HOSTILE}"], [HOSTILE], HOSTILE
    dossier.unread_documents["scan"] = Unread.of([Omission(HOSTILE, "damaged", HOSTILE, HOSTILE)])
    return case.written()


def assert_nothing_was_injected(name, text, allowed):
    page = rendered(text) if name.endswith(".md") else lxml.html.fromstring(text)
    assert not page.xpath("//script | //img | //*[@onerror] | //h1[normalize-space() = 'Planted']"), name
    assert all(link.startswith(allowed) for link in page.xpath("//@href")), name
    assert not re.search("[\x00\x1b]", text), name


def test_no_file_of_a_report_lets_a_page_a_model_or_a_plan_inject_anything():
    files = {name: text for name, text in hostile_case().files().items() if not name.endswith(".json")}
    assert len(files) == 8
    for name, text in files.items():
        assert "alert(1)" in text
        assert_nothing_was_injected(name, text, ("https://good.example/", "#"))
