"""The second step of review: the language model judges the draft, and rewrites once what was refused."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import Field

from ledger.records.drafts import Examination, ExaminedStatement, Fault
from ledger.records.findings import Verdict
from worker.language.arithmetic import equation
from worker.models.chat.client import Model
from worker.models.chat.prompts import Prompt, Shape, clip, quoted, tokens
from worker.pipeline.select.showing import Listing
from worker.pipeline.verify.model import REASONS, judge
from worker.pipeline.write.assignment import Assignment
from worker.pipeline.write.examination import in_place_of
from worker.pipeline.write.prose import Written, statement_of

RULING, REWRITING, SECOND_VERDICTS = 22, 90, 0.12
"""The tokens of a verdict and of a rewritten statement, and the share that is kept back for judging those."""
LONGEST_EQUATION = 80
UNJUDGED = "no language model judged whether it follows"

_REVIEW = """You review statements of a report against the numbered findings that each lists, and nothing else. The \
verdict is "supported" if they entail all of it, "contradicted" if they say otherwise, and else "unsupported", as when \
it adds something, is more certain, or is about another subject. A cell must fit its row and its column. An inference \
need not be stated: it is supported if a careful expert would draw it from those findings and the asker's premises.
Give a ruling on every statement. Rewrite each that you do not find supported, and each that the checker refused, so \
that it passes: say less, keep to the findings' own words, split it in two, or list other findings. An inference needs \
findings from two or more places. A cell's rewrite is its text alone. If nothing true is left, give no rewrite."""


class Ruling(Shape):
    statement: int
    verdict: Verdict
    rewrite: list[Written] = Field([], max_length=2)


class Rulings(Shape):
    rulings: list[Ruling]


Batch = tuple[list[ExaminedStatement], Listing, Prompt[Rulings]]


def hear(model: Model | None, examination: Examination, assignment: Assignment, allowance: int) -> Examination:
    """It can only refuse. A fact stands without its verdict, but an inference does not, nor the wording of a sum."""
    heard = examination.model_copy(deep=True)
    rewrites: dict[int, list[ExaminedStatement]] = {}
    if model and examination.is_heard:
        _judge_rewritten(model, heard)
    elif model:
        batches = _affordable(model, assignment, heard.statements, int((1 - SECOND_VERDICTS) * allowance))
        for (lines, shown, _), answer in zip(batches, model.ask_together([each[2] for each in batches]), strict=True):
            for ruling in (x for x in (answer.value.rulings if answer else ()) if 1 <= x.statement <= len(lines)):
                line = lines[ruling.statement - 1]
                _rule(heard, line, ruling.verdict, model.name)
                if is_refused(line) and (rewritten := list(_rewritten(line, ruling, shown))):
                    rewrites[id(line)] = rewritten
    for line in heard.statements:
        if line.kept and line.grounds and line.kept.basis == "inference":
            line.kept, line.problem = None, UNJUDGED
        elif line.kept and line.grounds and line.kept.calculation and line.written.working:
            line.kept.text, line.kept.author, line.problem = equation(line.kept.calculation), "code", UNJUDGED
        line.grounds = ""
    heard.statements = [each for line in heard.statements for each in rewrites.get(id(line), [line])]
    return heard.model_copy(update={"is_heard": True})


def is_refused(line: ExaminedStatement) -> bool:
    """A sum's bare equation may stand in for a refused sentence."""
    return line.written.author == "model" and bool(line.problem) and (not line.kept or line.kept.author == "code")


def _rule(heard: Examination, line: ExaminedStatement, verdict: Verdict, name: str) -> None:
    if line.kept and line.kept.author == "model":
        line.grounds, heard.judges = "", list(dict.fromkeys([*heard.judges, name]))
        if verdict != "supported":
            line.kept, line.problem = None, REASONS[verdict]


def _judge_rewritten(model: Model, heard: Examination) -> None:
    is_quick = model.plan.scope == "quick"
    asked = [
        (x, x.kept) for x in heard.statements if x.kept and x.grounds and not (is_quick and x.kept.basis == "fact")
    ]
    pairs = [(line.written.wording, line.grounds, kept.basis == "inference") for line, kept in asked]
    for (line, _), opinion in zip(asked, judge(model, "review", pairs), strict=True):
        if opinion:
            _rule(heard, line, opinion.verdict, model.name)


def _rewritten(line: ExaminedStatement, ruling: Ruling, shown: Listing) -> Iterator[ExaminedStatement]:
    old = line.written
    refusal = Fault(severity="FATAL", place="", text=line.written.wording, reason=line.problem, action="repaired")
    for place, written in enumerate(ruling.rewrite[: 1 if old.form == "cell" else 2]):
        new = statement_of(written, shown, old.form)
        if new.text and (new.text, new.findings, new.kind) != (old.text, old.findings, old.kind):
            new = in_place_of(old, new).model_copy(
                update={"form": new.form, "opens_block": old.opens_block and not place}
            )
            yield ExaminedStatement(piece=line.piece, written=new, refusal=refusal, is_checked=False)


def _affordable(model: Model, assignment: Assignment, lines: list[ExaminedStatement], allowance: int) -> list[Batch]:
    """All that it wrote, if the tokens suffice; else what most needs a verdict; else as much of that as they do."""
    everything = [line for line in lines if line.grounds or (is_refused(line) and not _is_lost(line, assignment))]
    urgent = [x for x in everything if not (x.kept and x.kept.basis == "fact" and x.piece and x.kept.form != "cell")]
    needed = [line for line in urgent if not (line.kept and line.kept.basis == "fact")]
    for chosen in (everything, urgent, needed):
        pieces = [[line for line in chosen if line.piece == n] for n in sorted({line.piece for line in chosen})]
        batches = [batch for piece in pieces for batch in _batches(model, assignment, piece)]
        if sum(prompt.tokens + prompt.reply_tokens for _, _, prompt in batches) <= allowance:
            return batches
    return [batch for batch in batches if (allowance := allowance - batch[2].tokens - batch[2].reply_tokens) >= 0]


def _is_lost(line: ExaminedStatement, assignment: Assignment) -> bool:
    """No rewriting helps one that cites nothing."""
    return not assignment.among(line.written.findings)


def _batches(model: Model, assignment: Assignment, lines: list[ExaminedStatement]) -> list[Batch]:
    """One, unless the window is too small for it."""
    cited = assignment.among(n for line in lines for n in (line.kept or line.written).findings)
    shown = assignment.listing(cited, 10**6)
    items = [*shown.items, *(_item(number, line, shown) for number, line in enumerate(lines, 1))]
    reply_tokens = 2 * REWRITING + RULING * len(lines) + REWRITING * sum(map(is_refused, lines))
    prompt = Prompt("review", _REVIEW, assignment.request, Rulings, reply_tokens)
    if lines[1:] and sum(tokens(item) + 1 for item in items) > model.room(prompt):
        half = len(lines) // 2
        return _batches(model, assignment, lines[:half]) + _batches(model, assignment, lines[half:])
    # As one item, so that no statement is shown without its findings.
    return [(lines, shown, replace(prompt, items=["\n".join(items)]))]


def _item(number: int, line: ExaminedStatement, shown: Listing) -> str:
    statement = line.written if is_refused(line) else line.kept or line.written
    kind = "inference" if statement.kind == "inference" else "fact"
    if line.kept and line.kept.calculation:
        kind = f"by code, {clip(quoted(equation(line.kept.calculation)), LONGEST_EQUATION)}"
    cited = ", ".join(map(str, shown.numbers(statement.findings)))
    refusal = f"\n  The checker refused it: {quoted(line.problem)}" if is_refused(line) else ""
    about = f"{'cell, ' * bool(statement.row)}{kind}; findings {cited}"
    return f"Statement {number} ({about}): {quoted(line.written.wording)}{refusal}"
