"""Which providers there are, and which a run uses."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from queue_specs.environment import comma_list, environment
from queue_specs.errors import PlanError
from queue_specs.plan import Plan
from worker.pipeline.search.provider import Provider

KEYLESS = ("duckduckgo", "wikipedia", "openalex", "arxiv", "github")
SCHOLARLY = ("openalex", "arxiv")


@cache
def registered() -> dict[str, EntryPoint]:
    return {point.name: point for point in sorted(entry_points(group="nightdesk.providers"), key=lambda p: p.name)}


def load(name: str, settings: Mapping[str, str], place: str = "'providers'") -> Provider:
    """Raises `PlanError` for a name that is unknown or whose package is broken."""
    if name not in registered():
        nearest = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, registered(), 1))
        raise PlanError(f"{place}: unknown search provider {name!r}.{nearest} Choose from {', '.join(registered())}.")
    try:
        provider: Provider = registered()[name].load()(name, settings)
    except Exception as error:
        raise PlanError(
            f"{place}: the search provider {name!r} could not be loaded ({error!r}). Mend or remove its package."
        ) from None
    return provider


def choose_providers(plan: Plan) -> list[str]:
    """Raises `PlanError` if the plan, or the setting, names one that cannot be used."""
    settings, docs = environment(), ["docs"] if plan.documentation_sites else []
    if plan.providers is not None:
        names = _usable(plan.providers, settings, "'providers'")
        if "docs" in names and not docs:
            raise PlanError("'providers': docs searches the sites in 'documentation_sites'. Name at least one there.")
    elif plan.documents:
        names = []
    elif listed := comma_list(settings.get("NIGHTDESK_PROVIDERS", "")):
        names = [name for name in _usable(listed, settings, "NIGHTDESK_PROVIDERS") if name != "docs"]
    else:
        names = _defaults(settings, wants_papers(plan))
    if not (names or docs or plan.documents or plan.urls or plan.after):
        raise PlanError("'providers': there is nowhere to look. Name a provider, or give 'documents' or 'urls'.")
    return list(dict.fromkeys(names + docs))


def wants_papers(plan: Plan) -> bool:
    return plan.scope == "deep" or "paper" in plan.required_source_types


def narrowness(providers: Sequence[Provider]) -> str:
    """What to tell the user if none of them searches the general web."""
    if not providers or any(provider.covers == "web" for provider in providers):
        return ""
    return (
        f"No provider searches the general web (only {', '.join(provider.name for provider in providers)}). "
        "Set a key for Serper, SerpAPI, Brave or Tavily, set NIGHTDESK_SEARXNG_URL, or install nightdesk[ddgs]."
    )


def _usable(names: Sequence[str], settings: Mapping[str, str], place: str) -> list[str]:
    names = [name.strip().lower() for name in names]
    for name in names:
        if remedy := load(name, settings, place).lacks():
            raise PlanError(f"{place}: the search provider {name} is not set up. To use it, {remedy}.")
    return names


def _defaults(settings: Mapping[str, str], papers: bool) -> list[str]:
    providers = {}
    for name in registered():
        try:
            providers[name] = load(name, settings)
        except PlanError:
            continue  # a broken package that nobody asked for must not stop every plan
    configured = _usable([name for name, each in providers.items() if each.is_configured()], settings, "Settings")
    # A GitHub token alone must not narrow every search to GitHub.
    further = (SCHOLARLY if papers else ()) if any(providers[n].covers == "web" for n in configured) else KEYLESS
    return configured + [name for name in further if name in providers and not providers[name].lacks()]
