"""The rows of a run's matrix, each with the stage that it has come to."""

from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from ledger.database import Row, Sql
from ledger.records.matrix import MatrixRow, RowStage

AT_A_TIME = 100


def lay_out(db: Sql, run_id: UUID, rows: Sequence[MatrixRow]) -> None:
    """Those that the run has already stay as they are."""
    db.insert(
        "matrix_row",
        [{"run_id": run_id, "position": n, "name": row.name, **_columns(row)} for n, row in enumerate(rows)],
        keep_existing=True,
    )


def save(db: Sql, run_id: UUID, row: MatrixRow) -> None:
    db.execute(
        """UPDATE matrix_row SET stage = :stage, state = :state, sources_read = :sources_read, filled = :filled,
               failed = :failed WHERE run_id = :run AND name = :name""",
        run=run_id,
        name=row.name,
        **_columns(row),
    )


def at_stage(db: Sql, run_id: UUID, stage: RowStage, most: int | None = None) -> list[MatrixRow]:
    query = "SELECT state::text FROM matrix_row WHERE run_id = :run AND stage = :stage ORDER BY position LIMIT :most"
    return _rows(db.rows(query, run=run_id, stage=stage, most=most))


def named(db: Sql, run_id: UUID, names: Collection[str]) -> list[MatrixRow]:
    query = "SELECT state::text FROM matrix_row WHERE run_id = :run AND name = ANY(:names) ORDER BY position"
    return _rows(db.rows(query, run=run_id, names=list(names)))


def each_of(db: Sql, run_id: UUID, names: Sequence[str]) -> Iterator[MatrixRow]:
    for start in range(0, len(names), AT_A_TIME):
        yield from named(db, run_id, names[start : start + AT_A_TIME])


def with_failed_cells(db: Sql, run_id: UUID) -> list[str]:
    query = "SELECT name FROM matrix_row WHERE run_id = :run AND stage = 'done' AND failed > 0 ORDER BY position"
    return [row.name for row in db.rows(query, run=run_id)]


def tally(db: Sql, run_id: UUID) -> Row:
    """The `stages` that rows are at, their `sources_read` and their `filled` cells."""
    return db.rows(
        """SELECT coalesce(array_agg(DISTINCT stage), '{}') AS stages,
                  coalesce(sum(sources_read), 0) AS sources_read, coalesce(sum(filled), 0) AS filled
           FROM matrix_row WHERE run_id = :run""",
        run=run_id,
    )[0]


def cell_counts(db: Sql, ids: Collection[UUID]) -> Sequence[Row]:
    """For each matrix among the runs, its cells: the `total`, and those `done`, `filled` and `failed`."""
    return db.rows(
        """SELECT id, all_rows * columns AS total, done_rows * columns AS done, filled, failed
           FROM run, json_array_length(plan::json -> 'columns') AS columns, LATERAL (
               SELECT count(*) AS all_rows, count(*) FILTER (WHERE stage = 'done') AS done_rows,
                      coalesce(sum(filled) FILTER (WHERE stage = 'done'), 0) AS filled,
                      coalesce(sum(failed) FILTER (WHERE stage = 'done'), 0) AS failed
               FROM matrix_row WHERE run_id = run.id) AS counted
           WHERE id = ANY(:ids) AND all_rows > 0""",
        ids=list(ids),
    )


def _columns(row: MatrixRow) -> dict[str, object]:
    return {
        "stage": row.stage,
        "state": row.model_dump_json(exclude_defaults=True),
        "sources_read": sum(source.state == "read" for source in row.sources),
        "filled": sum(bool(cell.values) for cell in row.cells.values()),
        "failed": sum(cell.state == "failed" for cell in row.cells.values()),
    }


def _rows(found: Sequence[Row]) -> list[MatrixRow]:
    return [MatrixRow.model_validate_json(row.state) for row in found]
