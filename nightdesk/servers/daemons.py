"""Postgres and Valkey as daemons that outlive whichever command started them."""

import os
import shutil
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import psutil

from nightdesk.servers.programs import Programs
from nightdesk.servers.system import private_log, unprivileged, wait_until_dead
from queue_specs.errors import NightdeskError

START_WITHIN = 120


class Daemon(ABC):
    name: ClassVar[str]
    pid_file: ClassVar[str]
    stop_signal: ClassVar[signal.Signals]

    def __init__(self, folder: Path, log: Path, port: int, password: str) -> None:
        self.folder, self.log, self.port, self.password = folder, log, port, password
        self._child: subprocess.Popen[bytes] | None = None
        self._found: psutil.Process | None = None

    @abstractmethod
    def _launch(self, programs: Programs) -> None: ...

    @abstractmethod
    def is_ready(self) -> bool: ...

    def process(self) -> psutil.Process | None:
        """Known by its working folder, since a pid file outlives its process and pids are reused."""
        if self._child:
            self._child.poll()
        with suppress(psutil.Error):  # once found, it stays known even if its folder is moved
            if self._found and self._found.is_running() and self._found.status() != psutil.STATUS_ZOMBIE:
                return self._found
        with suppress(OSError, ValueError, IndexError, psutil.Error):
            process = psutil.Process(int((self.folder / self.pid_file).read_text().split()[0]))
            if process.status() != psutil.STATUS_ZOMBIE and self._works_here(process):
                self._found = process
                return process
        return None

    def _works_here(self, process: psutil.Process) -> bool:
        try:
            return Path(process.cwd()) == self.folder.resolve()
        except psutil.AccessDenied:  # in a container, even root may not look into another user's process
            return str(self.folder) in process.cmdline()

    def start(self, programs: Programs) -> None:
        """After a crash the old server's processes take a moment to go, and the new one refuses to start till then."""
        give_up, tries = time.monotonic() + START_WITHIN, 0
        while not (self.process() and self.is_ready()):
            if not self.process() and (self._child is None or self._child.poll() is not None):
                if (tries := tries + 1) > 10:
                    give_up = 0
                else:
                    time.sleep(0.2 * (tries - 1))
                    (self.folder / self.pid_file).unlink(missing_ok=True)
                    self._launch(programs)
            if time.monotonic() > give_up:
                said = " ".join(self.log.read_text(errors="replace").splitlines()[-2:])
                raise NightdeskError(f"{self.name} did not start: {said} See {self.log}.")
            time.sleep(0.02)

    def stop(self) -> None:
        process = self.process()
        if self._child and self._child.poll() is None and not process:
            process = psutil.Process(self._child.pid)  # interrupted before it wrote its pid file
        if not process:
            return
        with suppress(psutil.NoSuchProcess):
            process.send_signal(self.stop_signal)
            if not wait_until_dead(process, 30):
                process.kill()
        if self._child:
            self._child.poll()

    def _spawn(self, command: list[str | Path], **user: Any) -> None:
        with private_log(self.log) as log:
            self._child = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **user,
            )


class Postgres(Daemon):
    name = "Postgres"
    pid_file = "postmaster.pid"
    stop_signal = signal.SIGINT

    @property
    def url(self) -> str:
        return f"postgresql://nightdesk:{self.password}@127.0.0.1:{self.port}/nightdesk"

    def is_ready(self) -> bool:
        with suppress(OSError):
            return (self.folder / self.pid_file).read_text().split()[-1:] == ["ready"]
        return False

    def _launch(self, programs: Programs) -> None:
        options = {"port": self.port, "listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        options |= {"max_connections": 200, "shared_buffers": "48MB", "log_checkpoints": "off"}
        if programs.major >= 18:
            options |= {"io_method": "sync", "default_toast_compression": "lz4"}
        flags = [f"--{name}={value}" for name, value in options.items()]
        self._spawn([programs.postgres / "postgres", "-D", self.folder, *flags], **unprivileged())

    def create(self, programs: Programs) -> None:
        """Built beside its place and then moved, so that a crash never leaves half a database."""
        user, site = unprivileged(), self.folder.parent
        site.mkdir(mode=0o700, exist_ok=True)
        for leftover in site.glob("new-*"):
            shutil.rmtree(leftover, ignore_errors=True)
        new, secret = site / f"new-{os.getpid()}", site / "password"
        secret.write_text(self.password)
        if user:
            for path in (site, secret):
                os.chown(path, user["user"], user["group"])
        initdb = ["-D", new, "-U", "nightdesk", "--pwfile", secret, "-A", "scram-sha-256", "-E", "UTF8", "--locale=C"]
        self._run_alone([programs.postgres / "initdb", *initdb])
        self._run_alone(
            [programs.postgres / "postgres", "--single", "-D", new, "postgres"], "CREATE DATABASE nightdesk"
        )
        secret.unlink()
        new.rename(self.folder)

    def set_password(self, programs: Programs) -> None:
        """While it is stopped."""
        command = [programs.postgres / "postgres", "--single", "-D", self.folder, "postgres"]
        self._run_alone(command, f"ALTER ROLE nightdesk PASSWORD '{self.password}'")

    def _run_alone(self, command: list[Any], statement: str = "") -> None:
        site = self.folder.parent
        done = subprocess.run(
            command, input=f"{statement}\n", cwd=site, capture_output=True, text=True, **unprivileged()
        )
        if done.returncode:
            raise NightdeskError(f"The database in {site} could not be set up: {done.stderr.strip()}")


class Valkey(Daemon):
    name = "Valkey"
    pid_file = "valkey.pid"
    stop_signal = signal.SIGKILL  # it keeps nothing

    @property
    def url(self) -> str:
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def is_ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def _launch(self, programs: Programs) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        settings = f'bind 127.0.0.1\nport {self.port}\nrequirepass {self.password}\nsave ""\npidfile {self.pid_file}\n'
        (self.folder / "valkey.conf").touch(mode=0o600)
        (self.folder / "valkey.conf").write_text(settings)
        self._spawn([programs.require_broker(), "valkey.conf"])
