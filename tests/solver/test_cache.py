import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from svmcore._kernels.precomputed import PrecomputedKernel
from svmcore._runtime.team import Team
from svmcore._solver.cache import KernelCache, block_bytes


def symmetric(size):
    values = np.random.default_rng(0).integers(0, 1000, (size, size)).astype(np.float32)
    return values + values.T


@pytest.mark.parametrize("itemsize", [4, 8])
def test_the_block_stays_right_as_rows_come_and_go(itemsize):
    K, rng = symmetric(900), np.random.default_rng(1)
    kernel = PrecomputedKernel(K, itemsize)
    with Team(2) as team:
        cache = KernelCache(len(K), 2**30, team)
        for size in [3, 40, 65, 64, 300, 17, 700, 701, 900, 1, 333]:
            rows = rng.permutation(len(K))[:size].tolist()
            assert_array_equal(cache.hold(kernel, rows), K[np.ix_(rows, rows)])


def test_entries_survive_each_widening_on_several_threads():
    K = symmetric(2600)
    with Team(3) as team:
        kernel, cache = PrecomputedKernel(K, 4), KernelCache(len(K), 2**30, team)
        for size in [100, 600, 1000, 1700, 2580, 2600]:
            assert_array_equal(cache.hold(kernel, range(size)), K[:size, :size])


def test_entries_that_stay_are_not_computed_again():
    kernel, cache = PrecomputedKernel(symmetric(200), 4), KernelCache(200, 2**20, Team())
    cache.hold(kernel, list(range(100)))
    assert (cache.n_computed, cache.n_reused) == (100 * 101 // 2, 0)
    cache.hold(kernel, list(range(10, 110)))
    assert cache.n_reused == 90 * 91 // 2
    assert cache.n_computed + cache.n_reused == 100 * 101


@pytest.mark.parametrize("itemsize", [4, 8])
@pytest.mark.parametrize("budget", [2**16, 10**6, 200 * 2**20])
def test_the_capacity_fills_the_budget_and_no_more(itemsize, budget):
    cache = KernelCache(10**6, budget, Team())
    cache.hold(PrecomputedKernel(symmetric(2), itemsize), [0])
    assert (
        block_bytes(cache.capacity, itemsize) <= budget < block_bytes(cache.capacity + 64, itemsize)
    )


def test_memory_is_taken_only_as_it_is_used():
    kernel = PrecomputedKernel(symmetric(100), 4)
    tracemalloc.start()
    KernelCache(50_000, 2**40, Team()).hold(kernel, list(range(100)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2**20
