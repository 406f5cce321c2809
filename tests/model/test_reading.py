"""What the model is shown of the sources, and what becomes of its picks."""

import pytest

from tests.answers.folder import researched
from tests.support import tides
from tests.support.chat import items_of, prompt_of, step_of
from worker.models.chat.prompts import tokens

ASIDE = "Pilots at the port wear orange coats in winter."
STEPS = ["Read the gauge.", "Note the hour.", "Wait for the next high water."]
FILES = {
    "tides.md": "\n\n".join(["# Tides", "3 March 2024", "## Causes", *tides.PAGES["Tides"], "## Dress", ASIDE]),
    "gauge.md": "# Timing high tides\n\nTo time the tides:\n\n" + "\n".join(f"1. {step}" for step in STEPS),
}
LONG = {
    f"port-{port}.md": "\n\n".join(
        f"## Basin {basin}\n\nThe two high tides a day at port {port} reach basin {basin} later than the coast."
        for basin in range(30)
    )
    for port in range(8)
}


def picking(*words, relevance=1):
    def pick(request):
        blocks = [number for number, text in items_of(request).items() if any(word in text for word in words)]
        return {"picks": [{"blocks": [*blocks, 999], "part": 1, "relevance": relevance}]}

    return pick


@pytest.fixture
def picked(new_engine):
    def read(files=FILES, **plan):
        engine = new_engine(documents=["."], **plan)
        dossier, _ = researched(engine.model.plan, files, engine)
        return [each.claim for each in dossier.findings if each.picked_for]

    return read


def readings(chat):
    return [request for request in chat.requests if step_of(request) == "read"]


def test_it_sees_whole_sections_with_their_document_headings_and_date(chat, picked):
    picked()
    [prompt] = map(prompt_of, readings(chat))
    assert all(text in prompt for text in ("# tides.md; Tides; dated 2024-03-03", "## Causes", *tides.PAGES["Tides"]))
    assert all(f"(step) 1. {step}" in prompt or f"(step) {step}" in prompt for step in STEPS[:1])


def test_a_figure_in_a_table_is_not_taken_for_the_documents_date(chat, picked):
    picked({"tides.csv": "Port,High tides counted\nEastquay,2019\nWestmere,1987\n"})
    assert "dated" not in prompt_of(readings(chat)[0]).partition("<data>\n")[2]


def test_what_it_picks_stays_picked_however_the_local_ranking_rates_it(chat, picked):
    chat.answers["read"] = picking("orange")
    assert picked() == [ASIDE]


def test_a_pick_counts_from_the_threshold(chat, picked, monkeypatch):
    chat.answers["read"] = picking("orange", relevance=0.5)
    assert picked() == []
    monkeypatch.setenv("NIGHTDESK_MODEL_THRESHOLD", "0.5")
    assert picked() == [ASIDE]


def test_it_sees_no_more_of_a_dimension_than_its_context_limit(chat, picked):
    picked(LONG, dimensions=[{"dimension": "high tides", "context_limit": 600}])
    assert 0 < sum(tokens(text) for request in readings(chat) for text in items_of(request).values()) <= 600


def test_much_text_is_read_in_calls_that_each_fit_the_window(chat, picked, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_MODEL_CONTEXT", "2048")
    picked(LONG)
    shown = [text for request in readings(chat) for text in items_of(request).values()]
    assert len(readings(chat)) > 3
    assert len(shown) == len(set(shown))
    assert all(tokens(prompt_of(each)) + each.json["max_tokens"] <= 2048 for each in chat.requests)
