"""The front door's own settings."""

from pydantic import Field, SecretStr

from queue_specs.environment import Settings


class FlowerSettings(Settings):
    flower_address: str = "127.0.0.1"
    flower_port: int | None = Field(None, ge=1, le=65535)
    flower_password: SecretStr | None = None
