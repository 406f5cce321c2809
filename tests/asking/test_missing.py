import pytest

from queue_specs.errors import InputError
from tests.asking.conftest import NOTES, OVEN, SUPPLIERS
from tests.history.ledgers import add_run, fact
from tests.support import tides
from tests.support.chat import fact as statement
from tests.support.chat import items_of, paragraph


@pytest.fixture
def fate(rows):
    return lambda run, text: rows("why", run, "--missing", text)[0]


def test_a_file_that_was_not_read_comes_in_with_the_setting_that_is_named(desk, fate, command):
    desk.on_the_bakery()
    lost = fate("flour", "14 Weeks, technicians")

    assert (lost["outcome"], lost["source"], lost["passage"]) == ("not_read", "notes/oven.md", NOTES["oven"])
    assert fate("flour", "oven.md")["outcome"] == "not_read"
    assert command("why", "flour", "--missing", "harlow mills").out.startswith("Reported, as finding 1\n")
    desk.on_the_bakery(**{lost["setting"]: ["deck oven serviced technician"]})
    assert fate("flour", "14 weeks")["outcome"] != "not_read"


def test_a_passage_that_was_ranked_out_comes_in_with_the_setting_that_is_named(desk, fate):
    desk.home.write("all.md", f"# Flour\n\n{NOTES['suppliers']}\n\n# Upkeep\n\n{NOTES['oven']}")
    desk.research(SUPPLIERS, "flour", documents=["all.md"])
    lost = fate("flour", "every 14 weeks")

    assert (lost["outcome"], lost["passage"]) == ("ranked_out", NOTES["oven"])
    desk.research(SUPPLIERS, "flour", documents=["all.md"], **{lost["setting"]: [SUPPLIERS, OVEN]})
    assert fate("flour", "every 14 weeks")["outcome"] == "reported"


def test_of_pages_that_were_not_read_only_the_names_are_known(desk, web, fate):
    web.searxng([f"{web.url}/{path}" for path in ("almanac", "page/0", "page/1", "page/2", "harbours")])
    desk.research(tides.QUESTION, "tides", max_sources=1, max_cycles=1, scope="quick", since="1990")

    assert "404" in fate("tides", "almanac")["reason"]
    assert fate("tides", "page/1")["setting"] == "max_sources"
    lost = fate("tides", "Bay of Fundy")
    assert lost["outcome"] == "never_found"
    assert "found and not read" in lost["reason"]
    assert "'since'" in lost["remedy"]


def test_what_the_model_passed_over_and_what_review_refused(desk, chat, fate):
    invented = "The bakery buys 77 tonnes of flour."

    def opening(request):
        true = statement(NOTES["suppliers"], *list(items_of(request))[:1])
        blocks = [paragraph(true, true | {"text": invented})]
        return {"blocks": blocks, "verdicts": [{"part": 1, "state": "answered"}]}

    chat.answers["opening"] = opening
    desk.home.write("all.md", f"# Flour\n\n{NOTES['suppliers']}\n\n# Upkeep\n\n{NOTES['oven']}")
    desk.research(SUPPLIERS, "flour", documents=["all.md"])

    assert [fate("flour", "77 tonnes")[key] for key in ("outcome", "passage")] == ["refused", invented]
    assert "was shown it" in fate("flour", "14 weeks")["reason"]


def test_findings_that_were_cut_or_failed_a_check(desk, db, fate):
    desk.home.write(
        "all.md",
        f"# Approved suppliers\n\n{NOTES['suppliers']}\n\nOrders are placed every Monday by the shift manager.",
    )
    desk.research(SUPPLIERS, "flour", documents=["all.md"])
    claims = [f"The quay has crane number {number}." for number in range(1, 20)]
    add_run(db, "cranes", *claims, fact("The quay is closed.", support="failed"), output_format="brief")

    assert fate("flour", "shift manager")["outcome"] == "cut"
    assert fate("cranes", "crane number 1")["outcome"] == "reported"
    assert [fate("cranes", "crane number 19")[key] for key in ("outcome", "setting")] == ["cut", "output_format"]
    assert "support" in fate("cranes", "quay closed")["reason"]


def test_wrong_input_is_refused_with_its_cause(db, command):
    add_run(db, "tides", "The Moon pulls.")
    add_run(db, "waiting", status="queued")
    for arguments, cause in [
        (["tides"], "either"),
        (["tides", "1", "--missing", "Moon"], "either"),
        (["tides", "--missing", "%"], "no word"),
        (["waiting", "--missing", "Moon"], "still queued"),
    ]:
        with pytest.raises(InputError, match=cause):
            command("why", *arguments)
