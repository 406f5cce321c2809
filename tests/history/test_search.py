import unicodedata
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ledger.history import finding_search, words
from ledger.history.finding_index import BLOCK
from queue_specs.errors import InputError
from tests.history.ledgers import add_run, fact

CLAIMS = {
    "english": "The Moon’s pull—strongest at perigee—raises “spring tides” of 1,200.5 cm.",
    "french": "Les MARÉES de l'Œuvre sont étudiées à Łódź.",
    "russian": "ПРИЛИВЫ вызываются Луной.",
    "chinese": "潮汐的原因是月球引力，GPT4也这样说。",
    "sea": "海上的风很大。",
    "korean": "조수는 달의 인력으로 생긴다.",
    "hindi": "ज्वार चंद्रमा के कारण आता है।",
    "code": "WHO says that C++ is used in the spring for tide tables.",
}
ASKED = {
    "raising moon": ["english"],
    "Why is the pull strongest?": ["english"],
    "1200.5": ["english"],
    "tide": ["english", "code"],
    '"spring tide"': ["english"],
    "tide -moon": ["code"],
    "perigee OR marée": ["english", "french"],
    "marees lodz oeuvre": ["french"],
    "прилив луна": ["russian"],
    "潮汐": ["chinese"],
    "潮汐原因": ["chinese"],
    '"潮汐原因"': [],
    '"月球引力"': ["chinese"],
    "月": ["chinese"],
    "ｇｐｔ４": ["chinese"],
    "上海": [],
    "조수": ["korean"],
    "चंद्रमा": ["hindi"],
    "c++": ["code"],
    "c": [],
    "WHO tides": ["code"],
}


def claims(rows):
    return [row["claim"] for row in rows]


def test_words_are_found_in_any_form_and_script(db):
    add_run(db, "all", *CLAIMS.values())
    found = {text: {row.claim for row in finding_search.search(db, text).rows} for text in ASKED}
    assert found == {text: {CLAIMS[name] for name in names} for text, names in ASKED.items()}


def test_near_words_in_a_confident_claim_rank_first_and_words_of_the_quote_count_less(db, rows):
    best = fact("Tidal power is cheap.", confidence=0.9)
    unsure = fact("Tidal power is dear.", confidence=0.6)
    apart = fact("Power from wind is now sold in many lands at lower prices than any from tidal barrages.")
    quoted = fact("It costs little.", quote="Tidal power costs little.")
    add_run(db, "old", unsure, best, days_ago=400)
    add_run(db, "new", quoted, apart)
    ranked = claims(rows("findings", "tidal", "power"))
    assert ranked[:2] == [best["claim"], unsure["claim"]]
    assert set(ranked[2:]) == {apart["claim"], quoted["claim"]}


def test_findings_are_filtered_by_run_domain_date_confidence_and_check(db, rows):
    add_run(db, "old", fact("Tide a.", "https://News.Example.org:8443/a", 0.82), days_ago=30)
    add_run(
        db,
        "new",
        fact("Tide b.", "https://notexample.org/b", 0.81, refetch="failed"),
        fact("Tide c.", "example.org/local.md"),
        fact("Tide d.", "https://bücher.example/", support="failed"),
    )

    def found(*filters):
        return "".join(sorted(claim[-2] for claim in claims(rows("findings", "tide", *filters))))

    assert found() == "abc"
    assert found("--run", "new") == found("--since", "2w") == "bc"
    assert found("--until", "2w") == found("--domain", "example.org") == found("--min-confidence", 0.82) == "a"
    assert found("--check", "refetch=failed") == "b"
    assert found("--check", "failed") == found("--check", "any", "--domain", "xn--bcher-kva.example") == "d"
    assert found("--check", "any") == "abcd"
    assert claims(rows("findings", "--run", "new")) == ["Tide b.", "Tide c."]


def test_a_very_common_word_ranks_the_newest_matches_and_says_so(db, rows, command, monkeypatch):
    monkeypatch.setattr(finding_search, "RANKED", 2)
    for number in range(6):
        add_run(db, f"run-{number}", fact(f"Tide {number}.", confidence=1 - number / 10), days_ago=10 - number)
        db.execute("SELECT setval('finding_index_id_seq', :id)", id=(number + 1) * BLOCK * 2 // 3)

    assert claims(rows("findings", "tide", "-n", 1)) == ["Tide 3."]
    assert "--exhaustive" in command("findings", "tide", "-n", 1).err
    assert claims(rows("findings", "tide", "-n", 1, "--exhaustive")) == ["Tide 0."]
    assert claims(rows("findings", "tide", "-n", 1, "--until", "7d")) == ["Tide 1."]
    assert len(rows("findings", "tide", "-n", 0)) == 6


def test_a_huge_finding_does_not_cost_its_run(db):
    add_run(db, "huge", "x" * 5000 + " tide " * 20_000 + "".join(map(chr, range(0x4E00, 0x9F00))))
    assert len(finding_search.search(db, "tides").rows) == 1


@pytest.mark.parametrize("alphabet", [st.characters(), st.sampled_from([*"ab1.,'\"\\-:&|!()*#+ é潮汐я\0", " OR "])])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_text_can_be_stored_and_asked_and_is_found_as_a_phrase(db, alphabet, data):
    text = "".join(data.draw(st.lists(alphabet, max_size=18)))

    def matches(asked):
        statement = "SELECT CAST(:stored AS tsvector) @@ CAST(:asked AS tsquery)"
        return db.value(statement, stored=words.vector(text), asked=words.parse(asked).matching)

    with suppress(InputError):
        matches(text)
    if words.vector(text) and not set(text) & set('"”»'):
        assert matches(f'"{text}"')
    for pattern in words.patterns(text):
        assert db.value("SELECT :text ~ :pattern", text=unicodedata.normalize("NFC", text), pattern=pattern)
