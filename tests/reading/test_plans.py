import json
from datetime import UTC, date, datetime
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from queue_specs.environment import environment
from queue_specs.errors import IncompletePlanError, InputError, PlanError
from queue_specs.plan import Plan
from queue_specs.reader import MAX_BYTES, make_plan, read_plans
from queue_specs.schema import plan_schema
from queue_specs.slugs import RESERVED, folder_in_output_path, slugify

CLEAN = '{\n"question": "Où est // la marée?",\n"max_cycles": 2,\n"keywords": ["sea"],\n"parallel": false\n}'
EXAMPLES = sorted(Path(str(files("queue_specs") / "examples")).glob("*.json"))


def plan_of(text):
    [plan] = read_plans(text.encode() if isinstance(text, str) else text, "p.json")
    return plan


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",\n", ', // it\'s "so"\r').replace("{", "/* a\nb */ {# c\n"),
        CLEAN.replace("]", ",]").replace("false", "False, /* end */"),
        CLEAN.replace('"', "'"),
        CLEAN.replace('"sea"', "“sea”").replace('"max_cycles"', "maxCycles").replace(": ", ":\xa0"),
        CLEAN.replace("2", '"2"').replace('["sea"]', '"sea"').replace("false", '"No"').replace("question", "QUESTION"),
        CLEAN.replace("{", '{"scope": null, "language": "", "$schema": "x", "_comment": 1, "max_cycles": 2,'),
        f"```json\n[{CLEAN}]\n```",
    ],
)
def test_a_plan_as_people_save_it_is_the_clean_plan(saved):
    assert plan_of(saved) == Plan(**json.loads(CLEAN))


SIX = datetime(2026, 4, 25, 6, tzinfo=UTC)


@pytest.mark.parametrize(
    ("field", "written", "meant"),
    [
        ("scope", " Deep", "deep"),
        ("scope", "ｄｅｅｐ", "deep"),
        ("question", "Why\xa0so?", "Why so?"),
        ("required_source_types", "Papers, Web Page", ["paper", "web_page"]),
        ("token_limit", "60,000", 60_000),
        ("token_limit", "60k", 60_000),
        ("cost_limit", "$0,50", 0.5),
        ("time_limit", "1h 30 min", 5400),
        ("since", "25.04.2026", date(2026, 4, 25)),
        ("since", "04/25/2026", date(2026, 4, 25)),
        ("since", "April 25th, 2026", date(2026, 4, 25)),
        ("since", "2026年4月5日", date(2026, 4, 5)),
        ("since", "2026/4/5", date(2026, 4, 5)),
        ("since", "2026-04-25T06:00:00Z", date(2026, 4, 25)),
        ("since", 2024, date(2024, 1, 1)),
        ("until", "2024", date(2024, 12, 31)),
        ("until", "2024-02", date(2024, 2, 29)),
        ("until", "Feb 2023", date(2023, 2, 28)),
        ("created_at", "2026-04-25 06:00", SIX),
        ("created_at", "25 Apr 2026 08:00 GMT+2", SIX),
        ("created_at", "Sat, 25 Apr 2026 06:00:00 GMT", SIX),
        ("created_at", SIX.timestamp(), SIX),
        ("include_domains", "https://NIH.gov/, *.edu", ["nih.gov", "edu"]),
        ("urls", "example.org/a,b https://example.org/c", ["https://example.org/a,b", "https://example.org/c"]),
        ("documents", "my docs\\a, b.md", ["my docs/a, b.md"]),
        ("documents", Path("docs"), ["docs"]),
        ("providers", [], []),
        ("schedule", "@daily", "0 0 * * *"),
    ],
)
def test_a_value_with_one_meaning_is_taken_and_survives_a_round_trip(field, written, meant):
    plan = make_plan({"question": "Why?", field: written})
    assert getattr(plan, field) == meant
    assert make_plan(plan.model_dump(mode="json")) == make_plan(plan.model_dump()) == plan


@pytest.mark.parametrize(
    ("member", "cause"),
    [
        ('"max_cylces": 2', "unknown key 'max_cylces'. Did you mean 'max_cycles'?"),
        ('"dimensions": {"name": "x"}', "Did you mean 'dimension'?"),
        ('"dimensions": ["Cost", "cost"]', "named twice"),
        ('"scope": "quik"', "Did you mean 'quick'?"),
        ('"max_cycles": 9', "'max_cycles': must be less than or equal to 8, not 9"),
        ('"max_cycles": true', "not a number"),
        ('"max_cycles": 2.5', "'max_cycles': must be a valid integer"),
        ('"time_limit": NaN', "p.json: 'time_limit': must be a finite number"),
        ('"token_limit": "60.000"', "thousands or a fraction"),
        ('"since": "01/02/2026"', "more than one date"),
        ('"since": "2026-13-01"', "not a date"),
        ('"since": "April 25"', "not a date"),
        ('"since": 2026, "until": 2025', "is after 'until'"),
        ('"scoep": "quick", "since": 2026, "until": 2025', "is after 'until'"),
        ('"created_at": "2026-04-25 06:00 CST"', "not a date"),
        ('"Question": "How?"', "given twice"),
        ('"schedule": "61 * * * *"', "not a cron line"),
        ('"schedule": "0 0 31 2 *"', "never due"),
        ('"urls": ["ftp://example.org"]', "not an http or https address"),
        ('"exclude_domains": ["example.org/blog"]', "not a domain"),
        ('"documents": ["docs\\notes"]', "Use / in paths"),
        ('"keywords": ["a\\u0000"]', "not text"),
        ('/* one\ntwo */\n"scope": "quick"\n"priority": 1', "line 4: a comma"),
        ('\n"scope": "quick,\n"priority": 1\n', "line 2"),
        ('"keywords": ' + "[" * 100_000, "nested more than 10 deep"),
        ("“" * 300_000 + "\n", "line 1: a quote is not closed"),
        ('"priority": ' + "9" * 5000, "thousands of digits"),
        (" " * MAX_BYTES, "larger than"),
    ],
    ids=lambda value: value[:30],
)
def test_an_unclear_plan_is_refused_with_its_cause(member, cause):
    with pytest.raises(PlanError, match=r"^p\.json: ") as refusal:
        plan_of(f'{{"question": "Why?", {member}}}')
    assert cause in str(refusal.value)


def test_a_code_page_is_not_guessed():
    with pytest.raises(PlanError, match="Save the file as UTF-8"):
        plan_of('{"question": "为什么每天有两次潮汐"}'.encode("gbk"))


def test_a_list_names_the_plan_at_fault():
    assert len(read_plans(f"[{CLEAN}, {CLEAN}]".encode(), "p.json")) == 2
    with pytest.raises(PlanError, match="plan 2: 'question' is missing"):
        read_plans(f"[{CLEAN}, {{}}]".encode(), "p.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_cut_anywhere_counts_as_still_being_written(encoding):
    whole = CLEAN.replace("{", "{ /* 潮 */ 'priority': -1.0, // x\n").encode(encoding)
    for end in range(4, len(whole)):
        with pytest.raises(IncompletePlanError):
            plan_of(whole[:end])


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "M"], max_codepoint=0x1F00)), st.booleans())
def test_strict_json_keeps_its_meaning(words, escaped):
    question = f"Why {words}?"
    assert plan_of(json.dumps({"question": question}, ensure_ascii=escaped)) == make_plan({"question": question})


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.text("0123456789-/.:TZ+ ,k"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("dimension"), inner),
    max_leaves=3,
)


@given(VALUES)
def test_any_value_in_any_field_gives_a_plan_that_can_be_stored_or_a_plan_error(value):
    for field in Plan.model_fields:
        try:
            plan = plan_of(json.dumps({"question": "Why?", field: value}))
        except PlanError:
            continue
        assert plan_of(plan.model_dump_json()) == plan


def test_the_published_schema_is_the_models():
    published = json.loads((files("queue_specs") / "plan.schema.json").read_text())
    assert published == plan_schema(), "python -m tests.manual.reference writes it again"
    assert not jsonschema.Draft202012Validator(published).is_valid([{"question": "Why?", "max_cycles": 9}])


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_each_example_passes_the_reader_and_the_schema(path):
    assert plan_of(path.read_bytes()).question
    jsonschema.validate(json.loads(path.read_bytes()), plan_schema())


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ("My Plan (2)", "my-plan-2"),
        ("Cafe\u0301", "café"),
        ("潮汐 研究", "潮汐-研究"),
        ("हिन्दी", "हिन्दी"),
        ("Queued", "queued-plan"),
    ],
)
def test_slugs_keep_the_letters_of_any_script(name, slug):
    assert slugify(name) == slug


@given(st.text())
def test_a_slug_is_always_a_plain_free_folder_name(name):
    slug = slugify(name)
    assert slug not in RESERVED
    assert 0 < len(slug.encode()) < 250
    assert not set(slug) & set("/\\. \x00")


def test_the_folder_in_an_output_path_is_where_the_path_leads():
    assert folder_in_output_path(Plan(question="?", output_path="./memory/research/a/../b/final.md")) == "b"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_dotenv_is_read_as_people_save_it(encoding, tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_HOME", str(tmp_path))
    (tmp_path / ".env").write_bytes(
        "export TIDE_A=1\r\n# é\r\ntide_b = “é” \r\nset TIDE_C=3\r\nTIDE_D=\r\n".encode(encoding)
    )
    assert [environment().get(f"TIDE_{letter}") for letter in "ABCD"] == ["1", "é", "3", None]


def test_a_broken_dotenv_line_is_named_but_not_shown(tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_HOME", str(tmp_path))
    (tmp_path / ".env").write_text("A=1\n\nLLM_API_KEY: secret\n")
    with pytest.raises(InputError, match="line 3") as refusal:
        environment()
    assert "secret" not in str(refusal.value)
