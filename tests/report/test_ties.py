"""A tie is claimed only where the unadjusted interval holds zero, however many rivals there are."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from mvbench.records import DatasetRecord, MetricRecord
from mvbench.report.formats import html, latex, markdown, terminal
from mvbench.report.sections.findings import sentences

NOISE = np.array([-2, -1, 0, 1, 2])
SCORES = {"best": np.full(5, 0.9), "far": 0.5 + 0.1 * NOISE} | {
    f"near{at}": 0.89 - at / 1000 + 0.02 * NOISE for at in range(4)
}


@pytest.fixture
def findings_of(results_of):
    """`f1` has no row values, and so gets the corrected t-test, which scipy can check."""

    def change(cell, ok):
        return replace(ok, scores={"f1": SCORES[cell.learner][cell.split]})

    def build(**options):
        skills, metrics = dict.fromkeys(SCORES, 0.5), (MetricRecord("f1"),)
        return results_of(skills, rows=25, metrics=metrics, change=change, **options).findings

    return build


def p_against_the_best(name):
    gaps = SCORES["best"] - SCORES[name]
    t = gaps.mean() / np.sqrt((1 / 5 + 25 / 100) * gaps.var(ddof=1))
    return 2 * stats.t.sf(t, 4)


@pytest.mark.parametrize("baseline", [None, "best", "near0"])
def test_holms_adjustment_earns_no_learner_the_mark(findings_of, baseline):
    assert 0.05 / 5 < p_against_the_best("far") < 0.05 < p_against_the_best("near3")
    [setting] = findings_of(baseline=baseline).datasets[0].settings
    assert setting.tied == {"near0", "near1", "near2", "near3"}


def test_every_format_marks_the_same_learners_and_says_what_that_means(findings_of):
    findings = findings_of()
    page = html.render(findings, [], {})
    assert len(re.findall(r'<td class="[^"]*tied', page)) == 4
    assert "".join(latex.render(findings).values()).count(r"\textsuperscript{$\approx$}") == 4
    texts = [markdown.render(findings), terminal.render(findings)]
    assert [len(re.findall(r"\d(?:</ins>)? ?≈", text)) for text in texts] == [4, 4]
    for text in (page, "".join(latex.render(findings).values()), *texts):
        assert re.search(r"unadjusted 95\\?% interval", " ".join(text.split()))


@pytest.mark.parametrize(
    ("baseline", "clause"), [("best", "It is ahead of far (+40.00"), ("far", "far is behind near3")]
)
def test_no_finding_tells_a_clear_gap_as_no_difference(findings_of, baseline, clause):
    [finding] = sentences(findings_of(baseline=baseline))
    assert clause in finding
    assert "far" not in finding.partition("does not differ significantly from")[2]


def test_the_tally_counts_only_possible_ties(results_of):
    def change(cell, ok):
        swapped = {"best": "far", "far": "best"} if cell.dataset == "d0" else {}
        return replace(
            ok, scores={"f1": SCORES[swapped.get(cell.learner, cell.learner)][cell.split]}
        )

    datasets = tuple(DatasetRecord(f"d{at}", f"d{at}") for at in range(7))
    options = {"rows": 25, "metrics": (MetricRecord("f1"),), "datasets": datasets}
    findings = results_of(dict.fromkeys(SCORES, 0.5), change=change, **options).findings
    assert "Of 7 data sets, the best mean goes to best on 6 and far on 1." in sentences(findings)
