"""A language model writes the report: an outline, then its sections side by side, then the opening."""

from dataclasses import dataclass, replace
from typing import TypeVar

from pydantic import Field

from ledger.records.answers import Part, State, Value
from ledger.records.drafts import Draft, Section, Statement
from worker.language.guard import Known, visible_line
from worker.models.chat.client import Model
from worker.models.chat.prompts import Prompt, Shape, clip, quoted, tokens
from worker.pipeline.select.showing import Listing
from worker.pipeline.write.assignment import Assignment
from worker.pipeline.write.local import quote_of
from worker.pipeline.write.prose import RULES, TABLES, Block, Table, statements_of

MOST_SECTIONS = {"quick": 0, "comprehensive": 6, "deep": 12}
LITTLE = 450
"""Tokens of evidence that need no sections."""
OUTLINE_SHARE, OPENING_SHARE, ALONE_SHARE = 0.14, 0.06, 0.25
"""Of the tokens for writing: for the findings that the outline sees, the opening, and an opening that stands alone."""
OPENING, SECTION, FOR_EACH_TOKEN = 5000, 2000, 2.5
"""With their review: what the opening and a section take besides their findings, and what a token of those brings."""
SECTION_REPLY, OPENING_REPLY, GIST = 2000, 1100, 600

_OUTLINE = """You outline a research report for someone who will act on it. Its opening will give the answer: list \
under `answer` the findings that decide it. Then plan up to {most} sections, in the order in which the reader needs \
them, and only as many as the findings and the asker's instructions call for: none for a simple fact. Think of a \
comparison, an order of work, limits and what to do about each, and caveats. Each has a heading of a few words in \
sentence case, its aim, and its findings, the most important first. Leave out findings that do not help."""
_SECTION = f"""You write one section of a research report, as an expert who will sign it. Be complete and direct, and \
do not repeat what belongs to the other sections. Put a procedure in steps, in the order of doing, each with its code.
{TABLES}
{RULES}"""
_OPENING = """You write {what} of a research report, as an expert who will sign it. The first statement answers the \
question directly, and recommends if that is asked. Give the reasons next, then the main catch. If a finding \
contradicts what the question takes for granted, say so first. If the findings lack the answer, do not guess: give at \
most two statements on what they do say. {length}
{rules}
verdicts: the state of each part. short_answer: the few words of a finding, or the result of a calculation, that \
answer a question of fact; else empty. open_questions: what the reader needs to know and the findings cannot show, \
each as a question."""
_BEFORE_SECTIONS = "The sections below it give the details, so keep to two short paragraphs."
_ALONE = "Say all that the asker needs and no more, and put a procedure in steps."


class Node(Shape):
    heading: str = ""
    aim: str = ""
    findings: list[int] = Field([], max_length=40)


class Contents(Shape):
    answer: list[int] = Field([], max_length=12)
    sections: list[Node] = Field(max_length=12)


class Chapter(Shape):
    table: list[Table] = Field([], max_length=1)
    blocks: list[Block] = Field(max_length=6)


class PartVerdict(Shape):
    part: int
    state: State


class Opening(Shape):
    blocks: list[Block] = Field(max_length=3)
    verdicts: list[PartVerdict] = Field([], max_length=20)
    short_answer: str = ""
    open_questions: list[str] = Field([], max_length=4)


class ShortReport(Opening):
    table: list[Table] = Field([], max_length=1)


Reply = TypeVar("Reply", bound=Shape)


def write_draft(model: Model, assignment: Assignment, local: Draft) -> Draft:
    """Each step that the model fails at is taken by rules, or stays as it is in `local`."""
    writer = _Writer(model, assignment, assignment.tokens)
    leading, nodes = writer.outline()
    sections = writer.sections(nodes)
    draft = writer.opening(leading, sections) or local.model_copy(update={"sections": sections or local.sections})
    return draft.model_copy(update={"tokens_left": writer.left})


@dataclass
class _Writer:
    model: Model
    assignment: Assignment
    left: int

    def outline(self) -> tuple[list[int], list[Node]]:
        """The findings that decide the answer, and the sections with theirs, by id."""
        assignment, plan, evidence = self.assignment, self.assignment.plan, self.assignment.evidence
        most = min(MOST_SECTIONS[plan.scope], int((1 - OUTLINE_SHARE) * self.left - OPENING) // (2 * SECTION))
        is_little = sum(tokens(each.claim) for each in evidence) <= LITTLE and not plan.instructions
        if most < 1 or is_little or plan.output_format in ("summary", "brief"):
            return [], []
        prompt = Prompt("writing", _OUTLINE.format(most=most), assignment.request, Contents, 200 + 110 * most)
        shown = assignment.listing(
            evidence, min(self.model.room(prompt), int(OUTLINE_SHARE * self.left)), abridged=True
        )
        if not (contents := self._ask([replace(prompt, items=shown.items)])[0]):
            picked = [[each.id for each in evidence if n in each.picked_for] for n in range(len(assignment.parts))]
            nodes = [
                Node.model_construct(heading=x, findings=ids) for x, ids in zip(assignment.parts, picked, strict=True)
            ]
            return [], [node for node in nodes if node.findings and nodes[1:]][:most]
        nodes = [each.model_copy(update={"findings": shown.ids(each.findings)}) for each in contents.sections]
        return shown.ids(contents.answer), [node for node in nodes if node.findings][:most]

    def sections(self, nodes: list[Node]) -> list[Section]:
        assignment, prompts, listings = self.assignment, [], []
        wanted = [assignment.listing(assignment.among(node.findings), self.left) for node in nodes]
        sizes = [sum(tokens(item) + 1 for item in each.items) for each in wanted]
        affordable = (self.left - OPENING - OPENING_SHARE * assignment.tokens - SECTION * len(nodes)) / FOR_EACH_TOKEN
        share = min(1, affordable / max(1, sum(sizes)))
        for node, size in zip(nodes, sizes, strict=True):
            others = "; ".join(quoted(each.heading) for each in nodes if each is not node) or "none"
            task = (
                f"Other sections: {others}\nThis section: {quoted(node.heading)}\nIts aim: {clip(quoted(node.aim), 80)}"
            )
            reply_tokens = min(SECTION_REPLY, 700 + int(share * size))
            prompt = Prompt("writing", _SECTION, f"{assignment.request}\n{task}", Chapter, reply_tokens)
            room = min(self.model.room(prompt), int(share * size))
            listings.append(assignment.listing(assignment.among(node.findings), room))
            prompts.append(replace(prompt, items=listings[-1].items))
        return [
            Section(heading=visible_line(node.heading), statements=_told(chapter, shown))
            for node, chapter, shown in zip(nodes, self._ask(prompts), listings, strict=True)
        ]

    def opening(self, leading: list[int], sections: list[Section]) -> Draft | None:
        assignment, task = self.assignment, self.assignment.request
        if sections:
            told = [f"{quoted(x.heading)}: {clip(_gist(x), GIST // len(sections))}" for x in sections]
            rules = _OPENING.format(what="the opening", length=_BEFORE_SECTIONS, rules=RULES)
            prompt = Prompt("writing", rules, "\n".join([task, "Its sections:", *told]), Opening, OPENING_REPLY)
        else:
            rules = _OPENING.format(what="the whole", length=_ALONE, rules=f"{TABLES}\n{RULES}")
            prompt = Prompt("writing", rules, task, ShortReport, SECTION_REPLY)
        prompt = replace(prompt, reply_tokens=min(prompt.reply_tokens, max(300, self.left // 4)))
        room = int((OPENING_SHARE if sections else ALONE_SHARE) * assignment.tokens)
        findings = assignment.among([*leading, *(each.id for each in assignment.evidence)])
        shown = assignment.listing(findings, min(self.model.room(prompt), room))
        if not (opening := self._ask([replace(prompt, items=shown.items)])[0]):
            return None
        tables = opening.table if isinstance(opening, ShortReport) else []
        draft = Draft(summary=statements_of(tables, opening.blocks, shown, lead=1), sections=sections)
        known = Known(assignment.plan, (text for each in shown.findings for text in each.texts), assignment.language)
        draft.gaps = list(filter(None, map(known.question, opening.open_questions)))
        draft.parts = _verdicts(assignment, opening, draft)
        return draft

    def _ask(self, prompts: list[Prompt[Reply]]) -> list[Reply | None]:
        replies = [answer.value if answer else None for answer in self.model.ask_together(prompts)]
        self.left -= sum(prompt.tokens for prompt in prompts) + sum(tokens(x.model_dump_json()) for x in replies if x)
        return replies


def _told(chapter: Chapter | None, shown: Listing) -> list[Statement]:
    """A section that the model could not write shows its findings as they are."""
    return (chapter and statements_of(chapter.table, chapter.blocks, shown)) or list(map(quote_of, shown.findings))


def _gist(section: Section) -> str:
    return quoted(" ".join(f"{x.row}, {x.column}: {x.text}." if x.row else x.text for x in section.statements))


def _verdicts(assignment: Assignment, opening: Opening, draft: Draft) -> list[Part]:
    """Review gives each its findings, from what survives."""
    states: dict[int, State] = {each.part - 1: each.state for each in reversed(opening.verdicts)}
    cited = assignment.among(number for each in draft.statements for number in each.findings)
    parts = []
    for number, question in enumerate(assignment.parts):
        is_told = any(number in each.picked_for or not assignment.parts[1:] for each in cited)
        parts.append(Part(question=question, state=states.get(number, "answered" if is_told else "not_found")))
    if short := visible_line(opening.short_answer).removesuffix("."):
        parts[0].values = [Value(text=short, findings=[])]
    return parts
