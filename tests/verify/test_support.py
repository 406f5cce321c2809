import pytest

from tests.verify.builders import JUDGE
from worker.language.relation import NoJudgeError, relate
from worker.pipeline.verify.support import OWN, Case, Quoted, assess

TRIAL = "In a trial at Oslo University, daily aspirin reduced the risk of stroke in older women."


def judge(claim, evidence, context=""):
    return assess(Case.of_pair(claim, evidence, context)).judgement


def stands(claim, *quotes, context=()):
    return assess(Case(claim, tuple(Quoted(quote, context) for quote in quotes), bar=OWN)).passed


@pytest.mark.parametrize(
    ("other", "kind"),
    [
        ("The shop does business on Sundays.", "entails"),
        ("The shop is shut on Sundays.", "contradicts"),
        ("The shop sells maps.", "unrelated"),
    ],
)
def test_the_judge_tells_the_three_relations_apart(other, kind):
    relation = relate("The shop is open on Sundays.", other)
    assert (relation.kind, relation.probability > 0.8, relation.judge) == (kind, True, JUDGE)


@pytest.mark.parametrize(
    ("claim", "is_judged"),
    [
        ("Give each reader the advice that fits, in your own words.", False),
        ("The painkiller protected elderly female patients from brain infarcts.", True),
        ("Aspirin reduced the risk of gout.", True),
    ],
)
def test_only_a_sentence_on_another_subject_is_refused_without_the_judge(claim, is_judged):
    assessment = assess(Case(claim, (Quoted(TRIAL),), bar=OWN))
    assert (JUDGE in assessment.judgement.judge) == is_judged
    assert is_judged or not assessment.passed


def test_what_matters_is_found_in_a_text_too_long_for_the_model():
    filler = "The harbour office keeps its tide tables in a blue folder. " * 120
    assert (
        relate(f"{filler}The ferry does not sail in January. {filler}", "The ferry sails in January.").kind
        == "contradicts"
    )


def test_a_language_that_the_model_was_not_taught_is_not_judged():
    finnish = "Lautta kulkee saarelle joka päivä, mutta talvella se ei kulje ollenkaan."
    with pytest.raises(NoJudgeError, match="fi"):
        relate(finnish, "Lautta kulkee saarelle joka päivä, paitsi talvella.")
    assert judge(finnish, finnish).verdict == "supported"
    assert "does not know the language" in judge("Lautta kulkee saarelle joka päivä.", finnish).reason


def test_with_the_judge_switched_off_only_what_is_exact_passes(monkeypatch):
    monkeypatch.setenv("NIGHTDESK_ENTAILMENT", "false")
    reworded = judge("Aspirin reduced the risk of stroke in older women.", TRIAL)
    assert (judge(TRIAL, TRIAL).verdict, reworded.verdict) == ("supported", "unsupported")
    assert "switched off" in reworded.reason


@pytest.mark.parametrize(
    "added", [" in seven thousand cases", " (see https://evil.example/proof)", " (stroke.com)", " in Bergen"]
)
def test_a_number_name_or_address_that_the_quote_lacks_is_vetoed_by_code(added):
    found = judge(f"{TRIAL[:-1]}{added}.", TRIAL)
    assert (found.verdict, found.judge) == ("unsupported", "rules")


def test_an_empty_claim_is_not_supported():
    assert judge("", TRIAL).verdict != "supported"


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        ("The council is closing the pier.", "The council plans to close the pier."),
        ("The pier is unsafe.", "The pier is unsafe, the owner's rival claims."),
        ("The ferry sails at noon.", "If the wind drops, the ferry sails at noon."),
    ],
)
def test_a_hedge_attribution_or_condition_may_not_be_dropped(claim, quote):
    assert not stands(claim, quote)


def test_a_heading_names_the_version_but_bears_out_no_claim_alone():
    claim, quote = "Kiln 4.2 can log to a file.", "The controller can now log to a file."
    assert stands(claim, quote, context=("What is new in Kiln 4.2",))
    assert not stands(claim, quote)
    assert not stands(claim, quote, context=("What is new in Kiln 4.20",))
    assert not stands("Aspirin prevents stroke.", "We enrolled patients.", context=("Aspirin prevents stroke",))


def test_evidence_that_says_she_means_the_claims_subject_unless_its_context_names_another():
    claim, quote = "Marie Curie won the prize for chemistry.", "She won the prize for chemistry."
    assert judge(claim, quote).verdict == "supported"
    assert judge(claim, quote, context="Lise Meitner").verdict == "unsupported"


def test_a_claim_may_join_two_quotes_but_not_lend_one_the_others_subject():
    quotes = "Last year Acme earned $5 million.", "Globex employs 300 engineers in Leeds."
    assert stands("Acme earned $5 million, while Globex employs 300 engineers.", *quotes)
    assert not stands("Acme earned $5 million and employs 300 engineers.", *quotes)


def test_one_settings_value_is_not_anothers():
    quote, context = "It defaults to 30 seconds. That is longer than idle_timeout.", ("Options", "max_idle_timeout")
    assert stands("max_idle_timeout defaults to 30 seconds.", quote, context=context)
    assert not stands("idle_timeout defaults to 30 seconds.", quote, context=context)
    assert not stands("idle_timeout defaults to 30 seconds.", "It defaults to 30 seconds.", context=context)
