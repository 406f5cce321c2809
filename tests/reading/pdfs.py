"""PDFs with tables, forms and scans, made on the spot."""

import random
import zlib
from itertools import accumulate

import pypdfium2 as pdfium

from tests.reading.files import column, pdf, put, rule

PDF_STYLES = ("ruled", "open", "sideways", "paged")
SIDEWAYS = "0 1 -1 0 800 0 cm\n"


def at(left, top, right, bottom):
    return f"{left} {792 - bottom} {right} {792 - top}"


def field(box, entries):
    return f"/Subtype /Widget /F 4 /T (at {box[0]} {box[1]}) /Rect [{at(*box)}] {entries}"


def cells(rows, xs=(72, 200, 300, 400), top=200, step=14, bold=0):
    """Set to the left, with no rules. The first `bold` rows are bold."""
    return [
        put(x, top + step * number, text, face="Bold" if number < bold else "Courier")
        for number, row in enumerate(rows)
        for x, text in zip(xs, row, strict=False)
        if text
    ]


def as_pdf(table, style):
    """A sample of the round-trip test. Its alignment, weight, spacing and order of drawing are chosen at random."""
    rng = random.Random(repr(table))
    size, head, body = 5, table.header_rows(), table.body_rows()
    widths = [0] * len(table.columns)
    for row in head + body:
        for number, cell in enumerate(row):
            if cell:
                need = (0.6 * len(cell.text) + 2) * size
                widths[number] = max(widths[number], need / cell.across)
    edges = list(accumulate(widths, initial=30))
    step, share, bold = size * rng.choice([1.3, 1.6, 2]), rng.choice([0, 0.5, 1]), rng.random() < 0.5
    cut, repeated = rng.randint(len(body) // 2 + 1, len(body)), rng.random() < 0.5
    cut += cut < len(body) and body[cut - 1][0].across > 1  # a group keeps its first row
    parts = [head + body] if style != "paged" or cut == len(body) else [head + body[:cut], head * repeated + body[cut:]]
    pages = []
    for part in parts:
        texts, rules = [], []
        for level, row in enumerate(part):
            top = 300 + step * level
            for number, cell in ((number, cell) for number, cell in enumerate(row) if cell):
                left, right, bottom = edges[number], edges[number + cell.across], top + step * cell.down
                room = right - left - (0.6 * len(cell.text) + 2) * size
                x = left + size + room * (0 if not number else 0.5 if cell.across > 1 else share)
                face = "Bold" if cell.header and (bold or cell.across == len(widths)) else "Courier"
                texts.append((number, put(x, (top + bottom) / 2 + 0.3 * size, cell.text, size, face)))
                if style == "ruled":
                    rules.append(f"0.3 w {left} {792 - bottom} {right - left} {bottom - top} re S\n")
        if rng.random() < 0.3:
            texts.sort(key=lambda text: text[0])
        caption = [put(30 + size, 300 - size, table.caption, size)] * (not pages)
        pages.append([SIDEWAYS * (style == "sideways"), *caption, *(text for _, text in texts), *rules])
    return pdf(*pages)


def picture(drawn, degrees=0):
    """A page that shows `drawn` as a grey picture with specks, and has no text."""
    image = pdfium.PdfDocument(pdf(drawn))[0].render(scale=1.7, grayscale=True).to_pil()
    image, rng = image.rotate(degrees, expand=True, fillcolor=255), random.Random(1)
    for _ in range(200):
        image.putpixel((rng.randrange(image.width), rng.randrange(image.height)), 120)
    scale = 612 / max(image.width, image.height * 612 / 792)
    place = f"{image.width * scale} 0 0 {image.height * scale} 0 0 cm"
    shape = f"/W {image.width} /H {image.height} /CS /G /BPC 8 /F [/AHx /Fl]"
    return f"q {place} BI {shape} ID {zlib.compress(image.tobytes()).hex()}> EI Q\n"


def _report():
    prose = [
        "The tide rises twice in a day be-",
        "cause the Moon pulls on the water",
        "of the sea, which then runs on to",
    ]
    rows = [("Port", "Ships", "Crew"), ("Arle", "12", "80"), ("Brenn", "", "45"), ("Tolvik", "7", "1,200")]
    grid = [rule(66, y, 380, y) for y in range(190, 247, 14)] + [rule(x, 190, x, 246) for x in (66, 190, 290, 380)]
    first = [put(72, 100, "Tides", 20), *column(72, 130, prose), *column(320, 130, prose), rule(72, 127, 110, 127)]
    first += [put(72, 182, "Table 1. Calls"), *cells(rows, bold=1), *grid, *cells(rows, top=640)]
    second = [*cells(rows[1:], top=110), put(72, 300, "\uf0b7 10 םולש", face="Foreign"), put(102, 296, "6", 7)]
    second += [put(40, 400 + 12 * n, f"{n + 1}    {prose[n % 3]}") for n in range(6)]
    return pdf(*([*page, put(300, 760, str(number))] for number, page in enumerate((first, second), 1)))


def _form():
    fields = [field((120, 190, 220, 204), "/FT /Tx /V (14 metres)"), field((72, 221, 83, 232), "/FT /Btn /V /Yes")]
    fields += [field((120, 250, 220, 264), "/FT /Ch /Opt [(Denmark) (Norway)] /V (Norway)")]
    fields += [f"/Subtype /StrikeOut /Rect [{at(90, 222, 120, 232)}]"]
    return pdf([SIDEWAYS, put(72, 200, "Length:"), put(90, 230, "Sails and oars")], annotations=fields)


SAMPLES = {"report.pdf": _report, "form.pdf": _form}
