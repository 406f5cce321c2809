"""Edits to pages, with what each should give. `python -m tests.changes.edits` prints the score and the misses."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tests.changes.runs import counts, edited


class Edit(NamedTuple):
    name: str
    old: str
    new: str
    expected: dict

    def found(self):
        """Every sentence of both versions is cited, so a false alarm anywhere on the page counts."""
        return counts(edited(self.old, self.new))


def edits(file):
    for part in Path(__file__).with_name(file).read_text(encoding="utf-8").split("\n==== ")[1:]:
        page, lines = part.partition("\n")[2].split("\n----\n")
        for line in filter(None, lines.split("\n")):
            label, _, replacements = line.partition(": ")
            new = page
            for replacement in replacements.replace("\\n", "\n").split(" && "):
                before, after = re.split(r" => ?", replacement)
                assert before in new, line
                new = new.replace(before, after, 1)
            yield Edit(line, page, new, dict(Counter(label.split()) - Counter(["nothing"])))


if __name__ == "__main__":
    for file in sorted(Path(__file__).parent.glob("edits*.txt")):
        right, total = Counter(), Counter()
        for edit in edits(file.name):
            kind = next(iter(edit.expected), "nothing")
            total[kind] += 1
            if (found := edit.found()) == edit.expected:
                right[kind] += 1
            else:
                print(f"  {edit.name} gave {found}")
        print(f"{file.name}: {right.total()} of {total.total()};", *(f"{k} {right[k]}/{n}" for k, n in total.items()))
