"""`changes.md`, and the same in a line or for a terminal."""

from collections.abc import Iterator

from ledger.records.changes import ChangeTally
from ledger.records.report import (
    ChangedAnswer,
    ChangedQuote,
    Changes,
    ComparedRun,
    DatedQuote,
    Difference,
    MissingQuote,
)
from worker.render.escaping import bullets, code, document, md, one_line, section, shorten, table
from worker.render.outcome import MOCK, count, in_utc

HIGHLIGHTS, HIGHLIGHT = 3, 240
FIRST = "This run is the baseline: later runs will be compared with it."
HEADINGS = {
    "answers": "The answer changed",
    "changed": "Changed",
    "withdrawn": "No longer said",
    "gone": "Source gone",
    "contradictions": "New contradictions",
    "new": "New findings",
    "unchecked": "Could not be checked",
    "reworded": "Reworded, and not counted as changes",
}


def tally(changes: Changes) -> ChangeTally:
    lines = ["Answer: " * (not each.row) + answer_change(each) for each in changes.answers]
    lines += [f"{differences_text(pair.differences)}: “{pair.new.quote}”" for pair in changes.changed]
    lines += [f"No longer said: “{each.old.quote}”" for each in changes.withdrawn]
    lines += [f"Source gone: {url}" for url in dict.fromkeys(each.old.url for each in changes.gone)]
    lines += [f"New contradiction: {pair.reason}" for pair in changes.contradictions]
    lines += [f"New: “{finding.evidence[0].quote}”" for finding in changes.new]
    return ChangeTally(
        baseline=changes.baseline.run_id if changes.baseline else None,
        unchanged=changes.unchanged,
        cells=sum(bool(each.row) for each in changes.answers),
        highlights=[shorten(line, HIGHLIGHT) for line in lines[:HIGHLIGHTS]],
        **{name: len(getattr(changes, name)) for name in HEADINGS if name != "reworded"},
    )


def headline(counts: ChangeTally) -> str:
    """It never says "no change" of what could not be checked."""
    if not counts.baseline:
        return FIRST
    parts = [
        counts.answers and (f"{count(counts.cells, 'cell')} changed" if counts.cells else "The answer changed"),
        counts.changed and f"{count(counts.changed, 'finding')} changed",
        counts.withdrawn and f"{counts.withdrawn} no longer said",
        counts.gone and f"{counts.gone} whose source is gone",
        counts.contradictions and count(counts.contradictions, "new contradiction"),
        counts.new and count(counts.new, "new finding"),
    ]
    doubt = f" {count(counts.unchecked, 'quote')} could not be checked." if counts.unchecked else ""
    if counts.total:
        return f"{', '.join(str(part) for part in parts if part)}.{doubt}"
    if counts.unchecked:
        return f"No change in what could be checked.{doubt}" if counts.unchanged else "Nothing could be checked."
    return "No change."


def markdown(changes: Changes, *, reworded: bool = False) -> str:
    blocks = {
        "answers": [section(f"**{md(answer_change(x))}**", bullets(map(_quoted, x.evidence))) for x in changes.answers],
        "changed": list(map(_side_by_side, changes.changed)),
        "withdrawn": [bullets(map(_missing, changes.withdrawn))],
        "gone": [bullets(map(_missing, changes.gone))],
        "contradictions": [
            section(f"⚠️ {md(pair.reason)}", bullets(map(_quoted, pair.sides))) for pair in changes.contradictions
        ],
        "new": [bullets("  \n  ".join(map(_quoted, finding.evidence)) for finding in changes.new)],
        "unchecked": [bullets(f"{_source(each.old)}: {md(why)}" for each, why in _unchecked(changes))],
        "reworded": list(map(_side_by_side, changes.reworded)) if reworded else [],
    }
    return document(
        f"# Changes: {md(changes.run.question)}",
        f"**{headline(tally(changes))}**",
        *map(md, _notes(changes)),
        *(section(f"## {heading}", *blocks[name]) for name, heading in HEADINGS.items()),
        "" if reworded or not changes.reworded else f"To see the rewordings: {code(_command(changes))}",
    )


def text(changes: Changes, *, reworded: bool = False) -> str:
    """For a terminal."""

    def quoted(quote: DatedQuote, label: str = "", *, old: bool = False) -> str:
        origin = f"{one_line(quote.url)}, {_details(quote, old=old)}"
        return f"{label}“{one_line(quote.quote)}”\n{' ' * len(label)}  {origin}"

    def pair(each: ChangedQuote) -> str:
        lines = [differences_text(each.differences), quoted(each.old, "old: ", old=True), quoted(each.new, "new: ")]
        return "\n  ".join(filter(None, lines))

    blocks = {
        "answers": ["\n  ".join([answer_change(each), *map(quoted, each.evidence)]) for each in changes.answers],
        "changed": list(map(pair, changes.changed)),
        "withdrawn": [f"{quoted(each.old, old=True)}\n  {_why(each)}" for each in changes.withdrawn],
        "gone": [f"{quoted(each.old, old=True)}\n  {_why(each)}" for each in changes.gone],
        "contradictions": ["\n  ".join([one_line(e.reason), *map(quoted, e.sides)]) for e in changes.contradictions],
        "new": ["\n  ".join(map(quoted, finding.evidence)) for finding in changes.new],
        "unchecked": [one_line(f"{each.old.url}: {why}") for each, why in _unchecked(changes)],
        "reworded": list(map(pair, changes.reworded)) if reworded else [],
    }
    parts = ["\n".join(map(one_line, [changes.run.question, headline(tally(changes)), *_notes(changes)]))]
    for name, heading in HEADINGS.items():
        parts += [heading.upper(), *(f"- {block}" for block in blocks[name])] if blocks[name] else []
    return "\n\n".join(parts)


def answer_change(change: ChangedAnswer) -> str:
    sides = ((change.old, change.old_state), (change.new, change.new_state))
    told = " → ".join(" / ".join(values) or state.replace("_", " ") for values, state in sides)
    return one_line(f"{change.subject}: {told}" if change.subject else told)


def _notes(changes: Changes) -> Iterator[str]:
    baseline, run = changes.baseline, changes.run
    if run.mock or (baseline and baseline.mock):
        yield MOCK
    if not baseline:
        if run.status in ("partial", "cancelled"):
            yield "It did not finish its research, so the next run may start afresh."
        return
    reworded = f", {len(changes.reworded)} in other words" if changes.reworded else ""
    standing = f"{count(changes.unchanged, 'earlier quote still stands', 'earlier quotes still stand')}{reworded}."
    yield f"From {_named(baseline)} to {_named(run)}. {standing}"
    yield from cautions(baseline, run)


def cautions(baseline: ComparedRun, run: ComparedRun) -> Iterator[str]:
    if baseline.question != run.question:
        yield f"The first of these runs asked another question: {baseline.question}"
    if baseline.status not in ("complete", "no_evidence"):
        yield f"The first of these runs is {baseline.status}, so what is new here may only have been missed then."
    if run.status not in ("complete", "no_evidence"):
        yield f"The second of these runs is {run.status}, so it may have missed new findings."


def _named(run: ComparedRun) -> str:
    return f"run {run.run_id[:8]} ({run.slug}, {in_utc(run.started_at)})"


def _command(changes: Changes) -> str:
    return (
        f"nightdesk diff {changes.baseline.run_id[:8] if changes.baseline else ''} {changes.run.run_id[:8]} --reworded"
    )


def differences_text(differences: list[Difference]) -> str:
    return one_line("; ".join(f"{each.old or '(none)'} → {each.new or '(none)'}" for each in differences))


def _side_by_side(pair: ChangedQuote) -> str:
    rows = [[f"“{md(each.quote)}”" for each in (pair.old, pair.new)], [_origin(pair.old, old=True), _origin(pair.new)]]
    title = shorten(differences_text(pair.differences) or pair.new.title or pair.new.url, 160)
    return section(f"### {md(title)}", table(["Old", "New"], rows))


def _missing(missing: MissingQuote) -> str:
    return f"{_quoted(missing.old, old=True)}  \n  {md(_why(missing))}"


def _why(missing: MissingQuote) -> str:
    return one_line(f"Checked {in_utc(missing.checked_at)}: {missing.reason}.")


def _unchecked(changes: Changes) -> list[tuple[MissingQuote, str]]:
    """One line for each source."""
    by_source: dict[str, list[MissingQuote]] = {}
    for each in changes.unchecked:
        by_source.setdefault(each.old.url, []).append(each)
    return [
        (first, f"{first.reason} ({count(1 + len(rest), 'quote')}, last seen {in_utc(first.old.fetched_at)})")
        for first, *rest in by_source.values()
    ]


def _quoted(quote: DatedQuote, *, old: bool = False) -> str:
    return f"“{md(quote.quote)}” – {_origin(quote, old=old)}"


def _origin(quote: DatedQuote, *, old: bool = False) -> str:
    under = f" › {md(quote.heading)}" if quote.heading and quote.heading != quote.title else ""
    return f"{_source(quote)}{under}, {_details(quote, old=old)}"


def _source(quote: DatedQuote) -> str:
    address = code(quote.url)
    return (
        f"[{md(quote.title) or address}]({quote.link})" + f", {address}" * bool(quote.title) if quote.link else address
    )


def _details(quote: DatedQuote, *, old: bool) -> str:
    """An old quote's number is that of the earlier report, and means another finding in this one."""
    read = f"{'read' if quote.local else 'fetched'} {in_utc(quote.fetched_at)}"
    page, finding = (
        f"p. {quote.page}" if quote.page else "",
        f"{'then ' * old}#{quote.finding}" if quote.finding else "",
    )
    return ", ".join(filter(None, [page, read, finding]))
