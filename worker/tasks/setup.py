"""Fix, at intake, how a run will be done."""

from ledger.records.lifecycle import Setup
from ledger.settings import LedgerSettings
from queue_specs.errors import PlanError, about_field
from queue_specs.plan import Plan
from worker.calls.outages import OutageSettings
from worker.language.detection import LanguageSettings
from worker.models.catalogue import LearnedSettings
from worker.models.chat.prices import is_hosted, price
from worker.models.chat.settings import ModelChoice, ModelSettings, choose_model, configured_models
from worker.pipeline.fetch.browser import BrowserSettings
from worker.pipeline.fetch.settings import FetchSettings
from worker.pipeline.search.registry import choose_providers
from worker.pipeline.search.settings import SearchSettings
from worker.pipeline.search.sites import Sites
from worker.tasks.logs import LogSettings
from worker.tasks.settings import WorkerSettings


def check_settings() -> None:
    """Raises `InputError`, so that a mistyped setting stops a command at once and not each run in the night."""
    for settings in (
        LedgerSettings,
        WorkerSettings,
        LogSettings,
        FetchSettings,
        BrowserSettings,
        SearchSettings,
        ModelSettings,
        LearnedSettings,
        OutageSettings,
        LanguageSettings,
        Sites,
    ):
        settings.load()
    configured_models()


def setup_for(plan: Plan, *, mock: bool = False) -> Setup:
    """Raises `PlanError` if the plan asks for something that is not configured."""
    if mock:
        return Setup(mock=True)
    with about_field("providers"):
        providers = choose_providers(plan)
    with about_field("engine"):
        model = choose_model(plan)
    if model:
        with about_field("cost_limit"):
            _require_a_price(plan, model)
        return Setup(engine="model", model=model.name, endpoint=model.endpoint, providers=providers)
    return Setup(providers=providers)


def _require_a_price(plan: Plan, model: ModelChoice) -> None:
    if plan.cost_limit is not None and is_hosted(model) and price(model, ModelSettings.load(), 1, 1) is None:
        raise PlanError(
            f"The cost_limit cannot be kept, since the price of {model.name} is not known. Set "
            "NIGHTDESK_MODEL_INPUT_PRICE and NIGHTDESK_MODEL_OUTPUT_PRICE, or use token_limit instead."
        )
