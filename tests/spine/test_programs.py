"""Where the installation of conda-forge's builds goes wrong."""

import pytest

from nightdesk.servers import system
from nightdesk.servers.programs import find_programs
from queue_specs.errors import NightdeskError

# It installs nothing, breaks off as often as it is told to, and crashes Python's shutdown as the real one can.
RATTLER = """
import atexit, os, pathlib, types
VirtualPackage = types.SimpleNamespace(detect=list)
async def solve(*_, **__): ...
async def install(_, target_prefix, **__):
    tries = pathlib.Path(__file__).with_name("tries")
    with tries.open("a") as file:
        file.write("x")
    os.mkdir(target_prefix)
    if len(tries.read_text()) <= {failures}:
        raise OSError("the download broke off")
    atexit.register(os._exit, 139)
"""


@pytest.fixture
def machine(servers, bare_home, monkeypatch):
    """Has the servers on its PATH, and a cache that cannot be written."""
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


def _install_through(failures, home, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(home.write("stand-in/rattler.py", RATTLER.format(failures=failures)).parent))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home.root / "empty-cache"))
    return find_programs(None)


@pytest.mark.parametrize("failures", [0, 1])
def test_a_crash_on_leaving_or_one_broken_download_still_installs(machine, bare_home, monkeypatch, failures):
    assert _install_through(failures, bare_home, monkeypatch).postgres.is_relative_to(bare_home.root)


def test_the_cause_is_given_when_the_installation_keeps_failing(machine, bare_home, monkeypatch, capsys):
    assert _install_through(2, bare_home, monkeypatch) == machine
    assert "That failed (OSError: the download broke off)" in capsys.readouterr().err


def test_data_of_another_major_version_is_never_opened(machine):
    with pytest.raises(NightdeskError, match="Install Postgres 99, which made this workspace's data"):
        find_programs(99)


def test_a_port_that_is_claimed_is_left_free_for_its_server_but_is_not_given_twice():
    port = system.free_port()
    assert [system.claim(port), system.is_free(port), system.claim(port)] == [True, True, False]
