"""Collecting and booking what a batch gave."""

import json

import pytest

from ledger import nights, spending
from tests.model.test_client import GOOD
from tests.support.chat import completion, failure, prompt_of
from tests.support.web import Reply


def test_each_answer_goes_to_its_own_call_and_a_shared_line_is_paid_once(db, office, api, chat):
    chat.answers["any"] = lambda request: f"{GOOD} \u2028 {prompt_of(request).count('@')}"
    first, second = office.run("@", "@@", "@@@"), office.run("@@@", "@@@@")
    api.hold()
    office.turn()
    joins_late = office.run("@")
    api.on_poll = api.finish
    office.turn()
    comes_after = office.run()

    asked = [(comes_after, "@@"), (joins_late, "@"), (second, "@@@"), (second, "@@@@"), (first, "@"), (first, "@@@")]
    assert {office.ask(*each) for each in asked} == {"answered"}
    assert [len(batch.lines) for batch in api.batches] == [4]
    assert all(row.reply.endswith(f" {row.prompt.count('@')}") for row in db.rows("SELECT * FROM model_calls"))
    usage = spending.usage(db, first.id)
    assert usage.cost == usage.saving == pytest.approx(usage.tokens / 1000 / 2)
    assert [spending.usage(db, run.id).cached_calls for run in (second, joins_late, comes_after)] == [1, 1, 1]
    assert office.books_are_right()


@pytest.mark.parametrize(
    ("status", "warning"), [("expired", "A batch expired"), ("cancelled", "A batch was cancelled at the provider")]
)
def test_what_a_batch_finished_is_kept_and_only_the_rest_is_asked_directly(office, api, chat, status, warning):
    api.on_poll = lambda batch: api.finish(batch, status, lines=2)
    run = office.run("one", "two", "three")
    office.turn(2)
    assert {office.ask(run, task) for task in ("one", "two", "three")} == {"answered"}
    assert (len(api.billed), len(chat.requests), office.warnings(run)) == (2, 1, [warning])
    assert office.books_are_right()


def test_a_failed_line_is_asked_directly_and_a_useless_answer_again_in_the_next_batch(db, office, api, chat):
    chat.script += [failure(500), completion("No JSON today.")]
    run = office.run("one", "two")
    office.turn(2)
    assert [office.ask(run, "one"), office.ask(run, "two")] == ["answered", "parked"]
    office.turn(2)
    assert office.ask(run, "two") == "answered"
    assert db.value("SELECT count(*) FROM model_calls WHERE batched AND status = 'failed' AND cost > 0") == 1
    assert office.warnings(run) == ["Some lines of a batch failed"]
    assert office.books_are_right()


def test_a_useless_answer_is_not_handed_to_a_later_run(office, chat):
    chat.script += [completion("No JSON today.")] * 2
    first = office.run("one")
    office.turn(2)
    assert office.ask(first, "one") == "parked"
    office.turn(2)
    assert office.ask(first, "one") == "failed"
    later = office.run("one")
    office.turn(2)
    assert office.ask(later, "one") == "answered"


@pytest.mark.parametrize("reply", [failure(503), failure(401)])
def test_a_batch_that_is_out_survives_an_outage_or_a_changed_key(office, api, web, reply):
    run = office.run("one")
    office.turn()
    sound, web.routes["/v1/batches/batch_1"] = web.routes["/v1/batches/batch_1"], reply
    office.turn(6)
    assert office.ask(run, "one") == "parked"
    web.routes["/v1/batches/batch_1"] = sound
    office.turn()
    assert (office.ask(run, "one"), office.warnings(run)) == ("answered", [])


def finished(office, api, *tasks, **ending):
    """A run whose batch has ended at the provider, and the path of each of its result files."""
    run = office.run(*tasks)
    office.turn()
    api.finish(api.batches[0], **ending)
    office.pass_time(seconds=31)
    return run, {name: f"/v1/files/{file_id}/content" for name, file_id in api.batches[0].fields.items()}


@pytest.mark.parametrize("mends", [True, False])
@pytest.mark.parametrize(("status", "kept"), [("completed", 1), ("completed", 1.5), ("cancelled", 1.5)])
def test_results_that_are_cut_short_are_fetched_again_or_else_count_as_billed(
    db, office, api, web, chat, status, kept, mends
):
    run, paths = finished(office, api, "one", "two", status=status)
    path, whole = paths["output_file_id"], api.files[api.batches[0].fields["output_file_id"]]
    web.routes[path] = Reply(whole[: int(kept * (whole.index("\n") + 1))])
    office.turn()
    if mends:
        web.routes[path] = Reply(whole)
    office.turn(3)

    assert [office.ask(run, "one"), office.ask(run, "two")] == ["answered"] * 2
    unknown = nights.account(db, run.started_at).spent.tokens - spending.usage(db, run.id).tokens
    assert (len(chat.requests), unknown > 0) == (0 if mends else 1, not mends)
    assert office.warnings(run) == ([] if mends else ["Some results of a batch could not be read and may be billed"])


@pytest.mark.parametrize("reply", [failure(404), failure(500)])
def test_paid_answers_are_used_though_the_file_of_errors_cannot_be_had(office, api, web, chat, reply):
    run, paths = finished(office, api, "one", "two", "three", status="expired", lines=2)
    web.routes[paths["error_file_id"]] = reply
    office.turn(3)
    assert {office.ask(run, task) for task in ("one", "two", "three")} == {"answered"}
    assert (len(api.billed), len(chat.requests)) == (2, 1)


def test_odd_results_settle_and_an_answer_counts_once(db, office, api, web, chat):
    chat.answers["any"] = lambda _: f"{GOOD} MARK"
    run, paths = finished(office, api, "one")
    line = json.loads(api.files[api.batches[0].fields["output_file_id"]].replace("MARK", r"\u0000\ud800"))
    del line["response"]["body"]["usage"]
    lines = [line, line, line | {"custom_id": "unknown"}, line | {"response": {"status_code": 500}}, {}]
    web.routes[paths["output_file_id"]] = Reply("\r\n".join(map(json.dumps, lines)))
    office.turn()
    assert (office.ask(run, "one"), office.ask(office.run(), "one"), chat.requests) == ("answered", "answered", [])
    assert office.books_are_right()


def test_a_server_that_loses_a_batch_is_not_paid_for_the_next_one(office, api, web):
    run, paths = finished(office, api, "one")
    web.routes[paths["output_file_id"]] = failure(404)
    office.turn(3)
    assert [office.ask(run, "one"), office.ask(run, "two")] == ["answered"] * 2
