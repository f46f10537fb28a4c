import itertools
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Text
from sklearn.manifold import TSNE
from sklearn.metrics import confusion_matrix, silhouette_score

from mvbench import records
from mvbench.analysis.predictions import matched_contingency
from mvbench.analysis.results import Results
from mvbench.report.figures import plan_prediction_figures
from mvbench.report.figures.drawing import drawn
from mvbench.report.figures.maps import Embedding, map_plan
from mvbench.store.database import Store

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

LABELS = np.repeat(["$\\no$", "_b", "κλάση"], 10)
CLUSTERS = np.repeat([0, 1, 2, 3], [2, 8, 10, 10])
PLANE = np.random.default_rng(0).normal(size=(30, 2)).astype(np.float16)
# From the best to the worst.
LEARNERS = (
    records.LearnerRecord("control", "control", control=True),
    *(records.LearnerRecord(name, name) for name in ("bare", "good", "poor")),
)


@pytest.fixture
def plans_of(tmp_path):
    """The figures of a store in which all learners but `bare` have an embedding."""

    def build(*, labelled=True, asked=(), sets=1, learners=LEARNERS, sizes=("0.8", "1.0")):
        classes = dict.fromkeys(LABELS.tolist(), 10) if labelled else {}
        study = records.Study(
            "study",
            {},
            {},
            tuple(records.DatasetRecord(f"d{n}", "toy", classes=classes) for n in range(sets)),
            learners[::-1],
            (records.MetricRecord("score"),),
            report=records.ReportOptions(figures=asked),
            task="clustering",
        )
        names = [learner.name for learner in learners]
        grid = itertools.product([d.name for d in study.datasets], names, sizes, [0])
        cells = [
            records.Cell(*place, int(30 * float(place[2])), 30, str(key))
            for key, place in enumerate(grid)
        ]
        with Store(tmp_path, create=True) as store:
            store.begin(study, cells)
            for cell in cells:
                ids = np.arange(cell.train_rows)
                arrays = {"predicted": CLUSTERS[ids]}
                if labelled:
                    arrays["labels"] = LABELS[ids]
                if cell.train_size == records.ALL_ROWS and cell.learner != "bare":
                    arrays["embedding"] = PLANE
                outcome = records.Outcome("ok", scores={"score": -names.index(cell.learner)})
                store.put(cell.key, outcome, records.Predictions(ids, ids, ids, arrays, None))
        return {plan.name: plan for plan in plan_prediction_figures(Results.read(tmp_path))}

    return build


def learners_in(plan):
    return [panel.title.split()[1].rstrip(",") for panel in plan.chart.panels]


def points_of(chart):
    """The points of each group in the first panel, and the texts of the legend."""
    with drawn(chart) as figure:
        assert len(figure.axes[0].get_xticks()) == len(figure.axes[0].get_yticks()) == 0
        texts = [text.get_text() for legend in figure.legends for text in legend.get_texts()]
        return [line.get_xydata() for line in figure.axes[0].lines], texts


def test_renamed_clusters_give_scikit_learns_confusion_matrix():
    rng = np.random.default_rng(0)
    labels = rng.integers(5, size=200)
    guesses = np.where(rng.random(200) < 0.7, labels, rng.integers(5, size=200))
    classes, clusters, shares = matched_contingency(labels, np.array([3, 0, 4, 1, 2])[guesses], 30)
    assert (classes, clusters) == (list("01234"), list("30412"))
    assert shares == pytest.approx(100 * confusion_matrix(labels, guesses, normalize="true"))


@pytest.mark.parametrize(
    ("labels", "clusters", "most", "expected"),
    [
        ("aaaaabbbbb", "0111233444", 3, ("ab", "143", [[60, 0, 0], [0, 60, 40]])),
        ("abbcc", "11100", 3, ("bca", "10", [[100, 0], [0, 100], [100, 0]])),
        ("aaaabbcccc", "0001112223", 2, ("ac", "02", [[75, 0], [0, 75]])),
        ("aaaabccc", "00010222", 1, ("b", "0", [[100]])),
    ],
    ids=["other clusters by size", "other classes last", "the worst classes", "no empty match"],
)
def test_rectangular_tables_by_hand(labels, clusters, most, expected):
    rows, columns, shares = matched_contingency(np.array([*labels]), np.array([*clusters]), most)
    assert ("".join(rows), "".join(columns), shares.tolist()) == expected


def test_the_table_is_of_all_rows_and_its_names_are_drawn_as_written(plans_of):
    chart = plans_of()["contingency"].chart
    assert chart.panels[0].shares == ((80, 0, 0, 20), (0, 100, 0, 0), (0, 0, 100, 0))
    with drawn(chart) as figure:
        axes = figure.axes[0]
        assert [text.get_text() for text in axes.get_xticklabels()] == list("1230")
        assert [text.get_text() for text in axes.get_yticklabels()] == list(LABELS[::10])
        assert not any(text.get_parse_math() for text in axes.findobj(Text))


@pytest.mark.parametrize(
    ("asked", "tables", "maps"),
    [
        ((), ["bare"], ["good"]),
        (("contingency", "embedding"), ["bare", "good", "poor"], ["good", "poor"]),
    ],
)
def test_the_best_learner_is_drawn_or_all_on_request_but_no_control(plans_of, asked, tables, maps):
    assert [learners_in(plan) for plan in plans_of(asked=asked).values()] == [tables, maps]


def test_the_users_own_learner_comes_before_better_rivals(plans_of):
    learners = tuple(replace(each, built_in=each.name != "poor") for each in LEARNERS)
    assert [learners_in(plan) for plan in plans_of(learners=learners).values()] == [["poor"]] * 2


def test_subsamples_do_not_stand_in_for_a_fit_on_all_rows(plans_of):
    assert plans_of(sizes=("0.8",)) == {}


@pytest.mark.parametrize(("asked", "maps"), [((), 3), (("embedding",), 4)])
def test_unasked_maps_are_capped(plans_of, asked, maps):
    plans = plans_of(labelled=False, sets=4, asked=asked)
    assert list(plans) == [f"embedding-{n + 1}" for n in range(maps)]
    assert ("first 3 of 4 data sets" in plans["embedding-1"].caption) == (not asked)


@pytest.mark.parametrize(("labelled", "groups"), [(True, LABELS), (False, CLUSTERS.astype(str))])
def test_a_plane_is_drawn_as_it_is_by_class_or_else_by_cluster(plans_of, labelled, groups):
    plan = plans_of(labelled=labelled)["embedding"]
    points, legend = points_of(plan.chart)
    assert legend == sorted(set(groups))
    assert [each.tolist() for each in points] == [PLANE[groups == n].tolist() for n in legend]
    assert "t-SNE" not in plan.caption


def test_t_sne_finds_groups_that_the_first_two_dimensions_hide_and_repeats_itself():
    groups = np.repeat([0, 1], 15)
    caption, chart = map_plan("", [Embedding("", np.c_[PLANE, 20 * groups], groups)])
    first, second = (np.vstack(points_of(chart)[0]) for _ in range(2))
    assert silhouette_score(first, groups) > 0.5
    assert first.tolist() == second.tolist()
    assert "t-SNE" in caption


def test_planning_needs_no_t_sne_and_keeps_the_share_of_each_group(monkeypatch):
    monkeypatch.delattr(TSNE, "fit_transform")
    caption, chart = map_plan("", [Embedding("", np.ones((3200, 5)), np.arange(3200) % 4 == 1)])
    assert np.bincount(chart.panels[0].groups).tolist() == [600, 200]
    assert "800 of 3,200 rows" in caption


@pytest.mark.parametrize("embedding", [np.zeros((13, 5)), np.arange(13.0)[:, None]])
def test_a_point_or_a_line_is_drawn_and_many_groups_have_no_legend(embedding):
    points, legend = points_of(map_plan("", [Embedding("", embedding, np.arange(13))])[1])
    assert (np.vstack(points).tolist(), legend) == ([[x, 0] for x in embedding[:, 0]], [])
