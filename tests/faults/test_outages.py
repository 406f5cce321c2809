"""Services go away for a while, under real workers."""

from collections import Counter

import pytest

from tests.support import tides
from tests.support.chat import PATH, Chat, failure
from tests.support.home import until
from tests.support.web import Reply

QUICK = ("--scope", "quick", "--max-cycles", "1")


class Switch:
    """Takes some of a server's routes away, and counts what they serve and what they refuse."""

    def __init__(self, web, *paths):
        self.is_away, self.refused, self.served = False, 0, Counter()
        for path in paths:
            web.routes[path] = lambda request, route=web.routes[path]: self._answer(request, route)

    def _answer(self, request, route):
        if self.is_away:
            self.refused += 1
            return Reply("Unavailable", 503)
        self.served[request.path, request.query.get("q"), request.body] += 1
        return route(request) if callable(route) else route


@pytest.fixture
def chat(home, web):
    made = Chat(web)
    home.settings |= tides.on_the_web(web) | made.settings | {"NIGHTDESK_OUTAGE_WAIT": "4h"}
    return made


def test_every_plan_outlasts_the_loss_of_search_then_pages_then_the_model_and_a_kill(home, db, web, chat, monkeypatch):
    monkeypatch.delenv("NIGHTDESK_ENTAILMENT_MODEL")
    switches = search, pages, model = (
        Switch(web, "/search"),
        Switch(web, "/page/0", "/page/1", "/page/2"),
        Switch(web, PATH),
    )
    for switch in switches:
        switch.is_away = True
    slugs = [f"tides-{number}" for number in range(3)]
    for slug in slugs:
        plan = {"scope": "quick", "max_cycles": 1, "refetch": False, "engine": "model"}
        home.drop(slug, question=f"{tides.QUESTION} ({slug})", **plan)
    home.drop("notes", question=tides.QUESTION, documents=tides.as_documents(home), providers=[], engine="local")

    def all_wait_for(name):
        parked = """SELECT count(DISTINCT run_id) FROM unit
                    WHERE status = 'pending' AND cardinality(awaits) > 0 AND starts_with(waiting_for, :name)"""
        until(lambda: db.value(parked, name=name) == len(slugs))

    home.start("serve", "--until-empty")
    all_wait_for("the search provider searxng")
    assert until(lambda: home.report("notes"))["status"] == "complete"
    rows = home.lines("status", "--json")
    assert [len(row["runs"]) for row in rows if row["kind"] == "outage"] == [len(slugs)]
    assert {row["waiting_for"][:39] for row in rows if row.get("slug") in slugs} == {
        "the search provider searxng, away since"
    }
    assert "Waiting for the search provider searxng, away since" in home.run("digest").stdout
    search.is_away = False
    all_wait_for("the network")
    pages.is_away = False
    all_wait_for("the model")

    home.close()  # kill -9, of everything
    refused, serve = model.refused, home.start("serve", "--until-empty")
    until(lambda: model.refused > refused)
    assert db.value("SELECT max(failures) FROM unit WHERE cardinality(awaits) > 0") == 0
    model.is_away = False
    assert serve.wait() == 0

    assert model.refused <= refused + 4  # one probe, not one for each plan
    for report in map(home.report, slugs):
        assert (report["status"], report["warnings"]) == ("complete", [])
        assert sum(source["read"] for source in report["sources"]) == 3
        assert report["usage"]["model_calls"]
    assert [set(switch.served.values()) for switch in switches] == [{1}] * 3
    assert db.value("SELECT count(*) FROM outage") == 0


def test_a_foreground_run_says_what_it_waits_for_and_soon_delivers_what_can_be_resumed(home, web, chat):
    model = Switch(web, PATH)
    model.is_away = True
    home.settings["NIGHTDESK_FOREGROUND_OUTAGE_WAIT"] = "3s"
    said = home.run("run", tides.QUESTION, *QUICK).stderr
    assert said.count("Waiting for the model mock") == 1
    [run] = home.lines("runs", "--json")
    assert (run["status"], run["findings"] > 0, run["tokens"]) == ("partial", True, 0)

    model.is_away = False
    home.run("resume", run["slug"])
    assert home.report(run["slug"])["status"] == "complete"
    assert "read" in chat.steps


def test_a_bad_key_is_said_once_and_not_waited_for_and_a_plan_that_needs_the_model_can_be_resumed(home, chat):
    chat.answers["any"] = failure(401)
    for engine in ("model", "auto"):
        home.drop(engine, question=tides.QUESTION, scope="quick", max_cycles=1, engine=engine)
    said = home.run("serve", "--until-empty").stderr
    assert (said.count("refused the key"), len(chat.requests)) == (1, 1)
    assert [home.report(slug)["status"] for slug in ("model", "auto")] == ["partial", "complete"]

    chat.answers.clear()
    home.run("resume", "model")
    assert home.report("model")["status"] == "complete"
    assert "read" in chat.steps[1:]
