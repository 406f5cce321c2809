"""SubRip and WebVTT subtitles as running text. A sentence is often cut over several cues, and is joined again."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from worker.pipeline.read.characters import lowered, normalised, raised
from worker.pipeline.read.document import Document, paragraph
from worker.pipeline.read.notices import UnreadableError

PAUSE = 2.0
"""Seconds of silence that end a paragraph."""
LONG_PARAGRAPH = 600
_TIME = r"(?:(\d{1,3}):)?(\d\d?):(\d\d?)(?:[.,](\d{1,3}))?"
_TIMING = re.compile(rf"^[ \t]*{_TIME} *--> *{_TIME}.*$", re.M)
_VOICE = re.compile(r"<v(?:\.[^\s>]*)? ([^<>]+)>")
_MARKUP = re.compile(
    r"<rt>[^<]*|<s>[^<]*</s>|</?(?:[biucv]|font|lang|ruby|rt|span)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", re.I
)
_SHIFTED = re.compile(r"<su([pb])>([^<]*)</su[pb]>", re.I)
_NEW_SPEAKER = re.compile(r"(?:[-–—] |>> ?|-(?=[^\W\d]))")
_NAMED_SPEAKER = re.compile(r"([A-Z][\w.'’-]{0,30}(?: [A-Z\d][\w.'’-]{0,30}){0,3}): ")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)\]]*$")


class _CueLine(NamedTuple):
    text: str
    speaker: str
    turn: bool
    """A dash shows that someone else speaks."""
    pause: float


def read_subtitles(source: str) -> Document:
    if not _TIMING.search(source):
        raise UnreadableError("subtitles with no timed text in them", kind="empty")
    paragraphs: list[str] = []
    speaker = ""
    for line in _lines(source):
        so_far = paragraphs[-1] if paragraphs else ""
        ended = bool(_SENTENCE_END.search(so_far[-5:]))
        # Automatic captions have no full stops, so only length and long pauses can part them.
        rests = (line.pause >= PAUSE or len(so_far) > LONG_PARAGRAPH) if ended else line.pause >= 3 * PAUSE
        changes = line.turn or (line.speaker != speaker and (line.speaker or ended))
        if not so_far or changes or rests or len(so_far) > 3 * LONG_PARAGRAPH:
            speaker = line.speaker
            paragraphs.append(f"{speaker}: {line.text}" if speaker else line.text)
        else:
            paragraphs[-1] += f"\n{line.text}"
    return Document([paragraph(text) for text in paragraphs])


def _lines(source: str) -> Iterator[_CueLine]:
    timings = list(_TIMING.finditer(source))
    last_end, last_line = 0.0, ""
    for timing, following in zip(timings, [*timings[1:], None], strict=True):
        start, end = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
        pause, speaker = start - last_end, ""
        between = source[timing.end() : following.start() if following else None]
        for number, written in enumerate(_cue_text(between, last=not following)):
            voice = _VOICE.search(written)
            text = _SHIFTED.sub(lambda found: (raised if found[1].lower() == "p" else lowered)(found[2]), written)
            text = normalised(unescape(_MARKUP.sub("", text.replace("\\N", " "))))
            turn = _NEW_SPEAKER.match(text)
            text = text[turn.end() :] if turn else text
            named = _NAMED_SPEAKER.match(text)
            speaker = voice[1].strip() if voice else named[1] if named else "" if turn else speaker
            # Rolling captions show each line again above the next.
            if not text or (text == last_line and not number and pause < 0.1):
                continue
            # Live captions show a line again as it grows.
            grown = not number and pause < 0.1 and last_line.count(" ") > 0 and text.startswith(f"{last_line} ")
            last_line, shown = text, len(last_line) + 1 if grown else named.end() if named and not voice else 0
            yield _CueLine(text[shown:], speaker, bool(turn) and not grown, pause)
            pause = 0
        last_end = end


def _cue_text(between: str, *, last: bool) -> list[str]:
    """Up to the next timing there may also be comments, and the next cue's number or name."""
    text, *others = between.split("\n\n")
    if others and not last:
        others.pop()
    elif not last:
        text = re.sub(r"\n\d+ *\n$", "", text)
    chunks = [text, *(chunk for chunk in others if not chunk.lstrip().startswith(("NOTE", "STYLE", "REGION")))]
    return [line for chunk in chunks for line in chunk.split("\n") if line.strip()]


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")
