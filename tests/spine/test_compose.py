"""No Docker engine is needed: the file's own commands run here as processes."""

import os
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import yaml

from nightdesk.servers.system import free_port
from tests.conftest import new_database
from tests.support import tides
from tests.support.home import until
from tests.support.site import Site

PROJECT = Path(__file__).parents[2]
TEXT = (PROJECT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]


def test_ports_are_on_loopback_and_no_secret_has_a_default():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    secrets = re.findall(r"\$\{\w*(?:PASSWORD|SECRET)(.{2})", TEXT)
    assert {port.partition(":")[0] for port in ports} == {"127.0.0.1"}
    assert set(secrets) == {":?"}
    assert [name for name, service in SERVICES.items() if "healthcheck" not in service] == ["migrate"]
    assert "json" in yaml.safe_load((PROJECT / "deploy/searxng.yml").read_text())["search"]["formats"]


def test_every_role_can_reach_a_model_on_the_host():
    for name in ("scheduler", "worker", "web"):
        assert "host.docker.internal:host-gateway" in SERVICES[name]["extra_hosts"]


def test_its_commands_run_a_plan_and_flower_shows_the_tasks_on_several_workers(servers, home, web):
    def healthy(name):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = SERVICES[name]["healthcheck"]["test"][1:]
        environment = home.environment() | {"PATH": path}
        return subprocess.run(command, cwd=home.root, env=environment, capture_output=True).returncode == 0

    def tasks():
        listed = httpx.get(f"{flower}/api/tasks", auth=("nightdesk", "secret")).json().values()
        return list(listed) if any(task["name"] == "nightdesk.deliver" for task in listed) else None

    flower = f"http://127.0.0.1:{(port := free_port())}"
    home.settings |= tides.on_the_web(web) | {"NIGHTDESK_FLOWER_PORT": str(port), "NIGHTDESK_FLOWER_PASSWORD": "secret"}
    home.settings["NIGHTDESK_WEB_PORT"] = str(free_port())
    with new_database(servers, template="template0") as empty:
        home.settings["NIGHTDESK_DATABASE_URL"] = empty.url
        home.run(*SERVICES["migrate"]["command"])
        assert not healthy("worker")
        roles = ("flower", "scheduler", "worker", "web")
        started = [home.start(*SERVICES[name]["command"]) for name in roles]
        until(lambda: all(map(healthy, roles)))
        home.drop("tides", question=tides.QUESTION)

        assert until(lambda: home.report("tides"))["status"] == "complete"
        with closing(Site(home)) as site:
            assert site.http.get("/api/v1/runs/tides").json()["status"] == "complete"
        listed = until(tasks)
        stages = [task for task in listed if task["name"].split(".")[1] in ("search", "fetch", "score", "verify")]
        assert len({task["name"] for task in stages}) == 4
        assert len({task["worker"] for task in stages}) == 2
        assert all("tides" in task["kwargs"] for task in stages)
        assert any(f"{web.url}/page/0" in task["kwargs"] for task in stages)
        assert httpx.get(f"{flower}/api/tasks").status_code == 401

        for process in started:
            process.terminate()
        assert [process.wait() for process in started] == [0] * len(roles)
        until(lambda: not home.processes())
