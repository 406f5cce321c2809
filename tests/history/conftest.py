import json

import pytest

from nightdesk.cli import app


@pytest.fixture
def command(db, monkeypatch, capsys):
    """The command line in this process, which saves starting Python for each question."""
    monkeypatch.setenv("NIGHTDESK_DATABASE_URL", db.url)

    def run(*arguments):
        app(list(map(str, arguments)), exit_on_error=False, result_action="return_value")
        return capsys.readouterr()

    return run


@pytest.fixture
def rows(command):
    return lambda *arguments: [json.loads(line) for line in command(*arguments, "--json").out.splitlines()]
