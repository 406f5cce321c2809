"""Office's old binary container, which also wraps every encrypted Office file. None of these is read."""

from worker.pipeline.read.document import Document
from worker.pipeline.read.notices import UnreadableError

_BY_STREAM = {
    "__properties_version1.0": ("an Outlook message (.msg)", "save it as .eml or PDF"),
    "PowerPoint Document": ("an old-format PowerPoint file (.ppt)", "save it as PPTX"),
    "WordDocument": ("an old-format Word file (.doc)", "save it as DOCX"),
    "Workbook": ("an old-format Excel file (.xls)", "save it as XLSX"),
}


def refuse(content: bytes) -> Document:
    def place(stream: str) -> int:
        return content.find(f"{stream}\0".encode("utf-16-le"))

    if place("EncryptedPackage") >= 0:
        raise UnreadableError("an encrypted Office file", kind="encrypted")
    # The file's own streams are listed before those of the objects in it.
    first = min((stream for stream in _BY_STREAM if place(stream) >= 0), key=place, default="")
    cause, remedy = _BY_STREAM.get(first, ("an old-format Office file", "save it as DOCX, XLSX or PPTX"))
    raise UnreadableError(cause, remedy, kind="unsupported")
