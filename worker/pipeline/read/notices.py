"""Why something was not read, or only in part, and what to do about it."""

from collections.abc import Iterable

from ledger.records.snapshots import NoticeKind, ReadingNotice
from worker.pipeline.read.characters import normalised

NO_BROWSER = "save it from a browser or, for pages on the web, install the extra `browser` (see `nightdesk doctor`)"
_USUAL_REMEDIES: dict[NoticeKind, str] = {
    "damaged": "save or download it again",
    "empty": "check that it is the right file",
    "encoding_guessed": 'if letters or signs look wrong, save it as UTF-8 (in Excel: "CSV UTF-8")',
    "encrypted": "save a copy with no password",
    "needs_javascript": NO_BROWSER,
    "needs_ocr": "make a copy with a text layer",
    "too_large": "split it into smaller files",
    "unavailable": "check its path or address, and who may read it",
    "unsupported": "save it as PDF, DOCX or text",
    "wall": "if a browser shows the page, save it from there and name that file",
}


def notice(kind: NoticeKind, cause: str, remedy: str = "", *, pages: Iterable[int] = ()) -> ReadingNotice:
    """For `Document.notices`. Without a remedy it gets the usual one for its kind. Pages count from 1."""
    return ReadingNotice(kind=kind, cause=normalised(cause), remedy=remedy or _USUAL_REMEDIES[kind], pages=list(pages))


class UnreadableError(Exception):
    """Why these bytes are not evidence, in words for the report."""

    def __init__(self, cause: str, remedy: str = "", *, kind: NoticeKind = "damaged") -> None:
        super().__init__(f"{cause}; {remedy}" if remedy else cause)
        self.notice = notice(kind, cause, remedy).model_copy(update={"whole": True})
