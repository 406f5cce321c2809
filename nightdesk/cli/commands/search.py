"""`search`."""

from typing import Annotated

from cyclopts import Parameter

from nightdesk.cli.app import STAGES, Json, app
from nightdesk.cli.output import print_json, say, show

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
    from nightdesk.service.searching import search
    from queue_specs.environment import comma_list

    lists = {
        "providers": providers,
        "include_domains": include_domains,
        "exclude_domains": exclude_domains,
        "documentation_sites": documentation_sites,
    }
    fields = {name: comma_list(",".join(values)) for name, values in lists.items() if values}
    hits = search(" ".join(query).strip(), {**fields, "since": since, "until": until}, limit=limit, warn=say)
    for rank, rated in enumerate(hits, 1):
        hit = rated.hit
        if as_json:
            fields = hit.model_dump(exclude={"fallback", "reference"})
            print_json({"rank": rank, **fields, "site": rated.site, "reliability": rated.reliability})
            continue
        facts = [rated.type.replace("_", " "), f"reliability {rated.reliability:.2f}", hit.published, hit.provider]
        about = " · ".join(map(str, filter(None, ["RETRACTED" if hit.retracted else "", *facts])))
        show("\n    ".join(filter(None, [f"{rank:>2}. {hit.title or rated.site}", hit.url, about, hit.snippet])))
    if not hits:
        say("Nothing matched.")
    return 0
