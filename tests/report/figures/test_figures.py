import io
import itertools
import re
import subprocess
import sys
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from mvbench.analysis.across import rank_learners
from mvbench.records import DatasetRecord, LearnerRecord, MetricRecord, Outcome, ReportOptions
from mvbench.report.figures import plan_figures, ranking_figure
from mvbench.report.figures.drawing import drawn
from mvbench.report.figures.styles import styles_of
from mvbench.suite.sweeps import variants

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

SKILLS = {"weak": 0.6, "base": 0.8, "same": 0.8, "strong": 0.95}


def datasets(count):
    return tuple(DatasetRecord(f"set {n}", f"set-{n}") for n in range(count))


def lines_of(axes):
    return {line.get_label(): line for line in axes.lines}


def texts_of(figure):
    return [text.get_text() for text in figure.findobj(Text)]


@pytest.fixture
def plans_of(results_of):
    def build(skills=SKILLS, **options):
        return {plan.name: plan for plan in plan_figures(results_of(skills, **options).findings)}

    return build


def test_a_figure_needs_something_to_show(plans_of):
    assert plans_of({"alone": 0.8}) == {}


def test_zero_fit_times_give_no_time_figure(plans_of):
    assert list(plans_of(change=lambda cell, ok: replace(ok, fit_seconds=0.0))) == ["differences"]


def test_planning_does_not_import_matplotlib():
    code = "import sys, mvbench.report.figures; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_curves_are_the_means_with_a_band_of_one_std(results_of):
    findings = results_of(SKILLS, sizes=("0.3", "0.1")).findings
    large, small = (setting.summaries["weak"] for setting in findings.datasets[0].settings)
    with drawn(plan_figures(findings)[0].chart) as figure:
        (axes,) = figure.axes
        points = lines_of(axes)["weak"].get_xydata()
        band = axes.collections[0].get_paths()[0].vertices
    np.testing.assert_allclose(points, [[10, 100 * small.mean], [30, 100 * large.mean]])
    edges = np.unique(band[band[:, 0] == 10, 1]) / 100
    np.testing.assert_allclose(edges, [small.mean - small.std, small.mean + small.std])


@pytest.mark.parametrize(
    ("sizes", "unit", "ticks"),
    [
        (("100", "20"), " (rows)", ["20", "100"]),
        (("5 per class", "10 per class"), " (per class)", ["5", "10"]),
        (("0.1", "100 groups"), "", ["10%", "100 groups"]),
    ],
)
def test_training_sizes_keep_their_unit(plans_of, sizes, unit, ticks):
    with drawn(plans_of(sizes=sizes)["learning-curves"].chart) as figure:
        assert figure.axes[0].get_xlabel() == f"Training size{unit}"
        assert [text.get_text() for text in figure.axes[0].get_xticklabels()] == ticks


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("error", -1)])
def test_the_better_learner_is_filled_and_on_the_shaded_side(plans_of, metric, sign):
    plans = plans_of(baseline="base", metrics=(MetricRecord(metric, sign > 0),))
    with drawn(plans["differences"].chart) as figure:
        (axes,) = figure.axes
        lines = lines_of(axes)
        shade = axes.patches[0].get_window_extent().transformed(axes.transData.inverted())
    assert sign * lines["strong"].get_xdata()[0] > 0
    assert shade.containsx(lines["strong"].get_xdata()[0])
    assert not shade.containsx(lines["weak"].get_xdata()[0])
    assert lines["strong"].get_markerfacecolor() == lines["strong"].get_color()
    assert lines["same"].get_markerfacecolor() == "white"
    assert ("upper left" if sign > 0 else "lower left") in plans["accuracy-vs-time"].caption


@pytest.mark.parametrize(("metric", "arrow"), [("accuracy", "← −"), ("error", " →")])
def test_a_learner_far_behind_a_crowd_does_not_set_the_scale(plans_of, metric, arrow):
    skills = {f"rival {n}": 0.9 for n in range(7)} | {"guess": 0.1}
    metrics = (MetricRecord(metric, metric == "accuracy"),)
    plans = plans_of(skills, baseline="rival 0", metrics=metrics)
    with drawn(plans["differences"].chart) as figure:
        assert np.abs(figure.axes[0].get_xlim()).max() < 40
        assert sum(arrow in text.get_text() for text in figure.axes[0].texts) == 1
    times = plans["accuracy-vs-time"]
    assert {timing.style.name for timing in times.chart.panels[0].timings} == set(skills) - {
        "guess"
    }
    assert times.caption.endswith("is best. Left out where far behind all others: guess.")


def test_a_learner_far_ahead_of_a_crowd_stays_in_view(plans_of):
    plans = plans_of({f"rival {n}": 0.5 for n in range(7)} | {"star": 1.0}, baseline="rival 0")
    with drawn(plans["differences"].chart) as figure:
        assert lines_of(figure.axes[0])["star"].get_xdata()[0] < figure.axes[0].get_xlim()[1]


def test_without_a_baseline_intervals_are_from_the_best(results_of):
    findings = results_of({"best": 0.9, "other": 0.6}).findings
    (pair,) = findings.datasets[0].settings[0].comparisons
    with drawn(plan_figures(findings)[0].chart) as figure:
        _, interval, point = figure.axes[0].lines
    np.testing.assert_allclose(interval.get_xdata(), [-100 * pair.high, -100 * pair.low])
    assert point.get_xdata()[0] == pytest.approx(-100 * pair.difference)


@pytest.mark.parametrize("baseline", [None, "a"])
def test_bars_are_the_cliques(baseline):
    rng = np.random.default_rng(0)
    levels = {"a": 0, "b": 0, "c": 9, "d": 9}
    scores = {str(n): {k: v + rng.normal() for k, v in levels.items()} for n in range(15)}
    ranking = rank_learners(scores, higher_is_better=True, baseline=baseline)
    plan = ranking_figure(ranking, "../a b", "Ranks")
    with drawn(plan.chart) as figure:
        bars = [list(x.get_xdata()) for x in figure.axes[0].lines if x.get_label() == "clique"]
    assert len(bars) == (1 if baseline else 2)
    assert bars == [[ranking.mean_ranks[c[0]], ranking.mean_ranks[c[-1]]] for c in ranking.cliques]
    assert ("against a alone" in plan.caption) == bool(baseline)
    assert plan.name == "a-b"


def test_a_learner_keeps_its_colour_when_another_is_missing(plans_of):
    def change(cell, ok):
        return Outcome("failed", "no") if cell.learner == "weak" else ok

    plans = plans_of(sizes=("0.1", "0.2"), datasets=datasets(2), baseline="base", change=change)
    assert len(plans) == 3
    for plan in plans.values():
        with drawn(plan.chart) as figure:
            assert lines_of(figure.axes[0])["strong"].get_color() == "#CC79A7"


def test_many_learners_stay_distinct():
    assert len({(x.colour, x.marker) for x in styles_of(map(str, range(70))).values()}) == 70


def test_names_are_drawn_literally(plans_of):
    names = ["a_b & 50% <i>x</i>|y", r"$\x$", "_under"]
    skills = dict.fromkeys([*names, "多视图", "\U0010fffd"], 0.8)
    for plan in plans_of(skills, datasets=datasets(2), splits=1).values():
        with drawn(plan.chart) as figure:
            figure.savefig(io.BytesIO(), format="pdf")
            assert not any(text.get_parse_math() for text in figure.findobj(Text))
            shown = {re.sub(r" \([\d.]+\)$", "", text) for text in texts_of(figure)}
        assert {*names, "[U+10FFFD]"} <= shown


def test_a_large_study_is_split_and_its_text_fits(plans_of):
    skills = {f"learner-{n}" + "-with-a-long-name" * 3 * (n < 2): 0.8 for n in range(21)}
    plans = plans_of(skills, datasets=datasets(20), splits=1, rows=20)
    pages = [plan.chart.panels for name, plan in plans.items() if name.startswith("differences-")]
    assert [p.title for page in pages for p in page] == [d.name for d in datasets(20)]
    for name in ["differences-1", "critical-difference", "leaderboard", "accuracy-vs-time"]:
        with drawn(plans[name].chart) as figure:
            renderer = FigureCanvasAgg(figure).get_renderer()
            figure.draw(renderer)
            texts = [*figure.texts, *figure.legends]
            for axes in figure.axes:
                texts += [axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts]
            boxes = [box for text in texts if (box := text.get_window_extent(renderer)).width > 1]
        assert figure.get_figheight() < 10
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_bytes_ignore_the_users_settings_and_leave_them_alone(plans_of):
    plan = plans_of()["differences"]
    files = plan.render()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        assert plan.render() == files
        assert matplotlib.rcParams["font.size"] == 30
    assert files["png"].startswith(b"\x89PNG")
    assert b"/FontFile2" in files["pdf"]
    assert b"/Type3" not in files["pdf"]
    assert b"CreationDate" not in files["pdf"]


def test_the_key_follows_what_is_drawn(results_of):
    findings = results_of(SKILLS).findings
    (dataset,) = findings.datasets
    slower = replace(dataset.settings[0], fit_seconds=dict.fromkeys(SKILLS, 9.0))
    changed = replace(findings, datasets=(replace(dataset, settings=(slower,)),))
    same = [a.key == b.key for a, b in zip(*map(plan_figures, (findings, changed)), strict=True)]
    assert same == [True, False]


def test_negative_scores_and_exact_ties_stay_in_view(plans_of):
    def change(cell, ok):
        return replace(ok, scores={"mcc": -0.25})

    plans = plans_of(sizes=("0.1", "0.2"), metrics=(MetricRecord("mcc"),), change=change)
    for name in ["learning-curves", "accuracy-vs-time"]:
        with drawn(plans[name].chart) as figure:
            low, high = figure.axes[0].get_ylim()
        assert low < -25 < high
    with drawn(plans["differences"].chart) as figure:
        left, right = figure.axes[0].get_xlim()
    assert left < 0 < right


def crowd(count=30):
    rivals = [LearnerRecord(f"r{n}", "r", published_name=f"R-{n}") for n in range(count)]
    return (LearnerRecord("ours", "ours", built_in=False), *rivals)


def test_the_users_learner_has_a_colour_of_its_own_and_a_curve_among_a_few_rivals(plans_of):
    skills = {each.name: 0.3 + 0.02 * at for at, each in enumerate(crowd())}
    plans = plans_of(skills, learners=crowd(), sizes=("0.1", "0.2"), baseline="r0", rows=3000)
    with drawn(plans["learning-curves"].chart) as figure:
        lines = lines_of(figure.axes[0])
        assert list(lines) == ["ours", "r0", *(f"r{n}" for n in range(25, 30))]
        assert len({line.get_color() for line in lines.values()}) == 7
        assert lines["ours"].get_linewidth() > lines["r0"].get_linewidth()
        assert {"ours", "R-29"} <= set(texts_of(figure))
    with drawn(plans["accuracy-vs-time"].chart) as figure:
        colours = [line.get_color() for line in figure.axes[0].lines]
    assert len(colours) == 31 and colours.count(lines["ours"].get_color()) == 1


def test_an_axis_ends_where_the_metric_does(plans_of):
    plans = plans_of({"sure": 1.0, "good": 0.9, "wrong": 0.0}, sizes=("0.1", "0.2"), rows=4)
    for name in ("learning-curves", "accuracy-vs-time"):
        with drawn(plans[name].chart) as figure:
            assert figure.axes[0].get_ylim() == (0, 100)


def test_a_single_panel_is_drawn_for_one_column_on_request(plans_of):
    plan = plans_of(sizes=("0.1", "0.2"), report=ReportOptions(width="column"))["learning-curves"]
    with drawn(plan.chart, plan.width) as figure:
        renderer = FigureCanvasAgg(figure).get_renderer()
        figure.draw(renderer)
        assert figure.get_figwidth() < 3.5
        assert figure.bbox.containsx(figure.legends[0].get_window_extent(renderer).x1)


def test_two_swept_parameters_give_a_heat_map_of_the_means(results_of):
    swept = list(variants("net", {"c": [1, 2, 3], "rate": [0.1, 0.2]}))
    learners = tuple(LearnerRecord(name, "net", variant=variant) for name, _, variant in swept)
    skills = {name: 0.2 * point["c"] + point["rate"] for name, point, _ in swept}
    results = results_of(skills, learners=learners)
    [plan] = [each for each in plan_figures(results.findings) if each.name == "heat-map"]
    with drawn(plan.chart) as figure:
        [axes] = figure.axes
        assert (axes.get_xlabel(), axes.get_ylabel()) == ("c", "rate")
        assert [text.get_text() for text in axes.get_yticklabels()] == ["0.1", "0.2"]
        found = np.asarray(axes.collections[0].get_array())
    assert found == pytest.approx(100 * results.summary["mean"].to_numpy().reshape(3, 2).T)
