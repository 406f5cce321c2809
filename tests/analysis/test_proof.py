import json
import shutil

import pytest

from ledger.records.base import sha256
from ledger.records.drafts import Draft, Review, Section, Statement
from nightdesk.proof.audit import audit
from nightdesk.proof.export import contents, write
from queue_specs.errors import InputError
from tests.analysis.making import Research
from tests.support import tides
from worker.render.files import report_files

QUOTES = [
    "The Harlow Bridge is 420 metres long.",
    "The Harlow Bridge is 610 metres long.",
    "Its `toll` | *fee* was $3 for “cars” [2] (see www.tolls.example #4) in 1950.",
    "橋は🌉長い。",
]
CARS = "Last year the bridge carried 1,200,000 cars and many bicycles."


@pytest.fixture
def folder(tmp_path):
    research = Research("How long is the Harlow Bridge?", min_statistics=3).says(*QUOTES)
    research.find(research.page("One\r\nTwo", CARS), CARS, "The bridge carried 1.2 million cars last year.")
    findings = research.analyse().findings
    cars = next(finding.id for finding in findings if finding.author == "model")
    summary = Statement(text="Last year 1,200,000 cars crossed the bridge.", findings=[cars], author="model")
    section = Section(heading="Size", statements=list(map(Statement.of, findings)))
    research.dossier.review = Review(draft=Draft(summary=[summary], sections=[section]))
    files = report_files(research.dossier, research.snapshots)
    write(tmp_path / "export", contents(research.dossier.run_id, files, research.snapshots))
    return tmp_path / "export"


def replace(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def reseal(folder):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["files"] = {name: sha256((folder / name).read_bytes()) for name in manifest["files"]}
    (folder / "manifest.json").write_text(json.dumps(manifest))


def edit_report(folder, change):
    report = json.loads((folder / "final.json").read_bytes())
    change(report)
    (folder / "final.json").write_text(json.dumps(report))


def test_an_untouched_export_passes(folder):
    (folder / ".DS_Store").write_text("a file browser was here")
    result = audit(folder, sha256((folder / "manifest.json").read_bytes()))
    assert (result.faults, result.findings, result.quotes) == ([], 5, 5)


def test_a_figure_in_the_heading_shown_beside_a_quote_passes_until_it_is_changed(tmp_path):
    research, quote = Research(), "This span of the Harlow Bridge was widened."
    research.find(research.page(quote), quote, heading="The 10-year plan")
    research.analyse()
    research.dossier.review = Review(draft=Draft(summary=[Statement(text=quote, findings=[1])]))
    files = report_files(research.dossier, research.snapshots)
    write(folder := tmp_path / "export", contents(research.dossier.run_id, files, research.snapshots))
    assert audit(folder).faults == []
    replace(folder / "final.md", "*The 10-year plan*", "*The 20-year plan*")
    reseal(folder)
    assert "differs from final.json" in audit(folder).faults[0]


def test_any_file_changed_removed_or_added_fails_by_name(folder):
    for path in [path for path in folder.rglob("*") if path.is_file() and path.name != "manifest.json"]:
        name, original = path.relative_to(folder).as_posix(), path.read_bytes()
        path.write_bytes(original + b" ")
        assert f"{name} was changed" in audit(folder).faults
        path.unlink()
        assert f"{name} is missing" in audit(folder).faults
        path.write_bytes(original)
    (folder / "summary.md").write_text("The bridge is unsafe.")
    assert audit(folder).faults == ["summary.md was added"]


@pytest.mark.parametrize(
    ("name", "old", "new", "fault"),
    [
        ("final.json", "420 metres long", "240 metres long", "its quote is not characters"),
        ("final.json", "1.2 million cars", "1.2 billion cars", "1.2 billion"),
        ("final.json", "Last year 1,200,000", "Last year 2,200,000", "2,200,000"),
        ("final.json", '"value": 420.0', '"value": 42.0', "with the value 42"),
        ("final.md", "is 420 metres long", "is 240 metres long", "final.md, line"),
        ("final.md", "Last year 1,200,000", "Last year 2,200,000", "final.md, line"),
        ("final.md", "| 420 metres |", "| 240 metres |", "final.md, line"),
        ("brief.md", "is 420 metres long", "is not 420 metres long", "brief.md, line"),
    ],
)
def test_a_changed_quote_or_number_fails_even_with_the_manifest_made_to_match(folder, name, old, new, fault):
    replace(folder / name, old, new)
    reseal(folder)
    assert any(fault in each for each in audit(folder).faults)


def test_a_changed_snapshot_fails_even_outside_its_quote_and_with_the_manifest_made_to_match(folder):
    replace(min((folder / "snapshots").iterdir()), "ends here", "goes on")
    reseal(folder)
    assert not audit(folder).passed


def test_only_the_seal_catches_a_change_that_is_consistent_in_itself(folder):
    seal = audit(folder).seal
    edit_report(folder, lambda report: report["findings"][0].update(confidence=0.99))
    reseal(folder)
    assert audit(folder).passed
    assert audit(folder, seal).faults == ["manifest.json does not match the seal"]


@pytest.mark.parametrize("name", ["manifest.json", "final.json"])
@pytest.mark.parametrize("content", [b"", b"[]", b"\xff{", b'{"format": 2}'])
def test_a_broken_file_is_a_fault_and_no_crash(folder, name, content):
    (folder / name).write_bytes(content)
    assert any(fault.startswith(f"{name} cannot be read") for fault in audit(folder).faults)


def test_a_folder_that_is_no_export_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="nightdesk export"):
        audit(tmp_path)


def test_an_export_overwrites_nothing_and_fills_an_empty_folder(tmp_path):
    write(tmp_path, {"a.md": b"one"})
    write(tmp_path, {"a.md": b"one"})
    with pytest.raises(InputError, match="already exists"):
        write(tmp_path, {"a.md": b"two"})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.md": b"one"}


def test_a_run_is_explained_exported_and_audited_from_the_terminal(home, web, tmp_path):
    home.settings |= tides.on_the_web(web)
    home.run("run", home.write("tides.json", {"question": tides.QUESTION, "min_statistics": 50}))
    report = home.report("tides")
    finding = report["findings"][0]
    assert any("of the 50 statistics" in warning for warning in report["warnings"])

    told = home.run("why", "tides", "1").stdout
    [traced] = home.lines("why", report["run_id"][:8], "#1", "--json")
    evidence = traced["evidence"][0]
    assert {name: check["result"] for name, check in traced["checks"].items()} == finding["checks"]
    assert evidence["in_snapshot"]
    assert (evidence["before"] + evidence["after"]).strip()
    for part in (finding["claim"], evidence["url"], "#:~:text=", evidence["queries"][0]["text"], *finding["checks"]):
        assert part in told
    assert "from 1 to" in home.run("why", "tides", "999", code=2).stderr

    exported = home.root / home.run("export", "tides").stdout.strip()
    home.run("export", "tides", "again")
    assert audit(exported).seal == audit(home.root / "again").seal
    moved = shutil.move(exported, tmp_path / "elsewhere")
    home.settings.clear()
    assert "Passed" in home.run("audit", moved).stdout
    replace(moved / "final.md", "tides", "waves")
    assert "final.md was changed" in home.run("audit", moved, code=1).stdout
