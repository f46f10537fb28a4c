import pytest
from statsmodels.stats.multitest import multipletests

from mvbench.records import DatasetRecord
from mvbench.report.figures import plan_figures
from mvbench.report.formats import markdown
from mvbench.report.sections.findings import sentences

SKILLS = {"a": 0.6, "a+": 0.8, "b": 0.9, "b+": 0.7}
OWN = {"a+": "a", "b+": "b"}


@pytest.fixture
def results(results_of):
    datasets = tuple(DatasetRecord(f"d{i}", f"d{i}") for i in range(7))
    return results_of(SKILLS, datasets=datasets, baseline=OWN)


def test_only_the_named_pairs_are_tested_and_adjusted_for(results):
    for _, family in results.tests.groupby("dataset"):
        assert dict(zip(family.a, family.b, strict=True)) == OWN
        assert list(family.p_adjusted) == pytest.approx(multipletests(family.p, method="holm")[1])
    across = results.across.set_index("a")
    assert across.b.to_dict() == OWN
    assert across.verdict.to_dict() == {"a+": "better", "b+": "worse"}
    assert list(across.p_adjusted) == pytest.approx([2 * 2**-6] * 2)


def test_the_findings_tell_each_pair(results):
    told = " ".join(sentences(results.findings))
    assert "a+ is significantly better than a on 7 of 7 data sets" in told
    assert "b+ is significantly better than b on 0 of 7 data sets" in told


def test_the_figures_show_each_pair_and_no_bars_of_untested_learners(results):
    plans = {plan.name: plan for plan in plan_figures(results.findings)}
    assert "critical-difference" not in plans
    chart = plans["differences"].chart
    assert [style.name for style in chart.rows] == ["a+", "b+"]
    drawn = {each.learner: each.value for each in chart.panels[0].differences}
    assert drawn == pytest.approx({"a+": 20, "b+": -20}, abs=5)


def test_a_pair_that_lost_a_learner_is_dropped(results_of):
    tests = results_of({"a": 0.6, "a+": 0.8, "b+": 0.7}, baseline=OWN).tests
    assert [(row.a, row.b) for row in tests.itertuples()] == [("a+", "a")]


def test_a_run_with_none_of_the_pairs_compares_all_and_says_so(results_of):
    results = results_of({"a": 0.6, "b": 0.9}, baseline=OWN)
    assert len(results.tests) == 1
    assert "No named pair is in this run" in markdown.render(results.findings)
