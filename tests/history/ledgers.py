"""Runs put in a ledger by the product's own functions, without the work of researching them."""

from datetime import UTC, datetime, timedelta

from ledger import archive, runs, texts
from ledger.records.dossier import Checkpoint, Dossier
from ledger.records.findings import Check, Evidence, Finding
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Source
from queue_specs.plan import Plan
from tests.support.ending import end

ENDINGS = {"partial": {"outage": True}, "cancelled": {"stop_reason": "cancelled"}, "failed": {"error": "It broke."}}


def fact(claim, url="https://example.org/page", confidence=0.5, quote=None, **checks):
    return {"claim": claim, "url": url, "confidence": confidence, "quote": quote or claim, "checks": checks}


def add_run(db, slug, *facts, question=None, status="complete", days_ago=0, uncited=(), failed=(), **plan):
    """`uncited` are texts that were read to no end; `failed` are URLs that could not be."""
    dossier = Dossier(slug=slug, plan=Plan(question=question or f"What about {slug}?", **plan))

    def read(url, text):
        texts.store_snapshot(db, snapshot := Snapshot(text=text))
        number = len(dossier.sources) + 1
        local = "://" not in url
        dossier.sources.append(Source(id=number, url=url, state="read", snapshot=snapshot.sha256, local=local))
        return Evidence(source=number, snapshot=snapshot.sha256, start=0, end=len(text), quote=text)

    for given in (each if isinstance(each, dict) else fact(each) for each in facts):
        results = {"quote": "passed", "support": "passed", **given["checks"]}
        finding = Finding(
            id=len(dossier.findings) + 1,
            claim=given["claim"],
            confidence=given["confidence"],
            evidence=[read(given["url"], given["quote"])],
            checks={name: Check(result=result, reason="as checked") for name, result in results.items()},
        )
        dossier.checked.append(finding)
        dossier.findings.extend([finding] if finding.passed else [])
    for number, text in enumerate(uncited):
        read(f"https://unused.example/{number}", text)
    for url in failed:
        dossier.sources.append(Source(id=len(dossier.sources) + 1, url=url, state="failed", reason="HTTP 404"))
    when = datetime.now(UTC) - timedelta(days=days_ago)

    def record(tx):
        run_id = runs.create(tx, Checkpoint(stage="write", dossier=dossier), name=slug, origin="command")
        tx.execute("UPDATE run SET received_at = :when WHERE id = :id", when=when, id=run_id)
        if status != "queued":
            run = runs.start(tx, run_id)
            tx.execute("UPDATE run SET started_at = :when WHERE id = :id", when=when, id=run_id)
            archive.store(tx, run_id, dossier)
            if status != "running":
                end(tx, run, dossier.model_copy(update={"finished_at": when, **ENDINGS.get(status, {})}))
        return run_id

    return db.transact(record)
