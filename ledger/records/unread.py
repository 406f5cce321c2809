"""Files and pages that were not read, or not for sure, grouped by what can be done about them."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from ledger.records.base import Record
from ledger.records.snapshots import NoticeKind, ReadingNotice

Extent = Literal["not_read", "read_in_part", "encoding_guessed"]
UnreadKind = NoticeKind | Literal["other_kind", "own_output", "left_behind"]
MOST_LISTED = 200
"""Of one group. The dossier is saved often, so thousands are only counted."""
MOST_CAUSES = 3


class Omission(NamedTuple):
    name: str
    """A local path or a URL."""
    kind: UnreadKind
    cause: str
    remedy: str
    extent: Extent = "not_read"
    part: str = ""
    """The attachment or member that it concerns."""

    @classmethod
    def of(cls, name: str, notice: ReadingNotice, *, read: bool = False) -> "Omission":
        """`read` says that the file or page gave a text all the same."""
        in_doubt: Extent = "encoding_guessed" if notice.kind == "encoding_guessed" else "read_in_part"
        return cls(name, notice.kind, notice.cause, notice.remedy, in_doubt if read else "not_read", notice.part)


class UnreadItem(Record):
    name: str
    cause: str
    part: str = ""

    def covers(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self.name}/")

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.name, self.part, self.cause]))


class UnreadGroup(Record):
    extent: Extent
    kind: UnreadKind
    cause: str
    """The commonest causes, with how often each was met if they differ."""
    remedy: str
    count: int
    """Of files or pages."""
    items: list[UnreadItem]
    unlisted: int = 0
    """Items beyond `MOST_LISTED`."""

    @property
    def is_routine(self) -> bool:
        """Nearly every folder has some pictures or programs, and nobody expects them to be read."""
        return self.kind in ("other_kind", "own_output")


class Unread(Record):
    groups: list[UnreadGroup] = []
    counts: dict[Extent, int] = {}
    """A file or page counts once, in however many groups it is."""

    @classmethod
    def of(cls, omissions: Iterable[Omission]) -> "Unread":
        grouped: dict[tuple[Extent, UnreadKind, str], list[Omission]] = {}
        names: dict[Extent, set[str]] = {}
        for each in dict.fromkeys(omissions):
            grouped.setdefault((each.extent, each.kind, each.remedy), []).append(each)
            names.setdefault(each.extent, set()).add(each.name)
        return cls(groups=list(map(_group, grouped.values())), counts={key: len(names[key]) for key in names})

    def __add__(self, other: "Unread") -> "Unread":
        """Of different files."""
        return Unread(groups=self.groups + other.groups, counts=Counter(self.counts) + Counter(other.counts))


def _group(alike: list[Omission]) -> UnreadGroup:
    first, causes = alike[0], Counter(each.cause for each in alike)
    # A reader must not take an attachment's fault for that of the whole file.
    only = f"{first.part}: {first.cause}" if first.part and not alike[1:] else first.cause
    commonest = [f"{cause} ({times:,})" for cause, times in causes.most_common(MOST_CAUSES)]
    return UnreadGroup(
        extent=first.extent,
        kind=first.kind,
        cause="; ".join(commonest + ["and others"] * (len(causes) > MOST_CAUSES)) if commonest[1:] else only,
        remedy=first.remedy,
        count=len({each.name for each in alike}),
        items=[UnreadItem(name=each.name, cause=each.cause, part=each.part) for each in alike[:MOST_LISTED]],
        unlisted=len(alike[MOST_LISTED:]),
    )
