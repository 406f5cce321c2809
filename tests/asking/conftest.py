import pytest

from queue_specs.reader import make_plan
from scheduler import submissions
from tests.changes.conftest import Standing, forget_configuration
from tests.history.conftest import command, rows  # noqa: F401
from tests.support import tides
from tests.support.chat import Chat

SUPPLIERS = "Which suppliers does the bakery buy flour from?"
OVEN = "How often is the deck oven serviced?"
NOTES = {
    "suppliers": "The bakery buys flour from two suppliers: Harlow Mills and Quenby Grain.",
    "quenby": "Quenby Grain delivers within 9 days of an order.",
    "oven": "The deck oven is serviced every 14 weeks by a technician.",
}


class Desk(Standing):
    """Whole runs of any plan, in this process."""

    def queue(self, question, name=None, origin="command", **fields):
        plan = make_plan({"question": question, **fields})
        submission = submissions.accept(plan, name or question, self.workspace, confined=origin != "command")
        return self.db.transact(lambda tx: submissions.record(tx, submission, origin))

    def research(self, question, name=None, **fields):
        return self.finish(self.queue(question, name, **fields))

    def on_the_bakery(self, **fields):
        for name, text in NOTES.items():
            self.home.write(f"notes/{name}.md", text)
        return self.research(SUPPLIERS, "flour", documents=["notes"], **fields)

    def text_of(self, report, name="final.md"):
        return (self.home.research / report["slug"] / name).read_text()


@pytest.fixture
def desk(db, web, tmp_path, monkeypatch):
    made = Desk(db, tmp_path, monkeypatch)
    made.configure(tides.on_the_web(web) | {"NIGHTDESK_HOME": str(tmp_path), "NIGHTDESK_DATABASE_URL": db.url})
    yield made
    forget_configuration()


@pytest.fixture
def chat(desk, new_web):
    """On a server of its own, so that `web` sees only what goes to the web."""
    made = Chat(new_web())
    made.answers["understand"] = {"reference": "none"}
    desk.configure(made.settings)
    return made


def searches(web):
    return [request.query["q"] for request in web.asked("/search")]


def values(report):
    return [each["text"] for each in report["answer"]["values"]]
