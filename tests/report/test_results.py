from dataclasses import replace

import pytest
from statsmodels.stats.multitest import multipletests

from mvbench.analysis.results import Results
from mvbench.errors import InputError
from mvbench.records import DatasetRecord, MetricRecord, Outcome
from mvbench.report.formats import markdown, terminal
from mvbench.store.database import Store

SKILLS = {"weak": 0.6, "twin": 0.8, "base": 0.8}
METRICS = (MetricRecord("accuracy"), MetricRecord("error", False), MetricRecord("f1"))


def test_the_summary_is_the_mean_and_sample_deviation_of_the_scores(results_of):
    results = results_of(SKILLS, sizes=("0.1", "0.5"))
    keys = ["learner", "train_size"]
    expected = results.scores.groupby(keys)["accuracy"].agg(["mean", "std", "count"])
    found = results.summary.set_index(keys).sort_index()[["mean", "std", "n"]]
    assert found.to_numpy() == pytest.approx(expected.to_numpy())
    assert set(results.tests.train_size) == {0.1, 0.5}


def test_training_sizes_stay_text_unless_all_are_numbers(results_of):
    results = results_of(SKILLS, sizes=("0.1", "5 a class"))
    assert set(results.summary.train_size) == {"0.1", "5 a class"}


def test_holm_adjusts_within_a_training_size_and_metric(results_of):
    tests = results_of(SKILLS, sizes=("0.1", "0.5"), metrics=METRICS).tests
    assert len(tests) == 18
    assert set(tests[tests.test == "nadeau-bengio"].metric) == {"f1"}
    for _, family in tests.groupby(["train_size", "metric"]):
        assert list(family.p_adjusted) == pytest.approx(multipletests(family.p, method="holm")[1])


def test_verdicts_turn_round_when_lower_is_better(results_of):
    results = results_of(SKILLS, metrics=METRICS[:2], baseline="base")
    accuracy, error = (c.comparisons[0] for c in results.findings.datasets[0].settings)
    assert accuracy.difference < 0 < error.difference
    assert (accuracy.a, accuracy.b) == ("weak", "base")
    assert accuracy.verdict == error.verdict == "worse"


def test_learners_are_compared_on_the_splits_that_both_finished(results_of):
    def change(cell, ok):
        broken = cell.learner == "weak" and cell.split < 2
        return Outcome("failed", f"singular at row {cell.split}") if broken else ok

    results = results_of(SKILLS, baseline="base", change=change)
    wide = results.scores.pivot(index="split", columns="learner", values="accuracy")
    expected = [(wide[name] - wide.base).mean() for name in ("weak", "twin")]
    assert list(results.tests.difference) == pytest.approx(expected)
    assert "weak is worse (3 of 5 splits)" in terminal.render(results.findings)
    assert results.findings.alerts == [
        "2 cells failed (weak on toy), for example: singular at row 0"
    ]


def test_one_split_says_what_it_cannot_cover(results_of):
    results = results_of(SKILLS, splits=1, metrics=METRICS, baseline="base")
    assert list(results.tests.p.isna()) == [False] * 4 + [True] * 2
    assert "training noise is not covered" in markdown.render(results.findings)
    assert "nan" not in terminal.render(results.findings)


def test_a_run_with_nothing_finished_is_marked_partial(results_of):
    results = results_of(SKILLS, change=lambda cell, ok: None)
    assert results.counts == {"ok": 0, "skipped": 0, "failed": 0, "timeout": 0, "pending": 15}
    assert results.summary.empty and results.tests.empty
    findings = results.findings
    for text in (terminal.render(findings), markdown.render(findings), *findings.alerts):
        assert "Partial results: 0 of 15" in text


def test_alerts_cover_skips_and_convergence_but_not_missing_data(results_of):
    def change(cell, ok):
        if cell.dataset == "far" or cell.learner == "base":
            return Outcome("skipped", "offline" if cell.dataset == "far" else "needs 2 views")
        return replace(ok, warnings=("did not converge",)) if cell.learner == "weak" else ok

    far = DatasetRecord("far", "far", unavailable="offline", files={"far.mat": "the authors"})
    datasets = (DatasetRecord("toy", "toy"), far)
    results = results_of(SKILLS, datasets=datasets, change=change, baseline="base")
    assert results.findings.alerts == [
        "5 cells skipped (base on toy): needs 2 views",
        "5 cells had a fit that did not converge (weak on toy): did not converge",
    ]
    assert results.scores.warnings[0] == "did not converge"
    report = markdown.render(results.findings)
    for text in ("far.mat: the authors", "needs 2 views", "base, has no score"):
        assert text in report


def test_a_baseline_left_out_of_the_run_gives_all_pairs(results_of):
    assert len(results_of(SKILLS, baseline="absent").tests) == 3


def test_a_store_without_a_run_is_a_clear_error(tmp_path):
    with Store(tmp_path, create=True):
        pass
    with pytest.raises(InputError, match="holds no run yet"):
        Results.read(tmp_path)
