"""A source that cannot be read for a night is no change in the answer."""

from uuid import uuid4

import pytest

from ledger.records.changes import Recheck
from ledger.records.sources import Source
from tests.answers.folder import ask
from worker.pipeline.compare.comparison import compare
from worker.tasks.stages.compare import side_of

RENT = "What is the monthly rent for the Kiln Lane workshop?"
LEASE = "# Kiln Lane lease\n\n{}The monthly rent for the Kiln Lane workshop is {} euros.\n"
FILES = {
    "replaced": {"a.md": LEASE.format("Dated 4 May 2022\n\n", 810), "b.md": LEASE.format("Dated 9 June 2025\n\n", 940)},
    "disputed": {"a.md": LEASE.format("", 810), "b.md": LEASE.format("", 940)},
    "alone": {"a.md": "# Kiln Lane\n\nThe Kiln Lane workshop has a forge.", "b.md": LEASE.format("", 940)},
}


class Nights:
    def __init__(self, files):
        self.last, self.snapshots = None, {}
        self.run(files)

    def run(self, files, unreadable="", gone="", state=None):
        """The changes in the answer since the night before. `state` stands for a language model's verdict."""
        asked = ask(RENT, {path: text for path, text in files.items() if path not in (unreadable, gone)})
        earlier, later = self.last, asked.dossier
        later.run_id, self.last, self.snapshots = uuid4().hex, later, self.snapshots | asked.snapshots
        later.analysis.parts[0].state = state or later.analysis.parts[0].state
        if not earlier:
            return []
        missed = [Source(id=0, url=path, local=True, absent=path == gone) for path in (unreadable, gone) if path]
        later.recheck = Recheck(baseline=earlier.run_id, revisited=missed)
        changes, later.recheck.watch = compare(side_of(earlier), side_of(later), later.plan, lambda _: self.snapshots)
        return [(each.old_state, each.new_state, each.new) for each in changes.answers]


@pytest.mark.parametrize("files", FILES.values(), ids=FILES)
def test_neither_its_going_nor_its_coming_back_is_told(files):
    nights = Nights(files)
    assert nights.run(files, unreadable="b.md") == []
    assert nights.run(files) == []


def test_an_answer_that_is_only_partly_given_without_it_has_not_changed():
    files = FILES["replaced"] | {"a.md": LEASE.format("", 940) + "\nIt is paid in advance."}
    assert Nights(files).run(files, unreadable="b.md", state="partly") == []


def test_a_source_that_is_gone_changes_the_answer():
    files = FILES["replaced"]
    assert Nights(files).run(files, gone="b.md") == [("answered", "answered", ["810 euros"])]


def test_a_new_value_is_told_though_the_source_of_the_old_one_is_away():
    files, rider = FILES["replaced"], {"c.md": LEASE.format("Dated 2 March 2026\n\n", 990)}
    assert Nights(files).run(files | rider, unreadable="b.md") == [("answered", "answered", ["990 euros"])]


def test_a_source_that_comes_back_with_another_value_changes_the_answer():
    nights = Nights(files := FILES["alone"])
    nights.run(files, unreadable="b.md")
    assert nights.run(files | {"b.md": LEASE.format("", 990)}) == [("not_found", "answered", ["990 euros"])]
