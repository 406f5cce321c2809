"""Small PDF files, made on the spot."""

IMAGE = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"


def put(x, y, text, size=10):
    """Courier, so a character is 0.6 of the size wide. `y` counts from the top, and \\256 draws the fi ligature."""
    return f"BT /F1 {size} Tf {x} {792 - y} Td ({text}) Tj ET\n"


def column(x, y, lines):
    return [put(x, y + 12 * number, line) for number, line in enumerate(lines)]


def pdf(*pages, trailer=""):
    """Each page is its drawing commands, or None for a page whose object is missing."""
    kids = " ".join(f"{999 if page is None else 4 + 2 * number} 0 R" for number, page in enumerate(pages))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding << /Differences [174 /fi] >> >>",
    ]
    for page in pages:
        drawing = "".join(page or "")
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> "
            f"/Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
        ]
    body, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"xref\n0 {size}\n{index}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + end).encode("latin-1")
