"""Fix, at intake, how a run will be done."""

from ledger.records.dossier import Setup
from queue_specs.plan import Plan
from worker.llm.settings import choose_model
from worker.search.registry import choose_providers


def setup_for(plan: Plan, *, mock: bool = False) -> Setup:
    """Raises `PlanError` if the plan asks for something that is not configured."""
    if mock:
        return Setup(mock=True)
    providers = choose_providers(plan)
    if model := choose_model(plan):
        return Setup(engine="model", model=model.name, endpoint=model.endpoint, providers=providers)
    return Setup(providers=providers)
