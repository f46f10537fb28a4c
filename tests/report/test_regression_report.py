"""The report of a regression does not depend on the targets' units, and never speaks of classes."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge

from mvbench import Dataset
from mvbench.records import MetricRecord
from mvbench.report.blocks import Entry, Table
from mvbench.report.figures.drawing import drawn
from mvbench.report.figures.planning import plan_figures
from mvbench.report.figures.predictions import plan_prediction_figures
from mvbench.report.formats import latex
from mvbench.report.formats.tex_layout import best_layout
from mvbench.report.formats.tex_tabular import tabular
from mvbench.report.sections.findings import sentences
from mvbench.report.sections.leaderboard import leaderboard_table
from mvbench.report.units import unit_of

RMSE = MetricRecord("rmse", higher_is_better=False, percent=False, in_target_units=True)
RIDGES = [{"use": Ridge(1), "name": "light"}, {"use": Ridge(40), "name": "heavy"}]
WILD = {"use": DummyRegressor(strategy="constant", constant=1e6), "name": "wild"}


def data(seed=0, factor=1.0, rows=60):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    y = X @ rng.normal(size=4) + rng.normal(size=rows)
    return {"use": Dataset([X[:, :2], X[:, 2:]], factor * y), "name": f"set{seed}"}


def suite_of(datasets, learners=RIDGES, folds=2, **protocol):
    split = {"use": "kfold", "params": {"folds": folds}}
    return {
        "task": "regression",
        "protocol": {"split": split} | protocol,
        "datasets": datasets,
        "learners": learners,
    }


def test_one_data_set_s_units_change_no_statement_across_data_sets(run_here):
    def run(factor):
        datasets = [data(seed, factor if seed == 0 else 1) for seed in range(7)]
        suite = suite_of(datasets, metrics=["rmse", "mae", "r2"], conditions=["drop-view"])
        return run_here(suite | {"compare": {"baseline": "light"}}, out=f"by{factor}")

    def statements(results):
        table = leaderboard_table(results.findings, results.findings.leaderboard)
        figure = next(p for p in plan_figures(results.findings) if p.name == "leaderboard")
        points = [round(each.value, 9) for each in figure.chart.panels[0].differences]
        # The last column has the seconds.
        return sentences(results.findings), [row[:-1] for row in table.rows], points

    plain, large = run(1), run(1000)
    assert statements(plain) == statements(large)
    numbers = ["wins", "difference", "low", "high", "p"]
    assert large.across[numbers].to_numpy() == pytest.approx(plain.across[numbers].to_numpy())

    means = large.summary.query("metric == 'rmse'").pivot(
        index="dataset", columns="learner", values="mean"
    )
    deviations = [data(seed, 1000 if seed == 0 else 1)["use"].labels.std() for seed in range(7)]
    expected = ((means.heavy - means.light) / deviations).mean()
    assert large.across.query("metric == 'rmse'").difference.item() == pytest.approx(expected)
    for name in ("report.md", "tables/rmse.tex"):
        assert "rmse over the standard deviation of its target" in (large.folder / name).read_text()


@pytest.mark.parametrize(
    "mean, score, difference",
    [
        (1.23456e-6, "1.235e-6 ± 0.062e-6", "-0.012e-6"),
        (0.0123456, "0.01235 ± 0.00062", "-0.00012"),
        (54.321, "54.32 ± 2.72", "-0.54"),
        (1.23456e7, "1.235e7 ± 0.062e7", "-0.012e7"),
    ],
)
def test_an_error_has_four_significant_digits(mean, score, difference):
    unit = unit_of(RMSE, mean)
    assert (unit.score(mean, mean / 20), unit.difference(-mean / 100)) == (score, difference)
    assert mean / 100 <= float(unit.amount(mean / 100)) < mean / 90


def test_latex_keeps_an_exponent_with_its_number():
    row = ["a", *[Entry("1.235e-6 ± 0.062e-6", second=True)] * 5]
    layout = best_layout(Table(list("abcdef"), [row], "<>>>>>"), "", "page")
    text = "".join(tabular(layout, *layout.parts[0], {}))
    assert r"\underline{1.235e-6}\textsubscript{$\pm$0.062e-6}" in text


def test_a_wild_learner_wrecks_no_table_and_no_axis(run_here):
    split = {"use": "random", "params": {"train": [0.3, 0.6], "repeats": 2}}
    results = run_here(suite_of([data()], [*RIDGES, WILD], split=split))
    assert not re.search(r"\d{7}\.", "".join(latex.render(results.findings).values()))
    plans = plan_figures(results.findings) + plan_prediction_figures(results)
    assert {"learning-curves", "differences", "predicted", "residuals"} <= {p.name for p in plans}
    for plan in plans:
        with drawn(plan.chart) as figure:
            limits = [(*axes.get_xlim(), *axes.get_ylim()) for axes in figure.axes]
        assert np.abs(limits).max() < 1000, plan.name


def test_the_figures_show_the_stored_rows_and_stay_small(run_here):
    results = run_here(suite_of([data(rows=30_000)], RIDGES[:1]))
    predicted, residuals = plan_prediction_figures(results)
    rows = results.predictions().set_index("label").predicted
    points = predicted.chart.panels[0].points
    assert points.y == pytest.approx(rows[list(points.x)].to_numpy())
    assert (min(points.x), max(points.x)) == (rows.index.min(), rows.index.max())
    errors = residuals.chart.panels[0].points
    assert errors.x == points.y and errors.y == pytest.approx(np.subtract(points.x, points.y))
    assert "1,000 of 30,000 rows" in predicted.caption
    assert max(map(len, predicted.render().values())) < 100_000


def test_all_learners_are_drawn_only_on_request(run_here):
    learners = [{"use": Ridge(alpha), "name": f"ridge{alpha}"} for alpha in range(1, 9)]
    results = run_here(suite_of([data()], learners) | {"report": {"figures": ["residuals"]}})
    panels = {plan.name: len(plan.chart.panels) for plan in plan_prediction_figures(results)}
    assert panels == {"predicted": 7, "residuals": 8}


def test_a_figure_of_another_task_is_named_as_such(run_here):
    findings = run_here(suite_of([data()]) | {"report": {"figures": ["roc"]}}).findings
    assert "'roc' is not drawn, because the task is regression" in findings.alerts[0]
    other = replace(findings.study, task="classification")
    assert replace(findings, study=other).unsuited_figures == []


def test_the_report_speaks_of_the_target_and_not_of_classes(run_here):
    entry = data(rows=24)
    text = (run_here(suite_of([entry], folds=4)).folder / "report.md").read_text()
    assert not re.search("class|accura|majority", text)
    assert "test rows are too few" in text
    assert f"standard deviation {entry['use'].labels.std():.4g}" in text


def test_a_conditions_column_is_the_median_over_the_data_sets(run_here):
    noise = {"use": "noise", "sweep": {"sigma": [3]}}
    results = run_here(suite_of([data(seed) for seed in range(5)], conditions=[noise]))
    changes = results.sweeps.query("learner == 'light'").change.dropna()
    [light] = [each for each in results.findings.leaderboard.standings if each.learner == "light"]
    assert len(changes) == 5 and list(light.changes.values()) == pytest.approx([changes.median()])
