import json
import re
from pathlib import Path

import jsonschema
import pytest
from markdown_it import MarkdownIt

from ledger.records.briefs import Query
from ledger.records.drafts import Draft, Fault, Review, Section, Statement
from ledger.records.findings import Check, Evidence
from ledger.records.lifecycle import Setup
from ledger.records.report import FinalReport
from ledger.records.snapshots import Heading, Snapshot
from ledger.records.unread import Omission, Unread
from tests.writing.dossiers import QUOTES, Case, tides
from worker.render import labels
from worker.render.files import failure_files
from worker.render.final import final_schema
from worker.render.html import surroundings

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "final.schema.json").read_text())
DELIVERED = ("final.md", "final.html", "final.json", "brief.md")


def headings(markdown):
    return re.findall(r"^## (.*)", markdown, re.MULTILINE)


def links(markdown):
    return re.findall(r'href="([^"]*)"', MarkdownIt().render(markdown))


def test_every_file_of_the_folder_is_written():
    assert set(tides().files()) == {
        *DELIVERED,
        *("plan.json", "plan.md", "researcher-output-1.json", "researcher-output-2.json", "analyst-output.json"),
        *("reflection-cycle-1.md", "reflection-cycle-2.md", "draft.md", "review.md", "provenance.md"),
    }


def test_the_published_schema_is_the_models_and_a_report_meets_it():
    assert final_schema() == SCHEMA, "python -m tests.manual.reference writes it again"
    text = tides().files()["final.json"]
    jsonschema.validate(json.loads(text), SCHEMA)
    report = FinalReport.model_validate_json(text)
    assert (report.cycles_completed, report.final_coverage) == (2, 0.85)
    assert report.findings[0].checks == {"quote": "passed", "numbers": "passed", "support": "passed"} | {
        "refetch": "skipped"
    }
    assert (report.sources[-1].read, report.sources[-1].cited, report.sources[-1].reason) == (False, False, "HTTP 503")


def test_a_report_has_its_sections_and_marks_and_cites_every_finding():
    report = tides().files()["final.md"]
    assert headings(report) == [
        *("Answer", "Statistics", "places", "causes"),
        *("Contradictions", "Still open", "Sources", "Not read", "Methodology"),
    ]
    for number, quote in enumerate(QUOTES, 1):
        line = next(line for line in report.splitlines() if quote in line)
        assert re.search("[🟢🟡🟠⚪]", line)
        assert f"[{number}]" in line


def test_a_quote_is_printed_once_and_again_only_as_a_statistic_or_a_side():
    report = tides().files()["final.md"]
    assert {quote: report.count(quote) for quote in QUOTES} == dict.fromkeys(QUOTES, 1) | {QUOTES[2]: 3}


@pytest.mark.parametrize("output_format", ["report", "summary", "brief"])
def test_every_format_shows_the_other_side_of_a_disputed_finding(output_format):
    text = tides().rendered(output_format)
    callout = next(block for block in text.split("\n\n") if block.startswith("> ⚠️"))
    assert "16 against 11 metres" in callout
    assert QUOTES[11] in callout


def test_a_summary_holds_the_answer_and_lists_only_their_sources():
    case = tides(output_format="summary")
    case.dossier.analysis.contradictions = case.dossier.analysis.statistics = []
    summary = case.files()["final.md"]
    assert headings(summary) == ["Answer", "Sources", "Not read"]
    assert [quote for quote in QUOTES if quote in summary] == QUOTES[:3]
    assert re.findall(r"^- \[(\d+)\]", summary, re.MULTILINE) == ["1", "2", "3"]


def test_final_md_follows_the_format_and_brief_md_does_not():
    brief, as_json = tides(output_format="brief").files(), tides(output_format="json").files()
    assert brief["final.md"] == brief["brief.md"] == as_json["brief.md"]
    assert as_json["final.md"] == tides().files()["final.md"]


@pytest.mark.parametrize(
    ("quote", "headed"),
    [("Specifies the delay.", True), ("In fact, this tide is weak.", True), ("Neap tides are weak.", False)],
)
def test_a_quote_that_does_not_name_its_subject_is_given_its_heading(quote, headed):
    case = Case()
    case.find(quote).evidence[0].heading = "2.1. Neaps"
    files = case.written().files()
    assert json.loads(files["final.json"])["summary"] == "(Neaps) " * headed + quote
    assert "– *Neaps*" in files["final.md"]


def test_a_quotes_surroundings_stay_within_its_section():
    text = "Earlier.\nNeaps\nThey are weak. So sail then.\nSprings\nLater."
    snapshot = Snapshot(text=text, headings=[Heading(start=9, end=14, level=2), Heading(start=44, end=51, level=2)])
    evidence = Evidence(source=1, snapshot=snapshot.sha256, start=15, end=29, quote="They are weak.")
    assert surroundings({snapshot.sha256: snapshot}, evidence) == ("Neaps\n", " So sail then.")


def test_what_failed_or_was_never_reviewed_stays_out_of_the_report():
    case = tides()
    dossier = case.dossier
    dossier.setup = Setup(engine="model", model="liar", endpoint="http://127.0.0.1:1/v1")
    failed = dossier.findings[0].model_copy(update={"claim": "FORGED claim"}, deep=True)
    failed.checks["numbers"] = Check(result="failed", reason="FORGED number")
    dossier.checked.append(failed)
    dossier.draft.summary.append(Statement(text="FORGED statement", findings=[1]))
    dossier.review.faults = [
        Fault(severity="FATAL", place="Summary", text="FORGED statement", reason="unsupported", action="removed")
    ]
    case.count(dossier.findings[3], "FORGED statistic", "99", verdict="rejected", reason="value mismatch")
    dossier.briefs[0].specific_questions = ["FORGED question"]
    dossier.add_queries([Query(text="FORGED query", dimension="causes")])
    last = dossier.reflections[-1]
    last.reason = last.gaps[0].text = "FORGED reason"
    last.coverage_by_dimension["FORGED 4711 dimension"] = 0.3

    files = case.files()
    assert [name for name in DELIVERED if "FORGED" in files[name]] == []
    for text in ("FORGED claim", "FORGED number", "| FATAL | Summary | FORGED statement", "value mismatch"):
        assert text in files["review.md"]
    assert [name for name, text in files.items() if "FORGED query" in text] == ["provenance.md"]


def test_a_models_prose_is_cited_and_its_inferences_are_marked_and_shown_with_their_premises():
    case = Case()
    case.find(QUOTES[0], claim="The Moon causes two daily tides.")
    case.find(QUOTES[3], claim="They come about half a day apart.")
    guess = Statement(
        text="So the rhythm is lunar.", findings=[1, 2], kind="inference", author="model", basis="inference"
    )
    case.dossier.review = Review(draft=Draft(summary=[guess], sections=[Section(heading="Empty")]), judge="big-model")
    report = case.rendered("report")
    assert "*Inference:* So the rhythm is lunar. [[1]][q1] [[2]][q2]" in report
    assert "The Moon causes two daily tides." in report.split("## What the inferences rest on")[1]
    assert "judge: big-model" in report
    assert "Empty" not in report


def test_citations_lead_to_the_words_or_the_page_and_local_files_show_their_path():
    case = Case()
    case.find("A well-known tide, twice a day.", url="https://a.example/x_(y)?q=1#top")
    case.find(QUOTES[0], url="https://b.example/paper.pdf", page=7)
    case.find(QUOTES[1], url="notes/c#.md", local=True)
    files = case.written().files()
    assert {link for link in links(files["brief.md"]) if "#" in link} == {
        "https://a.example/x_%28y%29?q=1#:~:text=A%20well%2Dknown%20tide%2C%20twice%20a%20day.",
        "https://b.example/paper.pdf#page=7",
    }
    assert "[2, p. 7]" in files["brief.md"]
    assert "`notes/c#.md`" in files["brief.md"]
    assert [source["url"] for source in json.loads(files["final.json"])["sources"]] == [
        *("https://a.example/x_(y)?q=1", "https://b.example/paper.pdf", "notes/c#.md")
    ]


def test_only_checks_that_ran_are_counted_and_a_lost_quote_shows():
    case = tides()
    case.dossier.findings[0].checks["refetch"] = Check(result="failed", reason="the page has changed")
    case.dossier.findings[0].refetch_result = "quote gone"
    for finding in case.dossier.findings[:2]:
        finding.checks["support"] = Check(result="skipped", reason="no judge", judge="absent")
    files = case.files()
    assert "**Quote found:** 12 passed\n" in files["final.md"]
    assert "**Judged supported:** 10 passed, 2 not checked (judge: rules)" in files["final.md"]
    assert "**Fetched again:** 1 failed, 11 not checked" in files["final.md"]
    assert all("quote gone from the page" in files[name] for name in ("final.md", "brief.md", "final.html"))


def test_provenance_gives_queries_hashes_checks_and_what_was_skipped():
    case = tides()
    case.dossier.unread_documents["index"] = Unread.of([Omission("scan.pdf", "empty", "it has no text", "scan it")])
    text = case.files()["provenance.md"]
    assert "| semidiurnal lunar forcing | 13 hits from searxng |" in text
    assert all(digest in text for digest in case.snapshots)
    for expected in ("`https://down.example/`: HTTP 503", "scan.pdf: it has no text", "support: 1 passed"):
        assert expected in text
    assert "2026-04-25 12:00:00 UTC" in text


@pytest.mark.parametrize("output_format", ["report", "summary", "brief"])
@pytest.mark.parametrize(
    ("state", "status", "cause", "remedy"),
    [
        ({"error": "The key was refused."}, "failed", "The key was refused.", "nightdesk resume tides"),
        ({"stop_reason": "cancelled"}, "cancelled", "was cancelled", "nightdesk resume tides"),
        ({"stop_reason": "token_limit"}, "partial", "token limit", "Raise token_limit"),
        ({"outage": True}, "partial", "service was down", "nightdesk resume tides"),
        ({}, "no_evidence", "found nothing", "Reword the question"),
    ],
)
def test_a_run_that_got_nowhere_says_why_and_what_to_do(output_format, state, status, cause, remedy):
    case = Case(output_format=output_format)
    case.dossier = case.dossier.model_copy(update=state)
    files = case.files()
    report = json.loads(files["final.json"])
    jsonschema.validate(report, SCHEMA)
    assert report["status"] == status
    assert cause in report["warnings"][0]
    assert all(cause in files[name] and remedy in files[name] for name in ("final.md", "brief.md", "final.html"))
    assert len(files["final.md"]) < 500


def test_findings_are_delivered_even_if_the_draft_was_never_reviewed():
    case = tides()
    case.dossier.review, case.dossier.error = None, "The review stage failed."
    case.dossier.draft.summary[0].text = "Unreviewed words."
    report = case.files()["final.md"]
    assert all(quote in report for quote in QUOTES)
    assert "Unreviewed" not in report


def test_a_dossier_that_cannot_be_laid_out_still_leaves_a_report():
    case = tides()
    case.dossier.sources, case.dossier.error = [], "The report could not be laid out."
    with pytest.raises(LookupError):
        case.files()
    files = failure_files(case.dossier)
    assert json.loads(files["final.json"])["status"] == "failed"
    assert "could not be laid out" in files["final.md"]


def test_every_file_of_a_mock_run_but_its_plan_is_labelled():
    case = tides()
    case.dossier.setup = Setup(mock=True)
    unlabelled = [name for name, text in case.files().items() if "Mock run" not in text and '"mock": true' not in text]
    assert unlabelled == ["plan.json"]


@pytest.mark.parametrize(
    ("language", "heading"), [("German", "Quellen"), ("zh-CN", "来源"), ("Español", "Fuentes"), ("Welsh", "Sources")]
)
def test_headings_follow_the_plans_language_and_quotes_are_said_not_to(language, heading):
    report = tides(language=language).files()["final.md"]
    assert heading in headings(report)
    assert "quotes are never translated" in report


def test_by_default_the_language_is_the_questions():
    case = tides()
    case.dossier.language = "ru"
    assert "Источники" in headings(case.files()["final.md"])
    assert "translated" not in case.files()["final.md"]


def test_every_translation_has_the_blanks_of_the_english():
    english = labels.labels("en")
    for language in ("de", "es", "fr", "ru", "zh", "ja"):
        blanks = {key: text.count("{}") for key, text in labels.labels(language).items()}
        assert blanks == {key: text.count("{}") for key, text in english.items()}
