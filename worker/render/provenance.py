"""`provenance.md`: how a report came about, and all that was tried."""

from collections import Counter

from ledger.records.briefs import Query
from ledger.records.dossier import Dossier
from ledger.records.findings import Finding
from ledger.records.lifecycle import Setup
from ledger.records.sources import SearchResult, Source
from ledger.records.unread import UnreadGroup
from queue_specs.plan import Plan
from worker.render import final, outcome
from worker.render.escaping import bullets, code, document, md, section, table
from worker.render.links import source_url
from worker.render.outcome import count, in_utc


def provenance(dossier: Dossier) -> str:
    searches = {search.query: search for search in dossier.searches}
    numbers = final.source_numbers(dossier.analysis)
    read = sorted((s for s in dossier.sources if s.state == "read"), key=lambda s: numbers.get(s.id, len(numbers) + 1))
    citing: dict[int, list[Finding]] = {}
    for finding in dossier.findings:
        for source_id in {evidence.source for evidence in finding.evidence}:
            citing.setdefault(source_id, []).append(finding)
    described = [_source(each, numbers.get(each.id), citing.get(each.id, []), dossier.checked) for each in read]
    cycles = [
        [each.cycle, each.new_findings, each.contradictions, each.decision, md(each.reason)]
        for each in dossier.reflections
    ]
    queries = [
        [query.cycle, md(query.dimension), md(query.purpose), md(query.text), _result(query, searches.get(query.id))]
        for query in dossier.queries
    ]
    files = [line for group in dossier.unread_files.groups for line in _unread_files(group)]
    skipped = [*_unread(dossier.sources), *map(md, [*files, *dossier.skipped])]
    return document(
        f"# Provenance: {md(dossier.plan.question)}",
        mock_label(dossier.setup),
        bullets(_facts(dossier)),
        section("## Warnings", bullets(map(md, outcome.notes(dossier)))),
        section("## Settings", settings(dossier.plan)),
        section("## Cycles", table(["Cycle", "New findings", "Contradictions", "Decision", "Why"], cycles)),
        section("## Queries", table(["Cycle", "Dimension", "Purpose", "Query", "Result"], queries) or "None was made."),
        section("## Sources read", bullets(described) or "None."),
        section("## Skipped", bullets(skipped) or "Nothing."),
    )


def mock_label(setup: Setup) -> str:
    return f"> **{outcome.MOCK}**" if setup.mock else ""


def settings(plan: Plan) -> str:
    values = plan.published().model_dump(mode="json", exclude={"question", "dimensions"})
    values["dimensions"] = [each.dimension for each in plan.dimensions]
    values["columns"] = [each.name for each in plan.columns]
    rows = [[f"`{name}`", md(_setting(value))] for name, value in values.items() if value is not None and value != []]
    return table(["Setting", "Value"], rows)


def _setting(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _facts(dossier: Dossier) -> list[str]:
    setup, usage, cause = dossier.setup, dossier.usage, outcome.cause(dossier)
    checked = dossier.findings if dossier.matrix else dossier.checked
    judged = (check for f in checked if (check := f.checks.get("support")) and check.result != "skipped")
    passed = sum(finding.passed for finding in checked)
    batched = count(usage.batched_calls, "call")
    facts = {
        "Run": f"{code(dossier.run_id)} ({code(dossier.slug)})",
        "Status": f"{dossier.status}. {md(cause)}" if cause else dossier.status,
        "Started": in_utc(dossier.started_at, "seconds"),
        "Finished": f"{in_utc(dossier.finished_at, 'seconds')}, after {dossier.worked_seconds:.1f} working seconds",
        "Model": f"{code(setup.model)} at {code(setup.endpoint or '')}" if setup.model else "none (local engine)",
        "Search providers": md(", ".join(setup.providers)) or "none",
        "Model calls": f"{usage.model_calls}, and {usage.cached_calls} answered from the cache",
        "Tokens": f"{usage.prompt_tokens:,} prompt, {usage.completion_tokens:,} completion",
        "Cost": f"USD {usage.cost:.4f}" + outcome.perhaps_more(usage.uncertain_cost),
        **(
            {"Batch API": f"{batched}, which saved USD {usage.saving:.4f}"}
            if usage.batched_calls or usage.saving
            else {}
        ),
        "Claims": f"{len(checked)} checked, {passed} passed, {len(dossier.findings)} reported after merging",
        "Judge of support": md(", ".join(sorted({check.judge for check in judged} - {""}))) or "none ran",
        "Judge of the draft": md(dossier.review.judge) if dossier.review else "none ran",
    }
    return [f"**{name}:** {value}" for name, value in facts.items()]


def _result(query: Query, search: SearchResult | None) -> str:
    if not search:
        return "not searched"
    answered = f"{count(search.hits, 'hit')} from {md(', '.join(search.providers))}" if search.providers else ""
    failed = f"failed: {md(search.error)}" if search.error else ""
    private = "kept from the web" if query.private else ""
    return "; ".join(filter(None, [answered or failed or count(search.hits, "hit"), answered and failed, private]))


def _source(source: Source, number: int | None, cited: list[Finding], checked: list[Finding]) -> str:
    about = [source.type.replace("_", " "), f"reliability {source.reliability:.2f}"]
    about += [f"published {source.published}"] if source.published else []
    about += [f"fetched {in_utc(source.fetch.fetched_at, 'seconds')}"] if source.fetch else []
    about += ["rendered in a browser"] if source.fetch and source.fetch.rendered else []
    about += [f"fetched again: {source.refetch_result}"] if source.refetch_result else []
    about += ["retracted"] if source.retracted else []
    lines = [f"{f'[{number}] ' if number else ''}{code(source_url(source))} {md(source.title)}".rstrip()]
    lines += [", ".join(about), f"SHA-256 {code(source.snapshot or 'none')}"]
    if cited:
        lines.append(f"findings {', '.join(f'#{finding.id}' for finding in cited)}")
        checks = [final.all_checks(finding) for finding in cited]
        for name in checks[0]:
            results = Counter(
                check.result if check.result == "passed" else f"{check.result} ({check.reason})"
                for check in (each[name] for each in checks)
            )
            lines.append(f"{name}: {md('; '.join(f'{times} {result}' for result, times in results.items()))}")
    if failed := sum(not f.passed and any(e.source == source.id for e in f.evidence) for f in checked):
        lines.append(f"{count(failed, 'claim')} failed a check; see review.md")
    return "\n  - ".join(lines)


def _unread_files(group: UnreadGroup) -> list[str]:
    in_part = " (the rest was read)" if group.extent == "read_in_part" else ""
    more = [f"{group.unlisted:,} more like the last"] if group.unlisted else []
    return [*(f"{item}{in_part}; {group.remedy}" for item in group.items), *more]


def _unread(sources: list[Source]) -> list[str]:
    unread = [source for source in sources if source.state != "read"]
    explained = [source for source in unread if source.reason or source.state != "candidate"]
    items = [f"{code(source_url(s))}: {md(s.reason) or 'the run ended before it was read'}" for s in explained]
    items += [f"{code(source_url(s))}: {md(str(each))}" for s in sources if s.state == "read" for each in s.notices]
    if rest := len(unread) - len(explained):
        items.append(f"{count(rest, 'further search result')}: found, but not chosen for reading")
    return items
