"""`why`, `export` and `audit`."""

from pathlib import Path

from nightdesk.cli.app import HISTORY, Json, app
from nightdesk.cli.output import print_json, say, show, show_findings


@app.command(group=HISTORY)
def why(run: str, finding: str | None = None, /, *, missing: str | None = None, as_json: Json = False) -> None:
    """Show a finding's claim, its quotes in their surroundings, their sources and queries, and every check.

    With --missing, show instead where something that you expected was lost, and which setting would bring it in.

    Parameters
    ----------
    run
        A slug (its latest run), an id, or the start of either.
    finding
        The finding's number, its `id` in final.json.
    missing
        Some words of what the report lacks, or the name of a file or page.
    """
    from nightdesk.proof.missing import lines as fate_lines
    from nightdesk.proof.why import lines
    from nightdesk.service import proof
    from queue_specs.errors import InputError

    if finding is not None and missing is None:
        traced = proof.why(run, finding)
        told = lines(traced)
    elif missing is not None and finding is None:
        fate = proof.why_not(run, missing)
        traced, told = fate.model_dump(), fate_lines(fate)
    else:
        raise InputError("Give either a finding's number, or --missing with some words in quotes.")
    if as_json:
        print_json(traced)
    else:
        show_findings("\n".join(told))


@app.command(group=HISTORY)
def export(run: str, folder: Path | None = None, /) -> None:
    """Write a run's report and the snapshots that it cites into a folder, which `audit` can check offline.

    Parameters
    ----------
    run
        A slug (its latest run), an id, or the start of either.
    folder
        A new or empty folder; by default a new one here, named after the run.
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
        The folder that `export` wrote.
    seal
        The hash that `export` printed. With it, any change to the folder is found.
    """
    from nightdesk.proof import audit as auditing

    result = auditing.audit(folder, seal)
    if as_json:
        print_json(result.model_dump())
    else:
        show("\n".join(result.lines()))
    return 0 if result.passed else 1
