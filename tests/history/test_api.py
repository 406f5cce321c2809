import asyncio
import inspect
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest

import nightdesk
from nightdesk import InputError, history, research, submit
from queue_specs.plan import Plan
from tests.history.ledgers import add_run
from tests.support import tides


def enter(home, monkeypatch):
    monkeypatch.chdir(home.root)
    for name, value in home.environment().items():
        monkeypatch.setenv(name, value)


def test_the_public_names_are_these_and_importing_the_package_loads_none_of_them():
    names = "Changes InputError NightdeskError PastRun Result ask diff history research submit"
    assert nightdesk.__all__ == names.split()
    assert all(callable(getattr(nightdesk, name)) for name in nightdesk.__all__)
    probe = "import sys, nightdesk; assert not {'pydantic', 'ledger', 'celery'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", probe], check=True)


def test_every_field_of_a_plan_is_an_argument():
    fields = set(Plan.model_fields)
    assert set(inspect.signature(submit).parameters) == fields | {"name"}
    assert set(inspect.signature(research).parameters) == fields - {"schedule"} | {"mock", "checkpoint", "resume"}


def test_research_works_in_an_event_loop_and_resumes_from_a_thread_in_another_workspace(
    bare_home, db, broker_url, monkeypatch, tmp_path
):
    enter(bare_home, monkeypatch)
    tides.as_documents(bare_home)

    async def notebook_cell():
        return research(tides.QUESTION, documents=Path("notes"), max_cycles=1, checkpoint=tmp_path / "kept.json")

    result = asyncio.run(notebook_cell())
    folder = bare_home.research / result.slug
    assert (result.status, result.cycles_completed, result.metadata["setup"]["engine"]) == ("complete", 1, "local")
    assert 0 < result.final_coverage <= 1
    assert any("two bulges" in finding.claim for finding in result.findings)
    assert result.sources[0].url.startswith("notes/")
    assert result.report == (folder / "final.md").read_text()
    for suffix in ("md", "html", "json"):
        assert result.save(f"out/copy.{suffix}").read_bytes() == (folder / f"final.{suffix}").read_bytes()
    with pytest.raises(InputError, match="suffix"):
        result.save("copy.odt")
    assert history()[0].result() == result
    assert bare_home.processes() == []

    with pytest.raises(InputError, match="another question"):
        research("Why is the sky blue?", resume=tmp_path / "kept.json")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NIGHTDESK_DATABASE_URL", db.url)
    monkeypatch.setenv("NIGHTDESK_BROKER_URL", broker_url)
    with ThreadPoolExecutor() as pool:
        again = pool.submit(research, resume="kept.json", output_format="json").result()
    assert [finding["claim"] for finding in json.loads(again.report)["findings"]] == [f.claim for f in result.findings]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"question": None}, "question"),
        ({"max_cycles": 99}, "max_cycles"),
        ({"documents": "missing"}, "missing"),
        ({"documents": [""]}, "not a path"),
        ({"resume": True}, "not a path"),
        ({"checkpoint": "."}, "is a folder"),
    ],
)
def test_a_wrong_argument_starts_nothing(bare_home, monkeypatch, arguments, cause):
    enter(bare_home, monkeypatch)
    with pytest.raises(InputError, match=cause):
        research(**{"question": tides.QUESTION, **arguments})
    assert history() == []
    assert list(bare_home.root.iterdir()) == []


def test_submit_writes_a_plan_whose_paths_are_relative_to_the_workspace(bare_home, monkeypatch):
    tides.as_documents(bare_home)
    monkeypatch.setenv("NIGHTDESK_HOME", str(bare_home.root))
    monkeypatch.chdir(bare_home.root / "notes")
    path = submit(tides.QUESTION, documents="0.md", keywords="moon", since=date(2020, 1, 1), name="Two Tides")

    assert path == bare_home.research / "queued/two-tides.json"
    plan = Plan.model_validate_json(path.read_bytes())
    assert (plan.documents, plan.keywords, plan.since) == (["notes/0.md"], ["moon"], date(2020, 1, 1))


def test_history_filters_and_an_open_run_has_no_result(db, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_DATABASE_URL", db.url)
    add_run(db, "tides", "One.", days_ago=9)
    add_run(db, "waves", status="queued")

    assert [run.slug for run in history()] == ["waves", "tides"]
    assert history("tide") == history(status="complete") == history(until="7d") == history()[1:]
    with pytest.raises(InputError, match="still queued"):
        history(limit=1)[0].result()
