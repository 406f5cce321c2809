"""What the pages work out for themselves."""

from hypothesis import given
from hypothesis import strategies as st

from ledger import texts
from ledger.history import text_index, text_search
from ledger.records.report import ReportCell, ReportRow, ReportTable
from ledger.records.snapshots import Snapshot
from nightdesk.web.desk.ask_form import AskForm
from nightdesk.web.desk.marking import REACH, excerpt, snippet
from nightdesk.web.desk.table_view import TableView
from queue_specs.reader import make_plan
from scheduler import submissions
from scheduler.workspace import Workspace


def marks(pieces):
    return [piece.text for piece in pieces if piece.is_marked]


def test_numbers_are_sorted_within_their_unit_and_empty_cells_stay_last():
    values = [(None, None, ""), ("2 km", 2, "km"), ("over 40 m", None, ""), ("130 m", 130, "m"), ("9 m", 9, "m")]
    cells = [ReportCell(state="found" if x else "not_found", value=x, number=y, unit=z) for x, y, z in values]
    table = ReportTable(title="", columns=["Depth"], rows=[ReportRow(name="", cells=[cell]) for cell in cells])

    def shown(**view):
        return [row.cells[0].value for _, row in TableView(sort=1, **view).rows(table)]

    assert shown() == ["9 m", "130 m", "2 km", "over 40 m", None]
    assert shown(descending=True) == ["130 m", "9 m", "2 km", "over 40 m", None]
    assert shown(q="KM", within=1) == ["2 km"]


def test_a_pasted_column_may_name_its_type_or_its_choices():
    typed = "Depth: Number\nIce: yes / no\nState: open / closed\nSpeed: km/h"
    plan = make_plan(AskForm(question="Which?", rows="Orrin", columns=typed).plan())
    assert [(each.name, each.type, each.choices) for each in plan.columns] == [
        ("Depth", "number", []),
        ("Ice", "yes_no", []),
        ("State", "choice", ["open", "closed"]),
        ("Speed: km/h", "text", []),
    ]


@given(st.text("ab é\n潮", min_size=1, max_size=60), st.data())
def test_an_excerpt_has_the_whole_text_and_marks_just_the_quote(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    lines = excerpt(Snapshot(text=text), start, (start, end)).lines
    assert ["".join(piece.text for piece in line.pieces) for line in lines] == list(filter(None, text.split("\n")))
    assert "".join(mark for line in lines for mark in marks(line.pieces)) == text[start:end].replace("\n", "")


def test_a_long_text_is_read_to_its_end_one_excerpt_after_another():
    lines = [f"This is line {number} of a long book." for number in range(REACH // 5)]
    book, at, seen, pages = Snapshot(text="\n".join(lines)), 0, set(), 0
    while at is not None:
        shown = excerpt(book, at)
        seen, at, pages = seen | {line.pieces[0].text for line in shown.lines}, shown.later, pages + 1
    assert seen == set(lines)
    assert pages > 2


def test_stored_sources_are_found_by_stem_phrase_and_in_chinese_however_deep_the_words_lie(db, tmp_path):
    filler = "The weather was calm.\n" * 1000
    stored = {
        "a": f"{filler}Spring tides flooded the café.",
        "b": "In spring the tide is low at 1,250.",
        "c": "每天涨潮。",
    }
    plan = make_plan({"question": "Why?", "urls": ["https://tides.example/"]})
    accepted = submissions.accept(plan, "why", Workspace(tmp_path), confined=True)
    run_id = db.transact(lambda tx: submissions.record(tx, accepted, "queue"))
    texts.store_snapshot(db, Snapshot(text="No run has read of these spring tides."))
    for number, (url, text) in enumerate(stored.items()):
        texts.store_snapshot(db, snapshot := Snapshot(text=text))
        source = {"run_id": run_id, "id": number, "url": url, "site": "", "type": "web_page", "state": "read"}
        db.insert("source", [source | {"snapshot": snapshot.sha256, "retracted": False, "local": True, "cited": False}])
    assert text_index.waiting(db) == 3
    text_index.catch_up(db)
    assert text_index.waiting(db) == 0

    def found(words):
        return {each.url: marks(snippet(each.text, words)[1]) for each in text_search.search(db, words, limit=9)}

    assert found("spring tide") == {"a": ["Spring", "tides"], "b": ["spring", "tide"]}
    assert found('"spring tide"').keys() == found("tide -low").keys() == {"a"}
    assert found("1250") == {"b": ["1,250"]}
    assert found("cafe OR 涨潮") == {"a": ["café"], "c": ["涨潮"]}
