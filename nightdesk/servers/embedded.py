"""A workspace's servers. Commands share them, the last one out stops them, and the next adopts what a crash left."""

import json
import secrets
import sys
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ledger.settings import LedgerSettings
from nightdesk.servers import outside_data, system
from nightdesk.servers.daemons import Daemon, Postgres, Valkey
from nightdesk.servers.programs import Programs, find_programs
from queue_specs.errors import NightdeskError
from scheduler.files import write_whole
from scheduler.permissions import OWNER_ONLY
from worker.tasks.settings import WorkerSettings

STATE = ".nightdesk"
SERVE_LOCK = "serve.lock"
NO_DATABASE_YET = "no-database-yet"
"""A file that exists from when a workspace's database is planned until it has been made."""


def has_database(root: Path) -> bool:
    return (
        bool(LedgerSettings.load().database_url)
        or (root / STATE / "servers.json").exists()
        or _inside_data(root / STATE).exists()
    )


def _inside_data(folder: Path) -> Path:
    return folder / "postgres" / "data"


class Servers:
    """Entering fixes the URLs and `ensure` starts what is down, so that other processes can start in between."""

    def __init__(self, root: Path, *, broker: bool = True, may_be_empty: bool = False) -> None:
        """With `may_be_empty`, a database that has gone is made anew."""
        self.folder = root / STATE
        self._given = LedgerSettings.load().database_url, WorkerSettings.load().broker_url
        self._wants_broker, self._may_be_empty = broker, may_be_empty

    def __enter__(self) -> Self:
        try:
            with self._control():
                self._settle()
                self._presence = system.join(self.folder / "users.lock")
        except OSError as error:
            raise NightdeskError(
                f"Cannot keep server data in {error.filename}: {error.strerror}. "
                "Work in a folder that you can write to, or set NIGHTDESK_HOME."
            ) from None
        return self

    def __exit__(self, *_: object) -> None:
        with self._control():
            self._presence.close()
            if not system.anyone_joined(self.folder / "users.lock"):
                self.valkey.stop()
                self.postgres.stop()

    @property
    def is_embedded(self) -> bool:
        return not any(self._given)

    @property
    def database_url(self) -> str:
        return self._given[0] or self.postgres.url

    @property
    def broker_url(self) -> str:
        return self._given[1] or self.valkey.url

    @property
    def environment(self) -> dict[str, str]:
        return {"NIGHTDESK_DATABASE_URL": self.database_url, "NIGHTDESK_BROKER_URL": self.broker_url}

    @cached_property
    def programs(self) -> Programs:
        return find_programs(self._state.get("postgres_major"))

    def ensure(self) -> None:
        for daemon in self._needed():
            if not (daemon.process() and daemon.is_ready()):
                with self._control():
                    self._start(daemon)

    def _start(self, daemon: Daemon) -> None:
        if daemon is self.postgres:
            self._provide_database()
        daemon.start(self.programs)

    def _provide_database(self) -> None:
        """An empty one in place of a lost one would look like a workspace that had never run anything."""
        if not self.postgres.folder.exists():
            if not (self._may_be_empty or (self.folder / NO_DATABASE_YET).exists()):
                raise NightdeskError(
                    f"This workspace's database has gone from {self.postgres.folder}. Put that folder back, or fill a "
                    f"new one with `nightdesk db --restore FILE`. To start with no history, delete {self._state_file}."
                )
            self.postgres.create(self.programs)
            self._note_owner()
        (self.folder / NO_DATABASE_YET).unlink(missing_ok=True)

    def _control(self) -> Any:
        return system.locked(self.folder / "control.lock")

    def _needed(self) -> list[Daemon]:
        needed: list[Daemon] = [self.valkey] if self._wants_broker and not self._given[1] else []
        return needed if self._given[0] else [*needed, self.postgres]

    def _settle(self) -> None:
        """Read the workspace's ports, passwords and places, choosing those that are missing or taken."""
        stored = self._stored_state()
        self._state = state = {"format": 1, "id": secrets.token_hex(8), **(stored or {})}
        locked_out = False
        if not self._given[0]:
            if "postgres_major" not in state:
                locked_out = self._place_database(was_damaged=stored is None)
            if state.get("data_outside"):
                system.make_open_folder(outside_data.folder_of(state["id"]).parent)
                state["id"] = outside_data.own_id(state["id"], self._state_file)
        for name in ("postgres", "valkey"):
            state.setdefault(f"{name}_password", secrets.token_hex(16))
            state.setdefault(f"{name}_port", system.free_port())
        self.postgres = Postgres(
            self._data_folder, self.folder / "postgres.log", state["postgres_port"], state["postgres_password"]
        )
        self.valkey = Valkey(
            self.folder / "valkey", self.folder / "valkey.log", state["valkey_port"], state["valkey_password"]
        )
        if locked_out:
            self._change_passwords()
        for daemon in self._needed():
            if not daemon.process() and not system.is_free(daemon.port):
                daemon.port = state[f"{daemon.name.lower()}_port"] = system.free_port()
        if state != stored:
            write_whole(self._state_file, json.dumps(state, indent=2), mode=OWNER_ONLY)
            write_whole(self.folder / ".gitignore", "*\n")
        self._note_owner()

    def _stored_state(self) -> dict[str, Any] | None:
        """None if the file is damaged."""
        try:
            stored = json.loads(self._state_file.read_bytes())
        except FileNotFoundError:
            return {}
        except ValueError:
            return None
        return stored if isinstance(stored, dict) and "id" in stored else None

    def _place_database(self, *, was_damaged: bool) -> bool:
        """Returns whether there is one already, whose password was lost with the state file."""
        state = self._state
        was_in_use = was_damaged or (self.folder / "postgres.log").exists()
        if was_in_use and (known := outside_data.id_owned_by(self._state_file)):
            state["id"], state["data_outside"] = known, True
        if (version := self._data_folder / "PG_VERSION").exists():
            state["postgres_major"] = int(version.read_text())
            return True
        if was_damaged:
            raise NightdeskError(
                f"{self._state_file} is damaged, and no database of this workspace was found. "
                "Put back a copy of that file, or delete it to start with no history."
            )
        (self.folder / NO_DATABASE_YET).touch()
        state["postgres_major"], state["data_outside"] = self.programs.major, not system.within_reach(self.folder)
        if state["data_outside"]:
            site = self._data_folder.parent
            print(f"Postgres runs as nobody, who cannot reach this workspace; its data is in {site}.", file=sys.stderr)
        return False

    def _change_passwords(self) -> None:
        if system.anyone_joined(self.folder / "users.lock"):
            raise NightdeskError(
                f"{self._state_file} is lost or damaged. Stop the other Nightdesk commands in this workspace, "
                "and the next one makes it again."
            )
        self.valkey.stop()
        self.postgres.stop()
        self.postgres.set_password(self.programs)
        print(f"{self._state_file} was lost or damaged, and is made again. The database is kept.", file=sys.stderr)

    def _note_owner(self) -> None:
        if self._state.get("data_outside") and not self._given[0]:
            outside_data.note_owner(self._state["id"], self._state_file)

    @property
    def _state_file(self) -> Path:
        return self.folder / "servers.json"

    @property
    def _data_folder(self) -> Path:
        if self._state.get("data_outside"):
            return outside_data.folder_of(self._state["id"]) / "data"
        return _inside_data(self.folder)
