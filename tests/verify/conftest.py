import pytest

from worker.models import entailment


@pytest.fixture(autouse=True)
def rules_alone(monkeypatch):
    """The verdicts here must not depend on whether the extra happens to be installed."""
    monkeypatch.setenv("NIGHTDESK_ENTAILMENT", "false")
    entailment._load.cache_clear()
    yield
    entailment._load.cache_clear()
