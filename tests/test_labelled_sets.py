"""The parts that judge meaning stay above their floors. Which cases they get right is theirs to choose."""

import pytest

from benchmarks.labelled.judges import JUDGES
from benchmarks.labelled.runner import NAMES, LabelledSet

each_set = pytest.mark.parametrize("name", sorted({*NAMES, *JUDGES}))


@each_set
def test_every_rate_reaches_its_floor(name, other_languages):
    scores = LabelledSet.load(name).score(JUDGES[name])
    assert all(score.passed for score in scores), "\n".join(map(str, scores))


@each_set
def test_a_judge_that_always_gives_one_answer_misses_a_floor(name):
    cases = LabelledSet.load(name)
    labels = {repr(each.label): each.label for group in cases.groups for each in group.examples}
    for label in labels.values():
        assert not all(score.passed for score in cases.score(lambda answer=label, **_: answer))
