"""Real parts for every test: Postgres built by the migrations, Valkey, and servers on loopback."""

import os
import signal
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import settings
from redis import Redis

from ledger.database import Database
from ledger.schema import migrate
from nightdesk.servers.embedded import Servers
from tests.support.home import Home, forget_settings
from tests.support.site import Site
from tests.support.web import Web

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

forget_settings()
os.environ["NIGHTDESK_OUTAGE_WAIT"] = "0"  # a test that wants a service waited for says so
for job in ("EMBEDDING", "RERANKING", "ENTAILMENT"):  # 1.5 GB together; a test that needs them says so
    os.environ[f"NIGHTDESK_MULTILINGUAL_{job}_MODEL"] = "none"
# A signal that is ignored, as under nohup or in the background, would stay so in the commands; a handled one does not.
for number in (signal.SIGINT, signal.SIGHUP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


@contextmanager
def open_folder():
    """Unlike pytest's own folders, others can enter it, as Postgres must when the tests run as root."""
    with tempfile.TemporaryDirectory(prefix="night desk ", ignore_cleanup_errors=True) as name:
        Path(name).chmod(0o755)
        yield Path(name).resolve()


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_checkout():
    """The checkout may hold the developer's own `.env` and workspace."""
    before = Path.cwd()
    with open_folder() as folder:
        os.chdir(folder)
        yield
        os.chdir(before)


@pytest.fixture(scope="session")
def servers(_away_from_the_checkout):
    with open_folder() as folder, Servers(folder) as started:
        started.ensure()
        with closing(Database(started.database_url)) as template:
            migrate(template)
        yield started


@contextmanager
def new_database(servers, template="nightdesk"):
    server, name = servers.database_url.rpartition("/")[0], f"test_{uuid4().hex}"
    with closing(Database(f"{server}/postgres")) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        with closing(Database(f"{server}/{name}")) as database:
            yield database
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def db(servers):
    """An empty, migrated database."""
    with new_database(servers) as database:
        yield database


@pytest.fixture
def broker_url(servers):
    with Redis.from_url(servers.broker_url) as redis:
        redis.flushall()
    return servers.broker_url


@pytest.fixture
def bare_home():
    """A workspace with nothing configured: its commands start their own servers."""
    with open_folder() as folder, closing(Home(folder)) as home:
        yield home
        print(home.logs())


@pytest.fixture
def home(db, broker_url, bare_home):
    """A workspace whose ledger is `db`."""
    bare_home.settings |= {"NIGHTDESK_DATABASE_URL": db.url, "NIGHTDESK_BROKER_URL": broker_url}
    return bare_home


@pytest.fixture
def site(home):
    """The web process of `home`, with no scheduler and no workers."""
    home.start("web")
    with closing(Site(home)) as started:
        yield started


@pytest.fixture
def no_learned_models(monkeypatch):
    """For tests of the machinery, whose many processes would each load them."""
    for job in ("EMBEDDING", "RERANKING", "SPAN", "ENTAILMENT"):
        monkeypatch.setenv(f"NIGHTDESK_{job}_MODEL", "none")


@pytest.fixture
def other_languages(monkeypatch):
    for job in ("EMBEDDING", "RERANKING", "ENTAILMENT"):
        monkeypatch.delenv(f"NIGHTDESK_MULTILINGUAL_{job}_MODEL")


@pytest.fixture
def new_web():
    """Makes servers; one on 127.0.0.2 is another site than one on 127.0.0.1."""
    started = []

    def start(host="127.0.0.1"):
        started.append(Web(host))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture
def web(new_web):
    return new_web()
