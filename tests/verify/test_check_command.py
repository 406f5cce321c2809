import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from nightdesk import stages
from queue_specs.errors import InputError
from tests.support.chat import Chat
from worker.pipeline.verify.texts import check_text, claims_in

BRIDGE = "The Sydney Harbour Bridge spans the harbour. It opened in 1932. Its arch rises 134 metres above the water."


def check(folder, *arguments, stdin=""):
    command = [Path(sys.executable).with_name("nightdesk"), "check", *arguments]
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, text=True, check=False)


def test_pairs_get_one_verdict_a_line_and_exit_zero(tmp_path):
    claims = ["It cost $1,200,000.", "It cost $1.2 billion.", "Pigs fly\u2028high \ud800.", ""]
    lines = [json.dumps({"claim": claim, "evidence": "It cost $1.2 million."}) for claim in claims]
    done = check(tmp_path, "--pairs", "-", stdin="\n".join(lines) + "\n\n")
    verdicts = [json.loads(line)["verdict"] for line in done.stdout.splitlines()]
    assert (done.returncode, verdicts) == (0, ["supported", "contradicted", "unsupported", "unsupported"])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--pairs", "bad.jsonl"], "line 2"),
        (["Pigs fly."], "--sources"),
        (["typo.md", "--sources", "x"], "no such file"),
        (["typo.PPTX", "--sources", "x"], "no such file"),
    ],
)
def test_bad_input_is_named_and_exits_two(tmp_path, arguments, cause):
    (tmp_path / "bad.jsonl").write_text('{"claim": "a", "evidence": "b"}\n{"claim": 1}\n')
    done = check(tmp_path, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_text_is_shown_with_its_quotes_and_no_escape_code(tmp_path):
    (tmp_path / "bridge.txt").write_text(BRIDGE)
    done = check(tmp_path, "The bridge opened in 1923. Pigs \x1b[31m fly.", "--sources", "bridge.txt", "gone.txt")
    assert "CONTRADICTED: The bridge opened in 1923." in done.stdout
    assert "It opened in 1932." in done.stdout
    assert "\x1b" not in done.stdout
    assert (done.returncode, "gone.txt" in done.stderr) == (0, True)


def test_each_claim_gets_a_verdict_and_the_exact_span_of_its_best_source(tmp_path):
    (tmp_path / "bridge.txt").write_text(BRIDGE)
    (tmp_path / "a-opera.txt").write_text("The Sydney Opera House opened in 1973.")
    text = "The Sydney Harbour Bridge opened in 1932. The arch rises 143 metres above the water. Pigs can fly."
    results = check_text(text, sorted(tmp_path.iterdir()))
    assert [each.verdict for each in results] == ["supported", "contradicted", "unsupported"]
    for each in results[:2]:
        assert (Path(each.source).name, BRIDGE[each.start : each.end]) == ("bridge.txt", each.quote)
    assert results[2].source is None


def test_with_no_readable_source_nothing_is_called_unsupported(tmp_path):
    with pytest.raises(InputError, match="No source could be read"):
        check_text("Pigs can fly.", [tmp_path / "gone.txt"])


def test_questions_headings_and_marks_are_no_claims():
    text = "# Tide facts\n\nWhy two tides?\n\n1. The Moon pulls\nthe sea [2].\n- Tides lag daily."
    assert claims_in(text) == ["The Moon pulls the sea.", "Tides lag daily."]


def test_the_command_and_the_function_give_the_same_verdict_with_either_engine(bare_home, web, monkeypatch):
    claim, evidence = "The bridge opened in 1932.", "The Sydney Harbour Bridge opened in 1932."
    chat = Chat(web)
    chat.answers["any"] = {"verdicts": [{"pair": 1, "verdict": "unsupported"}]}
    for name, value in chat.settings.items():
        monkeypatch.setenv(name, value)
    bare_home.write("bridge.txt", evidence)
    bare_home.write("pairs.jsonl", {"claim": claim, "evidence": evidence})

    for engine, verdict in (("local", "supported"), ("auto", "unsupported")):
        of_pair = bare_home.lines("check", "--pairs", "pairs.jsonl", "--engine", engine)[0]
        of_text = bare_home.lines("check", claim, "--sources", "bridge.txt", "--engine", engine, "--json")[0]
        assert of_pair == asdict(stages.check(claim, evidence, engine=engine))
        assert of_pair["verdict"] == of_text["verdict"] == verdict


MANUAL = """# Kiln controller 4

## Firing modes

### Steady

This mode is the default. It holds one temperature.

### Ramp

This mode raises the temperature each hour.
"""


def test_a_heading_tells_what_a_sentence_speaks_of_and_unrelated_sources_change_nothing(tmp_path):
    (tmp_path / "kiln.md").write_text(MANUAL)
    claims = "In Kiln controller 4, the Steady mode is the default. The Ramp mode is the default."
    alone = check_text(claims, [tmp_path / "kiln.md"])
    for number in range(30):
        (tmp_path / f"a{number}.txt").write_text(f"Bus line {number} has a ramp. The default fare is one euro.")
    among_others = check_text(claims, sorted(tmp_path.iterdir()))
    assert [each.verdict == "supported" for each in alone] == [True, False]
    assert [(each.verdict, each.quote) for each in among_others] == [(each.verdict, each.quote) for each in alone]


def test_documents_are_named_as_for_a_run(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/bridge.txt").write_text(BRIDGE)
    assert check(tmp_path, "It opened in 1932.", "--documents", "notes").stdout.startswith("SUPPORTED")
