"""What a run did not read, in words for the report, the digest and the evening before."""

from collections.abc import Iterator
from typing import get_args

from ledger.records.dossier import Dossier
from ledger.records.report import ReportUnread, ReportUnreadCounts, ReportUnreadGroup
from ledger.records.sources import Fetch, Source
from ledger.records.unread import Extent, Omission, Unread, UnreadGroup
from worker.render.escaping import shorten
from worker.render.links import source_url

NAMED = 3
"""Files or pages that a line names."""
MOST_LINES = 8
_EXTENTS: dict[Extent, str] = {
    "not_read": "not read",
    "read_in_part": "read only in part",
    "encoding_guessed": "read with a guessed encoding",
}


def published(files: Unread, pages: Unread) -> ReportUnread:
    """What is most likely to matter comes first: the user's own documents, then pages, then pictures and the like."""
    groups = [(group, True) for group in files.groups] + [(group, False) for group in pages.groups]
    groups.sort(key=lambda it: (it[0].is_routine, not it[1], get_args(Extent).index(it[0].extent), -it[0].count))
    return ReportUnread(
        files=ReportUnreadCounts(**files.counts),
        pages=ReportUnreadCounts(**pages.counts),
        groups=[_published_group(group, local=local) for group, local in groups],
    )


def unread_in(dossier: Dossier) -> ReportUnread:
    return published(dossier.unread_files, unread_pages(dossier))


def unread_pages(dossier: Dossier) -> Unread:
    stopped = bool(dossier.stop_reason or dossier.error)
    return Unread.of(each for source in dossier.sources if not source.local for each in _omissions(source, stopped))


def in_brief(unread: ReportUnread) -> ReportUnread:
    """No more than its lines show."""
    groups = [group.model_copy(update={"names": group.names[:NAMED]}) for group in unread.groups[:MOST_LINES]]
    return unread.model_copy(update={"groups": groups})


def tally(unread: ReportUnread) -> str:
    """As in "2 files and 1 page not read, 1 file read only in part"."""
    parts = []
    for extent, words in _EXTENTS.items():
        files, pages = getattr(unread.files, extent), getattr(unread.pages, extent)
        if counted := [_counted(number, local=local) for number, local in ((files, True), (pages, False)) if number]:
            parts.append(f"{' and '.join(counted)} {words}")
    return ", ".join(parts)


def line(group: ReportUnreadGroup) -> str:
    names = [shorten(name, 120) for name in group.names[:NAMED]]
    more = f" and {group.count - len(names):,} more" if group.count > len(names) else ""
    what = f"{_counted(group.count, local=group.local)} {_EXTENTS[group.extent]}"
    named = f" ({', '.join(names)}{more})" if names else ""
    return f"{what}{named}: {shorten(group.cause, 300)}. {group.remedy[:1].upper()}{group.remedy[1:]}."


def lines(unread: ReportUnread) -> list[str]:
    more = len(unread.groups) - MOST_LINES
    return [*map(line, unread.groups[:MOST_LINES]), *([f"Further causes: {more}."] if more > 0 else [])]


def warning(files: Unread) -> str:
    """For the top of a report, since the answer may lie in a document that its reader believes was read."""
    serious = [group for group in files.groups if not group.is_routine]
    if not serious:
        return ""
    routine = sum(group.count for group in files.groups if group.is_routine)
    counts = files.counts | {"not_read": files.counts.get("not_read", 0) - routine}
    first = min(serious, key=lambda group: get_args(Extent).index(group.extent)).items[0]
    example = "such as " * (sum(counts.values()) > 1) + shorten(str(first), 300)
    counted, aside = tally(ReportUnread(files=ReportUnreadCounts(**counts))), ", other files aside" * bool(routine)
    return f"Among the plan's documents{aside}: {counted} ({example})."


def _counted(number: int, *, local: bool) -> str:
    return f"{number:,} {'file' if local else 'page'}{'s' * (number != 1)}"


def _published_group(group: UnreadGroup, *, local: bool) -> ReportUnreadGroup:
    names = list(dict.fromkeys(item.name for item in group.items))
    return ReportUnreadGroup(**group.model_dump(exclude={"items", "unlisted"}), local=local, names=names)


def _omissions(source: Source, stopped: bool) -> Iterator[Omission]:
    """None for a page that the plan's dates or domains rule out, or that is another source under a second address."""
    url = source_url(source)
    if source.state == "chosen" or (source.state == "failed" and not source.fetch):
        cause = source.reason or "the run ended before it was read"
        remedy = "resume the run" if stopped else "to have a page waited for, name it in the plan's urls"
        yield Omission(url, "left_behind", cause, remedy)
    elif source.state == "failed" and source.fetch and source.fetch.error:
        yield Omission(url, "unavailable", source.fetch.error, _remedy(source.fetch))
    elif source.state == "read":
        yield from (Omission.of(url, notice, read=True) for notice in source.notices)
    elif source.state == "failed":
        yield from (Omission.of(url, notice) for notice in source.notices if notice.whole and not notice.part)


def _remedy(fetch: Fetch) -> str:
    if fetch.failure == "run_out_of_time":
        return "raise time_limit"
    if fetch.outage:
        return "run the plan again later"
    if fetch.status in (404, 410):
        return "if a page has moved, name its new address in the plan's urls"
    return "if a browser shows the page, save it from there and name that file"
