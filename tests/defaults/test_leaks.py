"""With default settings, what is private stays so."""

import json
import os
import stat

import pytest

from queue_specs.errors import PlanError
from queue_specs.reader import make_plan
from scheduler.files import write_whole
from tests.support import tides
from tests.support.web import Reply

UNCITED = "The combination of the safe is kept under the blotter."


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(root):
    return {path for path in root.rglob("*") if path.is_file() and path.stat().st_mode & stat.S_IROTH}


def test_a_private_document_and_a_password_reach_no_open_file_and_no_webhook(home, web, db):
    home.write("notes/tides.md", "\n\n".join([*tides.PAGES["Tides"], UNCITED])).chmod(0o600)
    web.routes["/hook"] = Reply("ok")
    home.settings |= tides.on_the_web(web) | {"NIGHTDESK_WEBHOOK_URL": f"{web.url}/hook"}
    with_login = web.url.replace("//", "//reader:hunter2@") + "/page/0"
    with_token = f"{web.url}/page/2?user=me&access_token=hunter3"
    plan = {"question": tides.QUESTION, "max_cycles": 1}
    home.write("private.json", plan | {"documents": ["notes"], "urls": [with_login, with_token]}).chmod(0o600)
    home.write("public.json", plan | {"question": "When do spring tides occur?"})
    for left_by_an_earlier_release in ("checkpoint.json", "final.html"):
        home.write(f"memory/research/old/history/then/{left_by_an_earlier_release}", UNCITED)

    assert "will not be read" in home.run("submit", "private.json", "public.json").stderr
    assert not any("hunter" in path.read_text() for path in open_to_others(home.root))
    home.run("serve", "--until-empty")
    home.run("export", "private", "exported")
    home.run("run", "--resume", "memory/research/private/checkpoint.json", "--checkpoint", "kept.checkpoint")

    holders = {path for path in home.root.rglob("*") if path.is_file() and UNCITED in path.read_text()}
    assert {"checkpoint.json", "final.html", "kept.checkpoint"} <= {path.name for path in holders}
    assert holders & open_to_others(home.root) == set()
    reports = {home.research / name for name in ("private/final.md", "private/final.json", "public/final.html")}
    assert reports <= open_to_others(home.root)

    assert any("without a password" in warning for warning in home.report("private")["warnings"])
    written = [path.read_text() for path in home.research.rglob("*") if path.is_file()]
    assert "hunter2" not in "".join([*written, str(db.rows("SELECT plan FROM run"))])
    assert not any("hunter" in path.read_text() for path in open_to_others(home.root))
    assert {request.query.get("access_token") for request in web.asked("/page/2")} >= {"hunter3"}
    read = [source["url"] for source in home.report("private")["sources"] if source["read"]]
    assert with_token.replace("hunter3", "hidden") in read

    told = {entry["slug"]: entry for request in web.asked("/hook") for entry in request.json["digest"]}
    assert (told["private"]["status"], told["private"]["path"]) == ("complete", "memory/research/private/final.md")
    assert (told["private"]["answer"], told["private"]["warnings"]) == ("", [])
    assert "Spring tides" in told["public"]["answer"]


@pytest.mark.parametrize("field", ["urls", "documentation_sites"])
@pytest.mark.parametrize("login", ["me:hunter2", "hunter2", "me@work.example:hunter2", "me:hunter2%40"])
def test_a_login_is_gone_once_the_plan_is_read(field, login):
    plan = make_plan({"question": "Why?", field: [f"https://{login}@tides.example/@moon?from=a@b"]})
    assert json.loads(plan.model_dump_json())[field] == ["https://hidden@tides.example/@moon?from=a@b"]


@pytest.mark.parametrize(
    "url", ["ftp://me:hunter2@a.example", "https://me:hunter2/x@a.example", "me:hunter2@a.example"]
)
def test_the_refusal_of_an_address_does_not_repeat_its_password(url):
    with pytest.raises(PlanError, match=r"a\.example") as refusal:
        make_plan({"question": "Why?", "urls": [url]})
    assert "hunter2" not in str(refusal.value)


def test_addresses_that_differ_only_in_their_secrets_stay_apart():
    urls = [
        "https://a.example/?id=7&token=one#top",
        "https://a.example/?id=7&token=two#top",
        "https://a.example/?key=3",
    ]
    assert make_plan({"question": "Why?", "urls": urls}).published().urls == [
        "https://a.example/?id=7&token=hidden#top",
        "https://a.example/?id=7&token=hidden-2#top",
        "https://a.example/?key=3",
    ]


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (tmp_path / "report.md").touch(mode=0o600)
    write_whole(tmp_path / "report.md", "new")
    assert open_to_others(tmp_path) == set()
