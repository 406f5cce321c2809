"""Which lines make one paragraph."""

import re
from itertools import pairwise
from statistics import median

from worker.pipeline.read.pdf.rows import CAPTION
from worker.pipeline.read.pdf.sheet import BULLETS, HYPHEN, MARKER, PrintedLine, Sheet
from worker.pipeline.read.pdf.spelling import IS_UNSPACED

_ENDED = re.compile(r"[.!?:。！？؟][\"'”’)\]]*[⁰¹²³⁴-⁹,]*$")
_BULLET = re.compile(f"[{BULLETS}]")
_ITEM = re.compile(rf"[{BULLETS}]|(?:{MARKER.pattern}|\d{{1,2}}(?:\.\d{{1,2}})+\.?(?= [A-Z])) ")

Placed = tuple[Sheet, PrintedLine]


def is_ended(text: str) -> bool:
    return _ENDED.search(text[-12:]) is not None


def paragraphs(run: list[Placed], *, code: bool) -> list[list[Placed]]:
    """With `code`, lines in a typewriter's face are a program's text, and stay together."""
    steps = [step for (_, a), (_, b) in pairwise(run) if 0.8 < (step := (b.baseline - a.baseline) / a.size) < 2.6]
    leading = min(median(steps), sorted(steps)[len(steps) // 4] * 1.1) if steps else 1.2
    groups = [run[:1]]
    for number, ((sheet_above, above), (sheet, line)) in enumerate(pairwise(run)):
        near = run[max(0, number - 3) : number + 4]
        margin = max(
            other.right for _, other in near if abs(other.left - above.left) < 4 * above.size or other is above
        )
        in_code = code and groups[-1][0][1].monospaced and above.monospaced
        if (
            sheet.page - sheet_above.page > 1
            or sheet.ocr != sheet_above.ocr
            or (sheet is not sheet_above and _is_caption(groups[-1]))
        ):
            together = False
        elif in_code and line.monospaced:
            together = sheet is not sheet_above or 0 < line.baseline - above.baseline < 3 * line.size
        elif code and line.monospaced and (above.text.endswith(":") or above.right < margin - 12 * above.size):
            together = False
        else:
            together = not (in_code and len(groups[-1]) > 1) and _runs_on(
                above, line, leading, margin, new_page=sheet is not sheet_above
            )
        if together:
            groups[-1].append((sheet, line))
        else:
            groups.append([(sheet, line)])
    return groups


def _is_caption(group: list[Placed]) -> bool:
    return len(group) == 1 and CAPTION.match(group[0][1].text) is not None and not group[0][1].text.endswith(HYPHEN)


def _runs_on(above: PrintedLine, line: PrintedLine, leading: float, margin: float, *, new_page: bool) -> bool:
    size, step = above.size, line.baseline - above.baseline
    ended, lower = is_ended(above.text), line.text[0].islower()
    if above.is_field or line.is_field:
        return lower and not ended
    if min(above.widest_gap, line.widest_gap) > 3:  # rows of a sort
        return False
    if abs(line.size - size) > 0.08 * size and not (lower and not ended and 0 < step < 1.5 * size):
        return not new_page and abs(step) < size / 2 and line.left > above.right - size
    if above.text.endswith(HYPHEN) and lower:
        return True
    first_word = 1 if IS_UNSPACED(line.text) else len(line.text.split()[0]) + 1
    full = above.right + first_word * size * 0.6 + size > margin and above.right - above.left > 8 * size
    if _BULLET.match(line.text) or (_ITEM.match(line.text) and (ended or not full or _is_hanging(above))):
        return False
    if _ITEM.match(line.text) and line.gaps and line.gaps[0] > 0.5 + min(line.gaps[1:], default=0):
        return False
    if above.bold != line.bold and not lower and (ended or not full or above.bold):
        return False
    if new_page or step < -size:
        return not ended and (lower or (full and not line.bold))
    if step > (leading + 0.25) * size:
        return lower and not ended and step < 2.6 * size
    if ended:
        return lower or (full and not 0.7 * size < line.left - above.left < 5 * size) or (full and _is_hanging(above))
    centred = abs(above.left + above.right - line.left - line.right) < size and abs(above.left - line.left) > size
    return lower or full or centred or above.text.endswith((",", HYPHEN))


def _is_hanging(line: PrintedLine) -> bool:
    return bool(_ITEM.match(line.text))
