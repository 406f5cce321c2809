"""A workspace in which a test runs the real command."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import psutil

from ledger import schema
from ledger.database import Database

COMMAND = str(Path(sys.executable).with_name("nightdesk"))


def forget_settings():
    """Whatever the developer has configured must never be reached by a test or a benchmark."""
    prefixes = "NIGHTDESK_ LLM_ OPENAI_ ZAI_ GLM_ SERP BRAVE_ TAVILY_ OPENALEX_ GITHUB_TOKEN".split()
    for name in [name for name in os.environ if name.startswith(tuple(prefixes))]:
        del os.environ[name]


def until(condition, seconds=90):
    """The condition's first true value. The limit only keeps a broken test from hanging."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.05)
    return value


class Home:
    def __init__(self, root, settings=None):
        self.root, self.settings = root, dict(settings or {})
        self.research = root / "memory" / "research"
        self._mark, self._started = uuid4().hex, []

    def environment(self):
        # The mark is inherited by all that a command starts, so that the test can find and end exactly those.
        return {**os.environ, **self.settings, "STARTED_BY_TEST": self._mark}

    def run(self, *arguments, code=0, **options):
        done = subprocess.run(
            [COMMAND, *map(str, arguments)],
            cwd=self.root,
            env=self.environment(),
            capture_output=True,
            text=True,
            **options,
        )
        assert done.returncode == code, f"{done.stdout}\n{done.stderr}\n{self.logs()}"
        return done

    def lines(self, *arguments):
        return [json.loads(line) for line in self.run(*arguments).stdout.splitlines()]

    def start(self, *arguments, prefix=()):
        with (self.root / "commands.log").open("ab") as log:
            command = [*prefix, COMMAND, *map(str, arguments)]
            self._started.append(
                subprocess.Popen(command, cwd=self.root, env=self.environment(), stdout=log, stderr=log)
            )
        return self._started[-1]

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    def drop(self, slug, **plan):
        return self.write(f"memory/research/queued/{slug}.json", plan)

    def report(self, slug):
        """The slug's `final.json`, or None."""
        path = self.research / slug / "final.json"
        return json.loads(path.read_bytes()) if path.exists() else None

    def logs(self):
        files = [self.root / "commands.log", self.root / ".nightdesk" / "workers.log"]
        return "\n".join(file.read_text(errors="replace")[-6000:] for file in files if file.exists())

    def processes(self):
        """All that this workspace's commands started and that still live. Servers overwrite their environment."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                ours = process.environ().get("STARTED_BY_TEST") == self._mark
                if (
                    ours or Path(process.cwd()).is_relative_to(self.root / ".nightdesk")
                ) and process.status() != "zombie":
                    found.append(process)
        return found

    def role(self, name):
        """The role's main process, not its pool's children."""
        found = [process for process in self.processes() if process.cmdline()[3:5] == ["nightdesk.servers.roles", name]]
        return min(found, key=lambda process: (process.create_time(), process.pid))

    def server(self, name):
        pid_file = {"postgres": "postgres/data/postmaster.pid", "valkey": "valkey/valkey.pid"}[name]
        return psutil.Process(int((self.root / ".nightdesk" / pid_file).read_text().split()[0]))

    def close(self):
        while processes := self.processes():
            for process in processes:
                with suppress(psutil.Error):
                    process.kill()
            time.sleep(0.02)
        for started in self._started:
            started.wait()

    def embedded(self):
        """The state of the workspace's own servers, once a command has chosen it."""
        file = self.root / ".nightdesk" / "servers.json"
        return json.loads(until(lambda: file.exists() and file.read_bytes()))

    def embedded_database(self):
        state = self.embedded()
        url = f"postgresql://nightdesk:{state['postgres_password']}@127.0.0.1:{state['postgres_port']}/nightdesk"
        database = Database(url, patience=90)
        until(lambda: schema.revision(database) == schema.HEAD)
        return database
