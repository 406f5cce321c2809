"""Results to save, and the saved files as other programs read them."""

import io
import unicodedata
from contextlib import closing

import docx
import pypdfium2 as pdfium
from hypothesis import strategies as st

from ledger.records.drafts import Draft, Review, Section, Statement
from ledger.records.report import ReportTable
from nightdesk.service.results import rendered, result_of
from tests.writing.dossiers import QUOTES, Case

CODE = "for day in week:\n    print(tide(day) < 2 and '#high')"
SCRIPTS = {
    "ar": "يحدث المد مرتين في اليوم لأن القمر يجذب المحيطات (كل 12 ساعة).",
    "he": "NASA מסבירה שהגאות מתרחשת פעמיים ביום בגלל משיכת הירח.",
    "hi": "चंद्रमा के गुरुत्वाकर्षण के कारण दिन में दो बार ज्वार आता है।",
    "th": "น้ำขึ้นวันละสองครั้งเพราะแรงดึงดูดของดวงจันทร์",
    "zh": "月球的引力使海水每天涨潮两次，直到今天。",
    "ja": "月の引力により、満潮は一日に二回起こります。",
    "ko": "달의 인력 때문에 하루에 두 번 만조가 일어납니다.",
}
_MARKUP = [
    *"=+-@#$%&_{}~^\\<>\"'`*[],;|\n\r\t\x00\x0b\x1b\ufffe\u202e ",
    *("<r>", "</r>", "<w:p/>", "&amp;", "]]>", "_x0041_", "#panic()", "\\input{x}", " and ", "\nER  - ", "tide", "ü"),
]
hostile = st.lists(st.sampled_from(_MARKUP), min_size=1, max_size=8).map("".join)


def result(case):
    return result_of(case.files(), "report", case.snapshots)


def content(saved, format_):
    return rendered(saved, format_).content


def quoting(*quotes, question="What do the sources say?", **plan):
    case = Case(question, **plan)
    for quote in quotes:
        case.find(quote)
    return result(case.written())


def by_a_model():
    """It has a statement of every form, and cites a page, a PDF and a local file."""
    case = Case()
    case.find(QUOTES[0])
    case.find(QUOTES[2], url="https://atlas.example/ranges.pdf", page=7)
    case.find(QUOTES[4], url="notes/spring.md", title="Spring tides", local=True)
    case.find(CODE)
    case.find(QUOTES[9], claim="Lakes have hardly any tide.")

    def said(text, *findings, **fields):
        return Statement(text=text, findings=list(findings), author="model", **fields)

    inferred = {"kind": "inference", "basis": "inference"}
    draft = Draft(
        summary=[
            said("The Moon raises two bulges.", 1),
            said("So expect two a day.", 1, 3, given="I sail", **inferred),
        ],
        sections=[
            Section(
                heading="Places compared",
                statements=[
                    said("16 metres", 2, form="cell", row="Fundy", column="Range"),
                    said("At new moon", 3, form="cell", row="Fundy", column="Highest"),
                    said("Not found", form="cell", row="Baltic", column="Range", basis="not_found"),
                    said("Likewise", 3, form="cell", row="Baltic", column="Highest", **inferred),
                ],
            ),
            Section(
                heading="Order of work",
                statements=[
                    said("Look at the Moon.", 1, form="step"),
                    Statement(text=CODE, findings=[4], form="code"),
                    said("Wait for the Sun.", 3, form="step", left_out=2),
                    said("Mind the range.", 2, form="item"),
                    said("Start again.", 1, form="step"),
                    said("One atlas is the only witness.", 2, form="caveat"),
                ],
            ),
        ],
        gaps=["Nothing was found on estuaries."],
        parts=case.written().dossier.analysis.parts,
    )
    case.dossier.review = Review(draft=draft)
    return result(case)


def tabled(columns, quote="The harbour master gives {}."):
    """`columns` maps a name to its cells: a value, None if not found, `...` if failed, several if disputed."""
    case, rows = Case(), {}

    def value(text):
        return {"value": text, "findings": [case.find(quote.format(text)).id]}

    def cell(given):
        if given in (None, ...):
            return {"state": "failed" if given else "not_found", "value": None}
        first, *others = map(value, [given] if isinstance(given, str) else given)
        return {"state": "disputed" if others else "found", **first, "others": others}

    for cells in columns.values():
        for number, given in enumerate(cells, 1):
            rows.setdefault(f"Port {number}", []).append(cell(given))
    saved = result(case.written())
    rows = [{"name": name, "cells": cells} for name, cells in rows.items()]
    saved.tables = [ReportTable(title="Ports", part=0, columns=list(columns), rows=rows)]
    return saved


def word_document(saved):
    return docx.Document(io.BytesIO(content(saved, "docx")))


def pdf_text(pdf_content):
    with closing(pdfium.PdfDocument(pdf_content)) as pdf:
        return "\n".join(page.get_textpage().get_text_bounded() for page in pdf)


def visible(text):
    return "".join(each for each in text if unicodedata.category(each)[0] not in "CZ")
