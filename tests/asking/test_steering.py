import pytest

from tests.asking.conftest import NOTES, SUPPLIERS
from tests.support.chat import Chat


@pytest.mark.parametrize("allowed", [False, True])
def test_what_the_model_learned_from_documents_reaches_the_web_only_if_the_plan_allows(desk, web, allowed):
    chat = Chat(web)
    desk.configure(chat.settings)
    chat.answers["steer"] = {"progress": [{"part": 1, "state": "open", "queries": ["Quenby Grain prices"]}]}
    for name, text in NOTES.items():
        desk.home.write(f"notes/{name}.md", text)
    report = desk.research(SUPPLIERS, documents=["notes"], providers=["searxng"], documents_in_queries=allowed)

    searched = [request.query["q"] for request in web.asked("/search")]
    assert ("steer" in chat.steps, report["cycles_completed"] > 1, bool(searched)) == (True, True, True)
    assert any("quenby" in query.lower() for query in searched) == allowed
