"""A real cluster on loopback, with two worker processes."""

import os
import time

import joblib
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from svmcore import SVC, SVRCV
from tests.support import clouds

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.filterwarnings("ignore::svmcore.GridEdgeWarning")

X, Y = clouds(600)
LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def split_scores(scoring=None):
    results = SVRCV(Cs=3, gammas=3, scoring=scoring, error_score="raise").fit(X, Y).cv_results_
    return [results[f"split{fold}_test_score"] for fold in range(5)]


def test_the_search_gives_the_local_result(client):
    with joblib.parallel_config(backend="dask"):
        remote = split_scores()
    assert_array_equal(remote, split_scores())


def test_the_search_spreads_over_the_workers_one_thread_each(client):
    def where(model, X, y):
        time.sleep(0.05)
        return os.getpid() if model.n_jobs == 1 else 0

    with joblib.parallel_config(backend="dask"):
        processes = {pid for scores in split_scores(where) for pid in scores}
    assert processes == set(client.run(os.getpid).values())


def test_prediction_over_a_dask_array(client):
    import dask.array

    model = SVC(n_jobs=1).fit(X, Y)
    blocks = dask.array.from_array(X, chunks=(100, -1))
    predicted = blocks.map_blocks(model.predict, drop_axis=1, dtype=model.classes_.dtype)
    assert_array_equal(predicted.compute(), model.predict(X))


def test_the_search_survives_a_worker_killed_midway(client, tmp_path):
    def score_or_die(model, X, y):
        if model.gamma > 0.3 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os._exit(1)
        return model.score(X, y)

    with joblib.parallel_config(backend="dask"):
        remote = split_scores(score_or_die)
    assert (tmp_path / "killed").exists()
    assert_array_equal(remote, split_scores())


def test_a_cluster_with_threads_to_spare_takes_each_fold_as_a_task():
    search = SVRCV(Cs=3, gammas=1, tol=1e-7)
    with (
        distributed.Client(
            n_workers=1, threads_per_worker=3, processes=False, protocol="tcp", **LOCAL
        ) as wide,
        joblib.parallel_config(backend="dask"),
    ):
        remote = search.fit(X, Y).cv_results_["mean_test_score"]
        [tasks] = wide.run(lambda dask_worker: dask_worker.state.executed_count).values()
    assert tasks >= 5
    assert_allclose(remote, search.fit(X, Y).cv_results_["mean_test_score"], atol=1e-6)
