"""A language model reads whole sections, and picks blocks by their numbers. Code cuts the quotes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pydantic import Field

from ledger.records.base import fingerprint
from ledger.records.briefs import Excerpt
from ledger.records.findings import Evidence, Finding
from ledger.records.sources import SourcesById
from worker.calls.shared import Json
from worker.models.chat.client import Model
from worker.models.chat.memory import Memory
from worker.models.chat.prompts import Prompt, Shape, tokens
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.showing import excerpt_text

_READ = """You read for an expert who must answer the question and act on the answer. Pick the numbered blocks that \
the expert needs: those that answer a part, and the limits, conditions, exceptions, warnings, steps, examples and \
conflicting or superseded values that go with them. Pick every item of a list or procedure that matters, with its \
lead-in. Leave out what is about another subject than the one asked about, and what only shares words with the \
question. Picking nothing is fine.
Each pick has blocks that belong together, the number of the part that they serve, and their relevance: 1 if they \
answer it, 0.8 if the answer would be incomplete without them, 0.5 if they are only background."""


class Pick(Shape):
    blocks: list[int] = Field(max_length=25)
    part: int = 1
    relevance: float = Field(1, ge=0, le=1)


class Picks(Shape):
    picks: list[Pick] = Field(max_length=16)


Picked = dict[int, list[tuple[int, int, float]]]
"""For each excerpt that was read, by its place: the place of a block in it, a part and a relevance."""


@dataclass(frozen=True)
class BlockPicker:
    model: Model
    request: str
    parts: int
    origins: Mapping[int, Origin]
    sources: SourcesById

    def findings(self, excerpts: Sequence[Excerpt], memory: Memory | None = None) -> list[Finding]:
        picked = self._remembered(excerpts, memory) if memory else self._read(excerpts, range(len(excerpts)))
        found: dict[tuple[int, int], Finding] = {}
        for place, picks in sorted(picked.items()):
            excerpt, origin = excerpts[place], self.origins[excerpts[place].source]
            for block, part, relevance in (x for x in picks if x[2] >= self.model.settings.model_threshold):
                start, end, form = excerpt.blocks[block]
                quote = Evidence.of(origin.passage(excerpt.source, start, end, form=form))
                quote.dated = origin.dated(start)
                new = Finding(claim=quote.quote, dimension=excerpt.dimension, evidence=[quote])
                finding = found.setdefault((place, block), new)
                finding.relevance = max(finding.relevance, relevance)
                finding.picked_for = sorted({*finding.picked_for, part})
        return list(found.values())

    def _read(self, excerpts: Sequence[Excerpt], places: Collection[int]) -> Picked:
        """In one call, unless the window has proved smaller than the sheaf."""
        prompt, picked = Prompt("reading", _READ, self.request, Picks, 450), Picked()
        while waiting := [place for place in places if place not in picked]:
            room, items, numbered = self.model.room(prompt), list[str](), list[tuple[int, int]]()
            for before, place in pairwise([waiting[0], *waiting]):
                goes_on = before != place and excerpts[before].source == excerpts[place].source
                text = self._text(
                    excerpts[place], len(numbered) + 1, excerpts[before].blocks[-1][0] if goes_on else None
                )
                if (room := room - tokens(text) - 1) < 0 and items:
                    break
                items.append(text)
                numbered += [(place, block) for block in range(len(excerpts[place].blocks))]
            if not (answer := self.model.ask(replace(prompt, items=items))):
                break
            read: Picked = {waiting[at]: [] for at in answer.shown}
            for pick in answer.value.picks:
                part = pick.part - 1 if 1 <= pick.part <= self.parts else 0
                for place, block in (numbered[n - 1] for n in pick.blocks if 1 <= n <= len(numbered)):
                    read.get(place, []).append((block, part, pick.relevance))
            picked |= read
        return picked

    def _remembered(self, excerpts: Sequence[Excerpt], memory: Memory) -> Picked:
        """A standing question reads only sections that it has not met, of pages that no earlier run has been through.

        An edit to one page moves the scores of all, and may bring up other sections of the unchanged ones.
        """
        keys = [fingerprint([_READ, self.request, self._text(each)]) for each in excerpts]
        pages = [fingerprint([_READ, self.request, each.snapshot]) for each in excerpts]
        notes = memory.recall([*keys, *pages])
        settled = {page for page in pages if page in notes and notes[page]["run"] != memory.run}
        unmet = [place for place, key in enumerate(keys) if key not in notes and pages[place] not in settled]
        read = self._read(excerpts, unmet)
        new: dict[str, Json] = {keys[place]: {"picks": picks} for place, picks in read.items()}
        memory.keep(new | {page: {"run": memory.run} for page in pages if len(read) == len(unmet)})
        return {place: notes[key]["picks"] for place, key in enumerate(keys) if key in notes} | read

    def _text(self, excerpt: Excerpt, first_number: int = 1, after: int | None = None) -> str:
        return excerpt_text(excerpt, self.sources[excerpt.source], self.origins[excerpt.source], first_number, after)
