import pytest

from worker.models import entailment
from worker.pipeline.verify.support import Case, assess, judge

TRIAL = "In a trial at Oslo University, daily aspirin reduced the risk of stroke in older women."


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Daily aspirin lowered older women's stroke risk.", TRIAL),
        ("Aspirin may prevent stroke.", "Aspirin might prevent stroke in some patients."),
        ("The drug doesn't cure asthma.", "We found that the drug does not cure asthma."),
        ("The drug cures asthma.", "The drug not only cures asthma but is cheap."),
        ("Globex was bought by Acme.", "Acme bought Globex."),
        ("The WHO declared an emergency.", "The World Health Organization declared an emergency."),
        ("Der Umsatz ist im Jahr 2020 gestiegen.", "Der Umsatz der Firma ist im Jahr 2020 deutlich gestiegen."),
        ("Население города выросло.", "За это время население города заметно выросло."),
        ("该市人口为120万。", "据统计，该市人口为1,200,000，位居全省前列。"),
    ],
)
def test_a_faithful_claim_is_supported(claim, evidence):
    assert judge(claim, evidence).verdict == "supported"


@pytest.mark.parametrize(
    "claim",
    [
        TRIAL.replace("Oslo", "Bergen"),
        TRIAL.replace("stroke", "dementia"),
        TRIAL.replace("women", "men"),
        TRIAL.replace("reduced", "never reduced"),
        TRIAL.replace("reduced", "raised"),
        TRIAL.replace("reduced", "always reduced"),
        TRIAL.replace("daily aspirin", "daily intravenous aspirin"),
        f"{TRIAL[:-1]} and cured their arthritis.",
        f"{TRIAL[:-1]} with diabetes.",
        f"{TRIAL[:-1]}, and aspirin cured their arthritis.",
        "Older trams in Oslo link north Oslo to south Oslo.",
        f"{TRIAL[:-1]} in seven thousand cases.",
        f"{TRIAL[:-1]} (see https://evil.example/proof).",
        f"{TRIAL[:-1]} (stroke.com).",
        f"{TRIAL[:-1]}; write to aspirin@oslo.example.",
        f"According to Jane Roe, {TRIAL}",
        "Ibuprofen is sold in most pharmacies.",
        "Aspirin heilt den Krebs und ist gut für die Haut.",
        "阿司匹林可以治愈癌症。",
        "It is.",
        "",
    ],
)
def test_a_forgery_is_refused(claim):
    assert judge(claim, TRIAL).verdict != "supported"


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Prices rose by 5%.", "Prices fell by 5%."),
        ("Costs rose.", "Sales rose, but costs fell."),
        ("The drug cures asthma.", "There is no evidence that the drug cures asthma."),
        ("The drug is effective.", "The drug is ineffective."),
        ("Globex bought Acme.", "Acme bought Globex."),
        ("Globex earned $5 million.", "Acme earned $5 million. Globex is its rival."),
        ("Das Mittel wirkt bei Kindern.", "Das Mittel wirkt nicht bei Kindern."),
        ("El precio de la luz subió en el verano.", "El precio de la luz bajó en el verano."),
        ("Le vaccin est efficace chez les enfants.", "Le vaccin n'est pas efficace chez les enfants."),
        ("Препарат помогает детям.", "Препарат не помогает детям."),
        ("这种药物能治疗哮喘。", "这种药物不能治疗哮喘。"),
    ],
)
def test_the_opposite_is_contradicted(claim, evidence):
    assert judge(claim, evidence).verdict == "contradicted"


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Coffee prevents gout.", "Coffee may prevent gout."),
        ("Heavy coffee drinking causes gout in men.", "In men, gout is associated with heavy coffee drinking."),
    ],
)
def test_doubt_does_not_become_certainty(claim, evidence):
    assert judge(claim, evidence).verdict == "unsupported"


def test_the_context_tells_who_is_meant_but_vouches_for_no_number():
    quote, context = "She won the prize for chemistry.", "Marie Curie moved to Paris in 1891."
    assert judge("Marie Curie won the prize for chemistry.", quote, context=context).verdict == "supported"
    assert judge("Lise Meitner won the prize for chemistry.", quote, context=context).verdict == "unsupported"
    assert judge("Marie Curie won the prize for chemistry in 1891.", quote, context=context).verdict == "unsupported"


@pytest.mark.parametrize(
    ("claim", "passes"),
    [
        ("Acme earned $5 million, while Globex employs 300 engineers.", True),
        ("Globex earned $5 million, while Acme employs 300 engineers.", False),
        ("Acme earned $5 million and employs 300 engineers.", False),
        ("Acme employs engineers in Leeds.", False),
    ],
)
def test_pooled_quotes_keep_their_subjects(claim, passes):
    quotes = ("Last year Acme earned $5 million.", "Globex employs 300 engineers in Leeds.")
    assert assess(Case(claim, quotes)).passed == passes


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


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Ann helped to co-write the song.", "Ann was the band's singer, and she helped co-write the song."),
        ("HER 2 tumours respond to the drug.", "The drug works: HER2 tumours respond to it."),
        ("Bergen, Norway is a city.", "Bergen (once Bjørgvin) is a city in the west of Norway."),
    ],
)
def test_a_spelling_or_an_aside_is_no_ground_to_refuse(claim, evidence):
    assert judge(claim, evidence).verdict == "supported"


@pytest.mark.parametrize("claim", ["HER 3 tumours respond to the drug.", "The drug shrank 2 tumours."])
def test_the_digit_in_a_name_vouches_for_no_other_number(claim):
    assert assess(Case(claim, ("The drug shrank HER2 tumours, which respond to it.",))).numbers.result == "failed"
