"""Find the NIGHTDESK_ names that nothing reads. A mistyped limit would leave a night without it."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module

from queue_specs.environment import Settings, environment
from queue_specs.errors import InputError, PlanError

log = logging.getLogger(__name__)
PREFIX = "NIGHTDESK_"
LIMITS = (
    "NIGHTDESK_NIGHT_COST_LIMIT",
    "NIGHTDESK_NIGHT_TOKEN_LIMIT",
    "NIGHTDESK_NIGHT_WINDOW",
    "NIGHTDESK_MODEL_CALLS_PER_MINUTE",
    "NIGHTDESK_MODEL_INPUT_PRICE",
    "NIGHTDESK_MODEL_OUTPUT_PRICE",
    "NIGHTDESK_MAX_ACTIVE",
    "NIGHTDESK_MAX_PAGE_BYTES",
)
WORDS_OF_LIMITS = {"NIGHT", "COST", "WINDOW"}
"""No other setting has them in its name."""
READ_ELSEWHERE = ("NIGHTDESK_HOME", "NIGHTDESK_PROVIDERS", "NIGHTDESK_UID", "NIGHTDESK_GID")
"""By no settings class. The last two are Compose's."""
SETTINGS_MODULES = (
    "worker.tasks.settings",
    "worker.tasks.logs",
    "nightdesk.servers.flower",
    "nightdesk.servers.web_address",
    "scheduler.settings",
    "worker.pipeline.fetch.settings",
    "worker.pipeline.fetch.browser",
    "worker.models.chat.settings",
    "scheduler.night_settings",
    "worker.calls.outages",
    "worker.language.detection",
    "worker.models.catalogue",
    "worker.pipeline.search.sites",
    "scheduler.webhook",
)
"""The quickest to import come first, and the rest are spared once every name is known."""
NEAR = 70
"""Percent of likeness, the prefix aside, from which a name is taken for a slip."""


def check_names() -> list[str]:
    """A warning for each name that nothing reads. Raises `InputError` if one is near the name of a limit."""
    values = environment()
    unknown = {name.upper() for name in values if _is_meant_for_us(name.upper())}
    known: set[str] = set()
    for names in known_names(values):
        known.update(names)
        if not (unknown := unknown - known):
            return []
    warnings = []
    for name in sorted(unknown):
        likeness, nearest = max((_likeness(name, each), each) for each in known if each.startswith(PREFIX))
        if not WORDS_OF_LIMITS.isdisjoint(_words(name)):
            likeness, nearest = NEAR, max(LIMITS, key=lambda limit: _likeness(name, limit))
        if likeness >= NEAR and nearest in LIMITS:
            raise InputError(
                f"{name} is not a setting, so it limits nothing. Did you mean {nearest}? "
                "Correct or remove it, in the environment or in .env."
            )
        warnings.append(f"{name} is not a setting of Nightdesk. The nearest is {nearest}.")
    return warnings


def warn_of_unknown_names() -> None:
    for warning in check_names():
        log.warning(warning)


def _is_meant_for_us(name: str) -> bool:
    """It has the prefix, or nearly so, or is a limit of the night without it."""
    from rapidfuzz.distance import OSA

    if name.replace("_", "").startswith("NIGHTDESK") or (name.startswith("NIGHT_") and PREFIX + name in LIMITS):
        return True
    return OSA.distance(f"{name.partition('_')[0]}_", PREFIX) <= 1


def _words(name: str) -> list[str]:
    return name.removeprefix(PREFIX).split("_")


def _likeness(name: str, other: str) -> float:
    from rapidfuzz import fuzz

    first, second = (" ".join(_words(each)) for each in (name, other))
    return max(fuzz.ratio(first, second), fuzz.token_sort_ratio(first, second))


def known_names(values: dict[str, str]) -> Iterator[Iterable[str]]:
    """In portions, each dearer than the last. The providers' keys are among them."""
    yield READ_ELSEWHERE
    for module in SETTINGS_MODULES:
        import_module(module)
        yield (f"{PREFIX}{field.upper()}" for kind in Settings.__subclasses__() for field in kind.model_fields)
    yield _read_by_providers(values)


class _Watched(Mapping[str, str]):
    """An environment that notes the names asked of it."""

    def __init__(self, values: dict[str, str]) -> None:
        self._values, self.asked = values, set[str]()

    def __getitem__(self, name: str) -> str:
        self.asked.add(name)
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def _read_by_providers(values: dict[str, str]) -> set[str]:
    """A plugin may read its settings later or by itself, so all that start with its name count as its own."""
    from worker.pipeline.search import registry

    watched, own = _Watched(values), set()
    for name, point in registry.registered().items():
        with suppress(PlanError):
            registry.load(name, watched)
        if point.dist and point.dist.name != "nightdesk":
            own |= {each.upper() for each in values if each.upper().startswith(f"{PREFIX}{name.upper()}_")}
    return watched.asked | own
