import pytest

from tests.support import tides
from tests.support.batch_api import BatchApi
from tests.support.chat import Chat

PRICES = {"NIGHTDESK_MODEL_INPUT_PRICE": "1", "NIGHTDESK_MODEL_OUTPUT_PRICE": "4"}


@pytest.fixture
def chat(home, web):
    made = Chat(web)
    home.settings |= tides.on_the_web(web) | made.settings | PRICES
    home.settings["NIGHTDESK_STRAGGLER_WAIT"] = "600"  # on a busy machine too, every run reads every page
    return made


@pytest.fixture
def api(chat):
    return BatchApi(chat)


def drop_many(home, count, prefix="plan", **plan):
    """Each asks in its own words, so that they share few calls."""
    for number in range(count):
        home.drop(f"{prefix}-{number}", question=f"{tides.QUESTION} (for harbour {number})", scope="quick", **plan)
    return [f"{prefix}-{number}" for number in range(count)]


@pytest.fixture(autouse=True)
def _machinery_only(no_learned_models):
    pass
