from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from mvbench.records import DatasetRecord, LearnerRecord, Outcome
from mvbench.report.figures import plan_figures
from mvbench.report.figures.drawing import drawn
from mvbench.report.formats import markdown, terminal
from mvbench.report.sections.leaderboard import leaderboard_notes, leaderboard_table

SKILLS = {"good": 0.8, "fair": 0.795, "base": 0.79, "poor": 0.6}


def datasets(count):
    return tuple(DatasetRecord(f"d{at}", f"d{at}", rows=800) for at in range(count))


def test_its_columns_are_means_and_t_intervals_over_the_data_sets(results_of):
    results = results_of(SKILLS, datasets=datasets(8), baseline="base")
    board, means = (
        results.findings.leaderboard,
        results.summary.pivot(index="dataset", columns="learner", values="mean"),
    )
    ranks = means.round(9).rank(axis=1, ascending=False)
    assert [each.learner for each in board.standings] == list(ranks.mean().sort_values().index)
    fair = next(each for each in board.standings if each.learner == "fair")
    assert (fair.score, fair.seconds) == pytest.approx((means.fair.mean(), 0.5))
    interval = stats.ttest_rel(means.fair, means.base).confidence_interval()
    assert (fair.test.low, fair.test.high) == pytest.approx(interval)
    interval = stats.ttest_1samp(ranks.fair, 0).confidence_interval()
    assert board.ranking.rank_intervals["fair"] == pytest.approx(np.clip(interval, 1, 4))


@pytest.mark.parametrize("limit", [None, 60])
def test_a_cell_over_the_protocols_time_limit_ranks_last_on_its_data_set(results_of, limit):
    def change(cell, ok):
        late = (cell.learner, cell.dataset, cell.split) == ("good", "d0", 2)
        return Outcome("timeout") if late else ok

    suite, skills = {"seed": 0, "protocol": {"timeout": limit}}, {"good": 0.9, "base": 0.5}
    results = results_of(skills, datasets=datasets(5), baseline="base", change=change, suite=suite)
    assert results.ranks.mean_rank[0] == (1.2 if limit else 1)
    assert results.across.losses[0] == bool(limit)
    means = results.summary.pivot(index="dataset", columns="learner", values="mean")
    assert results.across.difference[0] == pytest.approx(
        (means.good - means.base).iloc[1 if limit else 0 :].mean()
    )


def test_the_terminal_keeps_to_one_screen(results_of):
    skills = {f"learner-{at}": 0.5 + at / 100 for at in range(30)}
    text = terminal.render(results_of(skills, datasets=datasets(12), splits=2, rows=50).findings)
    assert text.count("\n") < terminal.HEIGHT and "12 of 30 learners" in text


def test_two_data_sets_get_no_tests_across_them_and_no_diagram(results_of):
    findings = results_of(SKILLS, datasets=datasets(2)).findings
    assert "Friedman" not in markdown.render(findings)
    assert "critical-difference" not in [plan.name for plan in plan_figures(findings)]


def test_names_in_the_figure_of_costs_leave_no_doubt_of_their_points(results_of):
    skills = {f"learner-{at}": 0.8 + at / 2000 for at in range(24)}

    def change(cell, ok):
        return Outcome(
            "ok", scores=ok.scores, fit_seconds=1 + len(cell.learner) + int(cell.learner[8:]) % 7
        )

    findings = results_of(skills, datasets=datasets(5), splits=2, change=change).findings
    [plan] = [each for each in plan_figures(findings) if each.name == "accuracy-vs-time"]
    with drawn(plan.chart) as figure:
        figure.draw_without_rendering()
        [axes] = figure.axes
        boxes = [text.get_window_extent() for text in axes.texts]
        points = [axes.transData.transform(line.get_xydata()[0]) for line in axes.lines[:24]]
        lines = [line.get_transform().transform_path(line.get_path()) for line in axes.lines[24:]]
    assert len(boxes) == 24
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 24
    for at, box in enumerate(boxes):
        distances = [np.linalg.norm(np.clip(point, box.p0, box.p1) - point) for point in points]
        assert min(np.delete(distances, at)) > 0.1 * figure.dpi
    assert lines
    assert not any(line.intersects_bbox(box.padded(-1), False) for line in lines for box in boxes)


def test_the_figure_of_costs_names_a_learner_that_it_cannot_place(results_of):
    def change(cell, ok):
        return Outcome("timeout") if (cell.learner, cell.dataset) == ("fair", "d0") else ok

    suite = {"seed": 0, "protocol": {"timeout": 60}}
    findings = results_of(SKILLS, datasets=datasets(5), change=change, suite=suite).findings
    [plan] = [each for each in plan_figures(findings) if each.name == "accuracy-vs-time"]
    assert plan.caption.endswith("no mean over all the data sets: fair.")


def test_a_mean_over_fewer_splits_is_pointed_out(results_of):
    def change(cell, ok):
        return Outcome("failed", "no") if (cell.learner, cell.split) == ("fair", 0) else ok

    findings = results_of(SKILLS, datasets=datasets(5), change=change).findings
    assert "missing from the means of fair." in " ".join(terminal.render(findings).split())


def test_it_takes_the_size_that_most_data_sets_have_and_names_the_others(results_of):
    def change(cell, ok):
        return ok if (cell.dataset in ("d0", "d1")) == (cell.train_size == "0.2") else None

    results = results_of(SKILLS, datasets=datasets(7), sizes=("0.1", "0.2"), change=change)
    board = results.findings.leaderboard
    assert (board.train_size, len(board.datasets)) == ("0.1", 5)
    assert "d0, d1" in " ".join(board.notes)


def marked_entries(findings):
    table = leaderboard_table(findings, findings.leaderboard)
    return {
        (row[0].text.split()[1], title)
        for row in table.entries
        for title, entry in zip(table.header, row, strict=True)
        if "°" in entry.text
    }


def test_a_score_is_marked_if_a_ranked_data_set_was_filled_for_the_learner(results_of):
    first, *others, last = datasets(6)
    filled = replace(first, filled=("fair",))
    unranked = replace(last, filled=("good",), unranked="it is a toy")
    findings = results_of(SKILLS, datasets=(filled, *others, unranked)).findings
    assert marked_entries(findings) == {("fair", "accuracy")}
    assert "° marks a learner" in " ".join(terminal.render(findings).split())
    [plan] = [each for each in plan_figures(findings) if each.name == "leaderboard"]
    assert plan.caption.endswith("in place of absent views: fair.")


def test_a_change_is_marked_under_the_condition_that_filled_views(run_here):
    conditions = [
        {"use": "missing-views", "sweep": {"rate": [0.5]}},
        {"use": "noise", "sweep": {"sigma": [1]}},
    ]
    suite = {
        "datasets": [{"use": "synthetic", "params": {"rows": 60}}],
        "learners": ["logistic", "diablo"],
        "protocol": {"split": "kfold", "tune": "none", "conditions": conditions},
    }
    findings = run_here({"against": run_here(suite, "stored").folder}).findings
    assert marked_entries(findings) == {("logistic", "missing-views 0.5")}
    assert any(note.startswith("°") for note in leaderboard_notes(findings, findings.leaderboard))
    captions = {plan.name: plan.caption for plan in plan_figures(findings)}
    assert captions["condition-missing-views"].endswith("in place of absent views: logistic.")
    assert "absent" not in captions["condition-noise"]


def test_ratios_domains_and_unseen_data_sets_follow_from_the_means(results_of):
    domains = ["text", "text", "text", "images", "images", ""]
    records = tuple(replace(r, domain=d) for r, d in zip(datasets(6), domains, strict=True))
    learners = [LearnerRecord(name, name) for name in SKILLS]
    learners[0] = replace(learners[0], designed_on=("d0", "d1", "elsewhere"))
    results = results_of(SKILLS, datasets=records, learners=tuple(learners), baseline="base")
    means = results.summary.pivot(index="dataset", columns="learner", values="mean")
    board, gains = results.findings.leaderboard, means.good - means.base
    good = next(each for each in board.standings if each.learner == "good")
    assert good.error_ratio == pytest.approx(stats.gmean((1 - means.good) / (1 - means.base)))
    assert board.domains == {"text": 3, "images": 2}
    assert good.by_domain == pytest.approx({"text": gains[:3].mean(), "images": gains[3:5].mean()})
    text = markdown.render(results.findings)
    assert "good was designed with d0 and d1 in view. On the other 4 data sets" in text
    assert f"from base by {100 * gains[2:].mean():+.2f} on average" in text
    assert text.count("was designed") == 1 and "images (2)" in text


def test_a_learner_without_errors_has_a_finite_ratio(results_of):
    results = results_of({"base": 1.0, "sure": 1.0, "poor": 0.5}, datasets=datasets(5))
    ratios = [each.error_ratio for each in results.findings.leaderboard.standings]
    assert ratios == pytest.approx([1, 1, 0.5 / (0.5 / 800)], rel=0.05)


def test_a_curve_of_absent_views_is_ranked_complete_and_gives_a_column(run_here):
    absent = {"use": "missing-views", "sweep": {"rate": [0, 0.4]}}
    suite = {
        "protocol": {"split": {"use": "kfold", "params": {"folds": 2}}},
        "datasets": [{"use": "mfeat", "sample": 100, "views": [absent]}],
        "learners": [{"use": "logistic", "grid": {}}],
    }
    results = run_here({"against": run_here(suite, "first").folder, "learners": ["majority"]})
    means = results.summary.query("learner == 'logistic'")["mean"].tolist()
    best = results.findings.leaderboard.standings[0]
    assert best.score == pytest.approx(means[0])
    assert best.changes == pytest.approx({("missing-views", "0.4"): means[1] - means[0]})
    assert best.filled == {("missing-views", "0.4")}
