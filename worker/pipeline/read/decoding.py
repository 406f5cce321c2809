"""Bytes to text. A declared encoding is believed only if the bytes bear it out."""

import codecs
import re

from queue_specs.text import looks_western, mostly_latin, unicode_encoding
from worker.pipeline.read.notices import UnreadableError

_DECLARED = re.compile(rb"<(?:meta\b[^>]{0,300}?charset|\?xml\b[^>]{0,100}?encoding)\s*=\s*[\"']?\s*([\w.:-]+)", re.I)
# As in browsers: pages that name an encoding often use its later, wider form.
_WIDER = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "tis-620": "cp874",
}
_LABELS = {"windows-874": "cp874", "windows-31j": "cp932", "iso-8859-8-i": "iso8859-8"}
_IN_USE = (
    "cp1252 cp1250 iso8859_2 cp1251 koi8_r cp866 cp1253 iso8859_7 cp1254 cp1255 cp1256 cp1257 cp874 "
    "gb18030 cp950 cp932 euc_jp cp949"
).split()
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")
_TAG = re.compile(rb"<[^<>]*>")


def decode(content: bytes, charset: str = "", *, markup: bool = False) -> str:
    """`charset` is the server's word; `markup` lets the text declare its own. Lines end in LF."""
    if marked := unicode_encoding(content):
        text = content.decode(marked, "replace")
    else:
        _refuse_binary(content[:4000].decode("latin-1"))
        found = _DECLARED.search(content[:16_000]) if markup else None
        declared = [name for name in map(_codec, (charset, found[1].decode() if found else "")) if name]
        text = _unmarked(content, declared)
    _refuse_binary(text[:4000])
    text = _COLOUR_CODE.sub("", text).replace("\xa0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\x00", "")


def _refuse_binary(start: str) -> None:
    if len(_CONTROL.findall(start)) > max(2, len(start) / 30):
        raise UnreadableError("not a text document", kind="unsupported")


def _unmarked(content: bytes, declared: list[str]) -> str:
    if declared and declared[0].startswith("iso2022"):
        return content.decode(declared[0], "replace")
    # Other encodings are almost never valid UTF-8 by chance, so this overrules any declaration.
    text = content.decode("utf-8", "replace")
    broken = text.count("\ufffd") - content.count(b"\xef\xbf\xbd")
    if not broken or len(text) - len(text.encode("ascii", "ignore")) - broken > 2 * broken:
        return text
    # Servers say Latin-1 by default, so a more specific word in the page itself comes first.
    for encoding in sorted(declared, key=lambda name: name == "cp1252"):
        text = content.decode(encoding, "replace")
        believable = encoding != "cp1252" or mostly_latin(content)
        if believable and text.count("\ufffd") <= (len(text) - len(text.encode("ascii", "ignore"))) / 20:
            return text
    return content.decode(_guess(content), "replace")


def _codec(label: str) -> str | None:
    try:
        name = codecs.lookup(_LABELS.get(label.lower(), label.lower().removeprefix("x-"))).name
        b"a".decode(name, "replace")
    except (LookupError, UnicodeError):
        return None
    return None if name.startswith("utf") or "escape" in name else _WIDER.get(name, name)


def _guess(content: bytes) -> str:
    sample = b" ".join(part for part in _TAG.sub(b"\n", content).splitlines() if not part.isascii())[:50_000]
    # Detectors mistake Western text with few accents for its neighbours, and Western is by far the most common.
    if looks_western(sample):
        return "cp1252"
    from charset_normalizer import from_bytes

    guess = from_bytes(sample, cp_isolation=_IN_USE, preemptive_behaviour=False).best()
    return guess.encoding if guess else "cp1252"
