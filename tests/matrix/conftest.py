import pytest

from tests.changes.conftest import Standing, forget_configuration
from tests.support.chat import Chat
from tests.support.web import Reply

LAKES = {"Orrin": (88, "Senn"), "Tavy": (41, "Lidd"), "Brenn": (130, "Ouse"), "Calder": (17, "Wend")}
PLAN = {
    "question": "How deep are these lakes?",
    "rows": list(LAKES),
    "columns": [{"name": "Depth", "type": "number"}, "Outflow"],
}


class Gazetteer:
    """A search engine that finds the page of each lake that a query names."""

    def __init__(self, web):
        self.web, self.settings, self.unlisted = web, web.searxng([]), set()
        web.routes["/search"] = self.search
        for name, facts in LAKES.items():
            self.describe(name, *facts)

    def describe(self, name, depth, outflow):
        self.web.page(f"/{name}", name, f"{name} is a lake with a depth of {depth} m.", f"Outflow: {outflow}")

    def search(self, request):
        named = [x for x in request.query["q"].split() if f"/{x}" in self.web.routes and x not in self.unlisted]
        results = [{"url": f"{self.web.url}/{name}", "title": name, "content": ""} for name in named]
        return Reply({"results": results, "unresponsive_engines": []})

    @property
    def queries(self):
        return [request.query["q"] for request in self.web.asked("/search")]


def values(report):
    """By row: each cell's value, or else its state."""
    return {row["name"]: [x["value"] or x["state"] for x in row["cells"]] for row in report["tables"][0]["rows"]}


@pytest.fixture
def lakes(web):
    return Gazetteer(web)


@pytest.fixture
def desk(db, lakes, tmp_path, monkeypatch):
    made = Standing(db, tmp_path, monkeypatch)
    made.configure(lakes.settings | {"NIGHTDESK_HOME": str(tmp_path), "NIGHTDESK_DATABASE_URL": db.url})
    made.matrix = lambda **fields: made.run(**PLAN | {"schedule": None} | fields)
    yield made
    forget_configuration()


@pytest.fixture
def chat(desk, web):
    made = Chat(web)
    desk.configure(made.settings)
    return made
