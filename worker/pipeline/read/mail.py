"""Mails and mailboxes. Each mail and each attachment keeps its own sender, date and subject."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect, HeaderParseError
from email.header import Header, decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import groupby
from pathlib import PurePosixPath

from worker.pipeline.read.characters import normalised
from worker.pipeline.read.decoding import decode_text
from worker.pipeline.read.document import Block, Document, heading, note
from worker.pipeline.read.formats import SUFFIXES, TEXT
from worker.pipeline.read.html.reader import whole_text
from worker.pipeline.read.limits import MAX_MAIL_DEPTH, check_members, count_unpacked, opened_file
from worker.pipeline.read.notices import UnreadableError, notice
from worker.pipeline.read.parsing import parse_part
from worker.pipeline.read.text.plain import read_plain

LONGEST_HEADER = 10_000
LARGEST_LOGO = 30_000
"""In bytes. A smaller picture that is shown inside the text is passed over."""
_MAIL_START = re.compile(rb"^From \S*[^\n]{0,100}\d:\d\d[^\n]{0,40}\n(?=[!-9;-~]+:)", re.M)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.M)
_TAG = re.compile(rb"<[^<>]*+>")
_HEADERS = ("From", "To", "Cc", "Date")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def read_mailbox(content: bytes) -> Document:
    mails = [mail for mail in _MAIL_START.split(_without_mark(content)) if mail.strip()]
    check_members(len(mails))
    mailbox = Document([])
    for number, mail in enumerate(mails, 1):
        mailbox.include(_inner_mail(_ESCAPED_FROM.sub(rb"\1", mail), f"mail {number}"))
    return mailbox


def read_mail(content: bytes) -> Document:
    return _mail(_parsed(_without_mark(content)))


def _without_mark(content: bytes) -> bytes:
    """An editor on Windows may have saved it with a byte-order mark, or as UTF-16."""
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return content.decode("utf-16", "replace").encode()
    return content.removeprefix(BOM_UTF8)


def _parsed(content: bytes) -> Message:
    check_members(content.count(b"\n--") // 2)
    try:
        return message_from_bytes(content.lstrip())
    except RecursionError:
        raise UnreadableError("a mail whose parts are nested too deeply", kind="too_large") from None


def _inner_mail(mail: Message | bytes, name: str) -> Document:
    try:
        with opened_file():
            count_unpacked(0, members=1)
            document = _mail(_parsed(mail) if isinstance(mail, bytes) else mail)
    except UnreadableError as error:
        document = Document([], notices=[error.notice])
    except (ValueError, TypeError, LookupError):  # `email` raises these for some broken headers
        document = Document([], notices=[notice("damaged", "a mail whose headers are damaged")])
    document.path = name
    return document


def _mail(message: Message) -> Document:
    stated = {name: text for name in _HEADERS if (text := _header(message.get(name)))}
    subject = _header(message.get("Subject"))
    envelope = note("; ".join(f"{name}: {text}" for name, text in stated.items()))
    blocks = [heading(subject or "(no subject)" * bool(stated), 1), envelope]
    document = Document(blocks, subject, _day(stated.get("Date", "")), issuer=stated.get("From", ""))
    attached = []
    for number, part in enumerate(_shown_parts(message), 1):
        kind, name = part.get_content_type(), _file_name(part)
        if kind in _ENCRYPTED or (kind == "text/plain" and _bytes(part).startswith(b"-----BEGIN PGP MESSAGE")):
            document.notices.append(
                notice("encrypted", "the mail's text is encrypted or sealed", "save it as plain mail")
            )
        elif _is_body(part):
            source, notices = decode_text(_bytes(part), part.get_content_charset(""))
            document.blocks += whole_text(source) if kind == "text/html" else _plain(source, part)
            document.notices += notices
        elif not (kind in _SIGNATURES or _is_logo(part)):
            attached.append(_attachment(part, name or f"attachment {number}"))
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        document.notices.append(notice("damaged", "the mail is cut short, so its end may be missing"))
    for each in attached:
        if each.blocks:  # or its text would be taken for that of the section before it
            each.blocks.insert(0, heading(f"Attachment: {each.path}", 1))
        document.include(each)
    return document


def _shown_parts(part: Message, depth: int = 0) -> Iterator[Message]:
    kind, parts = part.get_content_type(), _inner_parts(part)
    if not (kind.startswith("multipart/") and parts) or kind in _ENCRYPTED:
        yield part
        return
    if depth > MAX_MAIL_DEPTH:
        raise UnreadableError("a mail whose parts are nested too deeply", kind="too_large")
    if kind == "multipart/alternative":
        # The last is the richest: HTML keeps the tables and the struck-out words that plain text garbles.
        forms = [each for each in parts if each.is_multipart() or _is_wording(each)]
        usable = [each for each in forms if each.is_multipart() or (_is_body(each) and _has_words(each))]
        parts = [
            *(usable[-1:] or forms),
            *(each for each in parts if not each.is_multipart() and each not in forms),
        ]
    for each in parts:
        yield from _shown_parts(each, depth + 1)


def _inner_parts(part: Message) -> list[Message]:
    return [each for each in part.get_payload() if isinstance(each, Message)] if part.is_multipart() else []


def _attachment(part: Message, name: str) -> Document:
    inner = _inner_parts(part)
    if inner and part.get_content_subtype() not in ("rfc822", "global"):  # a delivery report
        return parse_part("\n".join(map(str, inner)).encode(errors="replace"), content_type=TEXT, name=name)
    if inner:
        first = inner[0]
        # Against the standard, some programs encode an attached mail, and then it is not parsed with the rest.
        if _header(part.get("Content-Transfer-Encoding")).lower() == "base64" and not first.keys():
            first["Content-Transfer-Encoding"] = "base64"
            return _inner_mail(_bytes(first), name)
        return _inner_mail(first, name)
    content = _bytes(part)
    count_unpacked(len(content), members=1)
    # Mail programs guess the type from the name, and often wrongly: a CSV file is sent as an Excel workbook.
    named = PurePosixPath(name.lower()).suffix in SUFFIXES
    kind = "" if named else part.get_content_type()
    return parse_part(content, content_type=f"{kind}; charset={part.get_content_charset('')}", name=name)


def _is_body(part: Message) -> bool:
    attached = part.get_filename() or part.get_content_disposition() == "attachment"
    return part.get_content_type() in ("text/plain", "text/html") and not attached


def _is_wording(part: Message) -> bool:
    """An invitation comes as one more form of the mail, but alone holds the time and the place."""
    return part.get_content_maintype() == "text" and part.get_content_subtype() != "calendar"


def _has_words(part: Message) -> bool:
    """The HTML form may be one picture."""
    return bool(_TAG.sub(b"", _bytes(part)).strip())


def _is_logo(part: Message) -> bool:
    inline = part.get_content_disposition() != "attachment"
    return part.get_content_maintype() == "image" and inline and len(_bytes(part)) < LARGEST_LOGO


def _plain(source: str, part: Message) -> list[Block]:
    """What a reply quotes is marked as a quotation, since the sender does not say it."""
    flowed = str(part.get_param("format", "")).lower() == "flowed"
    joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
    blocks = []
    for marked, run in groupby(source.split("\n"), key=lambda line: line.startswith(">")):
        lines = list(run)
        quoted = marked and not all(re.match(r">=?\d", line) for line in lines)  # >5 mg is more than 5 mg
        text = "\n".join(re.sub("^(?:> ?)+", "", line) if quoted else line for line in lines)
        for block in read_plain(re.sub(r"(?<!^--) \n(?=.)", joint, text, flags=re.M) if flowed else text).blocks:
            if quoted and block.kind != "table":
                block.kind, block.depth = "quotation", 0
            blocks.append(block)
    return blocks


def _bytes(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _file_name(part: Message) -> str:
    return re.split(r"[/\\]", _header(part.get_filename()))[-1]


def _header(value: str | Header | None) -> str:
    try:
        pieces = decode_header(value[:LONGEST_HEADER] if isinstance(value, str) else value or "")
    except HeaderParseError:
        return normalised(str(value))
    texts = (piece if isinstance(piece, str) else decode_text(piece, charset or "").text for piece, charset in pieces)
    return normalised("".join(texts))


def _day(text: str) -> date | None:
    """In the sender's own time zone."""
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).date()
    return None
