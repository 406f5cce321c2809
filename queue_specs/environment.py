"""Where the workspace is, and the base of every package's settings class."""

import io
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from queue_specs.errors import InputError
from queue_specs.text import decode_typed


def workspace_root() -> Path:
    return Path(os.environ.get("NIGHTDESK_HOME") or Path.cwd()).expanduser().resolve()


def environment() -> dict[str, str]:
    """The process's variables over those in the workspace's `.env`. An empty value counts as unset."""
    merged = {**_dotenv(workspace_root() / ".env"), **os.environ}
    return {name: value.strip() for name, value in merged.items() if value and value.strip()}


def _dotenv(path: Path) -> dict[str, str | None]:
    try:
        text = decode_typed(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):  # a virtual environment may have that name
        return {}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Make it readable for this user.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: its encoding is unclear. Save it as UTF-8.") from None
    values = dotenv_values(stream=io.StringIO(_checked(text, path)))
    return {name.upper(): value for name, value in values.items()} | values


@lru_cache(maxsize=1)
def _checked(text: str, path: Path) -> str:
    """A line that was passed over would silently change what a run does. It may hold a key, so it is not shown."""
    text = re.sub(r"(?im)^[ \t]*(?:set[ \t]+(?=\w+=)|\$env:)", "", text)
    text = re.sub(r"(?m)(?<==)[ \t]*[“‘](.*)[”’][ \t]*$", r"'\1'", text)
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key and not re.fullmatch(r"[\w.-]+", binding.key)):
            lines = binding.original.string
            number = binding.original.line + lines[: len(lines) - len(lines.lstrip())].count("\n")
            raise InputError(f"{path}: line {number} is not NAME=value. Correct it, or start it with #.")
    return text


class _WorkspaceEnvironment(EnvSettingsSource):
    def _load_env_vars(self) -> dict[str, str]:
        return {name.lower(): value for name, value in environment().items()}


class Settings(BaseSettings):
    """Fields are read from `NIGHTDESK_<FIELD>`."""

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
