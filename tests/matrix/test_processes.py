"""A matrix with real workers."""

import threading
from collections import Counter

import pytest

from tests.matrix.conftest import PLAN, values
from tests.support.batch_api import BatchApi
from tests.support.chat import Chat, prompt_of
from tests.support.home import until

ROWS = [f"Tarn{n}" for n in range(50)]


@pytest.fixture
def model(home, lakes, web, no_learned_models):
    made = Chat(web)
    home.settings |= lakes.settings | made.settings
    for name in ROWS:
        web.page(f"/{name}", name, f"Outflow: River {name[4:]}", "The shore is open to walkers all the year round.")
    return made


def test_a_killed_matrix_repeats_no_recorded_call_and_a_later_plan_does_not_wait_for_it(home, db, lakes, web, model):
    gate = threading.Event()
    model.answers["cells"] = lambda request: ("Row: Tarn30\n" in prompt_of(request) and gate.wait(90) and None) or None
    home.drop("large", **PLAN | {"rows": ROWS, "columns": ["Outflow"]})
    home.start("serve")
    until(lambda: db.value("SELECT count(*) FROM shared_call WHERE kind = 'model' AND reply IS NOT NULL") == 47)
    home.drop("small", **PLAN | {"rows": ["Orrin"], "columns": ["Outflow"], "engine": "local"})
    until(lambda: home.report("small"))
    (cells,) = [row["cells"] for row in home.lines("status", "--json") if row.get("slug") == "large"]
    assert cells == {"total": 50, "done": 24, "filled": 24, "failed": 0}

    home.close()
    gate.set()
    home.run("serve", "--until-empty")
    assert values(home.report("large")) == {name: [f"River {name[4:]}"] for name in ROWS}
    assert [("Row: Tarn30\n" in prompt) for prompt, times in Counter(model.prompts).items() if times > 1] == [True]
    assert max(Counter([*lakes.queries, *(x.path for x in web.requests if "Tarn" in x.path)]).values()) == 1


def test_all_rows_share_a_round_of_the_batch_api_and_a_checkpoint_carries_them(home, db, lakes, model):
    api = BatchApi(model)
    api.hold()
    home.drop("large", **PLAN | {"rows": ROWS[:30], "columns": ["Outflow"], "batch_api": True})
    service = home.start("serve", "--until-empty")
    until(lambda: db.value("SELECT count(*) FROM batch_request") == 30)
    api.on_poll = api.finish
    assert service.wait(120) == 0
    filled = values(home.report("large"))
    assert (filled["Tarn29"], model.requests, len(api.billed)) == (["River 29"], [], 30)

    db.execute("DELETE FROM shared_call")
    searches = len(lakes.queries)
    home.run("run", "--resume", "memory/research/large/checkpoint.json")
    assert (values(home.report("large")), len(lakes.queries), len(api.billed)) == (filled, searches, 30)
