"""Read a labelled set, and score a judge on it."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("sets")
NAMES = sorted(path.stem for path in FOLDER.glob("*.toml"))
Judge = Callable[..., object]
"""Takes a case's fields by name, and should return its label."""


@dataclass(frozen=True)
class Example:
    fields: dict[str, Any]
    label: object


@dataclass(frozen=True)
class Group:
    """Cases on which a judge can make one kind of error."""

    name: str
    floor: float
    examples: list[Example]


@dataclass(frozen=True)
class Score:
    group: Group
    misses: list[tuple[Example, object]]
    """Each with the answer that was given."""

    @property
    def right(self) -> int:
        return len(self.group.examples) - len(self.misses)

    @property
    def rate(self) -> float:
        return self.right / len(self.group.examples)

    @property
    def passed(self) -> bool:
        return self.rate >= self.group.floor

    def __str__(self) -> str:
        group, verdict = self.group, "" if self.passed else ", NOT REACHED"
        lines = [
            f"  {group.name}: {self.right} of {len(group.examples)}, {self.rate:.0%} (floor {group.floor:.0%}{verdict})"
        ]
        lines += [f"    {each.fields} gave {answer!r}, not {each.label!r}" for each, answer in self.misses]
        return "\n".join(lines)


@dataclass(frozen=True)
class LabelledSet:
    groups: list[Group]
    shared: dict[str, Any]
    """The file's other tables, such as pages that many cases name. The judge gets them with each case."""

    @classmethod
    def load(cls, name: str) -> "LabelledSet":
        """A field or label that stands beside a group's `floor` holds for all of its cases."""
        tables = tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
        groups = []
        for group, usual in tables.pop("groups").items():
            floor, cases = usual.pop("floor"), usual.pop("cases")
            filled = [usual | case for case in cases]
            groups.append(Group(group, floor, [Example(case, case.pop("label")) for case in filled]))
        return cls(groups, tables)

    def score(self, judge: Judge) -> list[Score]:
        scores = []
        for group in self.groups:
            answers = [(each, judge(**self.shared, **each.fields)) for each in group.examples]
            scores.append(Score(group, [(each, answer) for each, answer in answers if answer != each.label]))
        return scores
