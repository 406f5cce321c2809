"""How the model splits a question, and how it steers from one cycle to the next."""

import pytest

from ledger.records.analysis import Analysis
from ledger.records.briefs import Brief, Outline, Reflection
from ledger.records.progress import Progress
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Source
from queue_specs.plan import Plan
from tests.support import tides
from tests.verify.builders import finding
from worker.language.guard import Known
from worker.pipeline.engine import Engine
from worker.pipeline.verify.findings import verify

LOCAL = Engine()
PAGE = Snapshot(text=tides.PAGES["Tides"][0])
OUTLINE = Outline(briefs=[Brief(question=tides.QUESTION, dimension="Overview")])
OPEN = {"progress": [{"part": 1, "state": "open", "queries": ["bulges far side"]}]}


def part(question, *queries):
    return {"question": question, "queries": list(queries)}


def test_the_model_adds_parts_and_queries_to_those_of_the_rules(chat, new_engine):
    lunar = part("How does lunar gravity raise tides?", "!g tides site:spam moon pull", "tides https://spam.example")
    parts = [lunar, part("What lifts the far side?"), part("What did Laplace say?"), part("Did 42 tides fail?")]
    chat.script, engine = [{"parts": parts, "background": ["tides exceptions"]}], new_engine()
    local, better = LOCAL.outline(engine.model.plan), engine.outline(engine.model.plan)
    assert better.framing.parts == [lunar["question"], "What lifts the far side?"]
    assert better.queries[: len(local.queries)] == local.queries
    assert [query.text for query in better.queries[len(local.queries) :]] == ["tides moon pull", "tides exceptions"]


def test_the_users_dimensions_and_their_limits_stand(chat, new_engine):
    chat.script = [{"parts": [part("History", "tides lunar"), part("Other", "tides coasts resonance"), part("More")]}]
    engine = new_engine(dimensions=["Moon", {"dimension": "Coasts", "context_limit": 5000}])
    better = engine.outline(engine.model.plan)
    assert [(brief.dimension, brief.context_limit) for brief in better.briefs] == [("Moon", None), ("Coasts", 5000)]
    assert (better.queries[-1].text, better.queries[-1].dimension) == ("tides coasts resonance", "Coasts")


def test_a_premise_is_what_the_plan_says_word_for_word(chat, new_engine):
    chat.script = [{"parts": [], "premises": ["Our boat draws 2 metres.", "Our boat draws 9 metres"]}]
    engine = new_engine(question="Our boat draws 2 metres. When in the day can we leave the harbour?")
    assert engine.outline(engine.model.plan).framing.premises == ["Our boat draws 2 metres"]


@pytest.mark.parametrize(
    "text", ["See spam.example now", "It fell by 42%", "As Laplace showed", "A [link](x)", "Over a million tides"]
)
def test_uncited_text_with_a_new_number_name_or_address_is_dropped(text):
    assert Known(Plan(question=tides.QUESTION)).question(f"{text}?") is None


def test_uncited_text_may_use_what_the_plan_says():
    text = "How did Node.js 22 change at Netflix?"
    assert Known(Plan(question="Is Node.js 22 used by Netflix?")).question(text) == text


@pytest.fixture
def reflected(new_engine, monkeypatch):
    def reflect(rules="stop", cycle=1, local=False, **plan):
        ruled = Reflection(cycle=cycle, coverage=0.9, new_findings=3, decision=rules, reason="rules")
        monkeypatch.setattr("worker.pipeline.engine.reflect", lambda *_: ruled)
        picked = verify([finding(PAGE, PAGE.text, picked_for=[0], cycle=1)], {PAGE.sha256: PAGE})
        progress = Progress(cycle, {1: Source(id=1, url="tides.md", local=local)}, {}, picked, Analysis())
        engine = new_engine(**plan)
        return engine.reflect(engine.model.plan, OUTLINE, progress)

    return reflect


def test_the_model_searches_for_open_parts_and_stops_when_all_are_answered(chat, reflected):
    assert reflected(rules="continue").decision == "stop"
    chat.answers["steer"] = OPEN
    steered = reflected()
    assert (steered.decision, [query.text for query in steered.queries]) == ("continue", ["bulges far side"])


def test_it_is_not_asked_after_the_last_cycle_or_one_that_added_nothing_or_if_rules_steer(chat, reflected, monkeypatch):
    chat.answers["steer"] = OPEN
    assert reflected(max_cycles=1).decision == reflected(rules="continue", cycle=2).decision == "stop"
    monkeypatch.setenv("NIGHTDESK_MODEL_STEERS", "false")
    assert (reflected().reason, chat.requests) == ("rules", [])


@pytest.mark.parametrize(("local", "allowed", "private"), [(True, False, True), (True, True, False), (False,) * 3])
def test_a_query_made_after_reading_local_documents_stays_off_the_web(chat, reflected, local, allowed, private):
    chat.answers["steer"] = OPEN
    assert [query.private for query in reflected(local=local, documents_in_queries=allowed).queries] == [private]
