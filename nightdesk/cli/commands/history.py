"""`runs`, `show`, `findings` and `sources`."""

from typing import Annotated

from cyclopts import Parameter

from nightdesk.cli.app import HISTORY, Csv, Json, app

Moment = Annotated[str | None, Parameter(help="A day, a time, today, yesterday, or an age such as 12h, 7d or 2w.")]
Limit = Annotated[int | None, Parameter(name=["--limit", "-n"], help="Rows to print; 0 for all.")]
RunName = Annotated[str | None, Parameter(help="Only this run: a slug, an id, or the start of either.")]
Domain = Annotated[str | None, Parameter(help="Only pages at this domain or under it.")]


@app.command(group=HISTORY)
def runs(
    *words: str,
    status: list[str] | None = None,
    verdict: list[str] | None = None,
    since: Moment = None,
    until: Moment = None,
    limit: Limit = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """List runs, newest first: 50 in a table, all with --json or --csv.

    Parameters
    ----------
    words
        Only runs with all of these in their question or slug.
    status
        queued, running, complete, partial, no_evidence, cancelled or failed. Join several with commas.
    verdict
        answered, partly, disputed or not_found. Join several with commas.
    """
    from nightdesk.cli import listings

    form = listings.Form(as_json, as_csv)
    listings.runs(" ".join(words), listings.split(status), listings.split(verdict), since, until, limit, form)


@app.command(group=HISTORY)
def show(run: str, /, *, as_json: Json = False, as_csv: Csv = False) -> None:
    """Show one run's outcome, timeline, cost and errors. With --csv, its timeline.

    Parameters
    ----------
    run
        A slug (its latest run), an id, or the start of either.
    """
    from nightdesk.cli import listings

    listings.story(run, listings.Form(as_json, as_csv))


@app.command(group=HISTORY)
def findings(
    *words: str,
    run: RunName = None,
    domain: Domain = None,
    since: Moment = None,
    until: Moment = None,
    min_confidence: float | None = None,
    check: list[str] | None = None,
    limit: Limit = None,
    exhaustive: bool = False,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Search the findings of all runs, and print the best 20.

    Parameters
    ----------
    words
        All must occur, in any form. Inside one quoted argument: "a phrase", this OR that, -unwanted.
    min_confidence
        Only findings with at least this confidence, from 0 to 1.
    check
        passed (the default), failed, any, or one check's result, such as refetch=failed.
    exhaustive
        Rank every match, not only the newest 3,000.
    """
    from nightdesk.cli import listings

    form = listings.Form(as_json, as_csv)
    listings.findings(
        " ".join(words), run, domain, since, until, min_confidence, listings.split(check), limit, exhaustive, form
    )


@app.command(group=HISTORY)
def sources(
    *words: str,
    run: RunName = None,
    domain: Domain = None,
    since: Moment = None,
    until: Moment = None,
    cited: bool = False,
    failing: bool = False,
    limit: Limit = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """List what was read and which runs cited it, or the hosts that keep failing.

    Parameters
    ----------
    words
        Only sources with all of these in their title or URL.
    cited
        Only sources that a report cites.
    failing
        List hosts whose requests failed, those with the most failures in a row first.
    """
    from nightdesk.cli import listings
    from queue_specs.errors import InputError

    form = listings.Form(as_json, as_csv)
    if not failing:
        listings.sources(" ".join(words), run, domain, since, until, cited, limit, form)
    elif words or run or cited:
        raise InputError("--failing lists hosts, which all runs share. Narrow it with --domain, --since or --until.")
    else:
        listings.failing_hosts(domain, since, until, limit, form)
