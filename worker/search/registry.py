"""Which providers a run uses."""

from queue_specs.errors import PlanError
from queue_specs.plan import Plan


def choose_providers(plan: Plan) -> list[str]:
    names = plan.providers if plan.providers is not None else [] if plan.documents else ["searxng"]
    for name in names:
        if name != "searxng":
            raise PlanError(f"'providers': unknown search provider {name!r}. Set it to searxng.")
    return names
