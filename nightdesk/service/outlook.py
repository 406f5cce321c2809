"""Where a question would go if it were asked now."""

from ledger.records.lifecycle import Setup
from queue_specs.plan import Plan
from worker.tasks.setup import setup_for


def usual_setup() -> Setup:
    """That of a plan with nothing but a question. Raises `InputError` if the settings allow none."""
    return setup_for(Plan(question="What is configured?"))
