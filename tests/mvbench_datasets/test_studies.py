import numpy as np
import pytest

import mvbench
from mvbench import InputError
from mvbench_datasets.studies import STUDIES

BY_NAME = {study.name: study for study in STUDIES}

# Rows, the default views' widths, groups, the rows that lack each view, and the target's range or
# the classes' sizes.
FACTS = {
    "labor": (150, [1502, 1317], 53, None, (-113, 0)),
    "infant-age": (277, [295, 120], 80, None, (2, 12)),
    "gdsc": (499, [343, 426, 68, 13], None, None, (-11.47, 4.57)),
    "brain-age": (1150, [70, 70, 67], 34, None, (5.13, 64)),
    "mice": (1814, [10346, 16, 3], 523, [0, 81, 0], (12.2, 39.1)),
    "tablets": (655, [650, 650], None, None, (151.6, 239.1)),
    "corn": (80, [700] * 3, None, None, (3.09, 3.83)),
    "soil-ph": (112, [1401, 5, 2, 2, 2], None, None, (5.56, 7.34)),
    "soil-carbon": (250, [12, 3, 2], None, None, (0.41, 3.16)),
    "beijing-air": (34314, [6, 6, 6, 5], 48, [310, 553, 190, 14], (3, 737)),
    "readability": (4724, [1, 11, 2], 2409, None, (-3.68, 1.71)),
    "tcga-breast": (327, [574, 423], None, None, [35, 61, 63, 168]),
    "cll": (172, [320, 89], None, None, [74, 98]),
    "ibd": (220, [777, 346], None, None, [56, 76, 88]),
    "patch-seq": (1227, [29, 24, 20], 265, [1, 592, 592], [13, 49, 91, 106, 153, 254, 272, 289]),
    "cite-seq": (1175, [33538, 10], None, None, [69, 99, 213, 223, 571]),
    "snare-seq": (10309, [1677, 25734], 12, None,
                  [19, 22, 63, 98, 100, 129, 146, 206, 274, 300, 444, 1119, 1186, 2275, 3928]),
    "extrasensory": (21308, [26, 26, 31, 46, 17, 26, 34], 10,
                     [0, 2164, 2208, 8490, 5570, 1091, 0], [1492, 2897, 5956, 10963]),
    "pendigits": (10992, [16, 256], None, None, [1055] * 4 + [1056, 1142, 1143, 1143, 1144, 1144]),
    "hancock": (758, [512] * 4, None, [0, 14, 0, 0], [89, 134, 204, 331]),
}  # fmt: skip
SLOW = {"mice", "readability", "extrasensory"}


@pytest.fixture
def real_data(real_data):
    pytest.importorskip("rdata")
    return real_data


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] if name in SLOW else []) for name in BY_NAME],
)
def test_studies_have_their_known_shapes(name, real_data):
    rows, widths, groups, absent, targets = FACTS[name]
    continuous = isinstance(targets, tuple)
    data = mvbench.load_dataset(name, task="regression" if continuous else "classification")
    assert (len(data), len(set(data.ids)), data.views.widths) == (rows, rows, widths)
    assert (None if data.groups is None else len(set(data.groups))) == groups
    assert (~data.views.present).sum(axis=0).tolist() == (absent or [0] * len(widths))
    if continuous:
        assert (data.labels.min(), data.labels.max()) == pytest.approx(targets, abs=0.005)
    else:
        assert sorted(np.unique(data.labels, return_counts=True)[1]) == targets
    assert bool(data.unranked) == (name in ("cite-seq", "snare-seq"))
    for view in set(data.views.names) - data.gaps.keys():
        data.views.select([view]).check_finite()


@pytest.mark.parametrize("name", [name for name in FACTS if isinstance(FACTS[name][-1], tuple)])
def test_a_regression_set_says_so_and_names_the_task(name):
    assert BY_NAME[name].spec().summary.startswith("Regression: ")
    with pytest.raises(InputError, match="Set 'task' to regression"):
        mvbench.load_dataset(name)


def test_the_view_that_made_the_label_comes_on_request_and_unranked(real_data):
    data = mvbench.load_dataset("tcga-breast", views=["mrna", "mirna"])
    assert data.views.widths == [645, 423]
    assert "computed from mRNA" in data.unranked
    with pytest.raises(InputError, match="no view named 'mrn'"):
        mvbench.load_dataset("tcga-breast", views=["mrn"])


def test_per_group_thins_every_group_from_its_first_row_to_its_last(real_data):
    whole = mvbench.load_dataset("infant-age", task="regression")
    thinned = mvbench.load_dataset("infant-age", task="regression", per_group=2)
    for group in set(whole.groups):
        ids = whole.ids[whole.groups == group]
        assert set(thinned.ids[thinned.groups == group]) == {ids[0], ids[-1]}
    kept = np.isin(whole.ids, thinned.ids)
    assert np.array_equal(thinned.labels, whole.labels[kept])
    assert np.array_equal(thinned.views.arrays[1], whole.views.arrays[1][kept])
    with pytest.raises(InputError, match="has no groups"):
        mvbench.load_dataset("ibd", per_group=2)


def test_gaps_stay_and_their_message_gives_the_generator(real_data):
    data = mvbench.load_dataset("labor", task="regression")
    assert np.isnan(data.views.arrays[0]).sum() == 186
    with pytest.raises(InputError, match=r"cytometry.*186.*use: transform.*SimpleImputer"):
        data.check_finite(data.views)


def test_rows_are_joined_by_name_where_the_files_orders_differ(real_data):
    data = mvbench.load_dataset("infant-age", task="regression")
    sample, first_value = (
        (real_data / "infants_mtb.tsv").read_text().splitlines()[1].split("\t")[:2]
    )
    row = data.ids.tolist().index(sample)
    assert row != 0
    assert data.views.arrays[1][row, 0] == pytest.approx(np.log1p(float(first_value)))


def test_a_space_in_a_path_is_quoted():
    assert BY_NAME["labor"].files["DOS"].url.endswith("/Onset%20of%20Labor/Training/DOS.csv")
