"""The cited sources as BibTeX, in UTF-8. Nothing that a source says can end a field or become a TeX command."""

import re
from urllib.parse import quote

from ledger.records.report import FinalReport, ReferenceAuthor
from worker.render.bibliography import Work, cited_works
from worker.render.escaping import one_line

# BibTeX counts braces even after a backslash, so they are written by name.
_BY_NAME = {"\\": "backslash", "{": "braceleft", "}": "braceright", "~": "asciitilde", "^": "asciicircum"}
_BY_NAME |= {"<": "less", ">": "greater", "|": "bar"}
_TEX = str.maketrans({sign: f"\\{sign}" for sign in "#$%&_"} | {x: f"{{\\text{name}}}" for x, name in _BY_NAME.items()})
_NOT_ONE_NAME = re.compile(r"(?:^| )(?:and|others)(?: |$)|,.*,|^,|,$", re.I)


def bibtex(report: FinalReport) -> bytes:
    return "\n".join(map(_entry, cited_works(report))).encode()


def _entry(work: Work) -> str:
    reference = work.reference
    fields = {
        "author": " and ".join(map(_name, reference.authors)),
        "title": f"{{{_tex(reference.title)}}}" if reference.title else "",  # the braces keep its capitals
        "journal": _tex(reference.journal),
        "year": str(reference.year or ""),
        "volume": _tex(reference.volume),
        "number": _tex(reference.issue),
        "pages": re.sub("[-–]+", "--", _tex(reference.pages)),
        "publisher": _tex(reference.publisher),
        "doi": re.sub(r"[\\{}^%]", lambda sign: quote(sign[0]), one_line(reference.doi)),
        "url": work.link,
        "urldate": work.read,
        "note": _tex(work.note),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{'article' if reference.journal else 'misc'}{{{work.key},\n{lines}}}\n"


def _name(author: ReferenceAuthor) -> str:
    """In braces, a name is not parted into given and family names."""
    name = _tex(author.name)
    return name if author.is_person and not _NOT_ONE_NAME.search(name) else f"{{{name}}}"


def _tex(text: str) -> str:
    return one_line(text).translate(_TEX)
