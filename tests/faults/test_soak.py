import pytest

from benchmarks.night import night


@pytest.mark.opt_in
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_long_night_of_kills_and_bad_pages_ends_every_plan_once(seed):
    figures = night(*f"--plans 40 --scope comprehensive --cycles 2 --trouble 0.1 --kills 10 --seed {seed}".split())
    assert figures["kills"] >= 6
    assert (figures["exit_code"], figures["complete"]) == (0, 40)
    assert (figures["delivered_twice"], figures["left_running"]) == (0, 0)


def test_the_same_plans_again_make_no_paid_call():
    figures = night(*"--plans 3 --scope comprehensive --cycles 2 --delay 0 --model-delay 0 --again".split())
    assert figures["paid_calls"] > 0
    assert figures["paid_twice"] == 0
    assert (figures["again"]["complete"], figures["again"]["paid_calls"]) == (3, 0)
