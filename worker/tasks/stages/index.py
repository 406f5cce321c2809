"""Read and index a run's local documents, once for each content."""

from ledger import documents, texts, units
from ledger.records.snapshots import ReadingNotice
from ledger.records.unread import Omission, Unread
from ledger.runs import Run
from ledger.units import NewUnit
from worker.language.terms import INDEX_VERSION
from worker.pipeline.read.formats import PDF
from worker.pipeline.read.notices import notice
from worker.pipeline.search.shelf import terms_to_store
from worker.tasks.readings import mendable, parser_failed, read_once
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, StageError, UnitResult

BATCH_FILES = 40
BATCH_BYTES = 2_000_000


class IndexDocuments(Stage):
    """Small files go in batches. If one kills or hangs its batch, the stage runs again with a unit for each file."""

    name = "index"

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        if not locked.run.has_documents:
            return []
        waiting = documents.unindexed(locked.tx, locked.run.id, INDEX_VERSION, mendable())
        failed = units.given_up(locked.tx, locked.run.id, self.name)
        failed_batches = failed.keys() - {_key_alone(row.path) for row in waiting}
        most = 1 if failed_batches else BATCH_FILES
        batches: list[list[list[str]]] = []
        room = 0
        for row in waiting:
            if _key_alone(row.path) in failed:
                continue
            size = BATCH_BYTES if PDF in row.reader else row.size
            if size >= room or len(batches[-1]) == most:
                batches.append([])
                room = BATCH_BYTES
            batches[-1].append([row.path, row.blob, row.reader])
            room -= size
        return [
            NewUnit(
                f"batch {first[0]}" if rest else _key_alone(first[0]),
                first[0],
                {"documents": [first, *rest]},
                one_try=bool(rest),
            )
            for first, *rest in batches
        ]

    def work(self, job: Job) -> None:
        for path, blob, reader in job.input["documents"]:
            reading = read_once(job, blob, reader, path)
            if digest := reading.snapshot:
                documents.index(
                    job.db, digest, INDEX_VERSION, terms_to_store(texts.snapshots(job.db, [digest])[digest])
                )

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> str | None:
        run, dossier = locked.run, locked.dossier
        if not run.plan.documents or dossier.stop_reason:
            return None
        failed = units.given_up(locked.tx, run.id, self.name)
        waiting = documents.unindexed(locked.tx, run.id, INDEX_VERSION, mendable()) if failed else []
        fatal = {key: row.path for row in waiting if (key := _key_alone(row.path)) in failed}
        if any(outcome.error and outcome.key not in fatal for outcome in outcomes):
            return self.name
        omissions = [Omission.of(path, parser_failed(failed[key])) for key, path in fatal.items()]
        for row in documents.with_notices(locked.tx, run.id):
            notices = [ReadingNotice.model_validate(each) for each in row.notices] or [notice("damaged", row.error)]
            omissions += [Omission.of(row.path, each, read=not row.error) for each in notices]
        dossier.unread_documents["index"] = Unread.of(omissions)
        alone = not (run.setup.providers or run.plan.urls)
        if omissions and alone and not documents.any_indexed(locked.tx, run.id, INDEX_VERSION):
            examples = "; ".join(f"{each.name}: {each.cause}" for each in omissions[:3])
            raise StageError(f"None of the documents could be read ({examples}). Name other files.")
        return None


def _key_alone(path: str) -> str:
    return f"file {path}"
