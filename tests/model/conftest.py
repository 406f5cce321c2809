import time
from uuid import uuid4

import pytest

from ledger import nights, runs
from ledger.records.dossier import Checkpoint, Dossier
from ledger.records.night import NightTerms
from ledger.units import Claim
from queue_specs.plan import Plan
from tests.model.batch_office import Office
from tests.support import tides
from tests.support.batch_api import BatchApi
from tests.support.chat import Chat
from worker.calls.outages import OutageSettings
from worker.calls.pace import MemoryPace
from worker.pipeline.engine import Engine
from worker.tasks import configuration, engines
from worker.tasks.calls import LedgerCalls
from worker.tasks.leases import Holding
from worker.tasks.outages import LedgerOutages
from worker.tasks.setup import setup_for
from worker.tasks.stage import Job


@pytest.fixture
def chat(web, monkeypatch):
    made = Chat(web)
    for name, value in made.settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("worker.models.chat.server.HEAD_START", 0)
    return made


@pytest.fixture
def warned():
    return []


@pytest.fixture
def new_engine(chat, warned):
    return lambda **plan: Engine.alone(Plan(**{"question": tides.QUESTION, **plan}), warned.append)


@pytest.fixture
def new_run(db, chat, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_MODEL_INPUT_PRICE", "1000")
    monkeypatch.setenv("NIGHTDESK_MODEL_OUTPUT_PRICE", "1000")

    def start(**fields):
        plan, slug = Plan(question="Why?", providers=[], urls=[chat.web.url], **fields), uuid4().hex
        first = Checkpoint(stage="plan", dossier=Dossier(slug=slug, plan=plan, setup=setup_for(plan)))
        return db.transact(lambda tx: runs.start(tx, runs.create(tx, first, name=slug, origin="queue")))

    return start


@pytest.fixture
def capped_run(db, new_run):
    def start(plan=(), **cap):
        run = new_run(**dict(plan))
        nights.set_terms(db, run.id, NightTerms(zone="UTC", **cap))
        return run

    return start


@pytest.fixture
def unit(db):
    """A new unit of the run, as on another worker: its job and its model."""

    def start(run, seconds=600):
        configuration._read.cache_clear()
        holding = Holding(Claim(0, uuid4().hex, {}, 1, 0, run), 600)
        job = Job(db, LedgerCalls(db, holding), MemoryPace(), runs.get(db, run.id), {}, time.monotonic() + seconds)
        job.outages = LedgerOutages(db, holding.claim, OutageSettings.load())
        return job, engines.engine_for(job).model

    return start


@pytest.fixture
def api(chat):
    return BatchApi(chat)


@pytest.fixture
def office(db, api, new_run, unit):
    return Office(db, api, new_run, unit)
