import itertools

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from mvbench.analysis.uncertainty import histograms, rejection
from mvbench.records import Predictions
from mvbench.report.figures import plan_prediction_figures
from mvbench.report.figures.drawing import drawn


def test_rejection_is_the_mean_over_the_orders_of_tied_rows():
    uncertainty = np.array([0, 0, 0, 1, 1, 2, 2, 2, 3, 4], float)
    right, rows = np.array([1, 1, 0, 1, 0, 0, 1, 1, 0, 1]), np.arange(10)
    arrays = {"labels": np.ones(10, int), "predicted": right, "uncertainty": uncertainty}
    points = rejection({0: Predictions(rows, rows, rows, arrays, np.arange(2))})
    ties = [itertools.permutations(right[uncertainty == u]) for u in range(5)]
    orders = np.array([np.concatenate(each) for each in itertools.product(*ties)])
    expected = [orders[:, : 10 - rejected].mean() for rejected in range(10)]
    found = np.interp(np.arange(10) / 10, points.x, points.y)
    assert found == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize(
    ("values", "is_logarithmic"),
    [
        (np.linspace(0, 1, 99), False),
        (np.r_[0, np.geomspace(1e-9, 1, 99)], True),
        ([0.5] * 3, False),
    ],
)
def test_a_histogram_loses_no_row(values, is_logarithmic):
    found = histograms([np.array(values), np.array(values[:2])])
    assert found.is_logarithmic == is_logarithmic
    assert [each.sum() for each in found.shares] == pytest.approx([100, 100])
    assert (np.diff(found.edges) > 0).all()


@pytest.fixture
def plans_of(run_here):
    def build(*figures):
        suite = {
            "protocol": {
                "split": {"use": "kfold", "params": {"folds": 2}},
                "metrics": ["accuracy", "error-auroc", "macro-f1"],
                "conditions": [{"use": "noise", "sweep": {"sigma": [1, 2]}}],
            },
            "datasets": [{"use": "mfeat", "sample": 200}],
            "learners": [
                {"use": "logistic", "grid": {}},
                {"use": LinearDiscriminantAnalysis(), "name": "ours"},
            ],
            "report": {"figures": list(figures)},
        }
        results = run_here(suite)
        return results, {plan.name: plan for plan in plan_prediction_figures(results)}

    return build


def test_a_metric_of_uncertainty_calls_for_its_figures(plans_of):
    results, plans = plans_of()
    assert list(plans) == ["confusion", "uncertainty", "rejection"]
    assert [panel.title for panel in plans["confusion"].chart.panels] == ["mfeat: ours"]
    chart = plans["uncertainty"].chart
    assert [style.label for style in chart.legend] == ["unaltered", "noise 2"]
    rows = results.predictions(learner="logistic", condition="noise", level=2)
    doubt, panel = 1 - rows.filter(like="p:").max(axis=1), chart.panels[1]
    counts, _ = np.histogram(doubt.clip(panel.edges[0], panel.edges[-1]), panel.edges)
    assert panel.shares[1] == pytest.approx(100 * counts / len(rows), abs=0.51)
    accuracy = results.summary.query("metric == 'accuracy'").set_index("learner")["mean"]
    with drawn(plans["rejection"].chart) as figure:
        starts = {line.get_label(): line.get_ydata()[0] for line in figure.axes[0].lines}
        assert starts == pytest.approx(accuracy.to_dict())
        assert figure.axes[0].get_ylim()[1] == 1
    assert plans["uncertainty"].render()["png"]


def test_a_classifiers_embedding_is_drawn_on_request(plans_of):
    chart = plans_of("embedding")[1]["embedding"].chart
    assert [panel.title for panel in chart.panels] == ["mfeat: ours, coloured by class"]
    assert len(chart.groups) == 10 and len(chart.panels[0].groups) == 100
