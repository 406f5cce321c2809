"""The web process and `mcp` among the other processes."""

import os
import shutil
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import anyio
import httpx
import pytest
from mcp import Client, StdioServerParameters

from tests.support import home as homes
from tests.support import tides
from tests.support.home import until
from tests.support.site import Site
from tests.web.conftest import RUNS, mcp_call, report, start

pytestmark = pytest.mark.usefixtures("no_learned_models")


def over_stdio(home, work):
    async def session():
        command = StdioServerParameters(command=homes.COMMAND, args=["mcp"], env=home.environment(), cwd=home.root)
        async with Client(command) as client:
            return await work(client)

    return anyio.run(session)


async def research(client, documents):
    started = await client.call_tool("start_research", {"question": tides.QUESTION, "documents": documents})
    return started.structured_content["id"]


async def report_of(client, run):
    while (await client.call_tool("status", {"id": run})).structured_content["status"] in ("queued", "running"):
        await anyio.sleep(0.2)
    return (await client.call_tool("report", {"id": run})).content[0].text


def test_a_plan_that_got_its_202_survives_the_death_of_everything_and_so_does_its_key(bare_home):
    home, notes = bare_home, "\n\n".join(tides.PAGES["Tides"])
    home.start("serve")
    with closing(Site(home)) as site:
        home.role("scheduler").suspend()  # so that the upload is not yet in the ledger
        paths = site.http.post("/api/v1/uploads", files={"file": ("tides.md", notes)}).json()["paths"]
        run = start(site, "one key", question=tides.QUESTION, documents=paths)
        home.close()
        assert not home.report("why-are-there-two-high-tides-a-day")

        home.start("serve")
        Site(home).close()
        final = report(site, run)  # at the same port, with the same token
        assert (final["status"], final["sources"][0]["url"]) == ("complete", paths[0])

        (home.root / paths[0]).unlink()
        assert start(site, "one key", question=tides.QUESTION, documents=paths) == run
        assert len(site.http.get(RUNS).json()["runs"]) == 1
        assert site.token not in home.logs()


def test_a_taken_port_does_not_stop_the_night_and_the_desk_comes_when_it_is_free(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        home.settings["NIGHTDESK_WEB_PORT"] = str(taken.getsockname()[1])
        assert "NIGHTDESK_WEB_PORT" in home.run("web", code=1).stderr
        home.drop("tides", question=tides.QUESTION, documents=tides.as_documents(home))
        home.start("serve")
        until(lambda: home.report("tides") and "Runs go on without the desk" in home.logs())
    until(lambda: "Desk: http" in home.logs())
    assert not [each for each in home.role("web").memory_maps() if "psycopg" in each.path]  # nobody has looked yet

    home.role("web").kill()
    with closing(Site(home)) as site:
        assert site.http.get(f"{RUNS}/tides").json()["status"] == "complete"


def test_mcp_needs_nothing_else_running_and_its_run_outlives_the_client(bare_home):
    async def start_and_leave(client):
        tools = {tool.name for tool in (await client.list_tools()).tools}
        assert tools == {"start_research", "status", "report", "ask", "check", "search", "fetch"}
        return await research(client, tides.as_documents(bare_home))

    async def come_back(client):
        [found] = (await client.call_tool("search", {"query": "tides"})).structured_content["results"]
        assert (found["id"], found["url"][:17]) == (run, "http://127.0.0.1:")
        return await report_of(client, run)

    run = over_stdio(bare_home, start_and_leave)
    until(lambda: bare_home.report("why-are-there-two-high-tides-a-day"))
    assert "two bulges" in over_stdio(bare_home, come_back)
    until(lambda: not bare_home.processes())


@pytest.mark.opt_in
@pytest.mark.timeout(900)
def test_it_all_works_from_a_wheel(bare_home, tmp_path, monkeypatch):
    project, uv, home = Path(__file__).parents[2], shutil.which("uv"), bare_home
    subprocess.run([uv, "build", "-q", "--wheel", "-o", tmp_path, project], check=True)
    subprocess.run([uv, "venv", "-q", tmp_path / "env"], check=True)
    install = [uv, "pip", "install", "-q", "-c", project / "requirements.lock", *tmp_path.glob("*.whl")]
    subprocess.run(install, env=os.environ | {"VIRTUAL_ENV": str(tmp_path / "env")}, check=True)
    monkeypatch.setattr(homes, "COMMAND", str(tmp_path / "env/bin/nightdesk"))

    async def whole_run(client):
        return await report_of(client, await research(client, tides.as_documents(home)))

    assert "two bulges" in over_stdio(home, whole_run)
    home.start("serve")
    with closing(Site(home)) as site:
        run = start(site, question="When are the tides highest?", documents=["notes"])
        assert report(site, run)["status"] == "complete"
        assert site.http.get(f"{RUNS}/{run}/report?format=pdf").content.startswith(b"%PDF")
        assert mcp_call(site, "fetch", id=run).structured_content["id"] == run
        pages = ["/", "/ask", "/queue", "/search?q=tides", f"/runs/{run}", f"/runs/{run}/findings/1"]
        assets = [f"/static/{name}" for name in ("report.css", "desk.css", "desk.js", "icon.svg")]
        for path in (*pages, *assets, "/docs", "/docs/swagger/swagger-ui-bundle.js", "/openapi.json"):
            assert site.http.get(path).is_success, path


def test_after_a_restart_a_used_address_stays_used_and_an_unused_one_works(site):
    used, unused = site.sign_in_address(), site.sign_in_address()
    assert httpx.get(used, trust_env=False).status_code == 303

    site.home.close()
    site.home.start("web")
    with closing(Site(site.home)) as restarted:
        replies = [httpx.get(each.replace(site.url, restarted.url), trust_env=False) for each in (used, unused)]
    assert [reply.status_code for reply in replies] == [401, 303]
