"""Who may read the files that Nightdesk writes. A report is for others too; its sources' text is not."""

OWNER_ONLY, BY_UMASK = 0o600, 0o666
_QUOTES_ONLY = {"final.md", "final.json", "brief.md", "changes.md", "follow-ups.md", "plan.json", "plan.md"}
_SURROUNDINGS = {"final.html", "provenance.md"}
"""They show the text around quotes, and queries made from it. On the web, that is public already."""


def mode_of(name: str, *, has_documents: bool) -> int:
    """For a file of a report folder. One that is not known to be safe is private."""
    return BY_UMASK if name in _QUOTES_ONLY or (name in _SURROUNDINGS and not has_documents) else OWNER_ONLY
