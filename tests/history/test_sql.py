import io

import pytest

from queue_specs.errors import InputError, NightdeskError
from tests.history.ledgers import add_run

# Views are kept for good: columns may be added at the end, and nothing else may change.
VIEWS = {
    "checks": "run_id finding_id name result reason judge",
    "citations": "run_id finding_id position source_id url site title quote heading page snapshot start_offset "
    "end_offset",
    "contradictions": "run_id first_id second_id first_claim second_claim kind severity reason",
    "errors": "run_id stage subject error",
    "events": "run_id id at kind detail",
    "fetches": "fetched_at url host final_url status content_type error",
    "findings": "run_id id slug question received_at claim kind dimension cycle confidence passed checks url quote cut",
    "model_calls": "run_id made_at purpose model status cached prompt_tokens completion_tokens cost saving prompt "
    "reply error batched",
    "queries": "run_id id text dimension cycle purpose providers hits error",
    "runs": "id slug question status received_at started_at finished_at worked_seconds cycles sources_read findings "
    "contradictions confidence tokens cost summary warnings error stop_reason stage origin engine model mock plan "
    "saving held_for held_until uncertain_cost verdict answer_source",
    "snapshots": "sha256 title published reader stored_at text",
    "sources": "run_id id slug received_at url host site title type reliability published retracted local state "
    "reason cited fetched_at query_id snapshot",
    "statements": "run_id id section text finding_ids",
    "statistics": "run_id id name value written unit period verdict reason finding_id url quote snapshot",
    "standing_plans": "slug question schedule timezone next_at last_run_id last_run_at last_status error file "
    "received_at plan paused",
}
CHANGES = [
    "DELETE FROM event",
    "UPDATE runs SET slug = 'changed'",
    "DROP VIEW runs",
    "SELECT 1; DELETE FROM event",
    "COMMIT; DELETE FROM event",
    "SELECT 1) AS a; COMMIT; DELETE FROM event; SELECT FROM (SELECT 1",
    "SET transaction_read_only = off",
    "COPY run TO STDOUT",
    "EXPLAIN ANALYZE DELETE FROM event",
    "DO $$ BEGIN DELETE FROM event; END $$",
    "WITH gone AS (DELETE FROM event RETURNING id) SELECT * FROM gone",
    "SELECT * INTO copied FROM runs",
    "SELECT * FROM run FOR UPDATE",
    "SELECT setval('event_id_seq', 99)",
    "SELECT set_config('statement_timeout', '0', false)",
    "SELECT * FROM runs WHERE EXISTS (SELECT pg_advisory_lock(1))",
    'SELECT U&"pg\\005fstat\\005freset"()',
    "SELECT * FROM query_to_xml('SELECT 1', true, true, '')",
]


def test_the_views_keep_their_columns(rows):
    built = {row["view"]: row["columns"] for row in rows("sql", "--views")}
    assert {name: built[name][: len(columns.split())] for name, columns in VIEWS.items()} == {
        name: columns.split() for name, columns in VIEWS.items()
    }


def test_nothing_that_could_change_anything_is_run(db, command):
    add_run(db, "tides", "One.")
    before = db.rows("SELECT * FROM runs, event, event_id_seq")
    for statement in CHANGES:
        with pytest.raises(InputError, match="only reads"):
            command("sql", statement)
    assert db.rows("SELECT * FROM runs, event, event_id_seq") == before


def test_ordinary_queries_are_not_mistaken_for_changes(db, rows):
    add_run(db, "tides", "One.")
    query = """-- DELETE
        WITH a AS (SELECT slug, 'a;b' AS t FROM runs WHERE slug LIKE 'ti%' AND random() < 2)
        SELECT slug, t, t, ':x'::text AS t_2, '\\x01'::bytea AS b FROM a; -- set_config()"""
    assert rows("sql", query) == [{"slug": "tides", "t": "a;b", "t_3": "a;b", "t_2": ":x", "b": "\\x01"}]
    assert rows("sql", "SELECT ';' AS a") == [{"a": ";"}]


def test_a_query_may_come_on_stdin_and_an_empty_csv_has_its_header(command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"SELECT id, slug FROM runs;\n")))
    assert command("sql", "--csv").out == "id,slug\n"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT slgu FROM runs", 'column "slgu" does not exist. Perhaps you meant'),
        ("SELECT * FROM reports", "--views"),
        ("SELECT 1,\nFROM runs", 'Line 2 of the query: syntax error at or near "FROM"'),
        ("SELECT * FROM", "ends too early"),
        ("SELECT 1 / 0", "division by zero"),
        ("SELECT 'infinity'::date", "failed"),
    ],
)
def test_a_wrong_query_is_explained(command, query, cause):
    with pytest.raises(InputError, match=cause):
        command("sql", query)


def test_a_slow_query_is_stopped(command):
    with pytest.raises(NightdeskError, match="raise --timeout"):
        command("sql", "SELECT pg_sleep(600)", "--timeout", 0.3)
