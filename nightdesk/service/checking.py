"""Fact-check anyone's claims, with the checks that a run's findings meet."""

import os
from collections.abc import Callable, Sequence

from ledger.records.findings import CheckedClaim, Judgement
from queue_specs.errors import InputError
from queue_specs.plan import EngineName
from queue_specs.reader import make_plan
from worker.pipeline.engine import Engine
from worker.pipeline.read import UnreadableError
from worker.pipeline.read.inputs import read_input
from worker.pipeline.verify import texts
from worker.pipeline.verify.support import Case, SecondJudge

Warn = Callable[[str], None]


def check_pairs(pairs: Sequence[tuple[str, str, str]], *, engine: EngineName, warn: Warn) -> list[Judgement]:
    """Each pair is a claim, its evidence, and the text around that evidence."""
    cases = [Case(claim, (evidence,), context) for claim, evidence, context in pairs]
    return texts.judge_cases(cases, _second_judge(engine, warn))


def check_text(
    text: str, sources: Sequence[str | os.PathLike[str]], *, engine: EngineName, warn: Warn
) -> list[CheckedClaim]:
    """A verdict on each claim of the text. Sources are URLs, files and folders."""
    return texts.check_text(text, sources, second_judge=_second_judge(engine, warn), warn=warn)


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


def _second_judge(engine: EngineName, warn: Warn) -> SecondJudge | None:
    plan = make_plan({"question": "Is the claim supported?", "engine": engine}, "the arguments")
    return Engine.alone(plan, warn).second_judge()
