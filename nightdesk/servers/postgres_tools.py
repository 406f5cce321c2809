"""Postgres's own programs, pointed at the workspace's ledger."""

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from psycopg.pq import Conninfo

from ledger.database import Database
from nightdesk.servers.embedded import Servers
from nightdesk.servers.programs import find_programs
from queue_specs.errors import InputError, NightdeskError


@dataclass(frozen=True)
class Tools:
    db: Database
    _servers: Servers | None

    @property
    def environment(self) -> dict[str, str]:
        """The password travels here, where other users of the machine cannot read it."""
        options = Conninfo.parse(self.db.url.encode())
        given = {option.envvar.decode(): option.val.decode() for option in options if option.envvar and option.val}
        return {**os.environ, **given, "DATABASE_URL": self.db.url}

    def command(self, arguments: Sequence[str]) -> list[str]:
        """The embedded server's programs come first; for a server of the user's, the user's do."""
        name = arguments[0]
        if self._servers:
            found = shutil.which(name, path=self._servers.programs.postgres) or shutil.which(name)
        else:
            found = shutil.which(name)
            if not found and name.startswith(("psql", "pg_")):
                found = shutil.which(name, path=find_programs(None).postgres)
        if not found:
            raise InputError(f"There is no program named {name!r}. Install it, or give its full path.")
        return [found, *arguments[1:]]

    def run(self, *arguments: str) -> str:
        done = subprocess.run(self.command(arguments), env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise NightdeskError(done.stderr.strip() or f"{arguments[0]} ended with code {done.returncode}.")
        return done.stdout

    def run_at_terminal(self, arguments: Sequence[str]) -> int:
        """Returns its exit code. Ctrl-C is the program's: in psql it only cancels a query."""
        command = self.command(arguments)
        before = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            code = subprocess.run(command, env=self.environment).returncode
        except OSError as error:
            raise InputError(f"{arguments[0]} cannot be started: {error.strerror}. Name a program.") from None
        finally:
            signal.signal(signal.SIGINT, before)
        return code if code >= 0 else 128 - code
