"""With default settings, an old figure does not beat the corrected one."""

import subprocess

from nightdesk.service.checking import check_text
from tests.support.home import COMMAND

QUESTION = "What does a day ticket for the ferry cost?"
ROUTE = "The ferry leaves the north quay every hour, and the crossing to the island takes about twenty minutes."


def fare(euros):
    return f"A day ticket for the ferry costs {euros} euros, and it is sold on board as well as at the harbour office."


def test_a_run_that_finds_its_cached_page_corrected_answers_from_the_new_text(home, web):
    home.settings |= web.searxng([web.page("/fares", "Ferry fares", fare(14), ROUTE)])
    plan = {"question": QUESTION, "max_cycles": 2}
    home.run("run", home.write("before.json", plan))
    assert "14 euros" in home.report("before")["summary"]

    web.page("/fares", "Ferry fares", fare(41), ROUTE)
    for slug, fields in (("after", {}), ("unreviewed", {"refetch": False})):
        home.run("run", home.write(f"{slug}.json", plan | fields))
        assert "41 euros" in home.report(slug)["summary"]
        assert "14 euros" not in (home.research / slug / "final.json").read_text()
    after = home.report("after")
    assert (after["status"], after["cycles_completed"]) == ("complete", home.report("before")["cycles_completed"])
    assert {finding["reasons"]["refetch"] for finding in after["findings"]} == {"unchanged"}


def test_nightdesks_own_output_is_no_source_unless_the_plan_names_it(home, db):
    home.write("notes/ferry.md", f"# Ferry\n\n{fare(14)}\n\n{ROUTE}")
    plan = {"question": QUESTION, "documents": ["notes"], "max_cycles": 1}
    home.run("run", home.write("first.json", plan | {"output_path": "notes/answer.md"}))
    home.run("export", "first", "notes/proof")
    printed = {"digest.md": "digest", "a.txt": "show first", "b.txt": "findings", "c.csv": "findings --csv"}
    for name, command in (printed | {"d.csv": "runs --csv"}).items():
        with (home.root / "notes" / name).open("w") as file:
            subprocess.run([COMMAND, *command.split()], cwd=home.root, env=home.environment(), stdout=file, check=True)
    report = (home.root / "notes/answer.md").read_text()
    home.write("notes/edited.txt", "For Monday:\r\n" + report.replace("\n", "\r\n"))
    home.write("notes/page.html", (home.research / "first/final.html").read_text())
    home.write("notes/data.txt", (home.research / "first/final.json").read_text())
    home.write("notes/ferry.md", f"# Ferry\n\n{fare(41)}\n\n{ROUTE}")

    home.run(
        "run", home.write("second.json", plan), home.write("named.json", plan | {"documents": ["notes/answer.md"]})
    )
    assert [source["url"] for source in home.report("second")["sources"]] == ["notes/ferry.md"]
    assert "41 euros" in home.report("second")["summary"]
    provenance = (home.research / "second/provenance.md").read_text()
    assert [x for x in ("answer.md", "d.csv", *printed) if f"notes/{x}: written by Nightdesk" not in provenance] == []
    assert "14 euros" in home.report("named")["summary"]

    home.write("beside/ferry.md", fare(41))
    home.write("beside/answer.md", report)
    warnings = []
    checked = check_text(fare(14), [home.root / "beside"], engine="local", warn=warnings.append)
    assert [each.verdict for each in checked] == ["contradicted"]
    assert "answer.md): written by Nightdesk" in warnings[0]
