"""A setting that nothing reads is pointed out, and a mistyped limit stops the night before it starts."""

import re
from pathlib import Path

import pytest

from nightdesk.servers.setting_names import LIMITS, check_names
from queue_specs.errors import InputError
from worker.pipeline.search import registry

ROOT = Path(__file__).parents[2]
PLUGIN = """
from nightdesk.stages import Provider

class Acme(Provider):
    key_name = "NIGHTDESK_COST_TOKEN"

    def search(self, ask, session):
        return []
"""


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("NIGHTDESK_NIGHT_COST_LIMT", "NIGHTDESK_NIGHT_COST_LIMIT"),
        ("NIGHTDESK_COST_LIMIT", "NIGHTDESK_NIGHT_COST_LIMIT"),
        ("NIGHDESK_NIGHT_COST_LIMIT", "NIGHTDESK_NIGHT_COST_LIMIT"),
        ("nightdesk_night_limit_tokens", "NIGHTDESK_NIGHT_TOKEN_LIMIT"),
        ("NIGHT_COST_LIMIT", "NIGHTDESK_NIGHT_COST_LIMIT"),
        ("NIGHT_DESK_NIGHT_COST_LIMIT", "NIGHTDESK_NIGHT_COST_LIMIT"),
        ("NIGHTDESKNIGHT_COST_LIMIT", "NIGHTDESK_NIGHT_COST_LIMIT"),
        ("NIGHTDESK_COST_CAP", "NIGHTDESK_NIGHT_COST_LIMIT"),
        ("NIGHTDESK_WINDOW", "NIGHTDESK_NIGHT_WINDOW"),
        ("NIGHTDESK_NIGHTWINDOW", "NIGHTDESK_NIGHT_WINDOW"),
    ],
)
def test_a_name_near_a_limit_is_refused(monkeypatch, name, meant):
    monkeypatch.setenv(name, "5")
    with pytest.raises(InputError, match=f"Did you mean {meant}"):
        check_names()


def test_every_name_in_the_manual_is_known(monkeypatch):
    manual = "".join(path.read_text() for path in (ROOT / "docs").rglob("*.md"))
    names = set(re.findall(r"NIGHTDESK_[A-Z_]+[A-Z]\b", manual)) - {"NIGHTDESK_NIGHT_COST_LIMT", "NIGHTDESK_HOME"}
    assert names > set(LIMITS)
    for name in names:
        monkeypatch.setenv(name, "1")
    assert check_names() == []


def test_a_plugins_own_names_pass(monkeypatch, tmp_path):
    (tmp_path / "acme.py").write_text(PLUGIN)
    (about := tmp_path / "acme-1.dist-info").mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[nightdesk.providers]\nacme = acme:Acme\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "registered", registry.registered.__wrapped__)
    for name in ("NIGHTDESK_COST_TOKEN", "NIGHTDESK_ACME_COST_LIMIT", "NIGHTDESK_ACME_URL"):
        monkeypatch.setenv(name, "1")
    assert check_names() == []


def test_with_a_mistyped_limit_nothing_starts_and_another_slip_is_pointed_out(home):
    home.write(".env", "NIGHTDESK_NIGHT_COST_LIMT=5\n")
    home.drop("tides", question="Why are there tides?")
    for command in (["serve", "--until-empty"], ["run", "Why?", "--mock"], ["scheduler"], ["worker"]):
        assert "Did you mean NIGHTDESK_NIGHT_COST_LIMIT?" in home.run(*command, code=2).stderr
    assert "NIGHTDESK_NIGHT_COST_LIMIT" in home.run("doctor", code=1).stdout

    (home.research / "queued/tides.json").unlink()
    home.write(".env", "NIGHTDESK_LOG_FORMT=json\n")
    assert "The nearest is NIGHTDESK_LOG_FORMAT" in home.run("serve", "--until-empty").stderr
