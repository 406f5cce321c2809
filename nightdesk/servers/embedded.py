"""A workspace's servers. Commands share them, the last one out stops them, and the next adopts what a crash left."""

import json
import secrets
import sys
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ledger.settings import LedgerSettings
from nightdesk.servers import system
from nightdesk.servers.daemons import Daemon, Postgres, Valkey
from nightdesk.servers.programs import Programs, find_programs
from queue_specs.errors import NightdeskError
from scheduler.files import write_whole
from worker.tasks.settings import WorkerSettings

STATE = ".nightdesk"


def has_database(root: Path) -> bool:
    return bool(LedgerSettings.load().database_url) or (root / STATE / "servers.json").exists()


class Servers:
    """Entering fixes the URLs and `ensure` starts what is down, so that other processes can start in between."""

    def __init__(self, root: Path, *, broker: bool = True) -> None:
        self.folder = root / STATE
        self._given = LedgerSettings.load().database_url, WorkerSettings.load().broker_url
        self._wants_broker = broker

    def __enter__(self) -> Self:
        try:
            with self._control():
                self._presence = system.join(self.folder / "users.lock")
                self._settle()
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
                    daemon.start(self.programs)

    def _control(self) -> Any:
        return system.locked(self.folder / "control.lock")

    def _needed(self) -> list[Daemon]:
        needed: list[Daemon] = [self.valkey] if self._wants_broker and not self._given[1] else []
        return needed if self._given[0] else [*needed, self.postgres]

    def _settle(self) -> None:
        """Read the workspace's ports, passwords and places, choosing those that are missing or taken."""
        file = self.folder / "servers.json"
        stored = json.loads(file.read_bytes()) if file.exists() else {}
        self._state = state = {"format": 1, "id": secrets.token_hex(8), **stored}
        if not self._given[0] and "postgres_major" not in state:
            state["postgres_major"] = self.programs.major
            state["data_outside"] = not system.within_reach(self.folder)
            if state["data_outside"]:
                print(
                    f"Postgres runs as nobody, who cannot reach this workspace; its data is in {self._site}.",
                    file=sys.stderr,
                )
        if state.get("data_outside") and not self._given[0]:
            system.make_open_folder(self._site.parent)
        for name in ("postgres", "valkey"):
            state.setdefault(f"{name}_password", secrets.token_hex(16))
            state.setdefault(f"{name}_port", system.free_port())
        self.postgres = Postgres(
            self._site / "data", self.folder / "postgres.log", state["postgres_port"], state["postgres_password"]
        )
        self.valkey = Valkey(
            self.folder / "valkey", self.folder / "valkey.log", state["valkey_port"], state["valkey_password"]
        )
        for daemon in self._needed():
            if not daemon.process() and not system.is_free(daemon.port):
                daemon.port = state[f"{daemon.name.lower()}_port"] = system.free_port()
        if state != stored:
            write_whole(file, json.dumps(state, indent=2), mode=0o600)
            write_whole(self.folder / ".gitignore", "*\n")

    @property
    def _site(self) -> Path:
        outside = system.SHARED_FOLDER / "workspaces" / str(self._state["id"])
        return outside if self._state.get("data_outside") else self.folder / "postgres"
