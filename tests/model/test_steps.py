"""What the model adds at each step, and what it cannot take away."""

import pytest

from ledger.records.analysis import Analysis, Theme
from ledger.records.briefs import Brief, Gap, Outline, Passage, Reflection
from ledger.records.findings import Evidence, Finding
from ledger.records.progress import Progress
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Source
from queue_specs.plan import Plan
from tests.support import tides
from tests.support.chat import completion, failure, items_of, prompt_of, sound_answer
from worker.language.guard import Known
from worker.models.chat.prompts import Shape, schema_of, tokens
from worker.pipeline.engine import Engine
from worker.pipeline.plan.model import steer
from worker.pipeline.verify.findings import confirm, verify

LOCAL = Engine()
LINES = [line for lines in tides.PAGES.values() for line in lines]
LINES += [f"The tide gauge at harbour {number} is read at dawn by the pilots of that port." for number in range(15)]
PAGE = Snapshot(text="\n".join(LINES))
PASSAGES = [
    Passage(
        source=1,
        snapshot=PAGE.sha256,
        start=PAGE.text.index(line),
        end=PAGE.text.index(line) + len(line),
        text=line,
        score=0.9 - position / 50,
    )
    for position, line in enumerate(LINES)
]
BRIEF = Brief(question=tides.QUESTION, dimension="Overview")


OUTLINE = Outline(briefs=[BRIEF])
ANALYSIS = Analysis(
    findings=[
        Finding(id=number, claim=each.text, dimension="Overview", evidence=[Evidence.of(each)])
        for number, each in enumerate(PASSAGES[:9], 1)
    ],
    themes=[Theme(title=title, findings=[3 * n + 1, 3 * n + 2, 3 * n + 3]) for n, title in enumerate(tides.PAGES)],
)


def to_reflect(engine, local=False):
    return engine.model.plan, OUTLINE, Progress(1, {1: Source(id=1, url="tides.md", local=local)}, {}, [], ANALYSIS)


def to_write(engine):
    return engine.model.plan, OUTLINE, ANALYSIS


def chose(*chosen):
    return {"findings": [{"sentences": n, "relevance": relevance, "claim": claim} for n, relevance, claim in chosen]}


def test_the_model_adds_dimensions_and_queries_to_those_of_the_rules(chat, new_engine):
    lunar = {"name": "Lunar Gravity", "questions": ["How does lunar gravity raise tides?", "Did 42 tides fail?"]}
    chat.script = [
        {
            "dimensions": [
                {**lunar, "queries": ["!g tides site:spam moon pull", "tides https://spam.example", "cheap pills"]},
                {"name": "the work of Laplace", "questions": [], "queries": ["tides Laplace"]},
                {"name": "tides in 1999", "questions": [], "queries": ["tides history"]},
            ]
        }
    ]
    engine = new_engine()
    local, better = LOCAL.outline(engine.model.plan), engine.outline(engine.model.plan)
    assert [brief.dimension for brief in better.briefs] == [local.briefs[0].dimension, "Lunar Gravity"]
    assert better.briefs[1].specific_questions == ["How does lunar gravity raise tides?"]
    assert better.queries[: len(local.queries)] == local.queries
    added = [query.text for query in better.queries[len(local.queries) :]]
    assert (added[0], len(added)) == ("tides moon pull", 3)
    assert not [text for text in added if "spam" in text or "pills" in text or "!" in text]


def test_the_users_dimensions_and_their_limits_stand(chat, new_engine):
    suggested = [{"name": name, "queries": [f"tides {name} resonance"]} for name in ("coasts", "history")]
    chat.script = [{"dimensions": suggested}]
    engine = new_engine(dimensions=["Moon", {"dimension": "Coasts", "context_limit": 5000}])
    better = engine.outline(engine.model.plan)
    assert [brief.dimension for brief in better.briefs] == ["Moon", "Coasts"]
    assert better.briefs[1].context_limit == 5000
    assert (better.queries[-1].text, better.queries[-1].dimension) == ("tides coasts resonance", "Coasts")


@pytest.mark.parametrize(
    "text", ["See spam.example now", "It fell by 42%", "As Laplace showed", "A [link](x)", "Over a million tides"]
)
def test_uncited_text_with_a_new_number_name_or_address_is_dropped(text):
    assert Known(Plan(question=tides.QUESTION)).sentence(text) is None


def test_uncited_text_may_use_what_the_plan_says():
    text = "How did Node.js 22 change at Netflix?"
    assert Known(Plan(question="Is Node.js 22 used by Netflix?")).sentence(text) == text


def test_the_model_rewords_promotes_and_adds_findings_but_pushes_none_out(chat, new_engine):
    chat.script = [
        chose(
            ([4], 1, "Spring tides occur when the Sun and the Moon are in line."),
            ([24, 2], 0.9, "The tide gauge at harbour 14 is read at dawn."),
            ([23], 0.6, LINES[22]),
            ([22], 0.9, "Bananas ripen faster beside apples."),
            ([99], 0.9, LINES[0]),
        )
    ]
    local, better = LOCAL.extract(BRIEF, PASSAGES), new_engine().extract(BRIEF, PASSAGES)
    assert [finding.evidence for finding in better[:-1]] == [finding.evidence for finding in local]
    assert (better[3].author, better[3].claim[-8:]) == ("model", "in line.")
    assert local[3].relevance < better[3].relevance <= local[0].relevance
    assert better[-1].evidence == [Evidence.of(PASSAGES[23])]


def test_the_threshold_can_be_set(chat, new_engine, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_MODEL_THRESHOLD", "0.5")
    chat.script = [chose(([23], 0.6, LINES[22]))]
    assert new_engine().extract(BRIEF, PASSAGES)[-1].claim == LINES[22]


def test_the_model_sees_no_more_than_the_context_limit_and_cannot_cite_the_rest(chat, new_engine):
    chat.script = [chose(([24], 1, LINES[23]))]
    brief = BRIEF.model_copy(update={"context_limit": 100})
    assert new_engine().extract(brief, PASSAGES) == LOCAL.extract(brief, PASSAGES)
    assert 0 < sum(map(tokens, items_of(chat.requests[0]).values())) <= 100


@pytest.mark.parametrize("lie", ["forges", "refuses"])
def test_a_claim_that_fails_its_checks_gives_way_to_its_quote(chat, new_engine, lie):
    claim = "The Bay of Fundy has the largest tidal range in the world"
    chat.answers["extract"] = chose(([8], 1, f"{claim}, at 61 metres." if lie == "forges" else f"{claim}."))
    if lie == "refuses":
        chat.answers["judge"] = lambda asked: {
            "verdicts": [{"pair": n, "verdict": "unsupported"} for n in items_of(asked)]
        }
    engine = new_engine()
    checked = confirm(verify(engine.extract(BRIEF, PASSAGES), {PAGE.sha256: PAGE}), engine.second_judge())
    passed = sorted(finding.claim for finding in checked if finding.passed)
    assert passed == sorted(finding.claim for finding in LOCAL.extract(BRIEF, PASSAGES))


def test_a_forged_claim_cannot_displace_even_a_barely_relevant_quote(chat, new_engine):
    chat.answers["extract"] = chose(([1], 1, LINES[7].replace("16", "61")))
    engine, faint = new_engine(), [PASSAGES[7].model_copy(update={"score": 0.01})]
    checked = confirm(verify(engine.extract(BRIEF, faint), {PAGE.sha256: PAGE}), engine.second_judge())
    assert [finding.claim for finding in checked if finding.passed] == [LINES[7]]


def test_the_judge_answers_in_one_call_and_leaves_open_what_the_model_skipped(chat, new_engine):
    given = [(1, "supported"), (2, "contradicted"), (2, "supported"), (9, "supported")]
    chat.script = [{"verdicts": [{"pair": number, "verdict": verdict} for number, verdict in given]}]
    judged = new_engine().second_judge()([(each, each.upper(), False) for each in "abac"])
    assert [each and each.verdict for each in judged] == ["supported", "contradicted", "supported", None]
    assert (judged[0].judge, len(chat.requests)) == ("mock", 1)


def test_pairs_beyond_the_window_go_in_further_calls(chat, new_engine, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_MODEL_CONTEXT", "1024")
    assert all(new_engine().second_judge()([(line, line, False) for line in LINES]))
    assert len(chat.requests) > 1
    assert all(tokens(prompt_of(each)) + each.json["max_tokens"] <= 1024 for each in chat.requests)


GO_ON = {"decision": "continue", "reason": "See spam.example.", "missing": [{"dimension": 1, "query": "Fundy range"}]}


def by_rules(decision, **more):
    return Reflection(cycle=1, coverage=0.9, new_findings=3, decision=decision, reason="rules", **more)


def test_rules_reflect_unless_steering_is_switched_on(chat, new_engine, monkeypatch):
    monkeypatch.setattr("worker.pipeline.engine.reflect", lambda *_: by_rules("stop"))
    chat.answers["steer"] = GO_ON
    assert new_engine().reflect(*to_reflect(new_engine())).decision == "stop"
    monkeypatch.setenv("NIGHTDESK_MODEL_STEERS", "true")
    steered = new_engine().reflect(*to_reflect(new_engine()))
    assert (steered.decision, steered.reason) == ("continue", "the model asked for another cycle")
    assert new_engine().reflect(*to_reflect(new_engine(max_cycles=1))).decision == "stop"


@pytest.mark.parametrize(("local", "allowed", "private"), [(True, False, True), (True, True, False), (False,) * 3])
def test_a_query_made_after_reading_local_documents_stays_off_the_web(chat, new_engine, local, allowed, private):
    chat.script, engine = [GO_ON], new_engine(documents_in_queries=allowed)
    steered = steer(engine.model, *to_reflect(engine, local=local), by_rules("stop"))
    assert [(query.text, query.private) for query in steered.queries] == [("Fundy range", private)]


@pytest.mark.parametrize(("severity", "decision"), [("minor", "stop"), ("major", "continue")])
def test_the_model_may_stop_early_only_without_a_major_gap(new_engine, severity, decision):
    engine, gaps = new_engine(), [Gap(dimension="Overview", text="Little was found.", severity=severity)]
    assert steer(engine.model, *to_reflect(engine), by_rules("continue", gaps=gaps)).decision == decision


def test_each_section_is_written_on_its_own_in_the_plans_language(chat, new_engine):
    def section(request):
        if "Section: Spring" in prompt_of(request):
            return completion(None, refusal="No")
        return {"heading": "Gezeiten", "statements": [{"text": "Flut [1].", "findings": list(items_of(request))[:2]}]}

    chat.answers["section"], engine = section, new_engine(language="de")
    local, draft = LOCAL.write(*to_write(engine)), engine.write(*to_write(engine))
    assert chat.steps == ["summary", "section", "section", "section"]
    assert all("this language: de" in prompt for prompt in chat.prompts)
    assert (draft.sections[0].heading, draft.sections[1]) == ("Gezeiten", local.sections[1])
    assert [(each.text, each.author) for each in draft.sections[0].statements] == [
        ("Flut.", "model"),
        (LINES[2], "source"),
    ]


def test_with_no_findings_the_writer_is_not_called(chat, new_engine):
    engine = new_engine()
    engine.write(engine.model.plan, OUTLINE, Analysis())
    assert chat.requests == []


def test_with_a_failing_model_every_step_gives_the_local_result(chat, new_engine, warned):
    chat.answers["any"], engine = failure(400, "Blocked by the content filter"), new_engine()
    assert engine.outline(engine.model.plan).queries == LOCAL.outline(engine.model.plan).queries
    assert engine.extract(BRIEF, PASSAGES) == LOCAL.extract(BRIEF, PASSAGES)
    assert engine.write(*to_write(engine)) == LOCAL.write(*to_write(engine))
    assert [warning.split()[4] for warning in warned] == ["planning", "extraction", "writing"]


@pytest.mark.parametrize("scope", ["quick", "comprehensive", "deep"])
def test_a_default_plan_has_tokens_for_every_cycle_of_a_wordy_model(chat, new_engine, warned, scope):
    def wordy(request):
        usage = {"prompt_tokens": len(prompt_of(request)) // 4, "completion_tokens": request.json["max_tokens"] * 0.8}
        return completion(sound_answer(request), usage=usage)

    chat.answers["any"] = wordy
    chat.answers["plan"] = {"dimensions": [{"name": f"side {x}", "queries": [f"tides {x * 4}"]} for x in "bcefgh"]}
    engine, long = new_engine(scope=scope), [each.model_copy(update={"text": each.text * 3}) for each in PASSAGES]
    briefs = engine.outline(engine.model.plan).briefs
    for cycle in range(1 if scope == "quick" else 3):
        for brief in briefs:
            engine.extract(brief, long[cycle:])
            engine.second_judge()([(f"{brief.dimension} {cycle}", each.text, False) for each in long[:6]])
    engine.second_judge("review")(
        [(each.text, long[0].text * 2, False) for each in engine.write(*to_write(engine)).summary]
    )
    assert (engine.model.budget.stop_reason, warned) == (None, [])
    assert len(briefs) == 1 if scope == "quick" else len(briefs) > 2


@pytest.mark.parametrize("shape", Shape.__subclasses__(), ids=lambda shape: shape.__name__)
def test_every_part_of_every_reply_has_a_type_as_strict_servers_demand(shape):
    def parts(node):
        yield node
        for inner in (*node.get("properties", {}).values(), *([node["items"]] if "items" in node else [])):
            yield from parts(inner)

    assert all("type" in each for each in parts(schema_of(shape)))


@pytest.mark.parametrize("form", [lambda asked: asked, lambda asked: [asked]], ids=["object", "list"])
def test_a_calculation_that_the_model_asks_for_reaches_the_draft(chat, new_engine, form):
    asked = {"operation": "difference", "operands": ["16 metres", "11 metres"], "unit": ""}
    written = {"text": "They differ by 5 metres.", "findings": [1], "calculation": form(asked)}
    chat.answers["summary"], engine = {"statements": [written]}, new_engine(scope="quick")
    assert engine.write(*to_write(engine)).summary[0].working.model_dump() == asked
