"""The manual agrees with the code, keeps every released name, and has no broken link."""

import re

import pytest

import nightdesk
from nightdesk import stages
from tests.history.test_sql import VIEWS
from tests.manual.pages import DOCS, PAGES, ROOT, prose
from tests.manual.reference import generated_files
from tests.releases.documented import documented, manual
from tests.releases.test_releases import each_release

REFERENCE = DOCS / "reference"
CHANGELOG = ROOT / "CHANGELOG.md"


def test_the_generated_reference_is_up_to_date():
    for path, text in generated_files().items():
        assert path.read_text() == text, "Run `python -m tests.manual.reference`"


def test_the_reference_lists_the_public_python_names_and_the_views():
    listed = re.findall(r"^\| `(\w+)` \|", prose(REFERENCE / "python.md"), re.MULTILINE)
    assert sorted(listed) == sorted(nightdesk.__all__ + stages.__all__)
    views = re.findall(r"^\| `(\w+)` \|.*\| `([\w ]+)` \|$", prose(REFERENCE / "sql.md"), re.MULTILINE)
    assert dict(views) == VIEWS


@each_release
def test_every_released_name_is_in_the_manual_or_has_an_upgrade_step(release):
    upgrading = CHANGELOG.read_text()
    promised = set((release / "interface.txt").read_text().splitlines())
    missing = sorted(promised - documented(promised, manual()))
    assert [each for each in missing if f"`{each.split()[-1]}`" not in upgrading] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, CHANGELOG], ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_links_to_every_page():
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in prose(PAGES[0])] == []
