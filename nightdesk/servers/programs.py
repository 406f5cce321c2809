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
    try:
        folder = _installed(wanted)
    except (OSError, subprocess.SubprocessError) as error:
        lines = str(getattr(error, "stderr", None) or error).strip().splitlines()
        return _from_the_machine(major, lines[-1] if lines else "no answer")
    return Programs(folder / "bin", wanted, folder / "bin/valkey-server")


def _installed(major: int) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nightdesk"
    folder = (cache if within_reach(cache) else SHARED_FOLDER) / f"servers-{major}"
    ready = folder / ".ready"
    if not ready.exists():
        make_open_folder(folder.parent)
        with locked(folder.with_suffix(".lock")):
            if not ready.exists():
                print(f"Installing Postgres {major} and Valkey from conda-forge into {folder} (once).", file=sys.stderr)
                shutil.rmtree(folder, ignore_errors=True)
                command = [sys.executable, "-P", "-m", "nightdesk.servers.install", str(folder)]
                specs = [f"postgresql {major}.*", "valkey-server"]
                subprocess.run([*command, *specs], check=True, capture_output=True, text=True, umask=0o022, timeout=900)
                ready.touch()
    return folder


def _from_the_machine(major: int | None, cause: str) -> Programs:
    folders = [folder for pattern in _SYSTEM_FOLDERS for folder in Path("/").glob(pattern)]
    if on_path := shutil.which("initdb"):
        folders.append(Path(on_path).resolve().parent)
    versions = {
        _major_of(folder): folder for folder in folders if (folder / "postgres").exists() and within_reach(folder)
    }
    chosen = major or max(versions, default=0)
    if chosen not in versions or chosen < OLDEST_POSTGRES:
        needed = (
            f"Postgres {major}, which made this workspace's data," if major else f"Postgres {OLDEST_POSTGRES} or later"
        )
        raise NightdeskError(
            f"The servers could not be installed from conda-forge ({cause}). Install {needed} and Valkey or Redis "
            "(on Debian: apt install postgresql redis-server), or set NIGHTDESK_DATABASE_URL and NIGHTDESK_BROKER_URL."
        )
    broker = shutil.which("valkey-server") or shutil.which("redis-server")
    return Programs(versions[chosen], chosen, Path(broker) if broker else None)


def _major_of(folder: Path) -> int:
    said = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True).stdout
    found = re.search(r"\d+", said)
    return int(found[0]) if found else 0
