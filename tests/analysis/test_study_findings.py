import itertools

import numpy as np
import pytest

from mvbench import records
from mvbench.analysis.results import Results
from mvbench.records import Audit
from mvbench.store.database import Store


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, rng, rows = tmp_path_factory.mktemp("run"), np.random.default_rng(0), np.arange(200)
    leaky = records.DatasetRecord("z", "z", audit=Audit(("column 0",), (), 0.5, 0))
    errors = {"poor": 0.5, "good": 0.1}
    study = records.Study(
        "study",
        {},
        {},
        (records.DatasetRecord("x", "x"), records.DatasetRecord("y", "y"), leaky),
        tuple(records.LearnerRecord(name, name) for name in errors),
        (records.MetricRecord("error", higher_is_better=False),),
        tests=("wilcoxon", "mcnemar"),
    )
    grid = itertools.product("xyz", errors, ["0.5"], range(4))
    cells = [records.Cell(*place, 200, 200, str(place)) for place in grid]
    trials = tuple(records.Trial({"c": c}, 1 / c) for c in (1, 10, 100))
    with Store(folder, create=True) as store:
        store.begin(study, cells)
        for cell in cells:
            wrong = rng.random(200) < errors[cell.learner]
            outcome = records.Outcome(
                "ok", "", {"error": wrong.mean()}, {"c": 100}, trials, fit_seconds=cell.split
            )
            store.put(
                cell.key,
                outcome,
                records.Predictions(
                    rows, rows, rows, {"labels": rows, "predicted": rows}, rows, {"error": wrong}
                ),
            )
    return Results.read(folder)


def test_the_best_has_the_least_error(results):
    [setting] = results.findings.datasets[0].settings
    assert (setting.best, setting.tied) == ("good", frozenset())
    assert setting.fit_seconds == {"poor": 1.5, "good": 1.5}


def test_the_frames_hold_the_further_tests_and_the_ranking(results):
    assert list(results.tests.test) == ["two-way", "wilcoxon", "mcnemar"] * 3
    ranks = results.ranks[["learner", "mean_rank", "datasets"]]
    assert ranks.to_numpy().tolist() == [["good", 1, 2], ["poor", 2, 2]]
    assert results.across[["a", "wins", "p"]].to_numpy().tolist() == [["good", 2, 0.5]]


def test_alerts_give_the_leak_first_and_one_line_for_all_grids(results):
    leak, grids = results.findings.alerts
    assert leak.startswith("Label leak in z")
    assert "edge of the grid for poor c, good c." in grids


def test_results_show_as_text_and_in_a_notebook(results):
    assert "24 ok" in repr(results)
    assert "good" in repr(results)
    assert "<table" in results._repr_html_()
