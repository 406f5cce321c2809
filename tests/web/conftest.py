import json
from contextlib import closing, contextmanager

import anyio
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.conftest import new_database, open_folder
from tests.support.home import Home
from tests.support.site import Site

RUNS = "/api/v1/runs"


@contextmanager
def shared_site(servers, command, settings):
    """For all the tests of a module."""
    with new_database(servers) as db, open_folder() as folder:
        urls = {"NIGHTDESK_DATABASE_URL": db.url, "NIGHTDESK_BROKER_URL": servers.broker_url}
        with closing(Home(folder, urls | settings)) as home:
            home.start(command)
            with closing(Site(home)) as site:
                site.db = db
                yield site
            print(home.logs())


def start(site, key=None, **plan):
    reply = site.http.post(RUNS, json=plan, headers={"Idempotency-Key": key} if key else {})
    assert reply.status_code == 202, reply.text
    return reply.json()["id"]


def events(site, run):
    """Until the run has ended."""
    with site.http.stream("GET", f"{RUNS}/{run}/events") as reply:
        return [json.loads(line[5:]) for line in reply.iter_lines() if line.startswith("data:")]


def report(site, run):
    events(site, run)
    return site.http.get(f"{RUNS}/{run}/report").json()


def mcp_call(site, tool, **arguments):
    async def call():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {site.token}"}, trust_env=False, timeout=90) as http,
            Client(streamable_http_client(f"{site.url}/mcp", http_client=http)) as client,
        ):
            return await client.call_tool(tool, arguments)

    return anyio.run(call)
