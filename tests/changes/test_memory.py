from types import SimpleNamespace

import pytest

from worker.pipeline.verify.model import Verdicts, judge

A, B, C = ((f"Claim {name}", f"Quote {name}", False) for name in "abc")


class Notes:
    def __init__(self):
        self.run, self.kept = "first", {}

    def recall(self, keys):
        return {key: self.kept[key] for key in keys if key in self.kept}

    def keep(self, values):
        self.kept = values | self.kept


class ParkedError(Exception):
    pass


class Judge:
    name = "mock"

    def __init__(self, verdict=None):
        self.verdict, self.asked = verdict, []

    def ask(self, prompt):
        self.asked.append(prompt.items)
        if not self.verdict:
            raise ParkedError
        shown = range(len(prompt.items))
        verdicts = Verdicts(verdicts=[{"pair": at + 1, "verdict": self.verdict} for at in shown])
        return SimpleNamespace(value=verdicts, shown=shown)


def test_a_unit_that_wakes_asks_what_it_asked_before_whatever_its_sibling_has_learnt():
    memory, model = Notes(), Judge()
    with pytest.raises(ParkedError):
        judge(model, "verification", [A, B], memory)
    judge(Judge("unsupported"), "verification", [B, C], memory)
    model.verdict = "supported"
    woken = judge(model, "verification", [A, B], memory)
    assert model.asked[0] == model.asked[1]
    assert [each.verdict for each in woken] == ["supported", "unsupported"]

    assert judge(model, "review", [A, B], memory) == woken
    memory.run = "second"
    assert judge(model, "verification", [A, B], memory) == woken
    assert len(model.asked) == 2
