"""A service that cannot be used just now."""

from datetime import datetime, timedelta

from ledger.records.base import Record

SHORTEST_PAUSE, LONGEST_PAUSE = timedelta(seconds=2), timedelta(minutes=2)


class Trouble(Record):
    """What one failed call says of its service."""

    service: str
    """A key that is the same in every worker."""
    name: str
    cause: str
    pause: float = 0
    """Seconds for which it must be left alone."""
    refused: bool = False
    """A wrong key or no credit. Someone must act, so no run waits for it."""


class Outage(Record):
    service: str
    name: str
    cause: str
    refused: bool
    since: datetime
    failed_at: datetime
    quiet_until: datetime
    """Before this it is not asked, whoever is waiting."""
    probe_at: datetime

    @classmethod
    def after(cls, trouble: Trouble, earlier: "Outage | None", now: datetime) -> "Outage":
        """The pause grows with the outage's age, so calls that fail together count as one."""
        quiet_until = now + timedelta(seconds=trouble.pause)
        if earlier and earlier.refused == trouble.refused:
            since, cause, quiet_until = earlier.since, earlier.cause, max(quiet_until, earlier.quiet_until)
        else:
            since, cause = now, trouble.cause
        backoff = min(max((now - since) / 2, SHORTEST_PAUSE), LONGEST_PAUSE)
        times = {"since": since, "failed_at": now, "quiet_until": quiet_until}
        facts = trouble.model_dump(exclude={"pause", "cause"})
        return cls(**facts, **times, cause=cause, probe_at=max(now + backoff, quiet_until))

    def outlasts(self, deadline: datetime) -> bool:
        """Whether it is known not to be back by then."""
        return self.failed_at >= deadline or self.quiet_until > deadline

    def may_be_probed(self, now: datetime, deadline: datetime) -> bool:
        """Whoever is about to give up has a last try."""
        return now >= self.probe_at or (now >= deadline and not self.outlasts(deadline))

    @property
    def brief(self) -> str:
        return f"{self.name}, {'refusing' if self.refused else 'away'} since {self.since.astimezone():%a %H:%M:%S}"

    def __str__(self) -> str:
        return f"{self.brief}: {self.cause}"
