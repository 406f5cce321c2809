"""Gather hits into a run's sources, and choose which to read."""

from datetime import date
from urllib.parse import urldefrag, urlsplit

from ledger.records.dossier import Dossier
from ledger.records.sources import Hit, Source


def add_hit(dossier: Dossier, hit: Hit, query: int, rank: int) -> None:
    url = urldefrag(hit.url).url
    _add(dossier, Source(id=0, url=url, title=hit.title, site=urlsplit(url).hostname or ""), query, rank)


def add_document(
    dossier: Dossier, query: int, rank: int, path: str, snapshot: str, title: str, published: date | None
) -> None:
    source = Source(id=0, url=path, site=path, title=title, published=published, snapshot=snapshot, local=True)
    _add(dossier, source, query, rank)


def _add(dossier: Dossier, new: Source, query: int, rank: int) -> None:
    source = next((known for known in dossier.sources if known.url == new.url), new)
    if source is new:
        new.id = len(dossier.sources) + 1
        dossier.sources.append(new)
    source.ranks.setdefault(query, rank)


def choose(dossier: Dossier) -> None:
    """Fill each dimension's share of this cycle with its best candidates, by reciprocal rank fusion."""
    for brief in dossier.briefs:
        asked = {q.id for q in dossier.queries if (q.dimension, q.cycle) == (brief.dimension, dossier.cycle)}
        usable = [source for source in dossier.sources if source.state != "failed"]
        room = brief.max_sources - sum(source.chosen_for.get(brief.dimension) == dossier.cycle for source in usable)
        fused = {s.id: sum(1 / (5 + rank) for query, rank in s.ranks.items() if query in asked) for s in usable}
        candidates = [source for source in usable if fused[source.id] and brief.dimension not in source.chosen_for]
        for source in sorted(candidates, key=lambda source: -fused[source.id])[: max(0, room)]:
            source.chosen_for[brief.dimension] = dossier.cycle
            source.state = "read" if source.snapshot else "chosen"
