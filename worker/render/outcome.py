"""What a reader must be told before the findings: why a run ended as it did, and what to do about it."""

from datetime import UTC, datetime
from typing import Literal

from ledger.records.dossier import Dossier
from ledger.records.report import FinalReport
from ledger.records.sources import Source
from worker.language.detection import detect
from worker.render import unread
from worker.render.labels import report_language

MOCK = "Mock run: this report was made from built-in sample documents, with no network. It is not real research."
STOPS = {
    "cancelled": ("The run was cancelled before it finished.", "Go on with"),
    "time_limit": ("The time limit cut the research short.", "Raise time_limit, or go on with"),
    "token_limit": ("The token limit cut the research short.", "Raise token_limit, or go on with"),
    "cost_limit": ("The cost limit cut the research short.", "Raise cost_limit, or go on with"),
    "night_window": ("The night's window closed before the research was done.", "Go on with"),
    "night_cap": ("The night's spending cap was reached before the research was done.", "Go on with"),
}
OUTAGE = "A service was down or could not be used, so the research is thinner than the plan asked."


def next_night(held_for: str | None, until: datetime) -> str:
    """What a queued run waits for."""
    why = "the window is closed" if held_for == "night_window" else "too little is left under the cap"
    return f"the next night, from {until.astimezone():%a %H:%M} ({why})"


def perhaps_more(uncertain_cost: float) -> str:
    """What follows a cost."""
    return f", and up to USD {uncertain_cost:.4f} for calls whose reply never came" if uncertain_cost else ""


def cause(dossier: Dossier) -> str:
    """Empty for a complete run."""
    if dossier.status == "failed":
        return dossier.error
    if dossier.stop_reason:
        return STOPS[dossier.stop_reason][0]
    if dossier.outage and dossier.matrix:
        return "Some of the table's work failed, and its cells say so."
    if dossier.outage:
        return OUTAGE
    return "" if dossier.findings else _why_nothing(dossier.sources, len(dossier.checked))


def remedy(report: FinalReport) -> tuple[str, str]:
    """Advice, and the command that it ends with, if any."""
    resume = f"nightdesk resume {report.slug or report.run_id}"
    if report.status == "failed" or (report.matrix and report.status == "partial" and not report.stop_reason):
        return "Once the cause is mended, go on with", resume
    if report.stop_reason:
        return STOPS[report.stop_reason][1], resume
    if report.status == "partial":
        return "Once it is back, go on with", resume
    if report.findings:
        return "", ""
    return "Reword the question, or add keywords, urls, documents or providers; provenance.md lists what was tried.", ""


def notes(dossier: Dossier) -> list[str]:
    """The run's warnings, and those that only the writer knows."""
    quoted = " ".join(finding.claim for finding in dossier.findings if finding.author == "source")
    extra = list(filter(None, [unread.warning(dossier.unread_files)]))
    is_written = dossier.review and dossier.review.draft.parts
    if dossier.plan.instructions and dossier.findings and not is_written:
        why = "a matrix has no written text" if dossier.matrix else "that takes a language model"
        extra.append(f"The plan's instructions were not followed: {why}.")
    if (
        quoted
        and not is_written
        and dossier.plan.language
        and report_language(dossier.plan, dossier.language) != detect(quoted, dossier.language)
    ):
        extra.append(
            f"The plan asks for a report in {dossier.plan.language}, but quotes are never translated: "
            "they stand in their sources' language."
        )
    if dossier.error and dossier.status != "failed":
        extra.append(dossier.error)
    return [warning for warning in dict.fromkeys([*dossier.warnings, *extra]) if warning != cause(dossier)]


def in_utc(moment: datetime | None, precision: Literal["minutes", "seconds"] = "minutes") -> str:
    if not moment:
        return "at an unknown time"
    return f"{moment.astimezone(UTC).replace(tzinfo=None).isoformat(' ', precision)} UTC"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _why_nothing(sources: list[Source], claims: int) -> str:
    read = sum(source.state == "read" for source in sources)
    failed = sum(source.state == "failed" for source in sources)
    if claims:
        return f"No claim passed its checks ({claims} tried); review.md says why."
    if read:
        return f"Nothing in the {count(read, 'source')} read bears on the question."
    if failed:
        return f"No source could be read ({failed} tried)."
    return "The searches found nothing to read."
