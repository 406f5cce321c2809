import pytest

from tests.support import tides
from tests.support.web import Reply


def test_a_standing_plan_from_submit_to_stop_with_a_webhook(home, db, web):
    def receive(_):
        if len(web.asked("/hook/s3cret")) > 1:
            return Reply("ok")
        db.execute("UPDATE standing_plan SET next_at = next_at - interval '12 years'")  # three slots are missed
        return Reply(status=503)

    web.routes["/hook/s3cret"] = receive
    home.settings |= tides.on_the_web(web)
    home.settings |= {"NIGHTDESK_TIMEZONE": "Asia/Kathmandu", "NIGHTDESK_WEBHOOK_URL": f"{web.url}/hook/s3cret"}
    plan = {"question": tides.QUESTION, "scope": "quick", "max_cycles": 1, "refetch": False, "schedule": "0 2 29 2 *"}
    assert "-02-29 02:00 (Asia/Kathmandu)" in home.run("submit", home.write("tides.json", plan)).stderr
    assert "s3cret" not in home.run("serve", "--until-empty").stderr

    first, second = db.rows("SELECT id::text, origin, status FROM run ORDER BY received_at")
    assert (first[1:], second[1:]) == (("queue", "complete"), ("schedule", "complete"))
    assert (home.report("tides")["run_id"], len(web.asked("/page/0"))) == (second.id, 2)
    assert (home.research / "tides/changes.md").exists()

    told = [request.json for request in web.asked("/hook/s3cret")]
    refused, repeated, latest = sorted(told, key=lambda body: body["created_at"])
    assert (refused, [entry["id"] for entry in refused["digest"]]) == (repeated, [first.id])
    assert latest["digest"] == home.lines("digest", "--json")

    assert "complete" in home.run("standing").stdout
    assert "none was stopped" in home.run("standing", "stop", "tides", "tide", code=2).stderr
    [stopped] = home.lines("standing", "stop", "tides", "--json")
    assert (stopped["last_run_id"], stopped["next_at"]) == (second.id, None)
    assert db.rows("SELECT FROM standing_plans") == []


@pytest.mark.parametrize("machine", [{}, {"PYTHONTZPATH": ""}], ids=["with zone files", "without"])
def test_commands_show_and_read_times_in_the_operators_zone(home, office, db, machine):
    office.drop()
    db.execute("UPDATE run SET received_at = '2026-04-25 20:00Z'")
    home.settings |= {"TZ": "UTC", "NIGHTDESK_TIMEZONE": "asia/kathmandu", **machine}
    assert "2026-04-26 01:45" in home.run("runs", "--since", "2026-04-26").stdout


def test_listing_before_the_first_serve_makes_no_workspace(bare_home):
    assert "once `nightdesk serve` takes it" in bare_home.run("standing").stderr
    assert list(bare_home.root.iterdir()) == []
