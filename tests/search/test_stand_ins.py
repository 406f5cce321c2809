"""A paper that its publisher refuses is read from another copy, or as its abstract."""

import pytest

from ledger import texts
from tests.search.test_stages import TEXT, Research, settings  # noqa: F401
from tests.support.web import Reply

ABSTRACT = " ".join([*TEXT, *(f"Gauge {number} recorded two tides on each day." for number in range(60))])
REFUSALS = [Reply("Forbidden", 403), Reply("<html><title>Just a moment...</title>Checking your browser</html>")]


@pytest.fixture
def paper(web, new_web, settings, monkeypatch):  # noqa: F811
    """Gives its publisher and two repositories, none of which serves it yet."""
    hosts, index = [new_web(f"127.0.0.{number}") for number in (2, 3, 4)], {}
    for place, word in enumerate(ABSTRACT.split()):
        index.setdefault(word, []).append(place)
    places = [{"is_oa": True, "pdf_url": f"{host.url}/paper"} for host in hosts]
    work = {"id": f"{web.url}/W1", "display_name": "On tides", "abstract_inverted_index": index}
    web.routes["/works"] = Reply({"results": [work | {"best_oa_location": places[0], "locations": places}]})
    monkeypatch.setenv("NIGHTDESK_OPENALEX_URL", web.url)
    return hosts


def read(research):
    research.step("search")
    stage = "fetch"
    while stage:
        stage = research.step(stage) or ("read" if stage == "fetch" else None)
    return [source for source in research.dossier.sources if source.state == "read"]


@pytest.mark.parametrize("refusal", REFUSALS)
def test_another_copy_is_read_and_cited_by_its_own_address(db, paper, refusal):
    paper[0].routes["/paper"] = refusal
    copy = paper[2].page("/paper", "On tides", *TEXT)
    [source] = read(Research(db, providers=["openalex"]))
    assert (source.url, source.type, source.abstract_only) == (copy, "paper", False)


def test_with_no_copy_the_whole_abstract_is_read_and_marked_as_such(db, web, paper):
    research = Research(db, providers=["openalex"])
    [source] = read(research)
    assert (source.url, source.title) == (f"{web.url}/W1", "On tides (abstract only)")
    assert texts.snapshots(db, [source.snapshot])[source.snapshot].text.strip() == ABSTRACT
    assert not web.asked("/W1")


def test_a_stand_in_keeps_to_the_plans_domains(db, paper):
    paper[1].page("/paper", "On tides", *TEXT)
    assert read(Research(db, providers=["openalex"], include_domains=["127.0.0.2"])) == []
    assert paper[1].requests == []


def test_a_report_quotes_the_abstract_and_does_not_claim_to_have_fetched_it_again(home, web, paper):
    home.settings["NIGHTDESK_PROVIDERS"] = "openalex"
    home.drop("tides", question="Why are there two tides a day?", max_cycles=1)
    home.run("serve", "--until-empty")
    report = home.report("tides")
    assert report["status"] == "complete"
    assert {finding["checks"]["refetch"] for finding in report["findings"]} == {"skipped"}
    assert "On tides (abstract only)" in (home.research / "tides" / "final.md").read_text()
