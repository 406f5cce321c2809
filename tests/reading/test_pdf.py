"""A PDF's text and blocks. Its tables and scans have files of their own."""

import pytest

from tests.reading.files import IMAGE, column, pdf, put, rule
from tests.reading.pdfs import at, field
from worker.pipeline.read import parse, read

LEFT = ["The tide rises twice in a day be-", "cause the Moon pulls on the water", "of the sea, which then runs on to"]
RIGHT = ["the shore and \\256lls every harbour,", "as the harbour masters have known", "for long."]
JOINED = (
    "The tide rises twice in a day because the Moon pulls on the water of the sea, which then runs on to "
    "the shore and fills every harbour, as the harbour masters have known for long."
)


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4, 5), (3, 4, 5, 0, 1, 2), (0, 3, 1, 4, 2, 5)])
def test_columns_are_read_in_order_however_they_were_drawn(order):
    lines = column(72, 160, LEFT) + column(320, 160, RIGHT)
    content = pdf([put(150, 120, "Why there are two tides", 20), *(lines[number] for number in order)])
    snapshot = read(content, content_type="text/html", name="page.html")
    assert snapshot.text == f"Why there are two tides\n\n{JOINED}"
    assert snapshot.title == snapshot.heading_at(50) == "Why there are two tides"


def test_a_sentence_runs_over_a_page_and_its_running_head():
    pages = [
        [put(72, 30, "Harbour Review"), *column(72, 200, lines), put(300, 760, str(number))]
        for number, lines in enumerate((LEFT, RIGHT), 1)
    ]
    snapshot = read(pdf(*pages))
    assert snapshot.text == JOINED
    assert snapshot.page_starts == [0, JOINED.index("the shore")]


def test_a_hyphen_stays_where_the_document_spells_the_word_with_one():
    lines = ["A sea-going ship is a ship that is sea-", "going, and it was built in 1990-", "1992."]
    assert "is sea-going, and it was built in 1990-1992." in read(pdf(column(72, 200, lines))).text


def test_a_bad_page_is_skipped_and_the_others_keep_their_numbers():
    document = parse(pdf(put(72, 200, "First."), None, IMAGE, put(72, 200, "Fourth."), ""))
    assert [(notice.kind, notice.pages) for notice in document.notices] == [("damaged", [2]), ("empty", [3])]
    snapshot = document.snapshot()
    assert snapshot.text == "First.\n\nFourth."
    assert [snapshot.page_at(0), snapshot.page_at(8)] == [1, 4]


def text_of(*pages, **options):
    return read(pdf(*pages, **options)).text


def kinds(*pages):
    return [(block.kind, block.level or block.depth, block.text) for block in parse(pdf(*pages)).blocks]


def test_headings_lists_steps_code_and_notes_are_told_apart():
    page = [
        put(72, 110, "Mooring", 20, "Sans"),
        put(72, 140, "1 Before you arrive", 14, "Sans"),
        put(72, 170, "1.1 Papers", 14, "Sans"),
        put(72, 200, "Bring these:", face="Sans"),
        *(put(x, y, "\uf0b7", face="Foreign") for x, y in ((80, 215), (100, 230))),
        *(put(x, y, text, face="Sans") for x, y, text in ((95, 215, "A licence"), (115, 230, "With its stamp"))),
        *column(80, 260, ["1. Call the office", "2. Wait for the pilot"], face="Sans"),
        *column(72, 300, ["if tide:", "    sail()"]),
        put(72, 340, "Note: the office is shut on Sundays.", face="Sans"),
    ]
    assert kinds(page) == [
        ("heading", 1, "Mooring"),
        ("heading", 2, "1 Before you arrive"),
        ("heading", 3, "1.1 Papers"),
        ("paragraph", 0, "Bring these:"),
        ("item", 1, "A licence"),
        ("item", 2, "With its stamp"),
        ("step", 1, "1. Call the office"),
        ("step", 1, "2. Wait for the pilot"),
        ("code", 0, "if tide:\n    sail()"),
        ("note", 0, "Note: the office is shut on Sundays."),
    ]


def test_a_footnote_parts_no_sentence_and_keeps_its_page():
    note = [put(72, 676, "1", 6), put(76, 680, "As measured in 1990.", 8)]
    snapshot = read(pdf([*column(72, 620, LEFT), *note], column(72, 200, RIGHT)))
    assert snapshot.text == f"¹As measured in 1990.\n\n{JOINED}"
    assert snapshot.block_at(0).kind == "note"
    assert [snapshot.page_at(snapshot.text.index(words)) for words in ("As measured", "The tide", "shore")] == [1, 1, 2]


def test_the_identity_comes_from_the_opening_and_the_running_heads():
    opening = [
        put(72, 120, "Mooring rules", 20),
        put(72, 150, "Brenn Harbour Trust"),
        put(72, 180, "Date: 5 March 2024"),
    ]
    pages = [[*opening, *column(72, 220, LEFT)], column(72, 220, RIGHT)]
    pages = [[*page, put(72, 760, "Revision 4"), put(480, 760, f"Page {n} of 2")] for n, page in enumerate(pages, 1)]
    snapshot = read(pdf(*pages, info="/Author (Brenn Harbour Trust) /Title (rules.docx)"))
    stated = (snapshot.title, snapshot.issuer, snapshot.dated, snapshot.version)
    assert stated == ("Mooring rules", "Brenn Harbour Trust", "2024-03-05", "4")
    assert read(pdf(*pages, info="/Author (Admin)")).issuer == ""


RENT = put(72, 200, "The rent is 900 1,200 a month.")
STRIKE_OUT = f"/Subtype /StrikeOut /Rect [{at(144, 192, 162, 202)}] /QuadPoints [144 600 162 600 144 590 162 590]"


@pytest.mark.parametrize(
    ("drawn", "annotations"),
    [
        (rule(144, 197, 162, 197), []),
        ("144 594.5 18 0.6 re f", []),
        (rule(144, 196, 162, 196) + rule(144, 198, 162, 198), []),
        ("", [STRIKE_OUT]),
    ],
    ids=["stroke", "thin box", "double", "annotation"],
)
def test_struck_out_words_are_left_out(drawn, annotations):
    assert text_of([RENT, drawn], annotations=annotations) == "The rent is 1,200 a month."


def test_an_underlined_insertion_beside_a_deletion_stays():
    page = [
        put(72, 200, "Notice is sixthree months.", 6),
        rule(108, 198.3, 118.8, 198.3),
        rule(118.8, 200.6, 136.8, 200.6),
    ]
    assert text_of(page) == "Notice is three months."


def test_a_struck_out_digit_or_clause_is_left_out():
    lines = column(72, 200, ["Notice is 63 months.", "Dogs are allowed.", "Cats are not."])
    strikes = [rule(132, 197, 138, 197), rule(72, 209, 174, 209)]
    assert text_of(lines + strikes).split() == "Notice is 3 months. Cats are not.".split()


@pytest.mark.parametrize("drawn", [rule(144, 201.5, 162, 201.5), rule(72, 191, 252, 191), rule(20, 197, 590, 197)])
def test_an_underline_or_a_grid_line_strikes_nothing(drawn):
    assert text_of([RENT, drawn]) == "The rent is 900 1,200 a month."


def test_a_forms_values_stand_by_their_labels():
    labels = [
        put(72, 200, "Length: ________"),
        put(72, 240, "Home port"),
        put(90, 290, "Sails"),
        put(190, 290, "Engine"),
    ]
    labels += [
        put(72, 320, "Flag"),
        put(72, 350, "The crew of"),
        put(180, 350, "sleeps aboard."),
        put(72, 380, "Code:"),
    ]
    labels += [put(72, 410, "Owner:")]
    annotations = [
        field((120, 190, 220, 204), "/FT /Tx /V (14 metres)"),
        field((72, 244, 220, 260), "/FT /Tx /V (Tolvik)"),
        field((72, 281, 83, 292), "/FT /Btn /V /Yes /AS /Yes /AP << /N << /Yes 4 0 R /Off 4 0 R >> >>"),
        field((172, 281, 183, 292), "/FT /Btn /V /Off /AS /Off /AP << /N << /Yes 4 0 R /Off 4 0 R >> >>"),
        field((120, 310, 220, 324), "/FT /Ch /Ff 131072 /Opt [[(dk) (Denmark)] [(no) (Norway)]] /V (no)"),
        field((142, 340, 176, 354), "/FT /Tx /V (six)"),
        field((120, 370, 220, 384), "/FT /Tx /Ff 8192 /V (secret)"),
        f"/Subtype /FreeText /Rect [{at(120, 400, 220, 414)}] /Contents (The Trust)",
    ]
    assert text_of(labels, annotations=annotations).split("\n\n") == [
        "Length: 14 metres",
        "Home port: Tolvik",
        "☒ Sails ☐ Engine",
        "Flag: Norway",
        "The crew of six sleeps aboard.",
        "Code:",
        "Owner: The Trust",
    ]


def test_fields_in_a_grid_are_a_tables_cells():
    page = [
        put(72, 200, "Port"),
        put(152, 200, "Ships"),
        put(232, 200, "Crew"),
        *column(72, 220, ["Arle", "", "Brenn"]),
    ]
    values = {(150, 209): 12, (230, 209): 80, (150, 233): 7, (230, 233): 45}
    fields = [field((x, y, x + 70, y + 18), f"/FT /Tx /V ({value})") for (x, y), value in values.items()]
    assert text_of(page, annotations=fields) == "Port: Arle; Ships: 12; Crew: 80\nPort: Brenn; Ships: 7; Crew: 45"


@pytest.mark.parametrize(("x", "step"), [(40, 1), (320, 1), (40, 5)])
def test_line_numbers_in_a_margin_are_left_out(x, step):
    lines = (LEFT + RIGHT[:2]) * 4
    numbers = [put(x, 200 + 12 * n, str(n + 11)) for n in range(len(lines)) if (n + 11) % step == 0]
    assert text_of([*column(72, 200, lines), *numbers]) == text_of(column(72, 200, lines))


def test_a_count_that_belongs_to_the_text_stays():
    duties = [
        "Keep the fairway clear at all times",
        "Show a light from dusk until dawn",
        "Pay the dues before you sail",
    ]
    page = [put(x, 200 + 12 * n, text) for n in range(6) for x, text in ((40, str(n + 1)), (72, duties[n % 3]))]
    assert text_of(page).splitlines()[3] == "4 | Keep the fairway clear at all times"


@pytest.mark.parametrize(
    ("mark", "rise", "size", "expected"),
    [
        ("6", 4, 7, "10⁶"),
        ("14,15", 4, 7, "10¹⁴,¹⁵"),
        ("-3", 4, 6, "10⁻³"),
        ("0.5", 4, 7, "10^(0.5)"),
        ("6", 4, 10, "10⁶"),
        ("a", 4, 7, "10^a"),
        ("th", 4, 7, "10th"),
        ("2", -2, 7, "10₂"),
        ("6", 0, 10, "106"),
    ],
)
def test_a_raised_or_lowered_mark_never_joins_its_number(mark, rise, size, expected):
    page = [
        put(72, 200, "It was 10"),
        put(126, 200 - rise, mark, size),
        put(126 + 0.6 * size * len(mark), 200, ", or so."),
    ]
    assert text_of(page) == f"It was {expected}, or so."


@pytest.mark.parametrize(("face", "sign"), [("Signs", "µ"), ("Foreign", "\ufffd")])
def test_a_sign_of_a_symbol_font_is_never_dropped(face, sign):
    drawn = f"BT /Courier 10 Tf 72 600 Td (The dose is 50 ) Tj /{face} 10 Tf (\\233) Tj /Courier 10 Tf (g.) Tj ET"
    assert text_of(drawn) == f"The dose is 50 {sign}g."


def test_right_to_left_text_is_in_the_order_in_which_it_is_read():
    drawn = f".({'כולל מים'[::-1]}) {'שקלים'[::-1]} 1,200 {'גבה'[::-1]} North Bank {'הבנק'[::-1]}"
    assert text_of(put(72, 200, drawn, face="Foreign")) == "הבנק North Bank גבה 1,200 שקלים (כולל מים)."


def test_a_dash_marks_an_item_only_in_a_list():
    assert text_of(column(72, 200, ["- Oars", "- Sails"]), put(72, 200, "Key:"), put(72, 200, "- Means zero.")).split(
        "\n\n"
    ) == ["Oars", "Sails", "Key:", "- Means zero."]


def test_text_at_no_real_place_costs_only_itself():
    assert text_of([put(72, 200, "Kept."), f"{'2000000000 0 0 2000000000 0 0 cm ' * 6}", put(1, 1, "x2y")]) == "Kept."


def test_justified_prose_is_no_table():
    lines = ["the sea runs far out", "and all the mud lies", "dry for six long hours", "but the old men dig"]
    assert text_of(["2 Tw\n", *column(72, 200, lines)]) == " ".join(lines)


@pytest.mark.parametrize(("side", "causes"), [(200, ["not read: pictures (1)"]), (40, [])])
def test_a_picture_beside_text_is_named_as_not_read_unless_it_is_a_logo(side, causes):
    picture = IMAGE.replace("612 0 0 792", f"{side} 0 0 {side}")
    assert [each.cause for each in parse(pdf([picture, "\n", *column(72, 160, LEFT)])).notices] == causes
