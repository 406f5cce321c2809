"""What model calls cost."""

from collections.abc import Collection
from typing import Literal

from ledger.records.base import Record

BATCH_API = "the Batch API"
"""What a unit that is parked for it says it waits for, and is woken by."""
MODEL_SLOT = "its turn at the model"
"""The same for a unit that waits until fewer calls are open."""
LATE = "late "
"""Before the key of a call that its run has stopped waiting for, since a direct call takes that key."""


class ModelCall(Record):
    """One run's use of a model call: an estimate while `reserved`, then what it took."""

    key: str
    """The key of its shared call; for a second attempt, with `:2` after it."""
    status: Literal["reserved", "done", "failed"] = "reserved"
    purpose: str
    model: str
    prompt: str = ""
    reply: str = ""
    error: str = ""
    final_cause: str = ""
    """Why it failed, without the server's words, if asking again cannot mend it."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0
    most_tokens: int = 0
    most_cost: float = 0
    """With `most_tokens`, the worst case. It counts while the call is open, and for good if no reply comes."""
    saving: float = 0
    cached: bool = False
    batched: bool = False


class Usage(Record):
    model_calls: int = 0
    cached_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0
    """US dollars paid; a reply from the cache adds tokens but no cost."""
    uncertain_cost: float = 0
    """The most that may have been billed besides, for calls whose reply never came."""
    batched_calls: int = 0
    saving: float = 0
    """US dollars that the Batch API took off the list price."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    @classmethod
    def of(cls, calls: Collection[ModelCall]) -> "Usage":
        return cls(
            model_calls=len(calls),
            cached_calls=sum(call.cached for call in calls),
            prompt_tokens=sum(call.prompt_tokens for call in calls),
            completion_tokens=sum(call.completion_tokens for call in calls),
            cost=sum(call.cost for call in calls),
            batched_calls=sum(call.batched for call in calls),
            saving=sum(call.saving for call in calls),
        )
