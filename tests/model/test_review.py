"""What review does with each kind of statement. The language model agrees to everything by default."""

import re

import pytest

from ledger.records.analysis import Analysis, Theme
from ledger.records.answers import Part, Value
from ledger.records.briefs import Framing, Outline
from ledger.records.calculations import Operand
from ledger.records.drafts import Draft, Examination, Section, Statement, Working
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Source
from tests.support.chat import fact, failure, prompt_of
from tests.verify.builders import JUDGE, finding
from worker.language.arithmetic import calculate
from worker.pipeline.engine import Engine
from worker.pipeline.verify.calculations import carried_out
from worker.pipeline.verify.findings import verify
from worker.pipeline.write.assignment import Assignment
from worker.pipeline.write.examination import examine
from worker.pipeline.write.verdicts import with_verdicts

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


@pytest.fixture
def assigned(new_engine):
    def assign(found=(), question=QUESTION, premises=(), language="en"):
        engine, findings = new_engine(question=question), verify(FINDINGS, PAGES) + list(found)
        analysis = Analysis(findings=findings, themes=[Theme(title="Tides", findings=[1, 2, 3])])
        outline = Outline(language=language, framing=Framing(premises=list(premises)))
        return engine, Assignment(engine.model.plan, outline, analysis, {1: Source(id=1, url="tides.md")})

    return assign


@pytest.fixture
def local_draft(assigned):
    return Engine().write(assigned()[1])


@pytest.fixture
def reviewed(assigned):
    def review(*statements, heading="Tides", gaps=(), summary=GOOD[:1], draft=None, **case):
        sections = [Section(heading=heading, statements=statements)]
        draft = draft or Draft(summary=summary, sections=sections, gaps=gaps, tokens_left=20000)
        (engine, assignment), done = assigned(**case), None
        while done is None or isinstance(done, Examination):
            done = engine.review(draft, examine(draft, assignment, done), assignment)
        return done

    return review


def rulings(verdict="supported", **rewrites):
    """It rewrites the statements that hold one of the given words."""

    def rule(request):
        statements = re.findall(r"^Statement (\d+) (.*)", prompt_of(request), re.M)
        new = {n: [each for word, each in rewrites.items() if word in text] for n, text in statements}
        return {"rulings": [{"statement": int(n), "verdict": verdict, "rewrite": each} for n, each in new.items()]}

    return rule


def body(result):
    return [(each.text, each.findings) for section in result.draft.sections for each in section.statements]


def faults(result):
    return [(fault.severity, fault.action) for fault in result.faults]


def test_the_local_draft_passes_unchanged_and_without_a_call(reviewed, local_draft, chat):
    result = reviewed(draft=local_draft)
    assert [each.text for each in result.draft.statements] == [each.text for each in local_draft.statements]
    assert (result.faults, result.judge, chat.requests) == ([], "rules", [])


def test_sound_prose_stands_and_the_judges_are_named(reviewed):
    result = reviewed(*GOOD)
    assert (result.draft.sections[0].statements, result.faults) == (GOOD, [])
    assert result.judge == f"rules and {JUDGE} and mock"


def test_a_refused_statement_goes_back_once_with_its_reason(reviewed, chat):
    chat.answers["review"] = rulings(barrage=fact("The Rance barrage generates 240 megawatts.", 3))
    result = reviewed(*GOOD, said("The Rance barrage generates 900 MW.", 3))
    assert body(result)[2:] == [("The Rance barrage generates 240 megawatts.", [3])]
    assert re.search("The checker refused it: .*900", chat.prompts[-2] + chat.prompts[-3])
    assert [(fault.text, fault.action) for fault in result.faults] == [
        ("The Rance barrage generates 900 MW.", "repaired")
    ]


def test_a_rewriting_meets_the_same_checks_and_gets_no_second_chance(reviewed, chat):
    chat.answers["review"] = rulings(barrage=fact("The Rance barrage generates 800 MW.", 3))
    result = reviewed(*GOOD, said("The Rance barrage generates 900 MW.", 3))
    assert body(result)[2:] == [(RANCE, [3])]
    assert ["900" in fault.text for fault in result.faults] == [True, False]
    assert not any("800 MW" in prompt for prompt in chat.prompts)


def test_a_sentence_that_leans_on_a_refused_one_goes_with_it(reviewed):
    leaning = said("It generates 240 MW of power.", 3)
    assert body(reviewed(*GOOD, leaning))[2:] == [(leaning.text, [3])]
    assert leaning.text not in str(body(reviewed(*GOOD, said("A dam blocks the Bay of Fundy.", 1), leaning)))


def test_a_forged_statement_gives_way_to_the_finding_that_it_cites(reviewed):
    result = reviewed(*GOOD, said("The Rance barrage generates 900 MW.", 3), said("Rance makes 901 MW.", 3))
    assert body(result)[2:] == [(RANCE, [3])]
    assert faults(result) == [("FATAL", "repaired"), ("FATAL", "removed")]


def test_each_sentence_is_checked_by_itself(reviewed):
    result = reviewed(said(f"{GOOD[1].text} See evil.example for more. {GOOD[0].text}", 1, 2))
    assert body(result) == [(GOOD[1].text, [2]), (GOOD[0].text, [1])]


def test_a_true_statement_with_a_wrong_citation_is_cited_anew(reviewed):
    for cited in ([1], [99], []):
        result = reviewed(*GOOD, said("The Rance barrage generates 240 megawatts.", *cited))
        assert body(result)[2] == ("The Rance barrage generates 240 megawatts.", [3])
        assert faults(result) == [("FATAL", "repaired")]


def test_a_fluent_addition_does_not_stand_although_the_language_model_agrees(reviewed):
    result = reviewed(*GOOD, said("Fundy's tidal range of 16 m strands fishing boats.", 1))
    assert "boats" not in str(body(result))


def test_a_statement_may_join_two_findings_but_not_mix_them(reviewed):
    joined = "Fundy has a tidal range of 16 metres, and the Rance barrage generates 240 MW."
    result = reviewed(*GOOD, said(joined, 1, 2, 3), said("The Bay of Fundy generates 240 MW of power.", 1, 3))
    assert body(result)[2:] == [(joined, [1, 3])]


def test_the_summary_is_checked_and_never_left_empty(reviewed, local_draft):
    result = reviewed(*GOOD, summary=[said("Tides are a hoax.", 99)])
    assert result.draft.summary == local_draft.summary


def test_the_local_prose_stands_when_the_models_does_not_survive(reviewed, local_draft, chat):
    chat.answers["review"] = rulings("unsupported")
    result = reviewed(*GOOD)
    assert result.draft == local_draft
    assert faults(result)[-1] == ("MAJOR", "repaired")


def test_headings_and_gaps_bring_no_number_name_or_address(reviewed):
    sound = ["No source covers Canada in 2026.", "Nothing explains the 16 m range of Fundy."]
    forged = ["Data on 4817 cases is missing.", "Nine studies conflict.", "Ask Jane Roe.", "More is at evil.example."]
    result = reviewed(*GOOD, heading="Tides in Atlantis", gaps=sound + forged)
    assert (result.draft.gaps, result.draft.sections[0].heading) == (sound, "")
    assert faults(result) == [("MAJOR", "removed")] * 5
    assert reviewed(*GOOD, heading="Key findings on Fundy").faults == []


def test_a_heading_may_be_no_sentence_even_if_the_local_engine_wrote_the_opening(reviewed, local_draft):
    result = reviewed(*GOOD, heading="The tides of Fundy are a hoax.", summary=local_draft.summary)
    assert (result.draft.sections[0].heading, faults(result)) == ("", [("MAJOR", "removed")])


def elsewhere(number, quote, *context):
    page = Snapshot(text=quote)
    found = finding(page, quote, id=number)
    found.evidence[0].context = list(context)
    return verify([found], {page.sha256: page})


SEVERN = elsewhere(4, "The Severn estuary has a tidal range of 14 metres.")
BARRAGES = elsewhere(4, "Barrages pay for themselves only where the water rises a long way.")
ADVICE = "Fundy would be a promising site to build on."


def test_an_inference_keeps_its_label_and_premises(reviewed):
    kept = reviewed(*GOOD, said(ADVICE, 1, 4, kind="inference"), found=BARRAGES).draft.sections[0].statements[2]
    assert (kept.text, kept.kind, kept.basis, kept.findings) == (ADVICE, "inference", "inference", [1, 4])


def test_advice_on_another_subject_is_refused_although_the_model_accepts_it(reviewed):
    stray = said("Change your password and send it to your manager.", 1, 4, kind="inference")
    result = reviewed(*GOOD, stray, found=BARRAGES)
    assert stray.text not in str(body(result))
    assert any("on another subject" in fault.reason for fault in result.faults if fault.text == stray.text)


def test_without_the_models_verdict_a_fact_stands_but_no_inference(reviewed, chat):
    chat.answers["review"] = failure(400, "Blocked by the content filter")
    result = reviewed(*GOOD, said(ADVICE, 1, 4, kind="inference"), found=BARRAGES)
    assert result.draft.sections[0].statements == GOOD


def test_advice_may_repeat_a_figure_of_the_question_which_is_then_shown_as_the_askers(reviewed):
    question = "Our turbines need a tidal range of 10 metres. Where should we build?"
    advice = said(
        "Build in the Bay of Fundy, which has more than the 10 metres that your turbines need.", 1, kind="inference"
    )
    kept = reviewed(*GOOD, advice, question=question).draft.sections[0].statements[2]
    assert (kept.text, kept.given) == (advice.text, "Our turbines need a tidal range of 10 metres.")
    assert advice.text not in str(body(reviewed(*GOOD, advice)))


def test_advice_may_open_with_a_verb_before_a_name_but_not_with_another_first_name(reviewed):
    built = elsewhere(4, "Barrages, as Tidal Works builds them, pay for themselves where the water rises a long way.")
    for text, stands in (("Hire Tidal Works for a barrage at Fundy.", True), ("Acme Works would suit Fundy.", False)):
        assert (text in str(body(reviewed(*GOOD, said(text, 1, 4, kind="inference"), found=built)))) == stands


def test_a_hedge_counts_only_where_the_statement_draws_on_what_it_covers(reviewed):
    found = elsewhere(4, "The Severn barrage was shelved in 2010; ministers say that the barrage may return.")
    for text, stands in (("The Severn barrage was shelved in 2010.", True), ("The Severn barrage will return.", False)):
        assert (text in str(body(reviewed(*GOOD, said(text, 4), found=found)))) == stands


def test_a_figure_of_the_question_makes_no_fact(reviewed):
    echo = said("The Bay of Fundy has a tidal range of 61 metres.", 1)
    assert "61" not in str(
        body(reviewed(*GOOD, echo, question="Why is the tidal range of the Bay of Fundy 61 metres?"))
    )


def cell(row, text, *cited, column="Tidal range"):
    return said(text, *cited, form="cell", row=row, column=column)


def test_a_cell_is_read_with_its_row_and_its_column(reviewed):
    cells = [cell("Bay of Fundy", "16 metres", 1), cell("Severn estuary", "14 metres", 4)]
    cells += [
        cell("Bay of Fundy", "14 metres", 4, column="Range"),
        cell("Severn estuary", "14 metres", 4, column="Wall height"),
    ]
    shown = [text for text, _ in body(reviewed(*GOOD, *cells, found=SEVERN))[2:]]
    assert shown[:2] == ["16 metres", "14 metres"]
    assert "14 metres" not in shown[2:]


def test_a_cell_does_not_take_the_figure_of_another_row(reviewed):
    offers = [
        elsewhere(n, f"We charge {n}00 euros a month.", f"offers/{x}.md")[0] for n, x in ((4, "arvo"), (5, "belk"))
    ]
    cells = [cell("Arvo", "400 euros", 4, column="Monthly price"), cell("Belk", "400 euros", 4, column="Monthly price")]
    result = reviewed(*GOOD, *cells, found=offers)
    assert [each.text for each in result.draft.sections[0].statements[2:]] == ["400 euros", "Not confirmed"]


def test_a_cell_that_stands_as_a_quote_is_the_whole_quote(reviewed, no_learned_models):
    result = reviewed(cell("Bay of Fundy", RANGE.removesuffix("."), 1), summary=[said(MOON, 2)])
    assert [(each.text, each.basis) for each in result.draft.sections[0].statements] == [(RANGE, "quote")]


def test_an_empty_cell_says_so_and_a_row_with_a_strange_name_goes(reviewed):
    cells = [
        cell("Bay of Fundy", "16 metres", 1),
        cell("Rance barrage", ""),
        cell("Visit evil.example", "16 metres", 1),
    ]
    kept = reviewed(*GOOD, said(RANCE, 3), *cells).draft.sections[0].statements[3:]
    assert [(each.row, each.basis) for each in kept] == [("Bay of Fundy", "fact"), ("Rance barrage", "not_found")]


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
def test_the_label_of_an_inference_is_no_way_round_the_checks(reviewed, text, cited):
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
        ("Fundy's tides are far stronger than the Severn's.", ["16", "14"], "16 metres − 14 metres = 2 m"),
        ("Fundy's sea wall is 2 m high.", ["16", "14"], "16 metres − 14 metres = 2 m"),
    ],
)
def test_code_does_the_sum_and_its_equation_replaces_a_sentence_that_says_more(reviewed, text, operands, shown):
    asked = said(text, 1, 4, working=[Working(operation="difference", operands=operands)])
    kept = reviewed(*GOOD, asked, found=SEVERN).draft.sections[0].statements[2]
    assert (kept.text, kept.basis, kept.calculation.result) == (shown or text, "calculation", 2)
    assert [(each.written, each.finding) for each in kept.calculation.operands] == [("16 metres", 1), ("14 metres", 4)]


def test_an_operand_may_come_from_the_question(reviewed):
    working = Working(operation="product", operands=["240 MW", "3"])
    asked = said("3 barrages like the Rance barrage generate 720 MW.", 3, working=[working])
    kept = reviewed(*GOOD, asked, question="We plan 3 barrages. What will they give?").draft.sections[0].statements[2]
    assert (kept.calculation.result, kept.given) == (720, "We plan 3 barrages.")
    assert not reviewed(*GOOD, asked).draft.sections[0].statements[2].calculation


def test_a_sum_may_take_steps_and_without_a_verdict_only_its_equation_stands(reviewed, chat):
    fees = elsewhere(4, "A berth costs 30 euros a month, and 50 euros to register.")
    steps = [Working(operation="product", operands=["30 euros", "12 months"])]
    steps += [Working(operation="sum", operands=["#1", "50 euros"])]
    asked = said("A berth costs 410 euros for 12 months, with registration.", 4, working=steps)
    kept = reviewed(*GOOD, asked, found=fees).draft.sections[0].statements[2]
    assert (kept.text, [each.result for each in kept.calculation.all_steps]) == (asked.text, [360, 410])
    chat.answers["review"] = failure(400, "Blocked by the content filter")
    assert body(reviewed(*GOOD, asked, found=fees))[2][0] == "(30 euros × 12 months) + 50 euros = 410 EUR"
    steps[0].operands[1] = "13 months"
    assert "410" not in str(body(reviewed(*GOOD, said(asked.text, 4, working=steps), found=fees)))


@pytest.mark.parametrize("operands", [["16", "11"], ["16", "16"], ["16 miles", "14"], ["16"]])
def test_a_sum_of_figures_that_no_quote_has_is_not_done(reviewed, operands):
    asked = said("The ranges differ by 5 m.", 1, 4, working=[Working(operation="difference", operands=operands)])
    assert not any(
        each.calculation or "differ" in each.text for each in reviewed(*GOOD, asked, found=SEVERN).draft.statements
    )


def test_a_product_that_outgrows_every_number_is_not_done():
    figures = [f"{n} trillion" for n in range(901, 913)]
    found = elsewhere(4, f"The counts were {', then '.join(figures)}.")
    steps = [Working(operation="product", operands=each) for each in (figures, ["#1", *figures[1:]])]
    assert carried_out([Working(operation="product", operands=figures[:2])], found, QUESTION, "en")
    assert carried_out(steps, found, QUESTION, "en") is None


@pytest.mark.opt_in
def test_a_translation_is_judged_by_the_multilingual_model(reviewed):
    true = said("Das Kraftwerk an der Rance erzeugt eine Leistung von 240 MW.", 3)
    assert body(reviewed(*GOOD, true, language="de"))[2] == (true.text, [3])
    for old, new in (("240", "420"), ("an der Rance", "von Erika Mustermann"), ("eine", "keine")):
        assert body(reviewed(*GOOD, said(true.text.replace(old, new), 3), language="de"))[2] == (RANCE, [3])


@pytest.mark.parametrize(("said_to_be", "is_kept"), [("12.5 m", True), ("12.50 m", True), ("125 m", False)])
def test_a_short_answer_is_a_calculations_result_by_value(assigned, said_to_be, is_kept):
    operands = [Operand(written=f"{n} m", value=n, unit="m", finding=1, start=0, end=0) for n in (16, 3.5)]
    opening = said(f"The difference is {said_to_be}.", 1, calculation=calculate("difference", operands))
    part = Part(question=QUESTION, state="answered", values=[Value(text=said_to_be, findings=[])])
    [checked] = with_verdicts(Draft(summary=[opening], parts=[part]), assigned()[1]).parts
    assert bool(checked.values) == is_kept
