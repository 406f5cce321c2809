import pytest

from queue_specs.plan import Plan
from tests.support import tides
from tests.support.chat import Chat
from worker.engine import Engine


@pytest.fixture
def chat(web, monkeypatch):
    made = Chat(web)
    for name, value in made.settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("worker.llm.server.HEAD_START", 0)
    return made


@pytest.fixture
def warned():
    return []


@pytest.fixture
def new_engine(chat, warned):
    return lambda **plan: Engine.alone(Plan(**{"question": tides.QUESTION, **plan}), warned.append)
