"""Settings of search that are neither a provider's key nor its address."""

from pydantic import Field

from queue_specs.environment import Settings


class SearchSettings(Settings):
    searxng_delay: float | None = Field(None, ge=0, le=60)
    """Seconds between requests to SearXNG; by default 1 if it asks public engines, and otherwise 0."""
