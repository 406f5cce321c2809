"""Which model, if any, the user configured."""

from dataclasses import dataclass

from queue_specs.errors import PlanError
from queue_specs.plan import Plan


@dataclass(frozen=True)
class ModelChoice:
    name: str
    endpoint: str


def choose_model(plan: Plan) -> ModelChoice | None:
    if plan.engine == "model":
        raise PlanError("'engine': no model is configured. Set it to 'auto' or 'local'.")
    return None
