"""Fact-check anyone's claims, with the checks that a run's findings meet."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ledger.records.findings import CheckedClaim, Judgement
from ledger.records.unread import Unread
from queue_specs.errors import InputError
from queue_specs.plan import EngineName
from queue_specs.reader import make_plan
from scheduler.scan import Scan
from scheduler.workspace import Workspace
from worker.pipeline.engine import Engine
from worker.pipeline.read import UnreadableError
from worker.pipeline.read.formats import SUFFIXES
from worker.pipeline.read.inputs import read_input
from worker.pipeline.verify import texts
from worker.pipeline.verify.model import SecondJudge
from worker.pipeline.verify.support import Case
from worker.render import unread

Warn = Callable[[str], None]


def check_pairs(pairs: Sequence[tuple[str, str, str]], *, engine: EngineName, warn: Warn) -> list[Judgement]:
    """Each pair is a claim, its evidence, and the text around that evidence."""
    cases = [Case.of_pair(*pair) for pair in pairs]
    return texts.judge_cases(cases, _second_judge(engine, warn))


def check_text(
    text: str, sources: Sequence[str | os.PathLike[str]], *, engine: EngineName, warn: Warn
) -> list[CheckedClaim]:
    """A verdict on each claim of the text. Sources are URLs, files and folders."""
    names = [name for source in sources for name in _files_of(os.fspath(source), warn)]
    return texts.check_text(text, names, second_judge=_second_judge(engine, warn), warn=warn)


def names_a_source(text: str) -> bool:
    """Whether it is meant as a file or a URL, be it a mistyped one, and not as the words to check."""
    named = len(text.split()) == 1 and ("://" in text or text.lower().endswith(tuple(SUFFIXES)))
    return named or os.path.exists(text)  # noqa: PTH110 (Path's raises for a text too long to be a name)


def prose_of(url_or_path: str) -> str:
    """A document's text without its headings and code, which claim nothing."""
    try:
        snapshot = read_input(url_or_path)
    except UnreadableError as error:
        raise InputError(f"{url_or_path}: {error}. Give the text itself, or a file or URL that can be read.") from None
    text = snapshot.text
    for start, end in [*snapshot.code, *((heading.start, heading.end) for heading in snapshot.headings)]:
        text = text[:start] + "\n" * (end - start) + text[end:]
    return text


def _files_of(source: str, warn: Warn) -> list[str]:
    """A folder stands for the documents that a run would find in it."""
    if not os.path.isdir(source):  # noqa: PTH112 (Path's raises for a long URL)
        return [source]
    top = Path(source).resolve()
    scan = Scan(Workspace.current(), [top])
    paths = [found.path for found in scan.documents() if found]
    for line in unread.lines(unread.published(Unread.of(scan.omissions), Unread())):
        warn(line)
    return [str(source / path.relative_to(top) if path.is_relative_to(top) else path) for path in paths]


def _second_judge(engine: EngineName, warn: Warn) -> SecondJudge | None:
    plan = make_plan({"question": "Is the claim supported?", "engine": engine}, "the arguments")
    return Engine.alone(plan, warn).second_judge()
