"""Put a cycle's queries to a run's own documents."""

from collections.abc import Callable, Collection, Mapping, Sequence

from ledger.records.briefs import Query
from ledger.records.snapshots import Snapshot
from worker.language.acronyms import acronyms_in, spelled_out, with_long_forms
from worker.pipeline.search.shelf import Shelf, Shelved, terms_to_fetch
from worker.pipeline.select.readers import Readers

MOST_PASSAGES, PASSAGE = 3000, 500
"""So many passages of so many characters, from the documents in other languages, are compared with a question."""
LEAST_SIMILARITY = 0.3
FIRST_HITS = 8

Fetch = Callable[[list[str]], Sequence[Shelved]]
Load = Callable[[Collection[str]], Mapping[str, Snapshot]]


def consult(
    queries: Sequence[Query], language: str, fetch: Fetch, load: Load, readers: Readers
) -> dict[int, list[Shelved]]:
    """For each query's id, its hits. `fetch` gives all documents with their counts of the terms asked for."""
    texts = {query.id: query.text for query in queries}
    shelf = Shelf(fetch(terms_to_fetch(list(texts.values()), language)))
    asked = " ".join(texts.values())
    if acronyms_in(asked):
        first = {each.snapshot for text in texts.values() for each in shelf.find(text)[:FIRST_HITS]}
        if long_forms := spelled_out(asked, (page.text for page in load(first).values())):
            texts = {number: with_long_forms(text, long_forms) for number, text in texts.items()}
            shelf = Shelf(fetch(terms_to_fetch(list(texts.values()), language)))
    hits = {number: shelf.find(text) for number, text in texts.items()}
    foreign = shelf.in_other_languages(language)
    for query in (each for each in queries if each.purpose in ("question", "specific question")):
        native = [each for each in hits[query.id] if each not in foreign] if len(foreign) < len(shelf.documents) else []
        # A stray file in another language is no reason to load a model, where the others hold the words.
        if 4 * len(foreign) >= len(shelf.documents) or not native:
            hits[query.id] = _in_turns(native, _by_meaning(query.text, foreign, load, readers), hits[query.id])
    return hits


def _by_meaning(question: str, documents: list[Shelved], load: Load, readers: Readers) -> list[Shelved]:
    if not (documents and (embedder := readers.embedder(multilingual=True))):
        return []
    documents = documents[:MOST_PASSAGES]
    pages, each_has = load({each.snapshot for each in documents}), MOST_PASSAGES // len(documents)

    def nearness(document: Shelved) -> float:
        text = pages[document.snapshot].text
        step = max(PASSAGE, len(text) // each_has + 1)
        return max(embedder.similarity(question, text[at : at + PASSAGE]) for at in range(0, max(1, len(text)), step))

    near = [(nearness(document), document) for document in documents]
    return [document for value, document in sorted(near, key=lambda pair: -pair[0]) if value >= LEAST_SIMILARITY]


def _in_turns(*rankings: list[Shelved]) -> list[Shelved]:
    places = sorted(
        ((place, n, each) for n, own in enumerate(rankings) for place, each in enumerate(own)), key=lambda x: x[:2]
    )
    return list({each.path: each for _, _, each in places}.values())
