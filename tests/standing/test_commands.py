import pytest

from tests.support import tides
from tests.support.web import Reply


def test_a_standing_plan_from_submit_to_stop_with_a_webhook(home, db, web):
    web.routes["/hook/s3cret"] = Reply("ok")
    home.settings |= tides.on_the_web(web)
    home.settings |= {"NIGHTDESK_TIMEZONE": "Asia/Kathmandu", "NIGHTDESK_WEBHOOK_URL": f"{web.url}/hook/s3cret"}
    plan = {"question": tides.QUESTION, "scope": "quick", "max_cycles": 1, "refetch": False, "schedule": "0 2 29 2 *"}
    assert "-02-29 02:00 (Asia/Kathmandu)" in home.run("submit", home.write("tides.json", plan)).stderr
    home.run("serve", "--until-empty")
    first, pages_read = home.report("tides"), len(web.asked("/page/0"))

    db.execute("UPDATE standing_plan SET next_at = next_at - interval '12 years'")
    log = home.run("serve", "--until-empty").stderr
    second = home.report("tides")
    assert [row.origin for row in db.rows("SELECT origin FROM run ORDER BY received_at")] == ["queue", "schedule"]
    assert (second["status"], len(web.asked("/page/0"))) == ("complete", 2 * pages_read)

    told = [request.json for request in web.asked("/hook/s3cret")]
    assert [[entry["id"] for entry in body["digest"]] for body in told] == [[first["run_id"]], [second["run_id"]]]
    assert told[1]["digest"] == home.lines("digest", "--json")
    assert "s3cret" not in log

    assert "complete" in home.run("standing").stdout
    assert "none was stopped" in home.run("standing", "stop", "tides", "tide", code=2).stderr
    [stopped] = home.lines("standing", "stop", "tides", "--json")
    assert (stopped["last_run_id"], stopped["next_at"]) == (second["run_id"], None)
    assert home.lines("standing", "--json") == []


@pytest.mark.parametrize("machine", [{}, {"PYTHONTZPATH": ""}], ids=["with zone files", "without"])
def test_commands_show_and_read_times_in_the_operators_zone(home, office, db, machine):
    office.drop()
    db.execute("UPDATE run SET received_at = '2026-04-25 20:00Z'")
    home.settings |= {"TZ": "UTC", "NIGHTDESK_TIMEZONE": "asia/kathmandu", **machine}
    assert "2026-04-26 01:45" in home.run("runs", "--since", "2026-04-26").stdout


def test_listing_before_the_first_serve_makes_no_workspace(bare_home):
    assert "once `nightdesk serve` takes it" in bare_home.run("standing").stderr
    assert list(bare_home.root.iterdir()) == []
