"""Find the servers' programs: conda-forge's builds, installed once, or else the machine's own."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from nightdesk.servers.system import SHARED_FOLDER, locked, make_open_folder, within_reach
from queue_specs.errors import NightdeskError

POSTGRES_MAJOR = 18
OLDEST_POSTGRES = 14
_READY = ".ready"
_SYSTEM_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


@dataclass(frozen=True)
class Programs:
    postgres: Path
    """The folder that holds `postgres`, `initdb` and `pg_dump`."""
    major: int
    broker: Path | None

    def require_broker(self) -> Path:
        if not self.broker:
            raise NightdeskError("Neither Valkey nor Redis is installed. Install one, or set NIGHTDESK_BROKER_URL.")
        return self.broker


def find_programs(major: int | None) -> Programs:
    """`major` is the version that made the workspace's data, which no other can open."""
    wanted = major or POSTGRES_MAJOR
    cache = cache_folder()
    folder = (cache if within_reach(cache) else SHARED_FOLDER) / f"servers-{wanted}"
    if not is_installed(folder):
        # A workspace that began on the machine's programs should not wait for conda-forge with every command.
        if major and (own := _from_the_machine(major)) and own.broker:
            return own
        try:
            install_once(folder, [f"postgresql {wanted}.*", "valkey-server"], f"Postgres {wanted} and Valkey")
        except (OSError, subprocess.SubprocessError) as error:
            cause = failure_of(error)
            if own := _from_the_machine(major):
                print(f"That failed ({cause}), so this machine's own Postgres {own.major} is used.", file=sys.stderr)
                return own
            raise _nothing_to_run(major, cause) from None
    return Programs(folder / "bin", wanted, folder / "bin/valkey-server")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nightdesk"


def failure_of(error: Exception) -> str:
    """Why `install_once` failed, in a line."""
    return str(getattr(error, "stderr", None) or error).strip().rpartition("\n")[2]


def is_installed(folder: Path) -> bool:
    return (folder / _READY).exists()


def install_once(folder: Path, specs: list[str], what: str) -> None:
    if is_installed(folder):
        return
    print(f"Installing {what} from conda-forge into {folder} (once).", file=sys.stderr)
    make_open_folder(folder.parent)
    with locked(folder.with_suffix(".lock")):
        if not is_installed(folder):
            try:
                _run_installer(folder, specs)
            except subprocess.CalledProcessError:  # one broken download must not choose a workspace's Postgres for good
                _run_installer(folder, specs)
            (folder / _READY).touch()


def _run_installer(folder: Path, specs: list[str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    command = [sys.executable, "-P", "-m", "nightdesk.servers.install", str(folder)]
    subprocess.run([*command, *specs], check=True, capture_output=True, text=True, umask=0o022, timeout=900)


def _from_the_machine(major: int | None) -> Programs | None:
    folders = [folder for pattern in _SYSTEM_FOLDERS for folder in Path("/").glob(pattern)]
    if on_path := shutil.which("initdb"):
        folders.append(Path(on_path).resolve().parent)
    versions = {_major_of(each): each for each in folders if (each / "postgres").exists() and within_reach(each)}
    chosen = major or max(versions, default=0)
    if chosen not in versions or chosen < OLDEST_POSTGRES:
        return None
    broker = shutil.which("valkey-server") or shutil.which("redis-server")
    return Programs(versions[chosen], chosen, Path(broker) if broker else None)


def _nothing_to_run(major: int | None, cause: str) -> NightdeskError:
    version = f"{major}, which made this workspace's data," if major else f"{OLDEST_POSTGRES} or later"
    return NightdeskError(
        f"The servers could not be installed from conda-forge ({cause}). Install Postgres {version} and Valkey or "
        "Redis (on Debian: apt install postgresql redis-server), or set NIGHTDESK_DATABASE_URL and "
        "NIGHTDESK_BROKER_URL."
    )


def _major_of(folder: Path) -> int:
    said = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True).stdout
    found = re.search(r"\d+", said)
    return int(found[0]) if found else 0
