"""Store what this version writes and offers, for later ones to be tested against: `python -m tests.releases.freeze`."""

import json
import os
import tarfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from nightdesk.servers.embedded import Servers
from tests.conftest import new_database, open_folder
from tests.releases.interface import promises
from tests.support import tides
from tests.support.batch_api import BatchApi
from tests.support.chat import Chat
from tests.support.home import Home
from tests.support.web import Web

ASKED = [
    ["runs"],
    ["show", "standing"],
    ["findings", "Fundy"],
    ["sources"],
    ["why", "batched", "1"],
    ["diff", "standing"],
    ["standing"],
]
"""Every later version must give these answers from the stored ledger, with at most further fields."""
KEPT = ["ledger.dump", "answers.json", "mock.checkpoint", "plans", "exported", "memory"]


def use(home, web):
    """A little of everything that leaves something behind."""
    BatchApi(chat := Chat(web))
    home.settings |= tides.on_the_web(web) | chat.settings | {"NIGHTDESK_TIMEZONE": "Europe/Berlin"}
    home.settings |= {"NIGHTDESK_MODEL_INPUT_PRICE": "1", "NIGHTDESK_MODEL_OUTPUT_PRICE": "4"}
    plans = {
        "standing": {"question": "Where is the largest tidal range?", "schedule": "0 2 * * 1", "engine": "local"},
        "batched": {"question": tides.QUESTION, "batch_api": True, "scope": "quick"},
        "short": {"question": tides.QUESTION, "token_limit": 300, "dimensions": ["The Moon", "The Sun"]},
    }
    home.run("submit", *(home.write(f"plans/{slug}.json", plan) for slug, plan in plans.items()))
    home.write("memory/research/queued/broken.json", {"questoin": "Why?"})
    home.run("serve", "--until-empty")
    title, text = list(tides.PAGES.items())[2]
    web.page("/page/2", title, *(sentence.replace("16 metres", "17 metres") for sentence in text))
    home.run("submit", "plans/standing.json")
    home.run("serve", "--until-empty")
    home.run("run", "How do tides work?", "--mock", "--checkpoint", "mock.checkpoint")
    home.run("export", "batched", "exported")


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    release = Path(__file__).with_name(version("nightdesk"))
    release.mkdir(exist_ok=True)
    with (
        open_folder() as folder,
        Servers(folder) as servers,
        open_folder() as root,
        closing(Home(root)) as home,
        closing(Web()) as web,
    ):
        servers.ensure()
        with new_database(servers) as db:
            home.settings |= {"NIGHTDESK_DATABASE_URL": db.url, "NIGHTDESK_BROKER_URL": servers.broker_url}
            home.settings["PATH"] = f"{servers.programs.postgres}:{os.environ['PATH']}"
            use(home, web)
            for table in ("shared_call", "unit"):  # holders are named after the machine
                db.execute(f"UPDATE {table} SET holder = ''")
            home.write("answers.json", json.dumps([[asked, home.lines(*asked, "--json")] for asked in ASKED]))
            home.run("db", "--backup", "ledger.dump")
            (release / "interface.txt").write_text("".join(f"{line}\n" for line in sorted(promises(db))))
        with tarfile.open(release / "workspace.tar.xz", "w:xz") as archive:
            for name in KEPT:
                archive.add(root / name, name, filter=anonymous)


if __name__ == "__main__":
    main()
