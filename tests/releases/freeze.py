"""Store what this version writes and offers, for later ones to be tested against.

    python -m tests.releases.freeze [FOLDER]

FOLDER must be new; by default it is beside this file, and named for the version. It prints what the version offers
and the manual does not show, which is no promise.
"""

import json
import os
import sys
import tarfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from nightdesk.servers.embedded import Servers
from tests.conftest import new_database, open_folder
from tests.releases.documented import documented, manual
from tests.releases.interface import promises
from tests.support import tides
from tests.support.batch_api import BatchApi
from tests.support.chat import Chat
from tests.support.home import Home, until
from tests.support.site import Site
from tests.support.web import Web

ASKED = [
    ["runs"],
    ["show", "standing"],
    ["findings", "Fundy"],
    ["sources"],
    ["why", "batched", "1"],
    ["diff", "standing"],
    ["standing"],
    ["show", "follow-up"],
    ["why", "matrix", "1"],
]
"""Every later version must give these answers from the stored ledger, with at most further fields."""
KEPT = ["ledger.dump", "answers.json", "mock.checkpoint", "plans", "exported", "exported-matrix", "notes", "memory"]


def use(home, web):
    """A little of everything that leaves something behind."""
    BatchApi(chat := Chat(web))
    home.settings |= tides.on_the_web(web) | chat.settings | {"NIGHTDESK_TIMEZONE": "Europe/Berlin"}
    home.settings |= {"NIGHTDESK_MODEL_INPUT_PRICE": "1", "NIGHTDESK_MODEL_OUTPUT_PRICE": "4"}
    tides.as_documents(home)
    for name, metres in (("Brenn", 6), ("Alder", 4)):
        home.write(f"notes/{name}.md", f"# {name}\n\nTidal range: {metres} m\n\nPilot: {name} Boatmen")
    plans = {
        "standing": {"question": "Where is the largest tidal range?", "schedule": "0 2 * * 1", "engine": "local"},
        "batched": {"question": tides.QUESTION, "batch_api": True, "scope": "quick"},
        "short": {"question": tides.QUESTION, "token_limit": 300, "dimensions": ["The Moon", "The Sun"]},
        "matrix": {
            "question": "Facts on these harbours",
            "documents": ["notes"],
            "rows": ["Brenn", "Alder", "Tovey"],
            "columns": [{"name": "Tidal range", "type": "number"}, "Pilot"],
        },
    }
    home.run("submit", *(home.write(f"plans/{slug}.json", plan) for slug, plan in plans.items()))
    home.write("memory/research/queued/broken.json", {"questoin": "Why?"})
    home.run("serve", "--until-empty")
    title, text = list(tides.PAGES.items())[2]
    web.page("/page/2", title, *(sentence.replace("16 metres", "17 metres") for sentence in text))
    follow_up = {"question": "When do spring tides occur?", "after": "batched", "instructions": "For a sailor."}
    home.run("submit", "plans/standing.json", home.write("plans/follow-up.json", follow_up))
    send_over_http(home)
    home.run("serve", "--until-empty")
    home.run("run", "How do tides work?", "--mock", "--checkpoint", "mock.checkpoint")
    home.run("export", "batched", "exported")
    home.run("export", "matrix", "exported-matrix")


def send_over_http(home):
    """An upload, and a standing plan on it that is paused. Its run has an idempotency key."""
    process = home.start("web")
    with closing(Site(home)) as site:
        note = "# Slack water\n\nSlack water at Brenn lasts about twenty minutes."
        paths = site.http.post("/api/v1/uploads", files={"file": ("slack.md", note)}).json()["paths"]
        plan = {"question": "How long does slack water last?", "documents": paths, "schedule": "@monthly"}
        sent = site.http.post("/api/v1/runs", json=plan, headers={"Idempotency-Key": "slack"}).raise_for_status()
        assert site.http.post("/standing", data={"slug": sent.json()["slug"], "action": "pause"}).is_redirect
    process.terminate()
    process.wait()


def leave_work_undone(home, db):
    """A run that is killed midway, and a plan in the queue folder. They need no server of this script's."""
    plan = {"question": tides.QUESTION, "documents": ["notes"], "engine": "local"}
    db.execute(
        """CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
           CREATE TRIGGER never_claimed BEFORE UPDATE ON unit FOR EACH ROW
           WHEN (NEW.stage = 'analyse' AND NEW.status = 'running') EXECUTE FUNCTION refuse()"""
    )
    home.drop("stopped", **plan)
    home.start("serve", "--until-empty")
    until(lambda: db.value("SELECT stage FROM run WHERE slug = 'stopped'") == "analyse")
    home.close()
    db.execute("DROP FUNCTION refuse CASCADE")
    home.drop("waiting", **plan | {"question": "When do neap tides occur?"})


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    release = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name(version("nightdesk"))
    if release.exists():
        sys.exit(f"{release} exists, and what a release stored is never made again. Raise the version first.")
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
            leave_work_undone(home, db)
            db.execute("DELETE FROM worker")  # workers and holders are named after the machine
            for table in ("shared_call", "unit"):
                db.execute(f"UPDATE {table} SET holder = ''")
            home.write("answers.json", json.dumps([[asked, home.lines(*asked, "--json")] for asked in ASKED]))
            home.run("db", "--backup", "ledger.dump")
            offered = promises(db)
        promised = documented(offered, manual())
        release.mkdir()
        (release / "interface.txt").write_text("".join(f"{line}\n" for line in sorted(promised)))
        print("Offered, but not in the manual:", *sorted(offered - promised), sep="\n")
        with tarfile.open(release / "workspace.tar.xz", "w:xz") as archive:
            for name in KEPT:
                archive.add(root / name, name, filter=anonymous)


if __name__ == "__main__":
    main()
