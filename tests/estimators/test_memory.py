import gc
import os
import sys
import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp

from svmcore import SVC
from tests.support import KERNEL_ESTIMATORS, build, clouds, output_of, scores

MEGABYTE = 2**20


@pytest.fixture(autouse=True)
def traced():
    """All our working memory comes from NumPy, so tracemalloc sees it."""
    SVC().fit(*clouds(2000)).predict(clouds(2000)[0])  # Imports are not what is measured.
    tracemalloc.start()
    yield
    tracemalloc.stop()


def peak_of(call):
    tracemalloc.reset_peak()
    before = tracemalloc.get_traced_memory()[0]
    call()
    return tracemalloc.get_traced_memory()[1] - before


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_cache_is_one_budget_for_all_threads(n_classes):
    X, y = clouds(6000, 8, n_classes, apart=0)
    fits = (SVC(gamma=1, cache_size=size, n_jobs=4) for size in (1, 17))
    tiny, large = (peak_of(lambda model=model: model.fit(X, y)) for model in fits)
    assert 4 * MEGABYTE < large - tiny < 21 * MEGABYTE


def test_float32_input_gets_no_float64_copy():
    X, y = clouds(40_000, 200, apart=9)
    X = X.astype(np.float32)
    assert peak_of(lambda: SVC(cache_size=5).fit(X, y).predict(X)) < 1.6 * X.nbytes


@pytest.mark.parametrize("density", [1, 0.15])
def test_wide_rows_that_are_all_support_vectors_take_twice_the_input(density):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1000, 8000), np.float32) * (rng.random((1000, 8000)) < density)
    size = X.nbytes
    if density < 1:
        X = sp.csr_array(X, dtype=np.float64)
        size = X.data.nbytes + X.indices.nbytes
    model = SVC(cache_size=5, n_jobs=1)
    assert peak_of(lambda: model.fit(X, np.arange(1000) % 2)) < 2 * size + 25 * MEGABYTE
    assert len(model.support_) == 1000


def test_sparse_input_is_not_densified():
    X = sp.random_array((2000, 200_000), density=1e-4, format="csr", random_state=0)
    assert peak_of(lambda: SVC(cache_size=5).fit(X, np.arange(2000) % 2).predict(X)) < 30 * MEGABYTE


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", "CF")
def test_a_precomputed_matrix_is_not_copied(dtype, order):
    X, y = clouds(3000)
    K = np.asarray(X @ X.T, dtype, order)
    assert peak_of(lambda: SVC(kernel="precomputed", cache_size=2).fit(K, y)) < K.nbytes / 4


def test_predicting_a_million_rows_needs_little_beyond_the_output():
    model = SVC().fit(*clouds(100, n_classes=4))
    X = np.zeros((10**6, 4))
    assert peak_of(lambda: model.predict(X)) < 25 * MEGABYTE


def test_a_thousand_fits_leak_nothing():
    X, y = clouds(200, n_classes=3)

    def held_after(n_rounds):
        for _ in range(n_rounds):
            for name in KERNEL_ESTIMATORS:
                scores(build(name).fit(X, y), X)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    before = held_after(10)
    assert held_after(200) - before < 50_000


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer needs the address space")
def test_a_memory_cap_gives_a_memory_error_and_the_process_lives_on():
    code = """
        import resource
        from svmcore import SVC
        from tests.support import clouds
        X, y = clouds(20_000, 8, apart=0)
        model = SVC(gamma=2, cache_size=2000, n_jobs=2).fit(X[:2000], y[:2000])
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 100 * 2**20, -1))
        try:
            model.fit(X, y)
        except MemoryError:
            print(model.shape_fit_, len(model.predict(X[:5])))
    """
    assert output_of(code) == "(2000, 8) 5"
