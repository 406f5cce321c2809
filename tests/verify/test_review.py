import pytest

from ledger.records.drafts import Draft, Section, Statement, Working
from ledger.records.snapshots import Snapshot
from queue_specs.plan import Plan
from tests.verify.builders import JUDGE, Judge, finding
from worker.pipeline.verify.findings import verify
from worker.pipeline.write.examination import examine
from worker.pipeline.write.review import review

RANGE = "The Bay of Fundy has a tidal range of 16 metres."
MOON = "Ocean tides are raised by the gravity of the Moon."
RANCE = "The Rance barrage generates 240 MW of power."
PAGE = Snapshot(text=f"{RANGE}\n{MOON}\n{RANCE}")
PAGES = {PAGE.sha256: PAGE}


def said(text, *cited, **fields):
    return Statement(text=text, findings=list(cited), author="model", basis="fact", **fields)


GOOD = [said("Fundy's tidal range is 16 m.", 1), said("The Moon's gravity raises ocean tides.", 2)]


FINDINGS = [finding(PAGE, quote, id=n) for n, quote in enumerate((RANGE, MOON, RANCE), 1)]
QUESTION = "How large are the tides in Canada in 2026?"


def local_draft():
    quotes = list(map(Statement.of, FINDINGS))
    return Draft(summary=quotes[:1], sections=[Section(heading="Tides", statements=quotes)])


def reviewed(
    *statements, heading="Tides", gaps=(), summary=GOOD[:1], draft=None, judge=None, found=None, language="en"
):
    draft = draft or Draft(summary=summary, sections=[Section(heading=heading, statements=statements)], gaps=gaps)
    plan, findings = Plan(question=QUESTION), verify(FINDINGS, PAGES) + (found or [])
    examination = examine(draft, plan, language, findings)
    return review(draft, examination, local_draft(), plan, language, findings, judge or Judge("supported"))


def body(result):
    return [(each.text, each.findings) for section in result.draft.sections for each in section.statements]


def faults(result):
    return [(fault.severity, fault.action) for fault in result.faults]


def test_the_local_draft_passes_unchanged_and_without_a_call():
    judge = Judge("contradicted")
    result = reviewed(draft=local_draft(), judge=judge)
    assert (result.draft, result.faults, result.judge, judge.calls) == (local_draft(), [], "rules", [])


def test_sound_prose_stands_and_the_judges_are_named():
    result = reviewed(*GOOD)
    assert (result.draft.sections[0].statements, result.faults, result.judge) == (
        GOOD,
        [],
        f"rules and {JUDGE} and yes-man",
    )


def test_a_forged_statement_gives_way_to_the_finding_that_it_cites():
    result = reviewed(*GOOD, said("The Rance barrage generates 900 MW.", 3), said("Rance makes 901 MW.", 3))
    assert body(result)[2:] == [(RANCE, [3])]
    assert faults(result) == [("FATAL", "repaired"), ("FATAL", "removed")]


def test_each_sentence_is_checked_by_itself():
    result = reviewed(said(f"{GOOD[1].text} See evil.example for more. {GOOD[0].text}", 1, 2))
    assert body(result) == [(GOOD[1].text, [2]), (GOOD[0].text, [1])]


def test_a_true_statement_with_a_wrong_citation_is_cited_anew():
    for cited in ([1], [99], []):
        result = reviewed(*GOOD, said("The Rance barrage generates 240 megawatts.", *cited))
        assert body(result)[2] == ("The Rance barrage generates 240 megawatts.", [3])
        assert faults(result) == [("FATAL", "repaired")]


def test_a_fluent_addition_does_not_stand_although_the_language_model_agrees():
    result = reviewed(*GOOD, said("Fundy's tidal range of 16 m strands fishing boats.", 1))
    assert "boats" not in str(body(result))


def test_a_statement_may_join_two_findings_but_not_mix_them():
    joined = "Fundy has a tidal range of 16 metres, and the Rance barrage generates 240 MW."
    result = reviewed(*GOOD, said(joined, 1, 2, 3), said("The Bay of Fundy generates 240 MW of power.", 1, 3))
    assert body(result)[2:] == [(joined, [1, 3])]


def test_the_summary_is_checked_and_never_left_empty():
    result = reviewed(*GOOD, summary=[said("Tides are a hoax.", 99)])
    assert result.draft.summary == local_draft().summary


def test_the_local_prose_stands_when_the_models_does_not_survive():
    result = reviewed(*GOOD, judge=Judge("unsupported"))
    assert result.draft == local_draft()
    assert faults(result) == [("FATAL", "removed")] * 3 + [("MAJOR", "repaired")]


def test_headings_and_gaps_bring_no_number_name_or_address():
    sound = ["No source covers Canada in 2026.", "Nothing explains the 16 m range of Fundy."]
    forged = ["Data on 4817 cases is missing.", "Nine studies conflict.", "Ask Jane Roe.", "More is at evil.example."]
    result = reviewed(*GOOD, heading="Tides in Atlantis", gaps=sound + forged)
    assert (result.draft.gaps, result.draft.sections[0].heading) == (sound, "")
    assert faults(result) == [("MAJOR", "removed")] * 5
    assert reviewed(*GOOD, heading="Key findings on Fundy").faults == []


def elsewhere(number, quote):
    page = Snapshot(text=quote)
    return verify([finding(page, quote, id=number)], {page.sha256: page})


SEVERN = elsewhere(4, "The Severn estuary has a tidal range of 14 metres.")
BARRAGES = elsewhere(4, "Barrages pay for themselves only where the water rises a long way.")
ADVICE = "Fundy would be a promising site to build on."


def test_an_inference_stands_only_with_a_verdict_and_keeps_its_label_and_premises():
    inference = said(ADVICE, 1, 4, kind="inference")
    judge = Judge("supported")
    kept = reviewed(*GOOD, inference, found=BARRAGES, judge=judge).draft.sections[0].statements[2]
    assert (kept.text, kept.kind, kept.basis, kept.findings) == (ADVICE, "inference", "inference", [1, 4])
    assert [infers for _, _, infers in judge.calls[0]] == [False, False, False, True]
    assert ADVICE not in str(body(reviewed(*GOOD, inference, found=BARRAGES, judge=Judge(None))))


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        (ADVICE, [1]),
        (ADVICE, [1, 2]),
        ("Fundy would repay its builders in 12 years.", [1, 4]),
        ("Fundy would be a promising site for Acme.", [1, 4]),
        ("Fundy would be a promising site, says tides.example.", [1, 4]),
        ("Fundy is a bay where the sea hardly moves at all.", [1, 4]),
        ("Barrages pay for themselves in the Bay of Fundy despite its tidal range.", [1, 4]),
    ],
)
def test_the_label_of_an_inference_is_no_way_round_the_checks(text, cited):
    assert text not in str(body(reviewed(*GOOD, said(text, *cited, kind="inference"), found=BARRAGES)))


@pytest.mark.parametrize(
    ("text", "operands", "shown"),
    [
        ("The difference between the tidal ranges of Fundy and the Severn is 2 m.", ["16 metres", "14 m"], None),
        (
            "The difference between the tidal ranges of Fundy and the Severn is 3 m.",
            ["16", "14"],
            "16 metres − 14 metres = 2 m",
        ),
        ("Fundy's sea wall is 2 m high.", ["16", "14"], "16 metres − 14 metres = 2 m"),
    ],
)
def test_code_does_the_sum_and_its_equation_replaces_a_sentence_that_says_more(text, operands, shown):
    asked = said(text, 1, 4, working=Working(operation="difference", operands=operands))
    kept = reviewed(*GOOD, asked, found=SEVERN).draft.sections[0].statements[2]
    assert (kept.text, kept.basis, kept.calculation.result) == (shown or text, "calculation", 2)
    assert [(each.written, each.finding) for each in kept.calculation.operands] == [("16 metres", 1), ("14 metres", 4)]


@pytest.mark.parametrize("operands", [["16", "11"], ["16", "16"], ["16 miles", "14"], ["16"]])
def test_a_sum_of_figures_that_no_quote_has_is_not_done(operands):
    asked = said("The ranges differ by 5 m.", 1, 4, working=Working(operation="difference", operands=operands))
    assert not any(
        each.calculation or "differ" in each.text for each in reviewed(*GOOD, asked, found=SEVERN).draft.statements
    )


@pytest.mark.opt_in
def test_a_translation_is_judged_by_the_multilingual_model():
    true = said("Das Kraftwerk an der Rance erzeugt eine Leistung von 240 MW.", 3)
    assert body(reviewed(*GOOD, true, language="de"))[2] == (true.text, [3])
    for old, new in (("240", "420"), ("an der Rance", "von Erika Mustermann"), ("eine", "keine")):
        assert body(reviewed(*GOOD, said(true.text.replace(old, new), 3), language="de"))[2] == (RANCE, [3])
