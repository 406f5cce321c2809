"""Fix, at intake, how a run will be done."""

from ledger.records.lifecycle import Setup
from ledger.settings import LedgerSettings
from queue_specs.errors import about_field
from queue_specs.plan import Plan
from worker.calls.outages import OutageSettings
from worker.language.detection import LanguageSettings
from worker.models.catalogue import LearnedSettings
from worker.models.chat.settings import ModelSettings, choose_model, configured_models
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
        return Setup(engine="model", model=model.name, endpoint=model.endpoint, providers=providers)
    return Setup(providers=providers)
