import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal

from svmcore import SVC
from tests.support import KERNEL_ESTIMATORS, build, clouds, output_of, scores, zipf_rows

DATA = {
    "binary": clouds(3000, 9),
    "pairs": clouds(3000, 9, 5),
    "sparse": (sp.csr_array(zipf_rows(2000, 900, 20)), np.arange(2000) % 2),
}


@pytest.mark.parametrize("name", KERNEL_ESTIMATORS)
@pytest.mark.parametrize("data", DATA)
def test_any_thread_count_gives_the_same_bits(name, data):
    X, y = DATA[data]
    first, *others = (build(name, n_jobs=n, cache_size=4).fit(X, y) for n in (1, 2, 5))
    for model in others:
        assert_array_equal(model.intercept_, first.intercept_)
        assert_array_equal(scores(model, X), scores(first, X))


def test_fits_and_predictions_in_threads_match_those_made_alone():
    X, y = DATA["pairs"]
    shared = SVC().fit(X, y)

    def work(seed):
        model = SVC(probability=True, random_state=seed).fit(X[:900], y[:900])
        return (
            model.predict_proba(X) + shared.decision_function(X) + shared.predict(X)[:, np.newaxis]
        )

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(work, range(4)))
    assert_array_equal(together, [work(seed) for seed in range(4)])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_fit_after_its_parent_used_threads():
    code = """
        import os
        from svmcore import SVC
        from tests.support import clouds
        X, y = clouds(3000, 9)
        work = lambda: SVC(n_jobs=2).fit(X, y).decision_function(X).tolist()
        expected = work()
        if os.fork() == 0:
            os._exit(0 if work() == expected else 1)
        print(os.wait()[1])
    """
    assert output_of(code) == "0"
