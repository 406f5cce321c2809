"""Where the workspace is, and the base of every package's settings class."""

import os
from pathlib import Path
from typing import Any, Self

from dotenv import dotenv_values
from pydantic import ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from queue_specs.errors import InputError


def workspace_root() -> Path:
    return Path(os.environ.get("NIGHTDESK_HOME") or Path.cwd()).expanduser().resolve()


def environment() -> dict[str, str]:
    """The process's variables over those in the workspace's `.env`. An empty value counts as unset."""
    merged = {**dotenv_values(workspace_root() / ".env"), **os.environ}
    return {name: value for name, value in merged.items() if value}


class _WorkspaceEnvironment(EnvSettingsSource):
    def _load_env_vars(self) -> dict[str, str]:
        return {name.lower(): value for name, value in environment().items()}


class Settings(BaseSettings):
    """Fields are read from `NIGHTDESK_<FIELD>`, unless they name a `validation_alias`."""

    model_config = SettingsConfigDict(env_prefix="NIGHTDESK_", enable_decoding=False, hide_input_in_errors=True)

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **__: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, _WorkspaceEnvironment(settings_cls)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            field = str(fault["loc"][0]) if fault["loc"] else "settings"
            name = f"NIGHTDESK_{field.upper()}" if field in cls.model_fields else field
            cause = fault["msg"].removeprefix("Value error, ")
            raise InputError(f"{name}: {cause}. Correct it in the environment or in .env.") from None


def comma_list(value: Any) -> Any:
    """A `BeforeValidator` for settings such as `a, b`."""
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value
