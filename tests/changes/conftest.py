import pytest

from ledger import runs
from ledger.records.dossier import Checkpoint, Dossier, Setup
from queue_specs.plan import Plan
from tests.support import tides
from tests.support.home import until

WEEKLY = "0 2 * * 1"


class Standing:
    """A standing question about tides, on a web that a test edits between its runs."""

    def __init__(self, home, web, db):
        self.home, self.web, self.db = home, web, db
        self.pages = {f"/page/{n}": (title, list(text)) for n, (title, text) in enumerate(tides.PAGES.items())}
        self.folder = home.research / "tides"
        home.settings |= tides.on_the_web(web)
        self._serving = None

    def edit(self, old, new):
        ((path, (title, text)),) = [each for each in self.pages.items() if old in " ".join(each[1][1])]
        text[:] = [paragraph.replace(old, new) for paragraph in text]
        self.web.page(path, title, *filter(None, text))

    def run(self, **plan):
        """Returns `final.json`. One `serve` does all of a test's runs, since starting it takes the most time."""
        self._serving = self._serving or self.home.start("serve")
        plan = Plan(**{"question": tides.QUESTION, "schedule": WEEKLY, "max_cycles": 1, **plan})
        start = Checkpoint(stage="plan", dossier=Dossier(slug="tides", plan=plan, setup=self._setup(plan)))
        run_id = self.db.transact(lambda tx: runs.create(tx, start, name="tides", origin="schedule"))
        until(lambda: runs.get(self.db, run_id).exported_at)
        return self.home.report("tides")

    def _setup(self, plan):
        endpoint = self.home.settings.get("LLM_API_BASE")
        model = {"engine": "model", "model": "mock", "endpoint": endpoint} if endpoint else {}
        return Setup(providers=[] if plan.documents else ["searxng"], **model)

    @property
    def text(self):
        return (self.folder / "changes.md").read_text()


@pytest.fixture
def standing(home, web, db):
    return Standing(home, web, db)
