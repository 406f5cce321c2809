"""What a follow-up keeps of the run that its plan names in `after`."""

from uuid import UUID

from ledger.records.base import Record


class Earlier(Record):
    run_id: UUID
    slug: str
    question: str = ""
    """As it was researched. It is known once the follow-up has begun."""
    has_documents: bool = False
    asked: str
    """The follow-up's question in the asker's words. Its plan has the one that is researched."""
    new_documents: list[str] = []
    """Those that the follow-up named itself. The rest of its plan's `documents` come from the ledger."""
    cited: list[int] = []
    """The follow-up's ids for the sources that the earlier run cited, in the order of first citation."""
