"""What `run`, `resume` and `cancel` print."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nightdesk.cli.output import say, show, show_findings
from nightdesk.cli.progress import progress
from nightdesk.service import interventions, research
from nightdesk.service.plans import path_in_plan, rows_in_plan
from nightdesk.service.research import Delivery
from queue_specs.errors import InputError
from queue_specs.reader import names_a_plan_file
from worker.render.outcome import count

KEY_FINDINGS = 5


def run(
    arguments: Sequence[str],
    fields: dict[str, Any],
    *,
    output: Path | None,
    checkpoint: Path | None,
    resume: Path | None,
    mock: bool,
) -> int:
    if "documents" in fields:
        fields["documents"] = [path_in_plan(Path(path)) for path in fields["documents"]]
    if "rows" in fields:
        fields["rows"] = rows_in_plan(fields["rows"])
    from_files = any(map(names_a_plan_file, arguments))
    if resume:
        plans = [research.from_checkpoint(resume, fields)]
    elif not arguments:
        raise InputError(
            'Nothing to run. Give a question in quotes or a plan file: nightdesk run "Why is the sky blue?"'
        )
    elif not from_files:
        plans = [research.from_fields({"question": " ".join(arguments), **fields}, "the command", mock=mock)]
    elif stray := [argument for argument in arguments if not names_a_plan_file(argument)]:
        raise InputError(f"{stray[0]!r} is not a plan file. Give either files that end in .json, or one question.")
    else:
        plans = [plan for path in arguments for plan in research.from_file(Path(path), fields, mock=mock)]

    for line in research.announcements(plans):
        say(line)
    if sys.stderr.isatty() and not mock:
        research.fetch_models()
    with progress() as display:
        deliveries = research.run(plans, output=output, checkpoint=checkpoint, on_progress=display)
    if output or from_files:
        _summarise(deliveries)
    else:
        show(deliveries[0].result.report)
        say(_outcome(deliveries[0]))
    return _exit_code(deliveries)


def resume(names: Sequence[str], limits: Mapping[str, Any]) -> int:
    with progress() as display:
        deliveries = interventions.resume(names, limits, display)
    _summarise(deliveries)
    return _exit_code(deliveries)


def cancel(names: Sequence[str]) -> None:
    with progress() as display:
        cancellation = interventions.cancel(names, display)
    for name in cancellation.already_ended:
        say(f"{name} has already ended.")
    _summarise(cancellation.deliveries)


def _summarise(deliveries: Sequence[Delivery]) -> None:
    for delivery in deliveries:
        result = delivery.result
        findings = [f"{each.id}. {each.claim}\n   {each.evidence[0].url}" for each in result.findings[:KEY_FINDINGS]]
        findings = [result.summary] if result.matrix else findings
        warnings = [f"Warning: {warning}" for warning in result.warnings if warning != result.error]
        show_findings("\n".join(["", result.question, "", *findings, *warnings, "", _outcome(delivery)]))


def _outcome(delivery: Delivery) -> str:
    result = delivery.result
    read = sum(source.read for source in result.sources)
    counts = f"{count(len(result.findings), 'finding')} from {count(read, 'source')}"
    cause = f"\n{result.error}\nTo go on: nightdesk resume {result.slug}" if result.error else ""
    remarks = "".join(f" ({remark})" for remark in delivery.remarks)
    return f"{result.status}: {counts}.{cause}\nReport: {delivery.report_path}{remarks}"


def _exit_code(deliveries: Sequence[Delivery]) -> int:
    return int(any(delivery.result.status == "failed" for delivery in deliveries))
