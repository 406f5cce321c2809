"""The front door's own settings."""

from pydantic import Field, SecretStr

from queue_specs.environment import Settings


class FlowerSettings(Settings):
    flower_address: str = "127.0.0.1"
    """Where Flower listens."""
    flower_port: int | None = Field(None, ge=1, le=65535)
    """Flower's port; by default the first free port from 5555."""
    flower_password: SecretStr | None = None
    """Flower's password; by default it is generated and kept in `.nightdesk/flower-password`."""
