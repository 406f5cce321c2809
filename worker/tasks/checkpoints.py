"""A run's checkpoint as a file, with every text that it needs to go on in an empty workspace."""

from uuid import UUID

from ledger import matrix_rows, runs, texts
from ledger.database import Sql
from ledger.records.matrix import Matrix


def checkpoint_file(db: Sql, run_id: UUID) -> str:
    checkpoint = runs.checkpoint_of(db, run_id)
    digests = {source.snapshot for source in checkpoint.dossier.sources if source.snapshot}
    if names := checkpoint.dossier.plan.row_names:
        ended = [row for row in matrix_rows.each_of(db, run_id, names) if row.stage == "done"]
        for row in ended:
            cited = row.cited_sources
            digests |= {source.snapshot for source in cited if source.snapshot}
            for source in (each for each in row.sources if each not in cited):
                source.snapshot = None  # the texts that gave nothing would be most of the file
        checkpoint.dossier.matrix = Matrix(brought=ended)
    checkpoint.snapshots = [snapshot for _, snapshot in sorted(texts.snapshots(db, digests).items())]
    return checkpoint.model_dump_json()
