"""What model calls cost."""

from ledger.records.base import Record


class Usage(Record):
    model_calls: int = 0
    cached_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0
    """US dollars paid; a reply from the cache adds tokens but no cost."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens
