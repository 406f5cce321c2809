"""How the request, pages and findings are put before a language model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ledger.records.briefs import Excerpt, Outline, QuoteForm
from ledger.records.findings import Finding
from ledger.records.sources import Source, SourcesById
from queue_specs.plan import Plan
from worker.models.chat.prompts import clip, quoted, tokens
from worker.pipeline.select.origins import Origin
from worker.render.escaping import shorten

LONGEST_HEADING, LONGEST_QUESTION, SHORTEST_FINDING, LONGEST_CODE = 50, 700, 45, 300
"""In tokens."""
_MARKS: dict[QuoteForm, str] = {"prose": "", "list": "- ", "steps": "(step) ", "code": "(code) ", "table": "(row) "}


def request_of(plan: Plan, outline: Outline, parts: Sequence[str] = ()) -> str:
    framing = outline.framing
    lines = [f"Question: {clip(quoted(plan.question), LONGEST_QUESTION)}"]
    lines += [f"As of: {framing.as_of}"] if framing.as_of else []
    lines += [f"The asker's premise: {quoted(each)}" for each in framing.premises]
    is_whole = list(parts) == [plan.question]
    lines += [f"Part {n}: {'the question' if is_whole else clip(quoted(x), 80)}" for n, x in enumerate(parts, 1)]
    return "\n".join(lines)


def excerpt_text(
    excerpt: Excerpt, source: Source, origin: Origin, first_number: int = 1, after: int | None = None
) -> str:
    """`after` is the offset in this page of the block that was shown last, if one was."""
    dated = origin.dated(excerpt.blocks[0][0])
    goes_on = after is not None and origin.dated(after) == dated
    lines, last = (["…"], origin.context(after or 0)) if goes_on else ([_document(source, dated)], [])
    for number, (start, end, form) in enumerate(excerpt.blocks, first_number):
        if (context := origin.context(start)) != last:
            lines += _headings(source, context, last)
        lines.append(f"[{number}] {_MARKS[form]}{_shown(origin.page.text[start:end], form)}")
        last = context
    return "\n".join(lines)


@dataclass(frozen=True)
class Listing:
    """Findings under numbers of the prompt's own, so that the same findings always give the same prompt."""

    findings: list[Finding]
    items: list[str]

    def ids(self, numbers: Sequence[int]) -> list[int]:
        return [self.findings[n - 1].id for n in dict.fromkeys(numbers) if 1 <= n <= len(self.findings)]

    def numbers(self, ids: Sequence[int]) -> list[int]:
        return [number for number, finding in enumerate(self.findings, 1) if finding.id in ids]


def listing(
    findings: Sequence[Finding],
    sources: SourcesById,
    room: int,
    *,
    abridged: bool = False,
    remarks: Mapping[int, str] | None = None,
    disputes: Sequence[tuple[int, int]] = (),
) -> Listing:
    """The first findings that fit the room, in their documents' order. `abridged` shortens them to show more."""

    def listed(chosen: Sequence[Finding], longest: int) -> Listing:
        ordered = sorted(chosen, key=lambda each: (sources[each.evidence[0].source].url, each.evidence[0].start))
        numbers, items, last = {each.id: n for n, each in enumerate(ordered, 1)}, [], None
        dates = {x.source: x.dated for each in reversed(ordered) for x in each.evidence[:1] if x.dated}
        document = (0, "")
        for number, finding in enumerate(ordered, 1):
            evidence = finding.evidence[0]
            source = sources[evidence.source]
            dated = evidence.dated or dates.get(source.id) or str(source.published or "")
            is_same, document = document == (source.id, dated), (source.id, dated)
            lines = [] if is_same else [_document(source, dated)]
            lines += _headings(source, evidence.context, last.context if last and is_same else [])
            rivals = sorted(numbers.get(sum(pair) - finding.id, 0) for pair in disputes if finding.id in pair)
            notes = [(remarks or {}).get(finding.id, ""), *(f"may conflict with finding {n}" for n in rivals if n)]
            text = f"[{number}] {_MARKS[evidence.form]}{_shown(evidence.quote, evidence.form, longest)}"
            items.append("\n".join([*lines, text + "".join(f" ({quoted(note)})" for note in notes if note)]))
            last = evidence
        return Listing(ordered, items)

    chosen, longest = list(findings), room
    while True:
        made = listed(chosen, longest)
        if (size := sum(tokens(item) + 1 for item in made.items)) <= room or len(chosen) <= 1:
            return made
        if abridged and longest > SHORTEST_FINDING:
            longest = max(SHORTEST_FINDING, min(int(0.8 * longest), 200))
        else:
            chosen = chosen[: max(1, min(len(chosen) - 1, int(len(chosen) * (1 + room / size) / 2)))]


def _shown(text: str, form: QuoteForm, longest: int = 10**6) -> str:
    """A paragraph says first what it is about. A long listing of code is shown in part, and quoted whole."""
    line = quoted(text)
    return shorten(line, len(line) * min(longest, LONGEST_CODE if form == "code" else longest) // max(1, tokens(line)))


def _document(source: Source, dated: str) -> str:
    facts = [source.url if source.local else source.site, source.title, dated and f"dated {dated}"]
    facts += ["RETRACTED"] if source.retracted else []
    return f"# {'; '.join(clip(quoted(each), LONGEST_HEADING) for each in dict.fromkeys(facts) if each)}"


def _headings(source: Source, context: list[str], before: list[str]) -> list[str]:
    """Those that are new since the block before."""
    own = [each for each in context if each not in (source.url, source.title)]
    new = [each for each in own if each not in before] or (own[-1:] or [source.title]) * (context != before != [])
    return [f"## {' > '.join(clip(quoted(each), LONGEST_HEADING) for each in new)}"] if new else []
