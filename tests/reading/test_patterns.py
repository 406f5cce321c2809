import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("ledger", "nightdesk", "queue_specs", "scheduler", "worker")
POSSESSIVE_GROUP = re.compile(r"(?<![\\(])\)(?:[*+?]|\{[\d,]+\})\+")


def test_no_group_is_repeated_possessively():
    """Debian 12's Python, 3.11.2, matches `(?:ab)*+` wrongly. `(?>(?:ab)*)` means the same, and works there."""
    found = [
        f"{path.relative_to(ROOT)}: {line.strip()}"
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.py")
        for line in path.read_text(encoding="utf-8").splitlines()
        if POSSESSIVE_GROUP.search(line)
    ]
    assert found == []
