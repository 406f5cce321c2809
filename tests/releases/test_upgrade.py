"""A dossier that 0.1.0 stored opens with the facts that it kept in sentences as fields."""

import json

import pytest

from ledger import runs
from ledger.records.dossier import Checkpoint, Dossier
from nightdesk.service.research import from_checkpoint
from queue_specs.errors import InputError
from queue_specs.plan import Plan

REFETCHES = [
    ("passed", "changed but quote present", "changed but quote present"),
    (
        "failed",
        "quote gone: the page at a.example has changed; the stored snapshot still holds the quote",
        "quote gone",
    ),
    ("failed", "unreachable: a.example: HTTP 503", "unreachable"),
    ("skipped", "the plan turns re-fetching off", None),
]
NOTES = [
    "Files of kinds that are not read: 2 .png",
    "The plan's urls: a mock run uses no network.",
    "Search results outside the plan's domains or dates, in cycle 1: 3.",
]
LASTING = "https://a.example/ has been retracted."
OLD = {
    "slug": "tides",
    "plan": {"question": "Why are there tides?"},
    "setup": {"mock": True},
    "analysis": {
        "findings": [
            {"claim": "The Moon pulls.", "evidence": [], "checks": {"refetch": {"result": result, "reason": reason}}}
            for result, reason, _ in REFETCHES
        ]
    },
    "follow_up": {
        "baseline": "0" * 32,
        "revisited": [
            {"id": 1, "url": "a.md", "reason": "the file is no longer among the plan's documents"},
            {"id": 2, "url": "b.md", "reason": "it could not be read"},
        ],
    },
    "warnings": [
        "The plan requires a source of type news, but none could be found and read.",
        LASTING,
        "No page could be read. 2 failed, such as https://a.example/: HTTP 503.",
        "Only 1 of the 5 statistics asked for could be verified.",
    ],
    "skipped": [NOTES[0], "c.md: could not be read: it hung", "1,200 more documents were skipped", *NOTES[1:]],
}


def stored_run(db, dossier):
    start = Checkpoint(stage="index", dossier=Dossier(slug="tides", plan=Plan(question="Why?")))
    run_id = db.transact(lambda tx: runs.create(tx, start, name="tides", origin="queue"))
    state, checkpoint = json.dumps(dossier), json.dumps({"format": 1, "stage": "search", "dossier": dossier})
    db.execute("UPDATE dossier SET state = :state, checkpoint = :checkpoint", state=state, checkpoint=checkpoint)
    return run_id


def from_file(folder, dossier):
    (path := folder / "checkpoint.json").write_text(json.dumps({"format": 1, "stage": "search", "dossier": dossier}))
    return from_checkpoint(path, {}).start.dossier


def test_an_old_dossier_opens_with_its_facts_in_fields_wherever_it_was_stored(db, tmp_path):
    run_id = stored_run(db, OLD)
    for dossier in (runs.dossier_of(db, run_id), runs.checkpoint_of(db, run_id).dossier, from_file(tmp_path, OLD)):
        assert [finding.refetch_result for finding in dossier.findings] == [result for *_, result in REFETCHES]
        assert [source.absent for source in dossier.recheck.revisited] == [True, False]
        (unread,) = dossier.unread_files.groups
        assert [(each.name, each.cause) for each in unread.items] == [("c.md", "could not be read: it hung")]
        assert (dossier.skipped, unread.count, dossier.warnings) == (NOTES, 1201, OLD["warnings"])
        dossier.withdraw_warnings("sources")
        assert dossier.warnings == [LASTING, OLD["warnings"][-1]]
        dossier.withdraw_warnings("statistics")
        assert dossier.warnings == [LASTING]


def test_a_dossier_of_today_opens_unchanged(tmp_path):
    dossier = from_file(tmp_path, OLD)
    dossier.skipped.append("A note: it only looks like a document.")
    assert from_file(tmp_path, dossier.model_dump(mode="json")) == dossier


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"version": 999}, "upgrade Nightdesk"), ({"skipped": [7]}, "damaged"), ({"analysis": None}, "damaged")],
)
def test_a_newer_or_damaged_checkpoint_is_refused_with_the_cause(tmp_path, fields, cause):
    with pytest.raises(InputError, match=cause):
        from_file(tmp_path, OLD | fields)
