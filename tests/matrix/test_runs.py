"""Whole matrices through the real flow, ledger and export."""

import json
import re
from collections import Counter

from ledger.records.base import sha256
from nightdesk.proof import why
from nightdesk.proof.audit import audit
from nightdesk.proof.export import export
from tests.matrix.conftest import LAKES, PLAN, values
from tests.support.chat import failure, items_of, prompt_of
from tests.support.web import Reply
from worker.tasks import row_work

WHOLE = {name: [f"{depth} m", outflow] for name, (depth, outflow) in LAKES.items()}


def test_each_cell_has_its_value_and_quote_and_a_row_that_no_source_has_stays_empty(desk, lakes, web):
    report = desk.matrix(rows=[*LAKES, "Nowhere"])

    assert values(report) == WHOLE | {"Nowhere": ["not_found"] * 2}
    assert (report["status"], report["answer"]["state"]) == ("complete", "partly")
    depth = report["tables"][0]["rows"][0]["cells"][0]
    assert (depth["number"], depth["unit"]) == (88, "m")
    assert report["findings"][depth["findings"][0] - 1]["claim"] == "Orrin is a lake with a depth of 88 m."
    assert [len(web.asked(f"/{name}")) for name in LAKES] == [1] * 4
    assert len(lakes.queries) == 10
    for name in ("final.md", "final.html"):
        text = (desk.folder / name).read_text()
        assert "from 17 m (Calder) to 130 m (Brenn)" in text
        assert "All columns, not found: Nowhere." in text
    assert why.trace(desk.db, "tides", "2")["cell"] == {"row": "Orrin", "column": "Outflow", "value": "Senn"}


def test_audit_finds_a_changed_cell_even_with_the_manifest_rewritten(desk, tmp_path):
    desk.matrix()
    forgeries = [
        ("final.json", '"value": "88 m"', '"value": "41 m"', "is not in what it cites"),
        ("final.json", '"number": 88.0', '"number": 89.0', "is not the number"),
        ("final.json", "8 found", "9 found", "differs from the table"),
        ("final.md", "| 88 m", "| 41 m", "final.md: the table"),
    ]
    for number, (name, old, new, fault) in enumerate(forgeries):
        folder = export(desk.db, "tides", tmp_path / str(number)).folder
        assert audit(folder).passed
        (folder / name).write_text((folder / name).read_text().replace(old, new))
        manifest = json.loads((folder / "manifest.json").read_text())
        manifest["files"][name] = sha256((folder / name).read_bytes())
        (folder / "manifest.json").write_text(json.dumps(manifest))
        assert fault in " ".join(audit(folder).faults)


def test_a_figure_is_read_with_its_tables_scale_and_in_its_pages_language_and_passes_an_audit(desk, tmp_path):
    desk.home.write("files/visits.csv", "Lake,Visitors (million),Fish (000)\nOrrin,3,7\nEsk,4,8\n")
    prose = "Der See liegt hoch in den Bergen und wird im Sommer von vielen Wanderern besucht, die dort auch baden."
    desk.home.write("files/tavy.md", f"# Tavy\n\n{prose}\n\nVisitors: 1.500\n")
    columns = [{"name": name, "type": "number"} for name in ("Visitors", "Fish")]
    report = desk.matrix(documents=["files"], rows=["Orrin", "Tavy"], columns=columns)
    assert [row["cells"][0]["number"] for row in report["tables"][0]["rows"]] == [3_000_000, 1500]
    assert audit(export(desk.db, "tides", tmp_path / "export").folder).faults == []


def test_a_row_that_fails_costs_only_itself_and_resume_does_only_that_row(desk, lakes, web, monkeypatch):
    web.routes["/Tavy"] = Reply("Down", 500)
    report = desk.matrix()
    assert values(report) == WHOLE | {"Tavy": ["failed"] * 2}
    assert report["status"] == "partial"
    assert "Tavy could not be read" in report["gaps"][0]

    lakes.describe("Tavy", *LAKES["Tavy"])
    read, reading = [], row_work.read
    monkeypatch.setattr(row_work, "read", lambda job, row: (read.append(row.name), reading(job, row)))
    report = desk.resume()
    assert (values(report), report["status"], read) == (WHOLE, "complete", ["Tavy"])
    assert max(Counter(lakes.queries).values()) == 1


def test_the_time_limit_leaves_whole_rows_and_resume_goes_on_from_them(desk, lakes):
    rows = [*LAKES, *(f"Pond{n}" for n in range(24)), "Esk"]
    lakes.describe("Esk", 9, "Ayle")
    report = desk.matrix(rows=rows, stop=("row_read", "time_limit"))
    assert report["stop_reason"] == "time_limit"
    assert values(report).items() >= (WHOLE | {"Esk": ["failed"] * 2}).items()
    assert "Esk" not in " ".join(lakes.queries)

    assert values(desk.resume())["Esk"] == ["9 m", "Ayle"]
    assert max(Counter(lakes.queries).values()) == 1


def test_a_matrix_that_is_stopped_while_it_fetches_does_not_fail_and_can_be_resumed(desk):
    report = desk.matrix(rows=["Orrin"], stop=("row_fetch", "night_window"))
    assert (report["status"], values(report)) == ("partial", {"Orrin": ["failed"] * 2})
    assert values(desk.resume()) == {"Orrin": WHOLE["Orrin"]}


def test_a_standing_matrix_tells_the_cells_that_changed_and_no_others(desk, lakes, web):
    desk.matrix(schedule="@weekly")
    lakes.describe("Orrin", 91, "Senn")
    lakes.unlisted.add("Brenn")
    web.routes["/Tavy"] = Reply("Down", 500)
    changes = desk.matrix(schedule="@weekly")["changes"]

    assert [(x["row"], x["question"], x["old"], x["new"]) for x in changes["answers"]] == [
        ("Orrin", "Depth", ["88 m"], ["91 m"])
    ]
    assert (len(changes["unchecked"]), changes["unchanged"]) == (2, 5)
    assert "1 cell changed" in desk.text


def test_own_files_are_read_by_whose_they_are_and_the_later_is_in_force(desk, lakes):
    desk.home.write("files/orrin/2024-01-10 survey.md", "# Survey\nThe depth is 88 m.")
    desk.home.write("files/orrin/2025-03-02 survey.md", "# Survey\nThe depth is 91 m.")
    desk.home.write("files/tavy/notes.md", "# Notes\nOutflow: Lidd\n\nBrenn has a depth of 130 m.")
    desk.home.write("files/tavy/more.md", "# More\nOutflow: Ayle")
    report = desk.matrix(documents=["files"], rows=["Orrin", "Tavy", "Brenn"], providers=["searxng"], max_sources=3)
    assert not re.search("Survey|91|Ayle", " ".join(lakes.queries))

    report = desk.matrix(documents=["files"], rows=["Orrin", "Tavy", "Brenn"])
    (orrin, _), (tavy_depth, tavy), _ = (row["cells"] for row in report["tables"][0]["rows"])
    assert (orrin["state"], orrin["value"], orrin["earlier"][0]["value"]) == ("found", "91 m", "88 m")
    assert (tavy["state"], {tavy["value"], tavy["others"][0]["value"]}) == ("disputed", {"Lidd", "Ayle"})
    assert tavy_depth["state"] == "not_found"


def test_a_scan_belongs_to_the_row_on_its_letterhead_unless_it_names_another(desk):
    desk.home.write("files/scan1.txt", "ORRIN FISHERY BOARD\n\nOutflow: Senn\n")
    desk.home.write("files/scan2.txt", "TAVY FISHERY BOARD\n\nWe have surveyed Brenn.\n\nOutflow: Lidd\n")
    report = desk.matrix(documents=["files"], rows=["Orrin", "Tavy", "Brenn"], columns=["Outflow"])
    assert values(report) == {"Orrin": ["Senn"], "Tavy": ["not_found"], "Brenn": ["not_found"]}


def test_a_title_that_only_mentions_a_row_does_not_make_the_file_its_own(desk):
    desk.home.write("files/a.md", "# Alternatives to Orrin\n\nEsk is the nearest.\n\nOutflow: Senn\n")
    desk.home.write("files/b.md", "# Alternatives to Tavy\n\n## Esk\n\nOutflow: Ayle\n")
    desk.home.write("files/c.md", "# Esk overtakes Brenn\n\nEsk is popular.\n\nOutflow: Ayle\n")
    report = desk.matrix(documents=["files"], columns=["Outflow"])
    assert values(report) == {name: ["not_found"] for name in LAKES}


def test_names_and_values_stay_text_in_the_report(desk):
    desk.home.write("list.csv", 'Name,Note\n"<b>A|B</b>","<script>x</script> | [a](http://b.example)"\n')
    report = desk.matrix(documents=["list.csv"], rows=["<b>A|B</b>"], columns=["Note"])
    assert values(report) == {"<b>A|B</b>": ["<script>x</script> | [a](http://b.example)"]}
    for name in ("final.md", "final.html"):
        assert not re.search(r"(?<!\\)<(script|b>A)", (desk.folder / name).read_text())


def test_without_a_judge_prose_gives_no_value_and_says_so(desk, no_learned_models):
    report = desk.matrix()
    assert values(report)["Orrin"] == ["failed", "Senn"]
    assert "No model could judge" in report["gaps"][0]


def reading(**said):
    """A model that gives these values for Orrin's columns, each from the passage that has the words `where`."""

    def answer(request):
        if "Row: Orrin" not in prompt_of(request):
            return None
        numbers = {name: int(n) for n, name in re.findall(r"^Column (\d+): (\w+)", prompt_of(request), re.M)}
        return {
            "cells": [
                {"column": numbers[column], "value": value, "passage": number}
                for column, (value, where) in said.items()
                for number, text in items_of(request).items()
                if where in text
            ]
        }

    return answer


def test_a_model_is_asked_once_a_row_and_only_what_its_passage_bears_out_is_kept(desk, chat, web):
    web.page("/Orrin", "Orrin", "The survey was funded by the Harmattan Trust.", "Orrin has a depth of 88 m.")
    chat.answers["cells"] = reading(
        Funder=("Harmattan Trust", "funded"), Length=("88 m", "depth"), Depth=("8 m", "depth"), Owner=("Ada", "funded")
    )
    report = desk.matrix(rows=["Orrin", "Tavy", "Nowhere"], columns=["Funder", "Length", "Depth", "Owner"])
    assert values(report)["Orrin"] == ["Harmattan Trust", "not_found", "88 m", "not_found"]
    assert chat.steps == ["cells"] * 2


def test_a_model_that_fails_leaves_the_local_values_and_open_cells_to_resume(desk, chat):
    chat.answers["cells"] = failure(400, "no")
    report = desk.matrix(rows=["Orrin"], columns=["Depth", "Owner"])
    assert (values(report), report["status"]) == ({"Orrin": ["88 m", "failed"]}, "partial")

    del chat.answers["cells"]
    assert values(desk.resume()) == {"Orrin": ["88 m", "not_found"]}
    assert "Depth" not in chat.prompts[-1].partition("<data>")[0]


def test_the_token_limit_holds_and_resume_pays_for_no_row_twice(desk, chat):
    report = desk.matrix(token_limit=1400, columns=[*PLAN["columns"], "Owner"])
    assert report["stop_reason"] == "token_limit"
    assert 0 < report["usage"]["prompt_tokens"] + report["usage"]["completion_tokens"] <= 1400

    assert desk.resume(token_limit=60_000)["status"] == "complete"
    assert len(chat.prompts) == len(set(chat.prompts)) == 4
