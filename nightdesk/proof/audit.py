"""Check an exported run against itself, with nothing but the folder."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import ValidationError, computed_field

from ledger.records.base import Record, sha256
from ledger.records.report import FinalReport
from nightdesk.proof import claims
from nightdesk.proof.manifest import FINAL, MANIFEST, SNAPSHOTS, Manifest
from queue_specs.errors import InputError

_REPORT_SUFFIXES = (".md", ".html", ".json", ".txt")


class Audit(Record):
    run_id: str = ""
    seal: str = ""
    seal_checked: bool = False
    files: int = 0
    findings: int = 0
    quotes: int = 0
    statistics: int = 0
    faults: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not self.faults

    def lines(self) -> Iterator[str]:
        if self.faults:
            yield from (f"FAILED: {' '.join(fault.split())}" for fault in self.faults)
            yield "This folder is not as it was exported. Do not rely on it; export the run again."
            return
        counts = self.model_dump(include={"files", "findings", "quotes", "statistics"})
        yield f"Passed. Checked {', '.join(f'{name}: {count}' for name, count in counts.items())}."
        if self.seal_checked:
            yield "The seal matches: every byte is as it was exported."
        else:
            yield f"Seal: {self.seal}"
            yield "The folder agrees with itself. To rule out that all of it was rewritten, give `--seal`."


def audit(folder: Path, seal: str | None = None) -> Audit:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name one that `nightdesk export RUN` wrote.")
    if not any((folder / name).exists() for name in (MANIFEST, SNAPSHOTS)):
        raise InputError(f"{folder} is not an export: it has no {MANIFEST}. Make one with `nightdesk export RUN`.")
    if seal is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", seal.strip()):
        raise InputError("--seal takes the 64 hexadecimal digits that `nightdesk export` printed.")
    files = _read(folder)
    result = Audit(seal_checked=seal is not None)
    result.faults += _against_manifest(files, result)
    if seal is not None and seal.strip().lower() != result.seal:
        result.faults.append(f"{MANIFEST} does not match the seal")
    try:
        report = FinalReport.model_validate_json(files.get(FINAL, b""))
    except ValidationError as error:
        result.faults.append(f"{FINAL} cannot be read: {_first_cause(error) if FINAL in files else 'it is missing'}")
        return result
    if result.run_id and report.run_id != result.run_id:
        result.faults.append(f"{FINAL} is of another run than {MANIFEST}")
    result.findings, result.statistics = len(report.findings), len(report.statistics)
    result.quotes = sum(len(finding.evidence) for finding in report.findings)
    result.faults = list(dict.fromkeys([*result.faults, *claims.faults(report, files)]))
    return result


def _read(folder: Path) -> dict[str, bytes]:
    """The folder may come from anyone, so no path is taken from its manifest and no link is followed."""
    files = {}
    try:
        inner = folder / SNAPSHOTS
        for path in [*folder.iterdir(), *(inner.iterdir() if inner.is_dir() and not inner.is_symlink() else ())]:
            ours = path.suffix in _REPORT_SUFFIXES and not path.name.startswith(".")
            if ours and path.is_file() and not path.is_symlink():
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.") from None
    return files


def _against_manifest(files: Mapping[str, bytes], result: Audit) -> list[str]:
    if MANIFEST not in files:
        return [f"{MANIFEST} is missing"]
    result.seal = sha256(files[MANIFEST])
    try:
        manifest = Manifest.model_validate_json(files[MANIFEST])
    except ValidationError as error:
        return [f"{MANIFEST} cannot be read: {_first_cause(error)}"]
    result.run_id, result.files = manifest.run_id, len(manifest.files)
    faults = [f"{name} was added" for name in sorted(files.keys() - manifest.files.keys() - {MANIFEST})]
    for name, digest in manifest.files.items():
        if name not in files:
            faults.append(f"{name} is missing")
        elif sha256(files[name]) != digest:
            faults.append(f"{name} was changed")
    return faults


def _first_cause(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
