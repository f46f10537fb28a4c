import itertools
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text
from scipy.special import softmax
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from mvbench import records
from mvbench.analysis import predictions as numbers
from mvbench.analysis.results import Results
from mvbench.report.figures import plan_prediction_figures
from mvbench.report.figures.drawing import drawn
from mvbench.store.database import Store

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

SKILLS = {"weak": 0.5, "strong": 3.0}


def rows_of(labels, scores, classes=None, start=0):
    labels, scores, ids = np.array(labels), np.array(scores), start + np.arange(len(labels))
    classes = np.arange(scores.shape[1]) if classes is None else np.array(classes)
    arrays = {
        "labels": labels,
        "predicted": scores.argmax(1),
        "scores": scores,
        "probabilities": scores,
    }
    return records.Predictions(ids, ids, ids, arrays, classes)


def sample(seed, classes=(0, 1), skill=1.0, rows=97):
    labels = np.arange(rows) % len(classes)
    noise = np.random.default_rng(seed).normal(size=(rows, len(classes)))
    # Rounding makes ties.
    scores = softmax(noise + skill * np.eye(len(classes))[labels], axis=1).round(2)
    return rows_of(labels, scores, classes)


@pytest.fixture
def plans_of(tmp_path):
    """The figures of a store whose learners are skilled only at the size `large`."""

    def build(metric="accuracy", *, skills=SKILLS, classes=(0, 1), asked=(), sets=1, **given):
        known = {"classes": dict.fromkeys(map(str, classes), 1), **given.get("record", {})}
        study = records.Study(
            "study",
            {"protocol": {"metrics": [{"use": metric, "params": given.get("params", {})}]}},
            {},
            tuple(records.DatasetRecord(f"<i>${n}$", "toy", **known) for n in range(sets)),
            tuple(records.LearnerRecord(name, name) for name in skills),
            (records.MetricRecord("score", use=metric),),
            report=records.ReportOptions(figures=asked),
        )
        grid = itertools.product(
            [d.name for d in study.datasets], skills, ("large", "small"), (0, 1)
        )
        cells = [
            records.Cell(*place, 50 if "large" in place else 5, 97, str(key))
            for key, place in enumerate(grid)
        ]
        with Store(tmp_path, create=True) as store:
            store.begin(study, cells)
            for cell in cells:
                large = cell.train_size == "large"
                rows = sample(cell.split, classes, skills[cell.learner] * large)
                outcome = records.Outcome(
                    "ok",
                    scores={"score": np.mean(rows.arrays["labels"] == rows.arrays["predicted"])},
                    diagnostics=given.get("diagnostics", [{}, {}])[cell.split] if large else {},
                )
                kept = {name: rows.arrays[name] for name in given.get("arrays", rows.arrays)}
                store.put(cell.key, outcome, replace(rows, arrays=kept))
        return {plan.name: plan for plan in plan_prediction_figures(Results.read(tmp_path))}

    return build


@pytest.mark.parametrize(("classes", "positives"), [((0, 1), [1]), ((0, 1, 2), [0, 1, 2])])
def test_roc_is_the_vertical_average_of_scikit_learns(classes, positives):
    splits = {seed: sample(seed, classes) for seed in range(2)}
    x, y, _ = numbers.roc(splits)
    curves = [
        sk.roc_curve(r.arrays["labels"] == c, r.arrays["scores"][:, c])
        for r in splits.values()
        for c in positives
    ]
    expected = np.mean([np.interp(x[1:], *curve[:2]) for curve in curves], axis=0)
    assert (x[0], y[0]) == (0, 0)
    assert y[1:] == pytest.approx(expected)


@pytest.mark.parametrize(("named", "at"), [(None, 1), (3, 0)])
def test_precision_is_scikit_learns_where_a_recall_is_first_reached(named, at):
    rows = sample(0, (3.0, 4.0))
    x, y, positive = numbers.precision_recall({0: rows}, named)
    precision, recall, _ = sk.precision_recall_curve(
        rows.arrays["labels"] == at, rows.arrays["scores"][:, at]
    )
    assert y == pytest.approx([precision[recall >= max(each, 1e-9)][-1] for each in x])
    area = sk.average_precision_score(rows.arrays["labels"] == at, rows.arrays["scores"][:, at])
    assert np.diff(x) @ y[1:] == pytest.approx(area, abs=0.01)
    assert positive == "34"[at]


def test_leave_one_out_splits_give_one_pooled_curve():
    whole = sample(0, rows=20)
    splits = {
        n: rows_of(whole.arrays["labels"][[n]], whole.arrays["scores"][[n]], start=n)
        for n in range(20)
    }
    assert numbers.roc(splits).y == pytest.approx(numbers.roc({0: whole}).y)


def test_undefined_scores_give_no_curve():
    assert numbers.roc({0: rows_of([0, 1], [[np.nan, 0.2], [0.3, 0.7]])}) is None


def test_reliability_by_hand():
    top = np.array([0.55, 0.6, 0.7, 0.9, 1.0, 0.95])
    splits = {0: rows_of([1, 0, 1, 1, 1, 0], np.c_[1 - top, top])}
    x, y, _ = numbers.reliability(splits, bins=5, least=2)
    assert (list(x), list(y)) == (pytest.approx([0.575, 0.95]), pytest.approx([1 / 2, 2 / 3]))


@pytest.mark.parametrize(
    ("metric", "figures"),
    [
        ("accuracy", []),
        ("mcc", ["confusion"]),
        ("roc-auc", ["roc"]),
        ("average-precision", ["precision-recall"]),
        ("brier", ["risk"]),
        ("log-loss", ["risk"]),
        ("ece", ["risk"]),
        ("sensitivity", ["confusion", "risk"]),
        ("specificity", ["confusion", "risk"]),
        ("precision", ["confusion", "risk"]),
    ],
)
def test_a_metric_calls_for_its_figure(plans_of, metric, figures):
    assert list(plans_of(metric)) == figures


@pytest.mark.parametrize(
    ("classes", "asked", "figures"),
    [
        ((0, 1), ("reliability",), ["reliability", "risk"]),
        ((0, 1, 2), (), ["reliability"]),
        ((0, 1, 2), ("risk",), ["reliability"]),
    ],
)
def test_risk_takes_the_place_of_reliability_for_two_classes(plans_of, classes, asked, figures):
    assert list(plans_of("brier", classes=classes, asked=asked)) == figures


@pytest.mark.parametrize(
    ("metric", "given", "at"),
    [
        ("accuracy", {"asked": ("risk",)}, 1),
        ("brier", {"record": {"positive": "ill"}}, 0),
        ("precision", {"record": {"positive": "well"}, "params": {"positive": "ill"}}, 0),
    ],
)
def test_risk_is_scikit_learns_calibration_curve_of_the_positive_class(plans_of, metric, given, at):
    classes = ("ill", "well")
    chart = plans_of(metric, classes=classes, **given)["risk"].chart
    (panel,) = chart.panels
    assert chart.diagonal
    assert panel.title.endswith(f"class {classes[at]}")
    assert [trace.style.name for trace in panel.traces] == ["strong", "weak"]
    for trace in panel.traces:
        splits = [sample(seed, classes, SKILLS[trace.style.name]).arrays for seed in (0, 1)]
        actual = np.concatenate([each["labels"] == at for each in splits])
        risks = np.concatenate([each["probabilities"][:, at] for each in splits])
        observed, predicted = calibration_curve(actual, risks, n_bins=10, strategy="quantile")
        assert (trace.x, trace.y) == (pytest.approx(predicted), pytest.approx(observed))


def test_few_rows_get_fewer_bins_of_risk():
    risks = np.array([0.1, 0.2, 0.3, 0.6, 0.7, 0.8])
    splits = {0: rows_of([0, 1, 0, 1, 1, 1], np.c_[1 - risks, risks])}
    x, y, _ = numbers.risk(splits, None, bins=10, least=3)
    assert (list(x), list(y)) == (pytest.approx([0.2, 0.7]), pytest.approx([1 / 3, 1]))
    assert numbers.risk(splits, None, bins=10, least=7) is None


def test_confusion_is_the_best_learners_at_the_largest_size(plans_of):
    (panel,) = plans_of("mcc", classes=["a", "b", "c"])["confusion"].chart.panels
    splits = [sample(seed, range(3), SKILLS["strong"]) for seed in (0, 1)]
    labels, predicted = np.hstack(
        [(rows.arrays["labels"], rows.arrays["predicted"]) for rows in splits]
    )
    assert (panel.title, panel.classes) == ("<i>$0$: strong", ("a", "b", "c"))
    expected = 100 * sk.confusion_matrix(labels, predicted, normalize="true")
    assert np.array(panel.shares) == pytest.approx(expected)


def test_of_many_classes_those_of_lowest_recall_are_kept():
    rows = rows_of([0, 0, 1, 2, 2], np.eye(4)[[1, 0, 1, 0, 3]])
    classes, shares = numbers.confusion({0: rows}, most=2)
    assert (classes, shares.tolist()) == (["0", "2"], [[50, 0], [50, 0]])


def test_a_request_gives_every_learner_but_the_controls(plans_of):
    plans = plans_of(skills=SKILLS | {"majority": 0}, asked=("confusion",))
    assert [p.title.split()[1] for p in plans["confusion"].chart.panels] == ["strong", "weak"]


@pytest.mark.parametrize(("asked", "best"), [((), 7), (("roc",), 8)])
def test_a_panel_has_the_best_curves_unless_asked(plans_of, asked, best):
    chart = plans_of("roc-auc", skills={str(n): n / 2 for n in range(8)}, asked=asked)["roc"].chart
    assert [style.name for style in chart.legend] == list("01234567")[-best:]


def test_unasked_data_sets_are_capped(plans_of):
    plan = plans_of("roc-auc", skills={"one": 1}, sets=13)["roc"]
    assert len(plan.chart.panels) == 12
    assert "first 12 of 13 data sets" in plan.caption


def test_curves_follow_their_metrics_parameters(plans_of):
    plan = plans_of("average-precision", params={"positive": 0})["precision-recall"]
    assert plan.chart.panels[0].title.endswith("class 0")


def test_no_probabilities_or_scores_give_no_figure(plans_of):
    arrays = ("labels", "predicted")
    assert plans_of("ece", asked=("roc", "precision-recall", "reliability"), arrays=arrays) == {}


def test_a_version_1_store_has_no_probabilities_or_diagnostics(tmp_path):
    old = shutil.copytree(Path(__file__).parents[2] / "store/version-1", tmp_path / "old")
    results = Results.read(old)
    assert plan_prediction_figures(results) == []
    study = replace(results.findings.study, report=records.ReportOptions(figures=("reliability",)))
    asking = replace(results, findings=replace(results.findings, study=study))
    assert plan_prediction_figures(asking) == []


def test_diagnostics_are_means_over_the_splits_that_have_the_item(plans_of):
    first = {
        "loss": [4.0, 2.0, 1.0],
        "views": {"a": 0.2, "b": 0.8},
        "steps": 3.0,
        "lost": [None, None],
    }
    second = {"loss": [6.0, None], "views": {"a": 0.4, "b": 0.6}, "long": [0.0] * 5000}
    plans = plans_of(skills={"one": 1}, diagnostics=[first, second])
    loss, views, long = (plan.chart.panels[0] for plan in plans.values())
    assert list(plans) == [f"diagnostic-one--{name}" for name in ("loss", "views", "long")]
    assert (loss.items, loss.means, loss.stds[0]) == ((0, 1, 2), (5, 2, 1), pytest.approx(2**0.5))
    assert (views.items, views.means) == (("a", "b"), pytest.approx((0.3, 0.7)))
    assert (len(long.items), long.items[-1]) == (200, 4999)


def chosen_panel(plans_of, first, second, name="chosen_features"):
    [plan] = plans_of(skills={"one": 1}, diagnostics=[{name: first}, {name: second}]).values()
    return plan.chart, plan.chart.panels[0]


@pytest.mark.parametrize("name", ["chosen_features", "kept"])
def test_a_feature_that_every_split_chose_comes_before_larger_ones_chosen_once(plans_of, name):
    rare = {f"rare{at}": 6.0 + at for at in range(20)}
    chart, panel = chosen_panel(plans_of, rare | {"steady": -1.0}, {"steady": -2.0}, name)
    assert (panel.items[:2], panel.chosen[:2]) == (("steady", "rare19"), (2, 1))
    assert panel.means[:2] == pytest.approx((-1.5, 25 / 2))
    assert panel.stds[:2] == pytest.approx(np.std([[-1, -2], [25, 0]], axis=1, ddof=1))
    with drawn(chart) as figure:
        labels = [label.get_text().split() for label in figure.axes[0].get_yticklabels()]
    assert labels[:2] == [["steady", "2/2"], ["rare19", "1/2"]]


def test_a_split_that_chose_nothing_counts(plans_of):
    _, panel = chosen_panel(plans_of, {"a | class ill": 3.0}, {})
    assert (panel.items, panel.means, panel.chosen, panel.splits) == (("a",), (1.5,), (1,), 2)
    assert panel.value_label == "Value for class ill"


def test_a_feature_counts_as_chosen_for_any_class_and_shows_its_largest(plans_of):
    first = {"a | class x": 1.0, "b | class x": 9.0, "b | class y": -1.0}
    _, panel = chosen_panel(plans_of, first, {"a | class y": -4.0})
    assert (panel.items, panel.means, panel.chosen) == (("a (y)", "b (x)"), (-2, 4.5), (2, 1))


def test_file_stems_are_safe_and_distinct(plans_of):
    vectors = {name: [1.0, 2.0] for name in ("../a", "A", "a", "学")}
    plans = plans_of(skills={"x/y": 1, "x y": 1}, diagnostics=[vectors, {}])
    assert len(plans) == 8
    assert all(re.fullmatch(r"[a-z0-9_-]+", name) for name in plans)


def test_names_are_drawn_as_written(plans_of):
    names = ["$\\no$", "<b>"]
    vectors = [{"$w$": dict.fromkeys(names, 1.0), "loss": [2.0, 1.0]}] * 2
    plans = plans_of("mcc", skills={"_$x$": 1}, classes=names, asked=("roc",), diagnostics=vectors)
    expected = [names, ["_$x$", "<i>$0$, class <b>"], [*names, "_$x$: $w$"], ["_$x$: loss"]]
    for plan, wanted in zip(plans.values(), expected, strict=True):
        with drawn(plan.chart) as figure:
            texts = [text for text in figure.findobj(Text) if text.get_text() in wanted]
            assert {text.get_text() for text in texts} == set(wanted)
            assert not any(text.get_parse_math() for text in texts)


def test_long_class_names_stay_distinct(plans_of):
    classes = [f"specimen of the kind {n:02} in the long list of kinds" for n in range(12)]
    with drawn(plans_of("mcc", skills={"one": 1}, classes=classes)["confusion"].chart) as figure:
        labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert [label[:3] for label in labels] == [f"…{n:02}" for n in range(12)]
