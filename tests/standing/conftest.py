import pytest

from tests.standing.office import Office


@pytest.fixture
def office(db, tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_TIMEZONE", "Europe/Berlin")
    return Office(db, tmp_path.resolve())


@pytest.fixture(autouse=True)
def _machinery_only(no_learned_models):
    pass
