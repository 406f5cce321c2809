"""What each release offered still works, and what was stored with it still opens."""

import json
import tarfile
from pathlib import Path

import pytest

from ledger import schema
from ledger.records.report import FinalReport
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


@each_release
def test_a_stored_workspace_opens_whole_and_is_worked_on(home, db, web, servers, release, monkeypatch):
    monkeypatch.setenv("PATH", str(servers.programs.postgres), prepend=":")
    with tarfile.open(release / "workspace.tar.xz") as archive:
        archive.extractall(home.root, filter="data")
    home.settings |= tides.on_the_web(web) | {"NIGHTDESK_TIMEZONE": "Europe/Berlin"}
    home.run("db", "--restore", "ledger.dump")

    for asked, answer in json.loads((home.root / "answers.json").read_bytes()):
        assert answer
        assert within(answer, home.lines(*asked, "--json")) == answer
    assert schema.revision(db) == schema.HEAD
    reports = list(home.research.glob("**/final.json"))
    assert len(reports) > 3
    for path in reports:
        stored = json.loads(path.read_bytes())
        assert within(stored, FinalReport.model_validate(stored).model_dump(mode="json")) == stored
    home.run("audit", "exported")
    home.run("validate", *(home.root / "plans").iterdir())
    assert "mock" in home.run("run", "--resume", "mock.checkpoint").stdout.lower()
    assert len(list((home.research / "how-do-tides-work" / "history").iterdir())) == 1
