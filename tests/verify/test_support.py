import pytest

from worker.models import entailment
from worker.pipeline.verify.support import Case, assess, judge

TRIAL = "In a trial at Oslo University, daily aspirin reduced the risk of stroke in older women."


@pytest.mark.parametrize(
    "added",
    [
        " in seven thousand cases",
        " (see https://evil.example/proof)",
        " (stroke.com)",
        "; write to aspirin@oslo.example",
    ],
)
def test_a_number_or_an_address_that_the_quote_lacks_never_passes(added):
    assert judge(f"{TRIAL[:-1]}{added}.", TRIAL).verdict != "supported"


def test_an_empty_claim_is_not_supported():
    assert judge("", TRIAL).verdict != "supported"


def test_the_context_vouches_for_no_number():
    quote, context = "She won the prize for chemistry.", "Marie Curie moved to Paris in 1891."
    assert judge("Marie Curie won the prize for chemistry in 1891.", quote, context=context).verdict == "unsupported"


def test_the_entailment_model_never_overrules_a_number_or_an_address(monkeypatch):
    eager = entailment.Entailment("eager", lambda *_: {"entailment": 1.0, "contradiction": 0.0})
    monkeypatch.setattr(entailment, "load", lambda: eager)
    paraphrase = judge("The painkiller guards elderly brains.", TRIAL)
    assert (paraphrase.verdict, paraphrase.judge) == ("supported", "rules and eager")
    assert judge("Aspirin reduced the risk by 40%.", TRIAL).verdict != "supported"
    assert judge("Aspirin reduced the risk (evil.example).", TRIAL).verdict != "supported"
    assert judge("Aspirin reduced the risk in Bergen.", TRIAL, context="Stroke").verdict != "supported"


def fixed(name, entailed, contradicted):
    return entailment.Entailment(name, lambda *_: {"entailment": entailed, "contradiction": contradicted})


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ((0.99, 0.001), (0.001, 0.5), ("supported", "rules and first")),
        ((0.0001, 0.5), (0.99, 0.001), ("unsupported", "rules and first")),
        ((0.6, 0.3), (0.001, 0.5), ("unsupported", "rules and second")),
        ((0.1, 0.6), (0.99, 0.001), ("supported", "rules and second")),
    ],
)
def test_the_second_model_decides_close_calls_and_no_others(monkeypatch, first, second, expected):
    monkeypatch.setattr(entailment, "load", lambda: fixed("first", *first))
    monkeypatch.setattr(entailment, "load_second", lambda: fixed("second", *second))
    found = judge("The painkiller guards elderly brains.", TRIAL)
    assert (found.verdict, found.judge) == expected


@pytest.mark.parametrize("switched_off", [True, False])
def test_without_the_second_model_the_first_decides_close_calls(monkeypatch, tmp_path, caplog, switched_off):
    monkeypatch.setattr(entailment, "installed", lambda: True)
    monkeypatch.setattr(entailment, "load", lambda: fixed("first", 0.6, 0.3))
    monkeypatch.setenv("NIGHTDESK_ENTAILMENT", "true")
    monkeypatch.setenv("NIGHTDESK_ENTAILMENT_SECOND_MODEL", "none" if switched_off else str(tmp_path))
    found = judge("The painkiller guards elderly brains.", TRIAL)
    assert (found.verdict, found.judge) == ("supported", "rules and first")
    assert ("could not be loaded" in caplog.text) != switched_off


def test_a_model_that_cannot_be_loaded_leaves_the_rules_and_says_so(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(entailment, "installed", lambda: True)
    monkeypatch.setenv("NIGHTDESK_ENTAILMENT", "true")
    monkeypatch.setenv("NIGHTDESK_ENTAILMENT_MODEL", str(tmp_path))
    assert judge("Aspirin reduced the risk of stroke.", TRIAL).judge == "rules"
    assert "rules judge alone" in caplog.text


@pytest.mark.opt_in
def test_the_real_entailment_model_tells_a_paraphrase_from_a_forgery(monkeypatch):
    pytest.importorskip("safetensors")
    monkeypatch.setenv("NIGHTDESK_ENTAILMENT", "true")
    assert judge("A medicine made strokes less frequent among elderly females.", TRIAL).verdict == "supported"
    for forged in (f"{TRIAL[:-1]} and cured their arthritis.", f"According to Jane Roe, {TRIAL}"):
        assert judge(forged, TRIAL).verdict != "supported"
    assert entailment.load().contradiction("The shop is open on Sundays.", "The shop is always shut on Sundays.") > 0.9


@pytest.mark.parametrize("claim", ["HER 3 tumours respond to the drug.", "The drug shrank 2 tumours."])
def test_the_digit_in_a_name_vouches_for_no_other_number(claim):
    assert assess(Case(claim, ("The drug shrank HER2 tumours, which respond to it.",))).numbers.result == "failed"
