"""Small PDF files, made on the spot."""

import re

IMAGE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"
FACES = {"Courier": "Courier", "Bold": "Courier-Bold", "Sans": "Helvetica"}
FOREIGN = "אבגדהוזחטיךכלםמןנסעףפץצקרשת\uf06d\uf0b7"
"""The faces `Foreign` and `Signs` draw these for the codes from 128 on."""


def put(x, y, text, size=10, face="Courier"):
    """In Courier a character is 0.6 of the size wide. `y` counts from the top, and \\256 draws the fi ligature."""
    text = re.sub(r"[()]", r"\\\g<0>", text).translate({ord(each): 128 + n for n, each in enumerate(FOREIGN)})
    return f"BT /{face} {size} Tf {x} {792 - y} Td ({text}) Tj ET\n"


def column(x, y, lines, size=10, face="Courier"):
    return [put(x, y + 1.2 * size * number, line, size, face) for number, line in enumerate(lines)]


def rule(left, top, right, bottom):
    return f"0.5 w {left} {792 - top} m {right} {792 - bottom} l S\n"


def stream(content):
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def pdf(*pages, trailer="", annotations=(), info=""):
    """Each page is its drawing commands, or None for a page whose object is missing. The first has the annotations."""
    kids = " ".join(f"{999 if page is None else 5 + 2 * number} 0 R" for number, page in enumerate(pages))
    marks = " ".join(f"{5 + 2 * len(pages) + number} 0 R" for number in range(len(annotations)))
    encoding = "/Encoding << /BaseEncoding /WinAnsiEncoding /Differences [174 /fi] >>"
    fonts = [f"/{face} << /Type /Font /Subtype /Type1 /BaseFont /{name} {encoding} >>" for face, name in FACES.items()]
    shapes = f"/Encoding << /Differences [128 {'/mu ' * len(FOREIGN)}] >>"
    for face, name in (("Foreign", "Courier"), ("Signs", "ABCDEF+SymbolMT")):
        fonts.append(f"/{face} << /Type /Font /Subtype /Type1 /BaseFont /{name} {shapes} /ToUnicode 4 0 R >>")
    letters = " ".join(f"<{128 + number:x}> <{ord(each):04x}>" for number, each in enumerate(FOREIGN))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {f'/AcroForm << /Fields [{marks}] >>' * bool(marks)} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< {' '.join(fonts)} >>",
        stream(f"1 begincodespacerange <00> <ff> endcodespacerange {len(FOREIGN)} beginbfchar {letters} endbfchar"),
    ]
    for number, page in enumerate(pages):
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font 3 0 R >> "
            f"/Contents {len(objects) + 2} 0 R /Annots [{marks * (number == 0)}] >>",
            stream("".join(page or "")),
        ]
    objects += [f"<< /Type /Annot {annotation} >>" for annotation in annotations]
    objects.append(f"<< {info} >>")
    body, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    links = f"/Root 1 0 R /Info {len(objects)} 0 R {trailer}"
    end = f"xref\n0 {size}\n{index}trailer\n<< /Size {size} {links} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + end).encode("latin-1")
