import json

import pandas as pd
import pytest


@pytest.fixture
def suite(toys):
    return lambda *learners, dataset="blobs": {
        "plugins": [toys],
        "protocol": {"split": {"use": "random", "params": {"repeats": 3}}, "tune": "none"},
        "datasets": [dataset],
        "learners": list(learners),
    }


def means(results):
    return results.scores.groupby("learner", sort=False)["accuracy"].mean().to_dict()


def test_a_sweep_is_its_learners_written_out(run_here, suite):
    swept = run_here(suite({"use": "knn", "sweep": {"k": [1, 9]}}))
    by_hand = [{"use": "knn", "name": f"knn[k={k}]", "params": {"k": k}} for k in (1, 9)]
    expected = means(run_here(suite(*by_hand), "by-hand"))
    assert means(swept) == expected
    assert swept.sweeps["mean"].tolist() == pytest.approx(list(expected.values()))
    assert len(set(expected.values())) == 2


def test_an_ablation_names_the_views_and_stays_out_of_the_main_tests(run_here, suite):
    swept = run_here(suite({"use": "knn", "sweep": {"views": "each"}}, "wrapper"))
    by_hand = [{"use": "knn", "name": view, "views": [view]} for view in "ab"]
    for view, mean in means(run_here(suite(*by_hand), "by-hand")).items():
        assert swept.sweeps.set_index("level").loc[view, "mean"] == pytest.approx(mean)
    assert {*swept.tests.a, *swept.tests.b} == {"knn", "wrapper"}


def test_variants_of_one_data_set_are_not_ranked_as_several(run_here, suite):
    dataset = {"use": "blobs", "views": [{"use": "missing-views", "sweep": {"rate": [0.1, 0.4]}}]}
    results = run_here(suite("knn", "wrapper", dataset=dataset))
    assert results.scores["dataset"].nunique() == 2
    assert pd.unique(results.sweeps["level"]).tolist() == [0.1, 0.4]
    assert results.ranks.empty


@pytest.mark.parametrize(
    ("conditions", "learner", "line", "words"),
    [
        ("[{use: missing-views, sweep: {rate: [0.2, 0.9]}}]", "knn", 3, "no view"),
        ("[{use: noise, sweep: {sigmma: [1]}}]", "knn", 3, "sigma"),
        ("[]", "{use: knn, sweep: {kk: [1, 3]}}", 6, "'kk'"),
        ("[]", "{use: svm, grid: {c: {log-uniform: [0.1, 10]}}}", 6, "search: random"),
    ],
)
def test_a_dry_run_names_the_line_of_a_mistake(cli, write, toys, conditions, learner, line, words):
    text = f"""
        plugins: [{json.dumps(toys)}]
        protocol:
          conditions: {conditions}
        datasets: [blobs]
        learners:
          - {learner}
        """
    ended = cli("run", write("suite.yaml", text).name, "--dry-run")
    assert ended.status == 2
    assert f"suite.yaml:{line}" in ended.err
    assert words in ended.err
