"""Put another copy of a paper, or else its abstract, in the place of one that could not be read."""

from ledger.records.sources import Source
from queue_specs.plan import Plan
from worker.pipeline.search.sites import Sites
from worker.pipeline.search.urls import canonical, is_allowed


def add_stand_in(sources: list[Source], refused: Source, plan: Plan, sites: Sites, *, may_fetch: bool) -> Source | None:
    """The source that was added, if any. It has its own address, so that a quote leads to where it was read."""
    fallback, refused.fallback = refused.fallback, None
    if not fallback:
        return None
    known = {canonical(source.url): source for source in sources if not source.local}
    addresses = [*fallback.copies] if may_fetch else []
    addresses += [fallback.abstract_url] if fallback.abstract else []
    for place, url in enumerate(addresses, 1):
        other = known.get(canonical(url))
        if other and other.state in ("chosen", "read"):
            return None  # the run has the paper anyway
        is_abstract = url == fallback.abstract_url
        if (other and not is_abstract) or not is_allowed(url, plan):
            continue
        stand_in = Source(
            id=len(sources) + 1,
            url=url,
            title=f"{refused.title} (abstract only)".strip() if is_abstract else refused.title,
            published=refused.published,
            retracted=refused.retracted,
            reference=refused.reference,
            ranks=refused.ranks,
            chosen_for=refused.chosen_for,
            state="chosen",
            fallback=fallback.model_copy(update={"copies": fallback.copies[place:]}),
            abstract_only=is_abstract,
        )
        sites.describe(stand_in, url, "paper")
        sources.append(stand_in)
        return stand_in
    return None
