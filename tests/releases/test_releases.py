"""What each release offered still works, and what was stored with it still opens."""

import json
import shutil
from pathlib import Path

import pytest

from ledger import schema
from ledger.records.report import FinalReport
from tests.releases.documented import documented, manual
from tests.releases.interface import promises
from tests.support import tides

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.txt"))
assert RELEASES
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def within(old, new):
    """`new`, without the fields that `old` did not have."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: within(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(within, old, new))
    return pytest.approx(new) if isinstance(new, float) else new  # a sum depends on the order of its rows


@each_release
def test_nothing_that_was_offered_has_gone_without_an_upgrade_step(db, release):
    gone = set((release / "interface.txt").read_text().splitlines()) - promises(db)
    upgrading = (Path(__file__).parents[2] / "CHANGELOG.md").read_text()
    assert [each for each in gone if f"`{each.split()[-1]}`" not in upgrading] == []


def test_a_name_is_promised_only_if_one_page_shows_it_as_code_with_its_owner(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "README.md").write_text(
        "`nightdesk runs --json` takes a --limit.\n\n```\nGET /runs/{id}?format=md\n```"
    )
    (tmp_path / "docs/python.md").write_text("## Result\n\nIt has `report`, and `--csv`.")
    shown = {
        "command nightdesk runs --json",
        "route GET /api/v1/runs/{id} query.format",
        "python nightdesk.Result.report",
    }
    others = {"command nightdesk runs --limit", "command nightdesk runs --csv", "python nightdesk.Result.matrix"}
    assert documented(shown | others, manual(tmp_path)) == shown


@pytest.fixture
def restored(home, web, servers, release, monkeypatch):
    monkeypatch.setenv("PATH", str(servers.programs.postgres), prepend=":")
    shutil.unpack_archive(release / "workspace.tar.xz", home.root)
    home.settings |= tides.on_the_web(web) | {"NIGHTDESK_TIMEZONE": "Europe/Berlin"}
    home.run("db", "--restore", "ledger.dump")


@each_release
def test_open_runs_waiting_plans_and_a_standing_plan_that_is_due_all_finish(home, db, web, restored):
    # Its baseline cites pages at the port that the release's test server had.
    cited = db.value("SELECT url FROM sources WHERE slug = 'standing' AND cited LIMIT 1")
    db.execute(
        "UPDATE dossier SET state = CAST(replace(state::text, :old, :new) AS json)",
        old=cited.partition("/page/")[0],
        new=web.url,
    )
    db.execute("UPDATE standing_plan SET next_at = now()")
    home.drop("tonight", question=tides.QUESTION, scope="quick")
    waiting = [path.stem for path in (home.research / "queued").glob("*.json")]
    stopped = [row.slug for row in db.rows("SELECT slug FROM run WHERE finished_at IS NULL")]
    began = db.value("SELECT now()")

    home.run("serve", "--until-empty")

    ended = db.rows("SELECT slug, status, verdict FROM runs WHERE finished_at > :began", began=began)
    assert sorted(ended) == sorted((slug, "complete", "answered") for slug in ("standing", *waiting, *stopped))
    assert [each["differences"][0]["new"] for each in home.report("standing")["changes"]["changed"]] == [
        "about 16 metres"
    ]
    for slug, *_ in ended:
        home.run("audit", home.run("export", slug).stdout.strip())


@each_release
def test_a_stored_workspace_opens_whole_and_is_worked_on(home, db, restored):
    for asked, answer in json.loads((home.root / "answers.json").read_bytes()):
        assert answer
        assert within(answer, home.lines(*asked, "--json")) == answer
    assert schema.revision(db) == schema.HEAD
    reports = list(home.research.glob("**/final.json"))
    assert len(reports) > 3
    for path in reports:
        stored = json.loads(path.read_bytes())
        assert within(stored, FinalReport.model_validate(stored).model_dump(mode="json")) == stored
    exports = list(home.root.glob("exported*"))
    assert exports
    for folder in exports:
        home.run("audit", folder)
    home.run("validate", *(home.root / "plans").iterdir())
    assert "mock" in home.run("run", "--resume", "mock.checkpoint").stdout.lower()
    assert len(list((home.research / "how-do-tides-work" / "history").iterdir())) == 1
