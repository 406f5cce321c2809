KINDS = ("changed", "withdrawn", "gone", "new", "contradictions", "unchecked")


def counts(report):
    return {kind: len(report["changes"][kind]) for kind in KINDS if report["changes"][kind]}


def test_an_edited_figure_is_exactly_one_change_and_an_unchanged_web_gives_none(standing, home, web):
    first = standing.run()
    assert first["changes"]["baseline"] is None
    assert "This run is the baseline" in standing.text

    second = standing.run()
    assert counts(second) == {}
    assert "**No change.**" in standing.text

    standing.edit("12 hours and 25 minutes", "12 hours and 40 minutes")
    third = standing.run()
    assert counts(third) == {"changed": 1}
    (change,) = third["changes"]["changed"]
    assert change["differences"] == [{"kind": "figure", "old": "25 minutes", "new": "40 minutes"}]
    assert f"| “{change['old']['quote']}” | “{change['new']['quote']}” |" in standing.text
    assert change["old"]["fetched_at"] < change["new"]["fetched_at"]
    assert all("changes.md" in (standing.folder / name).read_text() for name in ("final.md", "final.html"))

    assert home.lines("diff", "tides", "--json") == [third["changes"]]
    (across,) = home.lines("diff", first["run_id"][:8], "tides", "--json")
    assert [each["differences"] for each in across["changed"]] == [change["differences"]]

    home.run("export", "tides", "-o", "out")
    home.run("audit", "out")
    forged = home.root / "out" / "changes.md"
    forged.write_text(forged.read_text().replace("40 minutes apart", "55 minutes apart"))
    assert "a quote differs" in home.run("audit", "out", code=1).stdout

    assert counts(standing.run()) == {}
    told, quiet = home.lines("digest", "--json")
    assert (told["id"], told["changes"]["changed"], quiet["changes"]["changed"]) == (third["run_id"], 1, 0)
    assert "40 minutes" in (home.root / told["path"]).with_name("changes.md").read_text()
