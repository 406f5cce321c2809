"""The ledger's tables. A test keeps them equal to what the migrations build."""

from sqlmodel import SQLModel

from ledger.tables import batches, calls, evidence, queue, standing, texts

__all__ = ["batches", "calls", "evidence", "metadata", "queue", "standing", "texts"]

metadata = SQLModel.metadata
