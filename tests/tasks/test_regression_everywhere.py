"""Every regressor on each kind of data, and under each part of a protocol."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes

import mvbench
from mvbench import Dataset, LearnerSpec, Views
from mvbench.registry.catalogue import Registry

pytestmark = pytest.mark.slow

X, Y = (each[:200] for each in load_diabetes(return_X_y=True))
X = X / X.std(axis=0)
BODY, BLOOD, ROWS = X[:, :4], X[:, 4:], np.arange(200)
WORDS = [f"{'heavy' if row[2] > 0 else 'light'} {'high' if row[8] > 0 else 'low'}" for row in X]
QUICK = {"sklearn": {"n_estimators": 10}, "mlp": {"epochs": 30, "learning_rate": 0.01}}
LEARNERS = [
    {"use": spec.name, "params": QUICK.get(spec.name, {})}
    for spec in Registry(task="regression").all(LearnerSpec)
]
DATA = {
    "groups": {"use": Dataset([BODY, BLOOD], Y, groups=ROWS // 4)},
    "absent": {"use": Dataset(Views([BODY, BLOOD], present=ROWS[:, None] % 6 != [0, 1]), Y)},
    "kernel": {"use": Dataset(Views([BODY, BLOOD @ BLOOD.T], kinds=["features", "kernel"]), Y)},
    "text": {
        "use": Dataset(Views([BODY, WORDS], kinds=["features", "text"]), Y),
        "views": ["tfidf"],
    },
}


def suite_of(data, learners, **protocol):
    protocol = {"split": {"use": "random", "params": {"train": 0.6, "repeats": 1}}} | protocol
    return {"task": "regression", "protocol": protocol, "datasets": [data], "learners": learners}


@pytest.mark.parametrize("kind", DATA)
def test_every_regressor_beats_the_mean(run_here, kind):
    results = run_here(suite_of(DATA[kind], LEARNERS, tune="holdout"))
    scores = results.scores.set_index("learner")
    assert scores.query("status != 'ok'").reason.to_dict() == {}
    assert scores.r2.drop("mean").min() > scores.r2["mean"] + 0.1


def test_conditions_sweeps_fills_and_pipelines_run(run_here):
    select = {"transformer": "sklearn.feature_selection.SelectKBest", "k": 2}
    learners = [
        {"use": "ridge", "sweep": {"ridge": [1, 1e5]}},
        {"use": "svm", "fill": "neighbors", "pipeline": [{"use": "transform", "params": select}]},
    ]
    conditions = ["missing-views", "noise", "conflict", "drop-view"]
    results = run_here(suite_of(DATA["groups"], learners, conditions=conditions))
    assert results.counts["ok"] == 3 and results.conditions.r2.notna().all()
    svm = results.conditions.query("learner == 'svm' and condition == 'conflict'")
    assert svm.r2.max() < results.scores.set_index("learner").r2["svm"]


def test_a_cluster_gives_the_scores_of_one_process(run_here, tmp_path):
    from dask.distributed import LocalCluster

    suite = suite_of(DATA["groups"], ["ridge", "kernel-stack"])
    with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
        there = mvbench.run(suite, tmp_path / "there", scheduler=cluster.scheduler_address)
    assert there.scores.r2.tolist() == pytest.approx(run_here(suite).scores.r2.tolist())
