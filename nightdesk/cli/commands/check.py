"""`check`."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from nightdesk.cli.app import STAGES, Json, app
from nightdesk.cli.output import print_json, say, show
from queue_specs.errors import InputError

EngineName = Literal["auto", "local", "model"]


@app.command(group=STAGES)
def check(
    text: Annotated[
        str | None, Parameter(help="The text itself, its file or URL, or - for stdin.", allow_leading_hyphen=True)
    ] = None,
    /,
    *,
    sources: Annotated[
        list[str] | None, Parameter(help="URLs, files and folders to check it against.", consume_multiple=True)
    ] = None,
    documents: Annotated[
        list[str] | None, Parameter(help="Files and folders to check it against, as for run.", consume_multiple=True)
    ] = None,
    pairs: Annotated[
        str | None,
        Parameter(help='A file, or - for stdin, with {"claim", "evidence"} on each line.', allow_leading_hyphen=True),
    ] = None,
    engine: Annotated[
        EngineName, Parameter(help="With auto or model, the configured language model is a second judge.")
    ] = "local",
    as_json: Json = False,
) -> None:
    """Fact-check a text against sources, or claims against their evidence. No verdict changes the exit code."""
    sources = [*(sources or ()), *(documents or ())]
    if pairs is not None and text is None and not sources:
        _check_pairs(pairs, engine)
    elif pairs is None and text is not None and sources:
        _check_text(text, sources, engine, as_json)
    else:
        raise InputError("Use either `check TEXT --sources URL_OR_FILE...` or `check --pairs FILE`.")


def _check_pairs(name: str, engine: EngineName) -> None:
    from nightdesk.service.checking import check_pairs

    for judgement in check_pairs(_pairs(name), engine=engine, warn=say):
        print_json(judgement.model_dump())


def _pairs(name: str) -> list[tuple[str, str, str]]:
    pairs = []
    for number, line in enumerate(_utf8(name).split("\n"), 1):
        if not line.strip():
            continue
        try:
            pair = json.loads(line)
        except (ValueError, RecursionError):
            pair = None
        fields = [pair.get("claim"), pair.get("evidence"), pair.get("context", "")] if isinstance(pair, dict) else []
        match fields:
            case [str(claim), str(evidence), str(context)]:
                pairs.append((_valid(claim), _valid(evidence), _valid(context)))
            case _:
                raise InputError(
                    f"{name}, line {number}: not a JSON object with the strings claim and evidence. "
                    'Write each line as {"claim": "...", "evidence": "..."}.'
                )
    return pairs


def _utf8(name: str) -> str:
    try:
        return (sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()).decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. Name a file that can be read.") from None
    except UnicodeDecodeError:
        raise InputError(f"{name}: not UTF-8 text. Save it as UTF-8.") from None


def _valid(text: str) -> str:
    """JSON and the command line can both carry half a surrogate pair, which is no text."""
    return text.encode(errors="replace").decode()


def _check_text(argument: str, sources: list[str], engine: EngineName, as_json: bool) -> None:
    from nightdesk.service.checking import check_text

    results = check_text(_text_of(argument), sources, engine=engine, warn=say)
    for result in results:
        if as_json:
            print_json(result.model_dump())
            continue
        show(f"{result.verdict.upper()}: {result.claim}\n  why:    {result.reason}")
        if result.source:
            page = f", page {result.page}" if result.page else ""
            show(f"  quote:  {' '.join(result.quote.split())}\n  source: {result.source}{page}")
        show("")
    counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(each.verdict for each in results).items())
    say(f"{counts}. Judged by {max((each.judge for each in results), key=len)}.")


def _text_of(argument: str) -> str:
    from nightdesk.service.checking import names_a_source, prose_of

    if argument == "-":
        return _utf8("-")
    return prose_of(argument) if names_a_source(argument) else _valid(argument)
