"""How many tokens each step may plan with.

They follow from the plan and from earlier prompts, never from the bill, so a repeated run makes the same prompts.
"""

from collections.abc import Sequence

from ledger.records.briefs import Excerpt
from queue_specs.plan import Plan
from worker.models.chat.budget import QUICK_PROMPT_TOKENS, RESERVE

PLANNING, STEERING, READING_CALL = 1200, 2600, 750
"""What a call takes, with its reply; for reading, besides the text that is read."""
QUICK_READING, QUICK_REPLIES = 3300, 600
THIS_CYCLE = 0.7
"""Of what is left for reading, unless the cycle is the last. Most questions are answered in the first."""


def for_reading(plan: Plan, cycle: int, earlier: Sequence[Excerpt]) -> int:
    research = (1 - RESERVE) * plan.token_limit
    if plan.scope == "quick":
        return int(min(QUICK_READING, research) - _read(earlier))
    left = research - PLANNING - STEERING * min(cycle, plan.max_cycles - 1) - _read(earlier)
    return int(left if cycle >= plan.max_cycles else THIS_CYCLE * left)


def for_writing(plan: Plan, cycles: int, excerpts: Sequence[Excerpt]) -> int:
    """With its review. It has whatever the research left."""
    if plan.scope == "quick":
        return min(plan.token_limit, QUICK_PROMPT_TOKENS + QUICK_REPLIES) - _read(excerpts)
    return plan.token_limit - PLANNING - STEERING * min(cycles, plan.max_cycles - 1) - _read(excerpts)


def _read(excerpts: Sequence[Excerpt]) -> int:
    calls = len({(each.cycle, each.sheaf) for each in excerpts})
    return sum(each.tokens for each in excerpts) + READING_CALL * calls
