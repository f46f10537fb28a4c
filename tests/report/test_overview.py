import re
from dataclasses import replace

import pytest

from mvbench.records import LearnerRecord, MetricRecord, Published, ReportOptions
from mvbench.report.formats import html, latex, markdown
from mvbench.report.sections.overview import overview_table, timing_table


@pytest.fixture
def findings_of(results_of):
    """Findings in which each learner has the given score in every split."""

    def build(means, metric="accuracy", **options):
        def change(cell, ok):
            return replace(ok, scores={metric: means[cell.learner]})

        metrics = (MetricRecord(metric, higher_is_better=metric == "accuracy"),)
        return results_of(means, change=change, metrics=metrics, splits=2, **options).findings

    return build


def scores_of(findings):
    return overview_table(findings, findings.study.metrics[0])


def texts(table):
    return [[entry.text for entry in row] for row in [table.titles, *table.entries]]


@pytest.mark.parametrize(
    ("metric", "means", "best", "second"),
    [
        ("accuracy", [0.7, 0.9, 0.8, 0.6], "b", "c"),
        ("error", [0.7, 0.9, 0.8, 0.6], "d", "a"),
        ("accuracy", [0.9, 0.90001, 0.8], "ab", ""),
        ("accuracy", [0.9, 0.8, 0.8], "a", "bc"),
        ("accuracy", [0.9, 0.8], "a", ""),
    ],
)
def test_the_best_and_second_best_go_by_the_printed_mean(findings_of, metric, means, best, second):
    findings = findings_of(dict(zip("abcd", means, strict=False)), metric)
    [[_, *entries]] = scores_of(findings).entries
    named = list(zip("abcd", entries, strict=False))
    assert "".join(name for name, entry in named if entry.style == "best") == best
    assert "".join(name for name, entry in named if entry.second) == second


def test_every_page_underlines_the_second_best(findings_of):
    findings = findings_of({"a": 0.7, "b": 0.9, "c": 0.8})
    assert re.findall(r"\\underline{(.*?)}", "".join(latex.render(findings).values())) == ["80.00"]
    assert re.findall("<ins>(.*?)</ins>", markdown.render(findings)) == ["80.00 ± 0.00"]
    assert re.findall("<u>(.*?)</u>", html.fragment(findings)) == ["80.00 ± 0.00"]


@pytest.mark.parametrize(
    ("asked", "count", "corner"), [("rows", 2, "learner"), ("columns", 6, "data set")]
)
def test_the_suite_says_where_the_learners_go(findings_of, asked, count, corner):
    findings = findings_of(dict.fromkeys("abcdef"[:count], 0.8), report=ReportOptions(asked))
    assert texts(scores_of(findings))[0][0] == texts(timing_table(findings))[0][0] == corner
    assert f"\\toprule\n{corner} &" in "".join(latex.render(findings).values())


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (
            "rows",
            [
                ["learner", "toy"],
                ["a", "70.00 ± 0.00"],
                ["b", "80.00 ± 0.00"],
                ["TMC (published)", "99.00 ± 1.10"],
                ["a (published)", "95.00"],
            ],
        ),
        (
            "columns",
            [
                ["data set", "a", "b", "TMC (published)"],
                ["toy", "70.00 ± 0.00", "80.00 ± 0.00", "99.00 ± 1.10"],
                ["published", "95.00", "-", ""],
            ],
        ),
    ],
)
def test_rivals_are_quoted_and_not_ranked(findings_of, asked, expected):
    published = Published("Table 1", {"toy": {"TMC": (99, 1.1), "a": (95, None)}})
    findings = findings_of({"a": 0.7, "b": 0.8}, published=published, report=ReportOptions(asked))
    table = scores_of(findings)
    assert texts(table) == expected
    marked = [e.text for row in table.entries for e in row if e.style == "best" or e.second]
    assert marked == ["80.00 ± 0.00"]


def test_published_figures_belong_to_no_one_size_of_a_learning_curve(findings_of):
    published = Published("Table 1", {"toy": {"TMC": (99, None), "a": (95, None)}})
    findings = findings_of({"a": 0.7}, published=published, sizes=("0.1", "0.2"))
    assert texts(scores_of(findings))[1:] == [
        ["toy at 10%", "70.00 ± 0.00", "-"],
        ["toy at 20%", "70.00 ± 0.00", "-"],
        ["toy (published)", "95.00", "99.00"],
    ]


def test_a_latex_label_appears_in_latex_alone(findings_of):
    findings = findings_of({"a": 0.7}, learners=(LearnerRecord("a", "a", latex=r"\textsc{Ours}"),))
    assert r"\textsc{Ours}" in "".join(latex.render(findings).values())
    assert "Ours" not in markdown.render(findings) + html.render(findings, [], {})
