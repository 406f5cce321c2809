"""A standing question's memory of its model's answers, as a unit of work keeps it: in the ledger."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ledger import model_memory
from ledger.records.base import fingerprint
from worker.calls.shared import Json
from worker.tasks.stage import Job


@dataclass(frozen=True)
class LedgerMemory:
    job: Job

    @property
    def run(self) -> str:
        return str(self.job.run.id)

    def recall(self, keys: Collection[str]) -> dict[str, Json]:
        named = {self._name(key): key for key in keys}
        return {
            named[name]: value for name, value in model_memory.recall(self.job.db, self.job.run.slug, named).items()
        }

    def keep(self, values: Mapping[str, Json]) -> None:
        named = {self._name(key): value for key, value in values.items()}
        self.job.db.transact(lambda tx: model_memory.keep(tx, self.job.run.slug, named))

    def _name(self, key: str) -> str:
        """Another model starts afresh."""
        return fingerprint([self.job.run.setup.endpoint, self.job.run.setup.model, key])
