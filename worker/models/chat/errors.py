"""Why a model gave no answer. A message may reach the report, so only `detail` holds a server's own words."""

from ledger.records.lifecycle import StopReason


class ModelError(Exception):
    """The local engine takes the step."""

    may_be_billed = False
    """The server may have worked on the request, though no reply says what that cost."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(cause)
        self.detail = detail

    @property
    def described(self) -> str:
        return ": ".join(filter(None, [str(self), self.detail]))

    @property
    def final_cause(self) -> str:
        """Empty if asking again in other words may help."""
        return str(self)


class UnavailableError(ModelError):
    """No call can succeed until someone acts, so none is tried for a while: a wrong key, no credit, no such model."""


class OutageError(ModelError):
    """The server is away or throttling, and the run has waited for it long enough."""

    def __init__(self, cause: str, detail: str = "", throttled: bool = False) -> None:
        super().__init__(cause, detail)
        self.throttled = throttled


class RetryableError(ModelError):
    def __init__(self, cause: str, detail: str = "", retry_after: float | None = None, throttled: bool = False) -> None:
        super().__init__(cause, detail)
        self.retry_after, self.throttled = retry_after, throttled


class BrokenOffError(RetryableError):
    may_be_billed = True

    def __init__(self, detail: str = "") -> None:
        super().__init__("its reply broke off", detail)


class CacheFullError(RetryableError):
    """The calls that were open together filled the memory that they share. That says nothing of the window."""

    def __init__(self, detail: str = "") -> None:
        super().__init__("its cache was full", detail)


class TimedOutError(RetryableError):
    may_be_billed = True


class RejectedError(ModelError):
    """The server did not accept the request as it was written."""


class TooLongError(ModelError):
    def __init__(self, detail: str = "", window: int | None = None) -> None:
        super().__init__("the prompt was too long for its context window", detail)
        self.window = window


class BadReplyError(ModelError):
    """The reply was paid for but is of no use. Asking again in other words may help."""

    final_cause = ""


class LimitError(ModelError):
    """The run may not make this call. With a `reason`, it wraps up."""

    def __init__(self, cause: str, reason: StopReason | None) -> None:
        super().__init__(cause)
        self.reason = reason
