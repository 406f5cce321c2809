import json

from nightdesk.servers.system import free_port
from tests.conftest import new_database
from tests.support import tides
from tests.support.chat import KEY, Chat, failure
from tests.support.web import Reply


def test_a_sound_setup_passes_and_no_workspace_is_made(bare_home, web):
    bare_home.settings |= tides.on_the_web(web) | Chat(web).settings
    found = {row["check"]: row for row in bare_home.lines("doctor", "--json")}
    assert {found[name]["result"] for name in ("settings", "database", "broker", "searxng", "model")} == {"ok"}
    assert list(bare_home.root.iterdir()) == []


def test_each_fault_is_named_with_its_remedy(bare_home, web, servers):
    chat = Chat(web)
    bare_home.settings |= tides.on_the_web(web) | chat.settings
    bare_home.settings["NIGHTDESK_BROKER_URL"] = f"redis://127.0.0.1:{free_port()}/0"
    bare_home.write("memory", "a file in the way")
    web.routes["/search"], chat.answers["any"] = Reply("Forbidden", 403), failure(401, f"Incorrect key {KEY}")
    with new_database(servers, template="template0") as empty:
        bare_home.settings["NIGHTDESK_DATABASE_URL"] = empty.url
        output = bare_home.run("doctor", "--json", code=1).stdout
    found = {row["check"]: row["detail"] for row in map(json.loads, output.splitlines()) if row["result"] != "ok"}
    remedies = {"folders": "NIGHTDESK_HOME", "database": "nightdesk migrate", "broker": "NIGHTDESK_BROKER_URL"}
    remedies |= {"searxng": "json", "model": "LLM_API_KEY"}
    assert [check for check, words in remedies.items() if words not in found[check]] == []
    assert KEY not in output


def test_a_bad_setting_is_named(bare_home):
    bare_home.write(".env", "NIGHTDESK_MAX_ACTIVE=lots\n")
    assert "NIGHTDESK_MAX_ACTIVE" in bare_home.run("doctor", code=1).stdout
    assert "NIGHTDESK_MAX_ACTIVE" in bare_home.run("serve", "--until-empty", code=2).stderr
    assert bare_home.processes() == []
