"""The cited sources as RIS, in UTF-8. Each value is one line, so none can pose as another field."""

import re

from ledger.records.report import FinalReport
from worker.render.bibliography import Work, cited_works
from worker.render.escaping import one_line


def ris(report: FinalReport) -> bytes:
    return "\r\n".join(map(_record, cited_works(report))).encode()


def _record(work: Work) -> str:
    reference = work.reference
    first_page, *last_page = re.split("[-–]+", reference.pages, maxsplit=1)
    fields = [
        ("TY", "JOUR" if reference.journal else "ELEC" if work.link else "GEN"),
        ("ID", work.key),
        *(("AU", author.name) for author in reference.authors),
        ("TI", reference.title),
        ("T2", reference.journal),
        ("PY", str(reference.year or "")),
        ("DA", work.published.replace("-", "/")),
        ("VL", reference.volume),
        ("IS", reference.issue),
        ("SP", first_page),
        ("EP", "".join(last_page)),
        ("PB", reference.publisher),
        ("DO", reference.doi),
        ("UR", work.link.replace(";", "%3B")),  # a semicolon would part two addresses
        ("Y2", work.read.replace("-", "/")),
        ("N1", work.note),
    ]
    return "".join(f"{tag}  - {line}\r\n" for tag, value in fields if (line := one_line(value))) + "ER  - \r\n"
