import threading
from collections import Counter

import pytest

from scheduler.files import PARTIAL
from tests.support import tides
from tests.support.home import until

HELD = "/page/2"


class Night:
    """Plans that stop in mid-run, at one page, until the test has done its harm and lets them go on."""

    def __init__(self, home, web):
        self.home, self.web, self.slugs = home, web, []
        self._gate = threading.Event()
        # Leaving the held page behind would be another way to finish, but not the one under test.
        home.settings |= tides.on_the_web(web) | {"NIGHTDESK_STRAGGLER_WAIT": "600"}
        page = web.routes[HELD]
        web.routes[HELD] = lambda _: self._gate.wait(200) and page
        self._recorded = None

    def drop(self, count=2):
        for _ in range(count):
            self.slugs.append(f"tides-{len(self.slugs)}")
            self.home.drop(self.slugs[-1], question=tides.QUESTION, scope="quick", max_cycles=1, refetch=False)

    def halfway(self, db):
        """Until every search and the other pages are recorded, and the held page is being fetched."""
        done = "SELECT count(*) FROM unit WHERE stage = 'fetch' AND status = 'done'"
        until(lambda: self.web.asked(HELD) and db.value(done) == 2 * len(self.slugs))
        self._recorded = self.calls()

    def go_on(self):
        self._gate.set()

    def calls(self):
        return Counter((r.path, r.query.get("q")) for r in self.web.requests if r.path not in (HELD, "/robots.txt"))

    def assert_finished(self, db, sources=3):
        until(lambda: db.value("SELECT count(*) FROM run WHERE exported_at IS NOT NULL") == len(self.slugs), 150)
        ends = db.rows(
            "SELECT slug, count(*) FROM run JOIN event ON run_id = run.id WHERE kind = 'ended' GROUP BY slug"
        )
        assert dict(map(tuple, ends)) == dict.fromkeys(self.slugs, 1)
        for slug in self.slugs:
            report = self.home.report(slug)
            assert report["status"] == "complete"
            assert sum(source["read"] for source in report["sources"]) == sources, db.rows("SELECT * FROM errors")
            assert not (self.home.research / slug / "history").exists()
            assert not list((self.home.research / slug).glob(f"{PARTIAL}*"))
        assert self._recorded is None or self.calls() == self._recorded


@pytest.fixture
def night(bare_home, web):
    """With `home` as well, the servers are the tests' own; without, the workspace's."""
    made = Night(bare_home, web)
    yield made
    made.go_on()


@pytest.fixture(autouse=True)
def _machinery_only(no_learned_models):
    pass
