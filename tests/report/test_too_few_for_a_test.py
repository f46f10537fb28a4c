"""A test that cannot reach alpha gives no verdict, and no format explains it."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from scipy import stats

from mvbench.records import DatasetRecord, LearnerRecord
from mvbench.report.figures import plan_figures
from mvbench.report.figures.drawing import drawn
from mvbench.report.formats import bibtex, html, latex, markdown, terminal
from mvbench.report.sections.bibliography import citations

SKILLS = {f"m{at}": 0.8 + at / 50 for at in range(8)} | {"last": 0.2, "majority": 0.1}
RIVALS = len(SKILLS) - 2  # The baseline has no pair with itself, and the control stands apart.
WHY = "for 8 pairs, a significant difference at the 5% level takes at least 9 data sets"


def least_p(units):
    return stats.wilcoxon(np.arange(1, units + 1)).pvalue


@pytest.fixture
def results_on(results_of):
    def build(count):
        datasets = tuple(DatasetRecord(f"d{at}", f"d{at}") for at in range(count))
        learners = tuple(LearnerRecord(name, name) for name in SKILLS)
        return results_of(SKILLS, datasets=datasets, learners=learners, baseline="m0", splits=2)

    return build


def test_no_pair_has_a_verdict_until_one_of_the_rivals_could(results_on):
    assert RIVALS * least_p(9) < 0.05 < RIVALS * least_p(8)
    assert set(results_on(8).across.verdict) == {"untested"}
    assert {"better", "worse"} <= set(results_on(9).across.verdict)


def all_latex(findings):
    return "".join(latex.render(findings).values())


@pytest.mark.parametrize("render", [markdown.render, all_latex, terminal.render, html.fragment])
def test_a_format_says_why_in_place_of_the_test(results_on, render):
    text = " ".join(render(results_on(6).findings).replace("\\%", "%").split())
    assert WHY in text
    assert not re.findall("Wilcoxon|Friedman|diagram|[↑↓]|uparrow|downarrow", text)


def test_the_test_is_not_cited(results_on):
    assert "Wilcoxon" not in bibtex.render(citations(results_on(6).findings))


def test_the_figure_says_nothing_of_significance(results_on):
    [plan] = [each for each in plan_figures(results_on(6).findings) if each.name == "leaderboard"]
    assert WHY in plan.caption
    assert "marker" not in plan.caption
    with drawn(plan.chart) as figure:
        words = " ".join(text.get_text() for text in figure.findobj(Text))
    assert "←" in words  # The last learner is written at the edge.
    assert not re.findall(r"significant|n\.s\.", words)


def test_compare_gives_differences_without_verdicts_or_a_diagram(cli, tmp_path):
    scores = pd.DataFrame({"a": 0.9, "b": 0.8, "c": np.linspace(0.5, 0.7, 6)})
    scores.set_axis(list("uvwxyz")).to_csv(tmp_path / "scores.csv", index_label="dataset")
    said = " ".join(cli("compare", "scores.csv", "--out", "out").out.split())
    assert 3 * least_p(7) < 0.05 < 3 * least_p(6)
    assert "takes at least 7 data sets, and there are 6" in said
    assert "a vs c 6/0/0 +0.3" in said
    assert not re.findall("Wilcoxon|verdict|not significant", said)
    assert not (tmp_path / "out/comparison.pdf").exists()


@pytest.mark.parametrize(("splits", "verdict"), [(5, "untested"), (6, "better")])
def test_wilcoxons_test_over_splits_has_the_same_limit(results_of, splits, verdict):
    assert least_p(6) < 0.05 < least_p(5)
    results = results_of({"a": 0.9, "b": 0.5}, splits=splits, tests=("wilcoxon",))
    [comparison] = results.findings.datasets[0].settings[0].further
    assert comparison.verdict == verdict
