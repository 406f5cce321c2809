"""Which model, if any, the user configured, and how it is used."""

import re
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, model_validator

from queue_specs.environment import Settings, environment
from queue_specs.errors import InputError, PlanError
from queue_specs.plan import Plan
from queue_specs.spellings import seconds

HOW_TO_CONFIGURE = "Set LLM_API_BASE (with LLM_MODEL and LLM_API_KEY), OPENAI_API_KEY or ZAI_API_KEY"


class ModelSettings(Settings):
    model_threshold: float = Field(0.7, ge=0, le=1)
    """The relevance, from 0 to 1, that the model must give a passage for it to become a finding."""
    model_steers: bool = True
    """Let the model decide whether to search further. With `false`, rules decide."""
    model_context: int = Field(8192, ge=1024)
    """Tokens of prompt and reply together. A smaller window is learned from the server's refusals."""
    model_timeout: float = Field(180, gt=0)
    """Seconds for one call."""
    model_calls_per_minute: float | None = Field(None, gt=0, allow_inf_nan=False)
    """A limit on calls, over all workers."""
    model_input_price: float | None = Field(None, ge=0, allow_inf_nan=False)
    """US dollars for a million prompt tokens, in place of the listed price. Set both prices."""
    model_output_price: float | None = Field(None, ge=0, allow_inf_nan=False)
    """US dollars for a million tokens of replies."""
    batch_wait: Annotated[float, BeforeValidator(seconds)] = Field(6 * 3600, gt=0, le=30 * 86_400)
    """Seconds for which a run uses the Batch API before it finishes with direct calls."""

    @model_validator(mode="after")
    def _both_prices_or_neither(self) -> "ModelSettings":
        if (self.model_input_price is None) != (self.model_output_price is None):
            raise ValueError("NIGHTDESK_MODEL_INPUT_PRICE and NIGHTDESK_MODEL_OUTPUT_PRICE must be set together")
        return self


@dataclass(frozen=True)
class Variables:
    """One set of environment variables that can name a model."""

    key: str
    endpoints: tuple[str, ...]
    model: str
    default_model: str
    default_endpoint: str = ""


VARIABLES = (
    Variables("LLM_API_KEY", ("LLM_API_BASE",), "LLM_MODEL", "gpt-5.4-mini"),
    Variables(
        "OPENAI_API_KEY",
        ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        "OPENAI_MODEL",
        "gpt-5.4-mini",
        "https://api.openai.com/v1",
    ),
    Variables("ZAI_API_KEY", ("ZAI_API_ENDPOINT",), "GLM_MODEL", "glm-4.7", "https://api.z.ai/api/paas/v4"),
)


@dataclass(frozen=True)
class ModelChoice:
    name: str
    endpoint: str
    """Safe to store and to show: it has no user, password or query."""
    url: str = field(repr=False)
    key: str = field(repr=False)
    variables: Variables


def configured_models() -> list[ModelChoice]:
    """Every complete set of variables, in order of precedence."""
    values = {name: value.strip() for name, value in environment().items()}
    found = []
    for names in VARIABLES:
        key = values.get(names.key, "")
        given = next((name for name in names.endpoints if values.get(name)), None)
        if not (key if names.default_endpoint else given):
            continue
        if not re.fullmatch(r"[ -~]*", key):
            raise InputError(f"{names.key} holds a character that no key has. Copy the key again.")
        url = _base_url(values[given], given) if given else names.default_endpoint
        parts = urlsplit(url)
        endpoint = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{parts.path}"
        found.append(ModelChoice(values.get(names.model) or names.default_model, endpoint, url, key, names))
    return found


def choose_model(plan: Plan) -> ModelChoice | None:
    if plan.engine == "local":
        return None
    if models := configured_models():
        ModelSettings.load()  # a bad setting is refused now, not in the night
        return models[0]
    if plan.engine == "model":
        raise PlanError(f"'engine': no model is configured. {HOW_TO_CONFIGURE}, or set 'engine' to 'auto'.")
    return None


def _base_url(value: str, variable: str) -> str:
    try:
        parts = urlsplit(value)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in value
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"{variable} is not an http(s) URL. Write it like http://localhost:11434/v1.")
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions"), fragment="").geturl()
