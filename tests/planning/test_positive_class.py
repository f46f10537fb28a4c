import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from mvbench import Dataset, InputError
from mvbench.report.figures.predictions import plan_prediction_figures


def suite(**positives):
    y = np.where(np.arange(120) % 4 == 0, "IBD", "control")
    X = np.random.default_rng(0).normal(size=(120, 3)) + 0.7 * (y == "IBD")[:, None]
    return {
        "protocol": {
            "split": {"use": "random", "params": {"repeats": 1}},
            "tune": "none",
            "metrics": ["average-precision"],
        },
        "datasets": [
            {"use": Dataset([X], y), "name": name, "positive": positive}
            for name, positive in positives.items()
        ],
        "learners": ["logistic"],
    }


@pytest.mark.parametrize("first", [["average-precision"], ["accuracy"]])
def test_each_data_set_is_scored_for_its_own_positive_class(run_here, first):
    written = suite(named="IBD", default=None)
    run_here(written | {"protocol": written["protocol"] | {"metrics": first}})
    results = run_here(written)
    scores = results.scores.set_index("dataset")["average-precision"]
    for name, positive in [("named", "IBD"), ("default", "control")]:
        rows = results.predictions(name)
        expected = average_precision_score(rows.label == positive, rows[f"p:{positive}"])
        assert scores[name] == pytest.approx(expected)
    report = (results.folder / "report.md").read_text(encoding="utf-8")
    assert "is that of the class 'IBD' on named and 'control' on default." in report
    [plan] = plan_prediction_figures(results)
    titles = [panel.title for panel in plan.chart.panels]
    assert titles == ["named, class IBD", "default, class control"]


def test_a_positive_class_that_the_data_lacks_is_refused(run_here):
    with pytest.raises(InputError, match=r"positive: there is no class 'ibd'. Did you mean 'IBD'"):
        run_here(suite(named="ibd"))


def test_so_is_a_metrics_own(run_here):
    written = suite(named=None)
    written["protocol"]["metrics"] = [{"use": "specificity", "params": {"positive": "ibd"}}]
    with pytest.raises(InputError, match=r"metrics\[0\].params.positive: there is no class 'ibd'"):
        run_here(written)
