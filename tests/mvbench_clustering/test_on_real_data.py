"""Scores that separate, plain implementations reached, and the marks that a run gives."""

import numpy as np
import pytest
from scipy.stats import zscore
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import mvbench
from mvbench.learning import matched_rows
from mvbench_clustering import mvbench_learners

pytestmark = pytest.mark.usefixtures("real_data")


def scores(name, views, labels, **params):
    """ACC, NMI and ARI, as percentages."""
    k = len(np.unique(labels))
    model = mvbench.make_learner(name, task="clustering", n_clusters=k, random_state=0, **params)
    clusters = model.fit_predict(views)
    nmi, ari = normalized_mutual_info_score(labels, clusters), adjusted_rand_score(labels, clusters)
    return 100 * np.array([matched_rows(labels, clusters).mean(), nmi, ari])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("spectral", [74.8, 68.6, 60.7]),
        ("mean-graph", [71.9, 66.4, 57.3]),
        ("mean-kernel", [71.7, 61.1, 53.5]),
        ("coreg-spectral", [78.3, 66.9, 61.2]),
        ("cotrain-spectral", [73.6, 67.3, 60.1]),
        ("awp", [74.3, 70.0, 61.8]),
        ("gmc", [72.4, 69.0, 54.9]),
        ("snf", [75.4, 69.8, 61.6]),
        ("simple-mkkm", [78.8, 68.0, 62.2]),
        ("lmvsc", [70.9, 63.0, 50.1]),
        pytest.param("etlmsc", [69.4, 59.5, 50.3], marks=pytest.mark.slow),
        ("ee-imvc", [76.6, 68.3, 61.9]),
    ],
)
def test_the_scores_on_msrc(name, expected):
    data = mvbench.load_dataset("msrc")
    order = np.random.default_rng(0).permutation(len(data))
    assert scores(name, data.views[order], data.labels[order]) == pytest.approx(expected, abs=3)


@pytest.mark.parametrize(
    ("dataset", "expected"),
    [
        ("3sources", [69.23, 62.16, 44.31]),
        pytest.param("leaves", [82.38, 92.92, 49.74], marks=pytest.mark.slow),
    ],
)
def test_gmc_with_the_authors_standardised_rows(dataset, expected):
    data = mvbench.load_dataset(dataset)
    views = [zscore(A, axis=1, ddof=1) for A in data.views.densified().arrays]
    assert scores("gmc", views, data.labels, scale="none") == pytest.approx(expected, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    "views", [[], [{"use": "missing-views", "params": {"per": "row", "rate": 0.5}}]], ids=len
)
def test_a_run_marks_etlmsc_alone_for_the_order_of_the_rows(compute, views):
    names = [spec.name for spec in mvbench_learners()]
    suite = {
        "task": "clustering",
        "datasets": [{"use": "msrc", "sample": 105, "views": views}],
        "learners": names,
        "protocol": {"split": {"use": "subsample", "params": {"repeats": 1}}},
    }
    cells = compute(suite)
    assert {outcome.status for _, outcome, _ in cells} == {"ok"}
    assert {cell.learner for cell, outcome, _ in cells if outcome.order_dependent} == {"etlmsc"}
