import threading
import time

import numpy as np
import pytest

from svmcore._runtime.finite import all_finite
from svmcore._runtime.gather import gathered
from svmcore._runtime.monitor import Monitor
from svmcore._runtime.team import Team


def test_map_keeps_the_order_and_leaves_no_threads():
    before = threading.active_count()
    with Team(3) as team:
        assert team.map(lambda item, _: item * item, range(50)) == [i * i for i in range(50)]
    assert threading.active_count() == before


def test_map_runs_side_by_side_and_shares_out_the_threads():
    meeting = threading.Barrier(2, timeout=30)

    def meet(_, lane):
        size = lane.size
        meeting.wait()
        return size

    with Team(5) as team:
        assert sorted(team.map(meet, range(2), at_once=2)) == [2, 3]


def test_the_last_call_of_a_map_inherits_the_idle_threads():
    def outlast(item, lane):
        deadline = time.monotonic() + 30
        while item == 0 and lane.size < 4 and time.monotonic() < deadline:
            time.sleep(0.001)
        return lane.size

    with Team(4) as team:
        assert team.map(outlast, range(6))[0] == 4


def test_a_failure_reaches_the_caller_and_stops_the_other_threads():
    def work(item, lane):
        if item == 1:
            raise KeyError("mine")
        while True:
            lane.monitor.check()

    with Team(2) as team, pytest.raises(KeyError, match="mine"):
        team.map(work, range(2))


def test_monitor_knows_its_deadline():
    brief, unlimited = Monitor(max_time=1e-3), Monitor()
    time.sleep(0.01)
    assert brief.out_of_time()
    assert not unlimited.out_of_time()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("view", [np.s_[:, :], np.s_[::-2, :], np.s_[:, ::3]])
@pytest.mark.parametrize("order", "CF")
def test_one_bad_value_is_found_in_any_layout(dtype, view, order):
    array = np.full((3001, 1003), np.finfo(dtype).max, dtype, order)[view]
    with Team(2) as team:
        assert all_finite(array, team)
        for place, value in ((0, 0), np.nan), ((-1, -1), np.inf), ((777, 101), -np.inf):
            array[place] = value
            assert not all_finite(array, team)
            array[place] = 0


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("view", [np.s_[:, :], np.s_[::-2, ::3]])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("count", [0, 1, 5000])
def test_rows_are_gathered_as_float64_from_any_layout(dtype, view, order, count):
    rng = np.random.default_rng(0)
    array = np.array(rng.random((400, 1003)), dtype, order=order)[view]
    rows = rng.integers(0, len(array), count, np.intp)
    with Team(2) as team:
        np.testing.assert_array_equal(
            gathered(array, rows, team), array[rows].astype(np.float64), strict=True
        )
