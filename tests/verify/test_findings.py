import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ledger.records.snapshots import Snapshot
from tests.verify.builders import finding
from worker.pipeline.verify.findings import verify

RANGE = "The Bay of Fundy has a tidal range of 16 metres."
POWER = "The Bay of Fundy has a tidal power station."
MOON = "Ocean tides are raised by the Moon’s gravity 🌙."
PAGE = Snapshot(text=f"{RANGE} {POWER}\n{MOON}")
PAGES = {PAGE.sha256: PAGE}
seeded = settings(derandomize=True, deadline=None, database=None)


def test_a_quote_that_is_its_own_claim_passes():
    [checked] = verify([finding(PAGE, MOON)], PAGES)
    assert {name: check.result for name, check in checked.checks.items()} == dict.fromkeys(
        ["quote", "numbers", "support"], "passed"
    )


@seeded
@given(st.integers(0, len(MOON)), st.integers(0, 2), st.text(max_size=2))
def test_a_changed_quote_fails(at, dropped, inserted):
    forged = finding(PAGE, MOON)
    forged.claim = forged.evidence[0].quote = MOON[:at] + inserted + MOON[at + dropped :]
    assume(forged.claim != MOON)
    assert [each.checks["quote"].result for each in verify([forged], PAGES)] == ["failed"]


@seeded
@given(st.integers(-200, 200), st.integers(-200, 200))
def test_a_moved_span_fails(by_start, by_end):
    assume(by_start or by_end)
    moved = finding(PAGE, MOON)
    moved.evidence[0].start += by_start
    moved.evidence[0].end += by_end
    assert not verify([moved], PAGES)[0].passed


def test_a_changed_or_missing_snapshot_fails():
    for pages in ({PAGE.sha256: Snapshot(text=PAGE.text + "!")}, {}):
        assert not verify([finding(PAGE, MOON)], pages)[0].passed


def test_a_failed_claim_is_kept_for_the_record_and_its_quote_stands_in():
    failed, own = verify([finding(PAGE, RANGE, claim=RANGE.replace("16", "61"))], PAGES)
    assert not failed.passed
    assert '"61 metres"' in failed.checks["numbers"].reason
    assert (own.passed, own.claim, own.author, own.relevance) == (True, RANGE, "source", 0.8)


def test_an_irrelevant_quote_does_not_stand_in():
    assert not any(each.passed for each in verify([finding(PAGE, RANGE, claim="Pigs fly.", relevance=0)], PAGES))


def test_a_forged_claim_is_checked_whoever_is_named_its_author():
    assert not verify([finding(PAGE, RANGE, claim="Pigs fly.", author="source")], PAGES)[0].passed


def test_a_true_sentence_fails_on_its_neighbours_quote():
    assert not verify([finding(PAGE, RANGE, claim=POWER)], PAGES)[0].passed


@pytest.mark.parametrize(
    ("claim", "passes"),
    [
        ("The estuary's harbour seals circle the tidal turbines in winter storms.", False),
        ("Tidal turbines are circled by the estuary's harbour seals in winter storms.", False),
        ("Harbour seals were tagged near the estuary's tidal turbines.", True),
    ],
)
def test_a_reworded_sentence_fails_on_its_neighbours_quote_too(claim, passes):
    tagged = "We tagged harbour seals near tidal turbines in the estuary."
    page = Snapshot(text=f"{tagged} During winter storms, the estuary's harbour seals circle the tidal turbines.")
    assert verify([finding(page, tagged, claim=claim)], {page.sha256: page})[0].passed == passes


def test_a_quote_that_adds_nothing_is_not_kept_as_evidence():
    [checked] = verify([finding(PAGE, MOON, RANGE, claim="Fundy's tidal range is 16 m.")], PAGES)
    assert [item.quote for item in checked.evidence] == [RANGE]


def test_without_a_judge_the_quote_stands_in_and_the_run_is_told_why(monkeypatch, tmp_path):
    monkeypatch.setenv("NIGHTDESK_ENTAILMENT_MODEL", str(tmp_path))
    warned = []
    checked = verify([finding(PAGE, RANGE, claim="Fundy's tidal range is 16 m.")], PAGES, warned.append)
    assert [each.claim for each in checked if each.passed] == [RANGE]
    assert f"The model folder {tmp_path} has no config.json" in warned[0]
