"""Check all that a night depends on. Each check returns what it found, or raises with the cause and the remedy."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ledger import schema
from ledger.database import Database
from ledger.history import overview
from ledger.pooling import refuse_transaction_pooling
from ledger.records.night import NightTerms
from nightdesk.servers.embedded import has_database
from nightdesk.servers.flower import FlowerSettings
from nightdesk.servers.programs import find_programs
from nightdesk.servers.setting_names import check_names
from nightdesk.service import status
from nightdesk.service.access import database_up
from queue_specs.environment import environment, workspace_root
from queue_specs.errors import NightdeskError
from queue_specs.plan import Plan
from scheduler.clock import ClockSettings, operator_zone
from scheduler.intake import ignored_files
from scheduler.night_settings import night_terms
from scheduler.settings import SchedulerSettings
from scheduler.webhook import WebhookSettings
from scheduler.workspace import Workspace
from worker.models.catalogue import Job, listed
from worker.models.chat.client import check_model
from worker.models.hub import ModelUnavailableError
from worker.pipeline.fetch import browser
from worker.pipeline.fetch.fetcher import Download, FetchError, fetcher_alone
from worker.pipeline.read.pdf import ocr
from worker.pipeline.search import registry
from worker.pipeline.search.searching import search_alone
from worker.tasks.app import check_broker
from worker.tasks.settings import WorkerSettings
from worker.tasks.setup import check_settings

LEAST_FREE_SPACE = 1_000_000_000
LEARNED: dict[str, tuple[Job, str]] = {
    "embeddings": ("embedding", "passages are ranked by their words alone"),
    "reranker": ("reranking", "passages are ranked less well"),
    "short answers": ("span", "answers from prose are given as whole quotes only"),
    "entailment": ("entailment", "reports give only quotes, and `check` passes only what is exact"),
}
TRIAL = Plan(question="ocean tides")
TRIAL_PAGE = Download("http://trial.invalid/", "text/html", b"<p>" + b"The tide turns. " * 20)


@dataclass(frozen=True)
class Diagnosis:
    check: str
    result: Literal["ok", "warning", "failed"]
    detail: str


class WeaknessError(NightdeskError):
    """A night would still finish, but not at its best."""


def examine(*, all_languages: bool = False) -> Iterator[Diagnosis]:
    yield (settings := _diagnose("settings", _settings))
    if settings.result == "failed":
        return
    for name, check in (("folders", _folders), ("database", _database), ("broker", _broker), ("search", _providers)):
        yield (diagnosis := _diagnose(name, check))
    if diagnosis.result != "failed":
        for provider in registry.choose_providers(TRIAL):
            yield _diagnose(provider, partial(_trial_search, provider))
    yield _diagnose("model", check_model)
    for name, (job, without) in LEARNED.items():
        yield _diagnose(name, partial(_learned, job, without, multilingual=all_languages))
    yield _diagnose("ocr", _ocr)
    yield _diagnose("browser", _browser)
    yield _diagnose("time zone", _time_zone)
    if WebhookSettings.load().webhook_url:
        yield _diagnose("webhook", _webhook)


def _diagnose(name: str, check: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(name, "ok", check())
    except NightdeskError as error:
        return Diagnosis(name, "warning" if isinstance(error, WeaknessError) else "failed", str(error))


def _settings() -> str:
    check_settings()
    for settings in (SchedulerSettings, FlowerSettings, ClockSettings, WebhookSettings):
        settings.load()
    found = f"workspace {workspace_root()}{_night(night_terms())}"
    if unknown := check_names():
        raise WeaknessError(" ".join(unknown))
    return found


def _night(terms: NightTerms | None) -> str:
    if not terms:
        return ""
    tokens, cost = terms.token_limit, terms.cost_limit
    parts = [terms.window and f"window {terms.window}", tokens and f"{tokens:,} tokens", cost and f"USD {cost:g}"]
    return f"; the night ({terms.zone}): {', '.join(str(part) for part in parts if part)}"


def _folders() -> str:
    workspace = Workspace.current()
    for folder in (workspace.research, workspace.queued, workspace.rejected):
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            raise NightdeskError(
                f"{nearest} is not a folder that this user can write to. Change that, or set NIGHTDESK_HOME."
            )
    for root in workspace.allowed_roots:
        if not root.is_dir():
            raise NightdeskError(f"{root} is not a folder. Correct NIGHTDESK_ALLOWED_ROOTS.")
    free = shutil.disk_usage(nearest).free
    if free < LEAST_FREE_SPACE:
        raise WeaknessError(f"Only {free / 1e6:.0f} MB are free. Make room; `nightdesk prune` removes old caches.")
    if ignored := ignored_files(workspace):
        raise WeaknessError(" ".join(f"{name} in the queue folder is ignored. {why}" for name, why in ignored.items()))
    return f"writable, with {free / 1e9:.0f} GB free"


def _database() -> str:
    if not has_database(root := workspace_root()):
        return f"none yet; Postgres {find_programs(None).major} is ready to start with the first run"
    with database_up(root) as url, closing(Database(url, patience=0)) as db:
        refuse_transaction_pooling(db)
        found = f"Postgres {db.value('SHOW server_version')}"
        if (revision := schema.revision(db) or "none") != schema.HEAD:
            schema.refuse_if_newer(schema.revision(db))
            raise WeaknessError(f"{found} is at revision {revision}, not {schema.HEAD}. Run `nightdesk migrate`.")
        missing = [each.role for each in status.roles(db) if each.state != "alive"]
        if missing and (waiting := status.open_runs(db)):
            raise WeaknessError(
                f"Open runs: {len(waiting)}; not at work: {', '.join(missing)}. Start `nightdesk serve`."
            )
        return f"{found}, at revision {revision}"


def _broker() -> str:
    if not (url := WorkerSettings.load().broker_url):
        return f"{find_programs(None).require_broker().name} is ready to start with each run"
    check_broker(url)
    return "answers"


def _providers() -> str:
    names = registry.choose_providers(TRIAL)
    if narrow := registry.narrowness([registry.load(name, environment()) for name in names]):
        raise WeaknessError(narrow)
    return ", ".join(names)


def _trial_search(provider: str) -> str:
    found = f"{len(search_alone(TRIAL.question, providers=[provider]))} results for a trial query"
    if handicap := registry.load(provider, environment()).handicap:
        raise WeaknessError(f"{found}, but {handicap}.")
    return found


def _learned(job: Job, without: str, *, multilingual: bool) -> str:
    from worker.models.runtime import network
    from worker.models.store import prepare

    loaded = []
    for model in filter(None, (listed(job, multilingual=each) for each in {False, multilingual})):
        try:
            prepare(model)
            network(model).run(("The tide turns.", "The sea moves."))
        except ModelUnavailableError as error:
            raise WeaknessError(f"{error} Until then, {without}.") from None
        loaded.append(model.name)
    return f"loaded {' and '.join(loaded)}" if loaded else f"switched off, so {without}"


def _ocr() -> str:
    if not ocr.installed():
        return f"not installed, so scanned pages are not read; to read them, {ocr.INSTALL}"
    if not ocr.starts():
        raise WeaknessError(f"It does not start, so scanned pages are not read. `{ocr.TRIAL}` shows why.")
    return f"reads up to {ocr.MOST_PAGES} scanned pages of a file"


def _browser() -> str:
    if not browser.installed():
        return f"not installed, so pages that need JavaScript are not read; to read them, {browser.INSTALL}"
    if not (settings := browser.BrowserSettings.load()).usable:
        return "switched off, so pages that need JavaScript are not read"
    try:
        browser.render(TRIAL_PAGE, fetcher_alone(), settings, seconds=settings.browser_timeout)
    except FetchError as error:
        raise WeaknessError(f"Pages that need JavaScript are not read: {error}.") from None
    return "rendered a trial page" + (", without its sandbox, since this user is root" if os.geteuid() == 0 else "")


def _time_zone() -> str:
    try:
        return operator_zone().key
    except NightdeskError as error:
        raise WeaknessError(f"{error} Until then, a plan with a schedule waits in the queue folder.") from None


def _webhook() -> str:
    if has_database(root := workspace_root()):
        with database_up(root) as url, closing(Database(url, patience=0)) as db:
            for notice in overview.undelivered_notices(db) if schema.revision(db) == schema.HEAD else []:
                if notice.error:
                    raise WeaknessError(status.describe_notice(notice))
    return "set, and no digest has failed to arrive; nothing was sent as a trial"
