"""Servers that users bring: a broker behind TLS, and a database behind a pooler."""

import os
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from shutil import which
from urllib.parse import urlsplit

import pytest

from ledger.database import Database
from ledger.pooling import refuse_transaction_pooling
from nightdesk.servers.programs import find_programs
from nightdesk.servers.system import free_port
from tests.support import tides
from tests.support.home import until
from tests.support.tls import self_signed

# Each of the three clients that a role opens, with the URL as the settings give it.
TRY_EACH_CLIENT = """
from worker.tasks.app import app, check_broker, use_broker
from worker.tasks.settings import WorkerSettings

use_broker(url := WorkerSettings.load().broker_url)
for attempt in (
    lambda: check_broker(url),
    lambda: app.connection().ensure_connection(max_retries=0),
    lambda: app.backend.client.ping(),
):
    try:
        attempt()
        print("connected")
    except Exception as error:
        print("refused" if "certificate verify failed" in str(error) else repr(error))
"""


@contextmanager
def serving(command, port, **options):
    def listens():
        assert server.poll() is None, "the server did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(list(map(str, command)), **options) as server:
        try:
            until(listens)
            yield
        finally:
            server.kill()


@pytest.fixture(scope="module")
def tls_broker(tmp_path_factory):
    """Its port, and its certificate, which is for 127.0.0.1 alone."""
    folder, port = tmp_path_factory.mktemp("broker"), free_port()
    certificate, key = self_signed(folder, "IP:127.0.0.1")
    tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    command = [
        find_programs(None).require_broker(),
        "--bind",
        "127.0.0.1",
        "127.0.0.2",
        "--port",
        0,
        "--save",
        "",
        *tls,
    ]
    with serving(command, port, cwd=folder):
        yield port, certificate


def test_a_plan_runs_through_a_broker_behind_tls(home, web, tls_broker):
    port, certificate = tls_broker
    home.settings |= tides.on_the_web(web)
    home.settings["NIGHTDESK_BROKER_URL"] = f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}"
    home.drop("tides", question=tides.QUESTION)
    home.run("serve", "--until-empty")
    assert home.report("tides")["status"] == "complete"


@pytest.mark.parametrize(
    ("address", "outcome"),
    [
        ("127.0.0.1:{port}/0?ssl_ca_certs={certificate}&ssl_cert_reqs=CERT_REQUIRED", "connected"),
        ("127.0.0.1:{port}/0", "refused"),
        ("127.0.0.2:{port}/0?ssl_ca_certs={certificate}", "refused"),
    ],
)
def test_every_client_of_the_broker_checks_its_certificate_and_its_name(tls_broker, address, outcome):
    url = f"rediss://{address.format(port=tls_broker[0], certificate=tls_broker[1])}"
    environment = os.environ | {"NIGHTDESK_BROKER_URL": url}
    said = subprocess.run([sys.executable, "-c", TRY_EACH_CLIENT], env=environment, capture_output=True, text=True)
    assert said.stdout.splitlines() == [outcome] * 3, said.stderr


@contextmanager
def pgbouncer(home, db, mode):
    """The database's URL through it."""
    if not which("pgbouncer"):
        pytest.skip("PgBouncer is not installed")
    server, port = urlsplit(db.url), free_port()
    login = f"user={server.username} password={server.password}"
    settings = home.write(
        "pgbouncer.ini",
        f"[databases]\npooled = host={server.hostname} port={server.port} dbname={server.path[1:]} {login}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = any\npool_mode = {mode}\n",
    )
    with serving(["pgbouncer", settings], port, user="nobody" if os.getuid() == 0 else None):
        yield f"postgresql://{server.username}@127.0.0.1:{port}/pooled"


def test_doctor_notices_pgbouncer_in_transaction_mode(home, db, web):
    with pgbouncer(home, db, "transaction") as url:
        home.settings |= web.searxng([]) | {"NIGHTDESK_DATABASE_URL": url}
        assert "transaction mode" in home.run("doctor", code=1).stdout


def test_a_pool_of_whole_sessions_is_as_good_as_postgres_itself(home, db):
    with pgbouncer(home, db, "session") as url, closing(Database(url)) as pooled:
        refuse_transaction_pooling(pooled)
        assert pooled.value("SHOW timezone") == "UTC"
