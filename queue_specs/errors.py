"""Errors that are shown to a person as they are: each names the place, the cause and the remedy."""


class NightdeskError(Exception):
    """Something failed. The command exits with 1."""


class InputError(NightdeskError, ValueError):
    """An argument, a setting or a file is wrong. The command exits with 2."""


class PlanError(InputError):
    """A plan cannot be run as written."""


class IncompletePlanError(PlanError):
    """The file ends early, so its writer may only have paused."""
