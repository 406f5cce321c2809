"""`nightdesk ask`: `run` under another name, so that the two always have the same flags."""

import inspect
from typing import Any

from nightdesk.cli.app import RESEARCH, app
from nightdesk.cli.commands.run import run as run_command

_NOT_FOR_ASK = ("plans", "after", "resume", "mock")


def ask(run: str, question: str, /, **flags: Any) -> int:
    """Ask a further question of an earlier run. It is `run`, with --after set, and takes the same flags.

    It starts from that run's stored sources, even if they have gone since, and searches only for what they lack.
    It keeps that run's engine, providers, domains and dates, unless a flag names others.

    Parameters
    ----------
    run
        A slug (its latest run), an id, or the start of either.
    question
        In quotes. With a language model it may refer to the earlier report: "And the second one?"
    """
    from queue_specs.errors import InputError
    from queue_specs.reader import names_a_plan_file

    if not run.strip():
        raise InputError("Name the earlier run. `nightdesk runs` lists their slugs and ids.")
    if names_a_plan_file(question):
        raise InputError(f"{question!r} reads as a plan file. End a question with “?”; for a file, use `run --after`.")
    return run_command(question, after=run, **flags)


_own, _of_run = inspect.signature(ask), inspect.signature(run_command)
_flags = [each for each in _of_run.parameters.values() if each.name not in _NOT_FOR_ASK]
ask.__signature__ = _own.replace(parameters=[*list(_own.parameters.values())[:2], *_flags])  # type: ignore[attr-defined]
ask.__annotations__ |= {each.name: each.annotation for each in _flags}
ask.__doc__ = (ask.__doc__ or "").rstrip() + (run_command.__doc__ or "").partition("----------")[2]
app.command(ask, group=RESEARCH)
