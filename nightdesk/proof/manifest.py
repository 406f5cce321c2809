"""The layout of an exported run. It is kept for good."""

from typing import Literal

from ledger.records.base import Record

MANIFEST = "manifest.json"
FINAL = "final.json"
SNAPSHOTS = "snapshots"


class Manifest(Record):
    format: Literal[1] = 1
    run_id: str
    files: dict[str, str]
    """For each other file's path in the folder, the SHA-256 of its bytes."""


def snapshot_path(digest: str) -> str:
    return f"{SNAPSHOTS}/{digest}.txt"
