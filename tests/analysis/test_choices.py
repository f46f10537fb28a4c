import pytest

from mvbench.analysis.tuning import Choices, TuningTally
from mvbench.records import Cell, Outcome, Trial


def tally(axis, *cells):
    found = TuningTally()
    for split, scores in enumerate(cells):
        trials = [Trial({"c": c, "fixed": 1}, s) for c, s in zip(axis, scores, strict=True)]
        best = max(trials, key=lambda trial: trial.score or 0)
        outcome = Outcome("ok", params=best.params, trials=tuple(trials))
        found.add(Cell("d", "svm", "0.5", split, 1, 1, ""), outcome)
    return list(found.choices())


def test_an_end_that_wins_most_cells_is_an_edge():
    rising, peaked = [0.1, 0.2, 0.3], [0.1, 0.3, 0.2]
    assert tally([0.1, 1, 10], rising, peaked, rising) == [
        Choices("d", "svm", "c", (("10", 2), ("1", 1)), "highest", 2)
    ]
    assert tally([10, 1, 0.1], *[rising] * 3)[0].edge == "lowest"
    assert tally([0.1, 1, 10], rising, peaked, rising, peaked)[0].edge is None
    assert tally([0.1, 1, 10], rising, rising)[0].edge is None


@pytest.mark.parametrize(
    ("axis", "scores"),
    [
        ([0.1, 1, 10], [0.1 + 0.2, 0.3, 0.2]),
        ([0.1, 1, 10], [None, None, None]),
        ([0, 0.1, 1], [0.3, 0.2, 0.1]),
        ([0, 1, 2], [0.1, 0.2, 0.3]),
        ([1, 10], [0.1, 0.2]),
        (["rbf", None, [1, 2]], [0.1, 0.2, 0.3]),
    ],
)
def test_ties_zeros_views_and_axes_without_an_inside_have_no_edge(axis, scores):
    [choices] = tally(axis, *[scores] * 3)
    assert (choices.cells, choices.edge) == (3, None)


def test_a_random_draw_of_views_has_no_edge():
    found, trials = TuningTally(), tuple(Trial({"view": at}, at / 20) for at in (3, 7, 11))
    for split in range(3):
        outcome = Outcome("ok", params={"view": 11}, trials=trials)
        found.add(Cell("d", "best-view", "0.5", split, 1, 1, ""), outcome)
    assert [each.edge for each in found.choices()] == [None]


def test_an_untuned_cell_has_no_choices():
    found = TuningTally()
    found.add(Cell("d", "svm", "0.5", 0, 1, 1, ""), Outcome("ok", params={"c": 1}))
    assert not list(found.choices())
