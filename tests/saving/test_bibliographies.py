"""From what a source states to BibTeX and RIS, as Pybtex and rispy read them."""

import json
from datetime import date

import pytest
import rispy
from hypothesis import given, settings
from pybtex.database import parse_string

from ledger.records.report import Reference, ReferenceAuthor
from nightdesk import InputError
from tests.reading.containers import docx, epub, mail, para, part
from tests.reading.files import column, pdf
from tests.saving.results import content, hostile, result, visible
from tests.writing.dossiers import QUOTES, Case
from worker.pipeline.read import read

TEXT = " ".join(QUOTES[:4])


def entries(saved):
    return list(parse_string(content(saved, "bib").decode(), "bibtex").entries.values())


def ris_records(saved):
    return rispy.loads(content(saved, "ris").decode().replace("\r\n", "\n"))


def citing(**source):
    case = Case()
    case.find(QUOTES[0], **source)
    return case.written()


def page(*meta, linked=None, body=""):
    head = "".join(f'<meta name="{name}" content="{value}">' for name, value in meta)
    head += f'<script type="application/ld+json">{json.dumps(linked)}</script>' if linked else ""
    return f"<html><head><title>Tides</title>{head}</head><body><article><p>{TEXT}</p>{body}</article></body></html>"


def stated(source, name):
    reference = read(source.encode() if isinstance(source, str) else source, name=name).reference
    return [each.name for each in reference.authors], reference.doi


def test_a_paper_is_cited_as_its_page_asks():
    meta = [("author", "Müller, A."), ("author", "B. van Dam"), ("doi", "doi:10.5555/tide_1"), ("date", "2019")]
    meta += [("journal_title", "Tides & Seas"), ("volume", "12"), ("issue", "3"), ("firstpage", "5"), ("lastpage", "9")]
    case = citing(title="The M2 tide", retracted=True)
    [snapshot] = case.snapshots.values()
    snapshot.reference = read(page(*((f"citation_{name}", value) for name, value in meta)).encode()).reference

    [entry], [record] = entries(result(case)), ris_records(result(case))
    assert (entry.type, entry.key) == ("article", "tides-1")
    assert [(each.prelast_names, each.last_names) for each in entry.persons["author"]] == [
        ([], ["Müller"]),
        (["van"], ["Dam"]),
    ]
    assert dict(entry.fields) == {
        "title": "{The M2 tide}",
        "journal": r"Tides \& Seas",
        "year": "2019",
        "volume": "12",
        "number": "3",
        "pages": "5--9",
        "doi": "10.5555/tide_1",
        "url": "https://site1.example/tides",
        "urldate": "2026-04-25",
        "note": "Retracted",
    }
    wanted = {"type_of_reference": "JOUR", "authors": ["Müller, A.", "B. van Dam"], "year": "2019"}
    wanted |= {"doi": "10.5555/tide_1", "secondary_title": "Tides & Seas", "end_page": "9", "notes": ["Retracted"]}
    assert wanted.items() <= record.items()


def test_only_cited_sources_are_listed_and_nothing_is_made_up():
    case = citing()
    case.dossier.sources[0].published = None
    case.dossier.sources.append(case.dossier.sources[0].model_copy(update={"id": 2, "url": "https://other.example/"}))
    [entry], [record] = entries(result(case)), ris_records(result(case))
    assert (set(entry.fields), dict(entry.persons)) == ({"title", "url", "urldate"}, {})
    assert set(record) == {"type_of_reference", "id", "title", "urls", "access_date"}
    with pytest.raises(InputError, match="cites no source"):
        content(result(Case()), "bib")


def test_a_report_without_references_still_gives_its_year_and_the_doi_of_its_address():
    saved = result(citing(url="https://doi.org/10.5555/a%3Cb"))
    saved.sources[0].reference, saved.sources[0].published = None, date(2001, 2, 3)
    assert {"year": "2001", "doi": "10.5555/a<b"}.items() <= dict(entries(saved)[0].fields).items()


@settings(max_examples=50)
@given(hostile, hostile)
def test_no_text_breaks_an_entry_or_becomes_a_command(title, name):
    authors = [ReferenceAuthor(name=f"A{name}z", is_person=True), ReferenceAuthor(name="Sea and Shore Office")]
    saved = result(citing(reference=Reference(title=f"T{title}", authors=authors, doi=f"10.5555/{visible(title)}")))
    [entry], [record] = entries(saved), ris_records(saved)
    assert set(entry.fields) == {"title", "year", "doi", "url", "urldate"}
    assert [each.last_names for each in entry.persons["author"]][1:] == [["{Sea and Shore Office}"]]
    assert b"\\input" not in content(saved, "bib")
    assert [visible(each) for each in (record["title"], *record["authors"])] == [
        visible(each) for each in (f"T{title}", *(author.name for author in authors))
    ]


ARTICLE = {"@type": "NewsArticle", "author": [{"@id": "#a"}, {"@type": "Organization", "name": "Sea Office"}]}
PAPER = column(72, 100, ["Tides of the bay", "", "A. North, B. South, C. West", "", "", QUOTES[4]])
CITING = column(72, 100, ["Tides", "", "", "As shown before (doi:10.5555/other), tides rise.", "", "", QUOTES[4]])
CORE = {"docProps/core.xml": part("coreProperties", "<creator>account7</creator>")}
SOURCES = {
    "linked.html": (
        page(linked={"@graph": [ARTICLE, {"@id": "#a", "@type": "Person", "name": "A. North"}]}),
        (["A. North", "Sea Office"], ""),
    ),
    "teasers.html": (page(linked=[{"@type": "Article", "author": name} for name in ("One", "Other")]), ([], "")),
    "core.html": (
        page(("DC.creator", "North, A."), ("DC.identifier", "urn:1"), ("DC.identifier", "https://doi.org/10.5555/x")),
        (["North, A."], "10.5555/x"),
    ),
    "citing.html": (page(("author", "https://social.example/me"), body="<p>See doi:10.5555/other.</p>"), ([], "")),
    "front.md": (
        f'---\nauthor: ["North, A.", "South, B."]\ndoi: 10.5555/x\n---\n{TEXT}',
        (["North, A.", "South, B."], "10.5555/x"),
    ),
    "byline.md": (f"Author: Sea Food and Shore Agency\n\n{TEXT}", (["Sea Food and Shore Agency"], "")),
    "references.md": (f"{TEXT}\n\n# References\n\nhttps://doi.org/10.5555/other", ([], "")),
    "link.md": (f"{TEXT}\n\nThe survey is described here:\n\nhttps://doi.org/10.5555/other", ([], "")),
    "paper.pdf": (
        pdf(PAPER, info="/Author (A. North, B. South, C. West) /Subject (Seas, doi:10.5555/x)"),
        (["A. North", "B. South", "C. West"], "10.5555/x"),
    ),
    "account.pdf": (pdf(CITING, info="/Author (Front Desk)"), ([], "")),
    "book.epub": (epub({"one.html": f"<p>{TEXT}</p>"}), (["Verrin Museum"], "")),
    "account.docx": (docx(para(TEXT), others=CORE), ([], "")),
    "letter.eml": (mail("Tides", TEXT).as_bytes(), ([], "")),
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_document_gives_its_own_authors_and_doi_and_no_others(name):
    source, wanted = SOURCES[name]
    assert stated(source, name) == wanted
