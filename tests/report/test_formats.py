import html
import io
import re
import sys
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from mvbench.analysis.across import rank_learners
from mvbench.analysis.comparisons import ASSUMPTIONS
from mvbench.records import Audit, DatasetRecord, LearnerRecord, Published, Trial
from mvbench.report.blocks import Fold, Table
from mvbench.report.figures import plan_figures, ranking_figure
from mvbench.report.formats import html as page
from mvbench.report.formats import latex, markdown, terminal
from mvbench.report.sections.findings import sentences
from mvbench.report.sections.rankings import ranking_blocks


@pytest.mark.parametrize("render", [terminal.render, markdown.render])
def test_reports_give_scores_published_figures_verdicts_and_notes(results_of, render):
    skills = {"weak": 0.3, "twin": 1, "base": 1}
    results = results_of(
        skills,
        baseline="base",
        learners=tuple(LearnerRecord(n, n, transductive=n == "twin") for n in skills),
        datasets=(DatasetRecord("toy", "toy", notes=("Of the data.",)),),
        published=Published("Table 1", {"toy": {"base": (89.85, 2.04)}}),
        notes=("Of the suite.",),
    )
    text = re.sub(r"[ |*≈]+", " ", render(results.findings))
    for expected in (
        "100.00 ± 0.00 100.00 ± 0.00",
        "published - - 89.85 ± 2.04",
        "< 0.001 weak is worse",
        "-0.25 to +0.25 1.000 no significant difference",
        *("twin†", "Table 1", "Of the data."),
    ):
        assert expected in text
    assert render is terminal.render or "Of the suite." in text


@pytest.mark.parametrize(
    "name", ["a_b & 50% <i>x</i>|y", "*a* _b_ `c` [d](e) ~~f~~ &amp; \\", "1. x", "- x", "# x #"]
)
def test_names_stay_text_in_markdown(results_of, name):
    results = results_of({name: 0.7, "b": 0.8}, notes=(name,))
    shown = (
        MarkdownIt().enable(["table", "strikethrough"]).render(markdown.render(results.findings))
    )
    assert f">{html.escape(name)}</th>" in shown
    assert f"<li>{html.escape(name)}</li>" in shown


@pytest.mark.parametrize("sizes", [("0.1",), ("0.1", "0.2")])
@pytest.mark.parametrize("stem", ["m", "long-name" * 15, "学习" * 30])
def test_the_terminal_fits_100_columns(results_of, stem, sizes):
    skills = {f"{stem}{i}": 0.5 + i / 50 for i in range(20)}
    results = results_of(skills, sizes=sizes, splits=2, rows=50, notes=(stem * 3,))
    text = terminal.render(results.findings)
    assert max(map(cell_len, text.splitlines())) <= 100
    assert stem != "m" or all(f"{100 * mean:.2f} ±" in text for mean in results.summary["mean"])


def test_markdown_folds_what_is_closed_and_splits_a_wide_table():
    table = Table(["learner", *"abcdefghij"], [["x", *"0123456789"]], "<" + ">" * 10)
    text = markdown.render_blocks([Fold("<all>", [table]), Fold("Open", [], closed=False)])
    shown = MarkdownIt().enable("table").render(text)
    folded, _, after = shown.partition("</details>")
    assert "<summary>&lt;all&gt;</summary>" in folded and "<h3>Open</h3>" in after
    assert "".join(re.findall(r">(\w)</td>", folded)) == "x01234x56789"


def every_format(findings):
    return [
        *(
            terminal.render(findings),
            markdown.render(findings),
            "".join(latex.render(findings).values()),
        ),
        *(page.render(findings, [], {}), page.fragment(findings)),
    ]


def audited(*leaks):
    return tuple(DatasetRecord(n, n, audit=Audit(leaks * (n == "b"), (), 0.5, 0)) for n in "abc")


def test_clean_data_never_gets_the_word_leak(results_of):
    findings = results_of({"x": 0.6, "y": 0.8}, datasets=audited()).findings
    assert not any("leak" in text.lower() for text in every_format(findings))


def test_a_leak_comes_before_any_score_and_gives_no_finding(results_of):
    findings = results_of({"x": 0.6, "y": 0.8}, datasets=audited("it is a column")).findings
    for text in every_format(findings):
        assert text.index("Label leak in b") < re.search(r"\d\d\.\d\d", text).start()
    assert [line[:5] for line in sentences(findings) if line[:3] == "On "] == ["On a,", "On c,"]


@pytest.mark.parametrize("baseline", [None, "good"])
def test_a_finding_turns_the_tested_difference_and_its_interval_round(results_of, baseline):
    results = results_of({"poor": 0.6, "good": 0.8}, baseline=baseline)
    [test] = results.tests.itertuples()
    gain, low, high = (f"{-100 * each:+.2f}" for each in (test.difference, test.high, test.low))
    [finding] = sentences(results.findings)
    assert f"It is better than poor ({gain}, interval {low} to {high})." in finding


def test_a_higher_mean_alone_is_not_called_better(results_of):
    findings = results_of({"x": 0.8, "y": 0.801}).findings
    [finding] = sentences(findings)
    assert "does not differ significantly" in finding and "better" not in finding
    assert re.search(r"\d\d ≈ \|", markdown.render(findings))


def test_many_data_sets_are_tallied(results_of):
    datasets = tuple(DatasetRecord(f"d{i}", f"d{i}") for i in range(8))
    results = results_of({"x": 0.9, "y": 0.5}, datasets=datasets, baseline="y", splits=3)
    found = sentences(results.findings)
    assert len(found) == 3
    assert "x is significantly better than y on 8 of 8 data sets" in found[-1]


def test_a_ranking_can_be_shown_without_a_study():
    scores = {f"d{i}": {"x": 2.0 + i, "y": 1.0, "z": -i} for i in range(8)}
    blocks = ranking_blocks(rank_learners(scores, higher_is_better=True))
    for text in (terminal.render_blocks(blocks), markdown.render_blocks(blocks)):
        assert "x vs y 8/0/0 +4.5 +2.452 to +6.548 0.023 x is better" in re.sub(r"[ |]+", " ", text)


def test_the_protocol_is_put_into_words(results_of):
    protocol = {
        "split": {"use": "random", "params": {"train": [{"per_class": 5}, 0.2], "repeats": 4}},
        "tune": {"use": "cv", "params": {"folds": 3}},
        "unlabeled": 0.5,
        "max_unlabeled": 200,
    }
    findings = results_of({"x": 0.5}, suite={"seed": 7, "protocol": protocol}).findings
    for words in (
        "5 rows per class and 20% of the rows",
        "3-fold",
        "50% of the held",
        "200 at most",
    ):
        assert words in markdown.render(findings)


def test_further_tests_come_with_their_assumptions_and_sources(results_of):
    asked = ("paired-t", "nadeau-bengio", "wilcoxon", "mcnemar")
    results = results_of({"x": 0.6, "y": 0.8}, sizes=("0.1", "0.5"), tests=asked)
    report = markdown.render(results.findings)
    for test in ("two-way", *asked):
        assert f"by the {test} test:" in report and f"For the {test} test" in report
        assert ASSUMPTIONS[test] in report
    assert not re.search(r"\bnan\b", report)


def test_the_diagram_and_the_text_beside_it_agree(results_of):
    datasets = tuple(DatasetRecord(f"d{i}", f"d{i}") for i in range(9))
    findings = results_of({"x": 0.8, "y": 0.8, "z": 0.5}, datasets=datasets, splits=2).findings
    [chart] = [p.chart for p in plan_figures(findings) if p.name == "critical-difference"]
    report = markdown.render(findings).partition("## Across")[2].partition("## Tests")[0]
    ties = re.findall(r"(\w) vs (\w) .* not significant", report)
    assert ties and tuple(ties) == chart.cliques


def test_the_diagram_names_those_off_the_bar_that_tie_with_the_baseline():
    # By rank, `steady` comes between the baseline and `erratic`, whose two losses are large.
    scores = {f"d{i}": {"erratic": 2 if i > 1 else -9, "steady": 1, "base": 0} for i in range(9)}
    ranking = rank_learners(scores, higher_is_better=True, baseline="base")
    assert ranking_figure(ranking, "ranks", "Ranks").caption.endswith("either: erratic.")


def test_a_baseline_that_the_run_left_out_is_mentioned(results_of):
    findings = results_of({"x": 0.6, "y": 0.8}, baseline="z").findings
    assert "The baseline, z, is not in this run" in markdown.render(findings)


def test_tuning_shows_its_choices_and_a_narrow_grid(results_of):
    trials = tuple(Trial({"c": c}, c / 10) for c in (0.5, 1, 2))
    results = results_of({"x": 0.6}, change=lambda cell, ok: replace(ok, trials=trials))
    report = markdown.render(results.findings)
    assert "x chose its highest c on toy (5 of 5 cells)." in report
    assert "| toy | c | 2 (5) |" in report


def test_a_narrow_encoding_gets_marks_that_it_can_show(results_of, cli, monkeypatch):
    folder = results_of({"a": 0.8, "b": 0.8}).folder
    narrow = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", narrow)
    cli("report", folder)
    text = narrow.buffer.getvalue().decode("cp1252")
    assert "and ~ a possible tie" in text
    assert "?" not in text
