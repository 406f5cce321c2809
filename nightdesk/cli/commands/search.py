"""`search`."""

from typing import Annotated

from cyclopts import Parameter

from nightdesk.cli.app import STAGES, Json, app
from nightdesk.cli.output import print_json, say, show
from queue_specs.errors import InputError

Names = Annotated[list[str] | None, Parameter(consume_multiple=True)]


@app.command(group=STAGES)
def search(
    *query: str,
    providers: Names = None,
    limit: int = 10,
    include_domains: Names = None,
    exclude_domains: Names = None,
    since: str | None = None,
    until: str | None = None,
    documentation_sites: Names = None,
    as_json: Json = False,
) -> int:
    """Search as a run would, with no servers, and list the merged results.

    Parameters
    ----------
    query
        What to search for.
    providers
        Ask these; by default the configured ones.
    limit
        How many results to list, from 1 to 100.
    include_domains
        Only results in these domains.
    exclude_domains
        No results in these domains.
    since
        No results known to be published before this date.
    until
        No results known to be published after this date.
    documentation_sites
        Search these sites by their sitemaps too.
    """
    from queue_specs.environment import comma_list
    from queue_specs.reader import make_plan
    from worker.pipeline.search.candidates import web_source
    from worker.pipeline.search.searching import search_alone
    from worker.pipeline.search.sites import Sites

    if not (text := " ".join(query).strip()):
        raise InputError("Nothing to search for. Give a query.")
    lists = {
        "providers": providers,
        "include_domains": include_domains,
        "exclude_domains": exclude_domains,
        "documentation_sites": documentation_sites,
    }
    fields = {name: comma_list(",".join(values)) for name, values in lists.items() if values}
    fields |= {name: value for name, value in (("since", since), ("until", until)) if value}
    hits = search_alone(text, limit=limit, plan=make_plan({"question": text, **fields}), warn=say)
    sites = Sites.load()
    for rank, hit in enumerate(hits, 1):
        source = web_source(hit, sites)
        if as_json:
            print_json({"rank": rank, **hit.model_dump(), "site": source.site, "reliability": source.reliability})
            continue
        facts = [source.type.replace("_", " "), f"reliability {source.reliability:.2f}", hit.published, hit.provider]
        about = " · ".join(map(str, filter(None, ["RETRACTED" if hit.retracted else "", *facts])))
        show("\n    ".join(filter(None, [f"{rank:>2}. {hit.title or source.site}", hit.url, about, hit.snippet])))
    if not hits:
        say("Nothing matched.")
    return 0
