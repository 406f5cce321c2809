from ledger.records.analysis import Analysis, Theme
from ledger.records.briefs import Outline
from ledger.records.drafts import Draft, Section, Statement
from ledger.records.snapshots import Snapshot
from queue_specs.plan import Plan
from tests.verify.builders import Judge, finding
from worker.pipeline.verify.findings import verify
from worker.pipeline.write.local import write
from worker.pipeline.write.review import review

RANGE = "The Bay of Fundy has a tidal range of 16 metres."
MOON = "Ocean tides are raised by the gravity of the Moon."
RANCE = "The Rance barrage generates 240 MW of power."
PAGE = Snapshot(text=f"{RANGE}\n{MOON}\n{RANCE}")
PAGES = {PAGE.sha256: PAGE}


def said(text, *cited):
    return Statement(text=text, findings=list(cited), author="model")


GOOD = [said("Fundy's tidal range is 16 m.", 1), said("The Moon's gravity raises ocean tides.", 2)]


FINDINGS = [finding(PAGE, quote, id=n) for n, quote in enumerate((RANGE, MOON, RANCE), 1)]
QUESTION = "How large are the tides in Canada in 2026?"


def local_draft():
    analysis = Analysis(findings=verify(FINDINGS, PAGES), themes=[Theme(title="Tides", findings=[1, 2, 3])])
    return write(Plan(question=QUESTION), Outline(), analysis)


def reviewed(*statements, heading="Tides", gaps=(), summary=GOOD[:1], draft=None, judge=None, pages=PAGES, **plan):
    draft = draft or Draft(summary=summary, sections=[Section(heading=heading, statements=statements)], gaps=gaps)
    plan, findings = Plan(question=QUESTION, **plan), verify(FINDINGS, PAGES)
    return review(draft, local_draft(), plan, "en", findings, pages, judge or Judge("supported"))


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
    assert (result.draft.sections[0].statements, result.faults, result.judge) == (GOOD, [], "rules and yes-man")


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


def test_prose_that_follows_a_sentence_beside_its_quote_does_not_stand():
    beside = "Each day, Fundy's tidal range strands the fishing boats."
    page = Snapshot(text=f"{PAGE.text}\n{beside}")
    result = reviewed(*GOOD, said("Fundy's tidal range of 16 m strands fishing boats.", 1), pages={PAGE.sha256: page})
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
    assert reviewed(*GOOD, heading="Key Findings on Fundy").faults == []


def test_a_translation_needs_the_plans_language_the_judge_and_the_same_numbers_and_names():
    true = said("Das Kraftwerk an der Rance erzeugt eine Leistung von 240 MW.", 3)
    result = reviewed(*GOOD, true, language="German")
    assert body(result)[2] == (true.text, [3])
    assert faults(result) == [("MINOR", "kept")]
    assert "model's own judgement" in result.faults[0].reason
    for refused in (
        reviewed(*GOOD, true),
        reviewed(*GOOD, true, language="de", judge=Judge(None)),
        reviewed(*GOOD, said(true.text.replace("240", "420"), 3), language="de"),
        reviewed(*GOOD, said(true.text.replace("an der Rance", "von Erika Mustermann"), 3), language="de"),
        reviewed(*GOOD, said(true.text.replace("eine", "keine"), 3), language="de"),
    ):
        assert body(refused)[2] == (RANCE, [3])
