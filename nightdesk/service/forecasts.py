"""What a matrix will take, told before it starts."""

from ledger.records.lifecycle import Setup
from queue_specs.matrix import searches_a_row, tokens_a_row
from queue_specs.plan import Plan
from worker.render.outcome import count


def matrix_forecast(plan: Plan, setup: Setup) -> str:
    rows, columns = len(plan.row_names), len(plan.columns)
    searches = rows * searches_a_row(columns) * bool(setup.providers)
    pages = f" and up to {count(rows * plan.max_sources, 'page')}" if searches else ""
    tokens = rows * tokens_a_row(columns)
    calls = f"up to {count(rows, 'model call')} of {tokens:,} tokens in all" if setup.model else "no model calls"
    size = f"{count(rows, 'row')} by {count(columns, 'column')}, from “{plan.rows[0]}” to “{plan.rows[-1]}”"
    short = f" The token limit of {plan.token_limit:,} may not cover every row." * bool(
        setup.model and tokens > plan.token_limit
    )
    return f"A matrix of {size}. Expect {count(searches, 'search', 'searches')}{pages}, and {calls}.{short}"
