from ledger.records.findings import Evidence, Finding
from ledger.records.snapshots import Snapshot

JUDGE = "DeBERTa-v3-base-mnli-fever-anli"


def finding(snapshot: Snapshot, *quotes: str, claim: str = "", **fields) -> Finding:
    evidence = [
        Evidence(source=1, snapshot=snapshot.sha256, start=(at := snapshot.text.index(q)), end=at + len(q), quote=q)
        for q in quotes
    ]
    for each in evidence:
        each.context, each.heading = snapshot.context_at(each.start), snapshot.heading_at(each.start)
    fields = {"author": "model" if claim else "source", "relevance": 0.8} | fields
    return Finding(claim=claim or quotes[0], evidence=evidence, **fields)
