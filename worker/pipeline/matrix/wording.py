"""A cell as a question for the models that read, and as a claim for the one that judges."""

import re
from dataclasses import dataclass

from queue_specs.matrix import Column
from worker.language.detection import question_language
from worker.pipeline.matrix.subjects import Subject

_ROW = re.compile(r"\{\w*\}")
_STANDS_FOR_IT = re.compile(r"\b(?:(its|their|his|her)|it|they|he|she)\b", re.I)
_YES_OR_NO = re.compile(r"(?i)(is|are|was|were|does|do|did|has|have|had|can|will|must|may) (.+)")


@dataclass(frozen=True)
class Wording:
    name: str
    column: Column
    language: str

    @classmethod
    def of(cls, subject: Subject, column: Column, language: str) -> "Wording":
        return cls(subject.name, column, question_language(column.question) if column.question else language)

    @property
    def topic(self) -> str:
        """The heading as it would stand in a sentence."""
        words = self.column.name.rstrip("?: ").split()
        return " ".join(word.lower() if word.istitle() and self.language == "en" else word for word in words)

    @property
    def question(self) -> str:
        if not (asked := self._asked):
            return (
                f"What is the {self.topic} of {self.name}?" if self.language == "en" else f"{self.name}: {self.topic}?"
            )
        return asked if self.name in asked else f"{self.name}: {asked}"

    def claims(self, value: str) -> list[str]:
        """The value stands if one of them is borne out."""
        if self._asked:
            plain = [] if self.column.name.endswith("?") else [self.stating(self.topic, value)]
            return [f"{self.question} {value}.", *plain]
        return [self.stating(self.topic, value)]

    def stating(self, label: str, value: str) -> str:
        return f"The {label} of {self.name} is {value}." if self.language == "en" else f"{self.name}, {label}: {value}."

    def restatements(self, value: str) -> tuple[str, str] | None:
        """The claim turned round, and the claim without its subject. None if the column has its own question."""
        if self._asked or self.language != "en":
            return None
        return f"{value} is the {self.topic} of {self.name}.", f"The {self.topic} is {value}."

    def yes_and_no(self) -> list[tuple[str, str]]:
        """Pairs of an assertion and its denial."""
        if self.language != "en":
            return [(f"{self.question} Yes.", f"{self.question} No.")]
        if not (found := _YES_OR_NO.fullmatch(self._asked.rstrip("? "))):
            return [
                (f"{self.name} has {self.topic}.", f"{self.name} does not have {self.topic}."),
                (f"{self.name} is {self.topic}.", f"{self.name} is not {self.topic}."),
            ]
        verb, rest = found[1].lower(), found[2]
        if rest.startswith(f"{self.name} "):
            rest = rest.removeprefix(f"{self.name} ")
            return [(f"{self.name} {verb} {rest}.", f"{self.name} {verb} not {rest}.")]
        # Where the question's own subject ends is not known, but the judge needs no exact word order.
        *head, last = rest.split()
        opening = f"For {self.name}, {' '.join(head)} {verb}"
        return [(f"{opening} {last}.", f"{opening} not {last}.")]

    @property
    def _asked(self) -> str:
        asked = self.column.question or self.column.name * self.column.name.endswith("?")
        if _ROW.search(asked):
            return _ROW.sub(lambda _: self.name, asked)
        if self.language != "en":
            return asked
        return _STANDS_FOR_IT.sub(lambda found: self.name + "'s" * bool(found[1]), asked, count=1)
