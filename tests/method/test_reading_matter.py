import pytest

from tests.method.desk import page, passages, research

FACT = "The harbour gate closes two hours before high tide."


@pytest.mark.parametrize(
    "pointer",
    [
        "See Harbour Gate Closing for details.",
        "For full details of when the harbour gate closes, see the notice.",
        "This section describes when the harbour gate closes.",
        "When the harbour gate closes in winter is outside the scope of this manual.",
    ],
)
def test_a_pointer_is_never_quoted(pointer):
    found = passages("When does the harbour gate close?", page("Harbour gate", FACT, pointer))
    assert [each.text for each in found] == [FACT]


def test_a_question_about_a_difference_gets_the_contrast_first():
    contrast = "Unlike a neap tide, a spring tide has a wide range."
    aside = "Different almanacs print the spring tide and the neap tide in different colours."
    found = passages("What is the difference between a spring tide and a neap tide?", page("Tides", aside, contrast))
    assert found[0].text == contrast


def test_a_page_that_repeats_itself_is_quoted_once():
    longer = f"As at every lock on this coast, t{FACT[1:]}"
    dossier = research("When does the harbour gate close at a lock on this coast?", [page("Harbour", longer, FACT)])
    assert [finding.claim for finding in dossier.findings] == [longer]
