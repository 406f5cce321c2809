"""Errors that are shown to a person as they are: each names the place, the cause and the remedy."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple


class Fault(NamedTuple):
    field: str
    """Empty if the fault is not in one field."""
    message: str


class NightdeskError(Exception):
    """Something failed. The command exits with 1."""


class InputError(NightdeskError, ValueError):
    """An argument, a setting or a file is wrong. The command exits with 2."""


class NotFoundError(InputError):
    """Nothing has the name that was given."""


class ConflictError(InputError):
    """It cannot be done as things stand: a run has not ended, or has ended already."""


class PlanError(InputError):
    """A plan cannot be run as written."""

    def __init__(self, message: str, faults: Sequence[Fault] = ()) -> None:
        super().__init__(message)
        self.faults = list(faults) or [Fault("", message)]


class IncompletePlanError(PlanError):
    """The file ends early, so its writer may only have paused."""


@contextmanager
def about_field(field: str) -> Iterator[None]:
    """A `PlanError` from inside that names no field is this one's."""
    try:
        yield
    except PlanError as error:
        error.faults = [Fault(fault.field or field, fault.message) for fault in error.faults]
        raise
