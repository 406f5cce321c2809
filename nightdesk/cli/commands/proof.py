"""`why`, `export` and `audit`."""

from pathlib import Path

from nightdesk.cli.app import HISTORY, Json, app
from nightdesk.cli.output import print_json, say, show, show_findings


@app.command(group=HISTORY)
def why(run: str, finding: str, /, *, as_json: Json = False) -> None:
    """Show a finding's claim, its quotes in their surroundings, their sources and queries, and every check.

    Parameters
    ----------
    run
        A slug, a run's id or the start of one.
    finding
        The finding's number, its `id` in final.json.
    """
    from nightdesk.proof.why import lines
    from nightdesk.service import proof

    traced = proof.why(run, finding)
    if as_json:
        print_json(traced)
    else:
        show_findings("\n".join(lines(traced)))


@app.command(group=HISTORY)
def export(run: str, folder: Path | None = None, /) -> None:
    """Write a run's report and the snapshots that it cites into a folder, which `audit` can check offline.

    Parameters
    ----------
    run
        A slug, a run's id or the start of one.
    folder
        A new or empty folder; by default <slug>-<start of the id>, here.
    """
    from nightdesk.service import proof

    done = proof.export(run, folder)
    say(f"Snapshots: {done.snapshots}\nSeal: {done.seal} (keep it apart from the folder, for `audit --seal`)")
    if done.local_documents:
        say(f"The folder holds the whole text of every local document cited ({done.local_documents}).")
    show(str(done.folder))


@app.command(group=HISTORY)
def audit(folder: Path, /, *, seal: str | None = None, as_json: Json = False) -> int:
    """Check an exported run again, with no database or network. Exits with 1 if anything was changed.

    Parameters
    ----------
    folder
        What `export` wrote.
    seal
        The hash that `export` printed. With it, even a forgery that is consistent in itself fails.
    """
    from nightdesk.proof import audit as auditing

    result = auditing.audit(folder, seal)
    if as_json:
        print_json(result.model_dump())
    else:
        show("\n".join(result.lines()))
    return 0 if result.passed else 1
