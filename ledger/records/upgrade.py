"""Bring a stored dossier to today's shape. No other code knows an older one.

To change the shape of a record that a dossier holds, add a step to `_STEPS` and raise `VERSION`. A step spells out
the old names and wordings itself, since the code that wrote them moves on.
"""

import re
from collections.abc import Callable
from typing import Any

VERSION = 3
"""Release 0.1.0 stored none, which counts as 1."""
Stored = dict[str, Any]


def upgrade(stored: object) -> object:
    """Changes parsed JSON in place. What is no JSON object is left for validation to judge."""
    if not isinstance(stored, dict):
        return stored
    version = stored.get("version", 1)
    if version not in range(1, VERSION + 1):
        raise ValueError(
            f"it has version {version!r}, but this Nightdesk knows only up to {VERSION}; upgrade Nightdesk"
        )
    try:
        for step in _STEPS[version - 1 :]:
            step(stored)
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"it is damaged ({error!r})") from None
    stored["version"] = VERSION
    return stored


def _facts_into_fields(dossier: Stored) -> None:
    """Version 1 kept these only in sentences for people."""
    for finding in dossier.get("analysis", {}).get("findings", []):
        if (check := finding.get("checks", {}).get("refetch")) and check["result"] != "skipped":
            finding["refetch_result"] = check["reason"].partition(": ")[0]

    for source in (dossier.get("follow_up") or {}).get("revisited", []):
        source["absent"] = source.get("reason") == "the file is no longer among the plan's documents"

    topics = dossier["warning_topics"] = {}
    for warning in dossier.get("warnings", []):
        if warning.startswith(("The plan requires a source of type ", "No page could be read.")):
            topics[warning] = "sources"
        elif warning.endswith("statistics asked for could be verified."):
            topics[warning] = "statistics"

    notes, documents, unlisted = [], [], []
    for note in dossier.get("skipped", []):
        path, colon, cause = note.partition(": ")
        if more := re.fullmatch(r"([\d,]+) more documents were skipped", note):
            unlisted.append(int(more[1].replace(",", "")))
        elif not colon or path.startswith(("Files of kinds that", "The plan's urls", "Search results outside the")):
            notes.append(note)
        else:
            documents.append({"name": path, "cause": cause})
    dossier["skipped"] = notes
    if documents:
        count = len(documents) + sum(unlisted)
        group = {"extent": "not_read", "kind": "unavailable", "cause": "could not be opened or read", "count": count}
        group |= {"remedy": "see provenance.md for each cause", "items": documents, "unlisted": sum(unlisted)}
        dossier["unread_documents"] = {"scan": {"groups": [group], "counts": {"not_read": count}}}


def _name_the_recheck(dossier: Stored) -> None:
    """Up to version 2, a standing question's later run was called a follow-up."""
    dossier["recheck"] = dossier.pop("follow_up", None)


_STEPS: list[Callable[[Stored], None]] = [_facts_into_fields, _name_the_recheck]
