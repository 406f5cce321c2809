"""Where conda-forge's builds cannot be installed, here because the cache cannot be written."""

import pytest

from nightdesk.servers import system
from nightdesk.servers.programs import find_programs
from queue_specs.errors import NightdeskError


@pytest.fixture
def machine(servers, bare_home, monkeypatch):
    """Has the servers on its PATH."""
    programs = servers.programs
    (cache := bare_home.write("cache", "a file, so nothing can be put in it")).chmod(0o755)
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    monkeypatch.setenv("PATH", str(programs.postgres), prepend=":")
    return programs


def test_the_machines_own_programs_are_used_and_are_then_not_waited_for_again(machine, capsys):
    assert find_programs(None) == machine
    assert "this machine's own Postgres" in capsys.readouterr().err
    assert find_programs(machine.major) == machine
    assert capsys.readouterr().err == ""


def test_data_of_another_major_version_is_never_opened(machine):
    with pytest.raises(NightdeskError, match="Install Postgres 99, which made this workspace's data"):
        find_programs(99)


def test_a_port_that_is_claimed_is_left_free_for_its_server_but_is_not_given_twice():
    port = system.free_port()
    assert [system.claim(port), system.is_free(port), system.claim(port)] == [True, True, False]
