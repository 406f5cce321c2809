from contextlib import suppress
from types import SimpleNamespace

import pytest
from celery.exceptions import Ignore

from ledger import runs
from ledger.names import find_run
from nightdesk.service.checkpoints import revised
from queue_specs.reader import make_plan
from scheduler import submissions
from scheduler.documents import load_documents
from scheduler.export import export
from scheduler.workspace import Workspace
from tests.support import tides
from tests.support.home import Home
from worker.calls.outages import OutageSettings
from worker.calls.pace import MemoryPace
from worker.tasks import configuration, flow, pages, steps
from worker.tasks.leases import Leases
from worker.tasks.settings import WorkerSettings
from worker.tasks.stages import STAGES, search

WEEKLY = "0 2 * * 1"


class Site:
    """Pages about tides, which a test edits between runs."""

    def __init__(self, web):
        self.web = web
        self.pages = {f"/page/{n}": (title, list(text)) for n, (title, text) in enumerate(tides.PAGES.items())}
        self.settings = tides.on_the_web(web)

    def edit(self, old, new):
        ((path, (_, text)),) = [each for each in self.pages.items() if old in " ".join(each[1][1])]
        text[:] = [paragraph.replace(old, new) for paragraph in text]
        self.restore(path)

    def restore(self, path):
        title, text = self.pages[path]
        self.web.page(path, title, *filter(None, text))

    def search_finds(self, *paths):
        self.web.searxng([self.web.url + path for path in paths])


class Standing:
    """Whole runs through the real flow, ledger and export. It stands in for the broker, so no worker need start."""

    def __init__(self, db, root, monkeypatch):
        self.db, self.workspace, self.home = db, Workspace(root), Home(root)
        self.folder, self._monkeypatch, self._sent = self.home.research / "tides", monkeypatch, []
        process = SimpleNamespace(db=db, pace=MemoryPace(), leases=Leases(db), settings=WorkerSettings.load())
        process.outage_settings = OutageSettings.load()
        monkeypatch.setattr(steps, "runtime", lambda: process)
        monkeypatch.setattr(flow, "_send", lambda dispatch: dispatch and self._sent.append(dispatch))
        monkeypatch.setattr(pages, "_robots", pages.Robots())

    def configure(self, settings):
        for name, value in settings.items():
            self._monkeypatch.setenv(name, value)
        forget_configuration()

    def run(self, *, stop=None, **fields):
        """Returns `final.json`. `stop` is a stage, and the reason for which the run is halted on reaching it."""
        plan = make_plan({"question": tides.QUESTION, "schedule": WEEKLY, "max_cycles": 1, **fields})
        submission = submissions.accept(plan, "tides", self.workspace, confined=False)
        run_id = self.db.transact(lambda tx: submissions.record(tx, submission, origin="command"))
        return self.finish(run_id, stop)

    def resume(self, **fields):
        run = runs.get(self.db, find_run(self.db, "tides"))
        self.db.transact(lambda tx: runs.reopen(tx, run, revised(runs.checkpoint_of(tx, run.id), fields)))
        return self.finish(run.id)

    def finish(self, run_id, stop=None):
        flow.start(self.db, run_id, lambda locked: load_documents(locked, self.workspace))
        while not (run := runs.get(self.db, run_id)).finished_at:
            if stop and run.stage == stop[0]:
                flow.halt(self.db, run_id, stop[1])
                self._sent.clear()
            if not self._sent:
                flow.issue(self.db, run_id, run.epoch)
            for dispatch in [self._sent.pop()] if self._sent else []:
                for unit in dispatch.units:
                    with suppress(Ignore):
                        steps.run_unit(STAGES[run.stage], dispatch.epoch, unit.id)
                flow.join(self.db, run_id, run.stage, dispatch.epoch)
        export(self.db, self.workspace, run_id)
        return self.home.report(run.slug)

    @property
    def text(self):
        return (self.folder / "changes.md").read_text()


def forget_configuration():
    for remembered in (pages._settings, pages._browser, search._provider, configuration._read):
        remembered.cache_clear()


@pytest.fixture
def site(web):
    return Site(web)


@pytest.fixture
def standing(db, site, tmp_path, monkeypatch):
    made = Standing(db, tmp_path, monkeypatch)
    made.configure(site.settings | {"NIGHTDESK_HOME": str(tmp_path), "NIGHTDESK_DATABASE_URL": db.url})
    yield made
    forget_configuration()
