import numpy as np
import pytest
from scipy import sparse

import mvbench
from mvbench import Dataset, Views
from mvbench.data.audit import leak_warning
from mvbench.report.sections.audit import audit_remarks
from mvbench.tasks import CLASSIFICATION

RNG = np.random.default_rng(0)
Y = RNG.integers(3, size=120)
NOISE, WIDE = RNG.normal(size=(120, 6)), RNG.poisson(0.05, size=(120, 400)).astype(float)


@pytest.mark.parametrize(
    ("arrays", "where"),
    [
        ([NOISE, np.c_[WIDE, 7 * Y]], "column 400 of view 'view1'"),
        ([sparse.csr_array(np.c_[WIDE, np.eye(3)[Y]])], "columns 400, 401, 402"),
        ([np.c_[NOISE, np.eye(3)[Y]] @ RNG.normal(size=(9, 9)), NOISE], "fit on view 'view0'"),
        ([1e6 * NOISE, NOISE[:, :3] + np.eye(3)[Y]], "all views together"),
    ],
)
def test_a_label_among_the_features_is_found(arrays, where):
    found = CLASSIFICATION.audit(Dataset(Views(arrays), Y))
    assert where in leak_warning("mine", found)
    assert "leak" in leak_warning("mine", found)


@pytest.mark.parametrize(
    "arrays",
    [
        [NOISE + 100 * np.eye(6)[Y]],
        [WIDE, sparse.csr_array(WIDE)],
        [RNG.normal(size=(120, 119))],
        [np.where(NOISE > 2, np.nan, NOISE), np.zeros((120, 2))],
    ],
    ids=["easy", "wide", "square", "gaps"],
)
def test_data_that_is_easy_or_wide_is_not_a_leak(arrays):
    found = CLASSIFICATION.audit(Dataset(Views(arrays), Y))
    assert "leak" not in " ".join([leak_warning("mine", found), *audit_remarks(found)])


def test_duplicates_do_not_pass_for_a_leak():
    rows = np.arange(400) % 20
    assert (
        CLASSIFICATION.audit(Dataset(Views([RNG.normal(size=(20, 30))[rows]]), Y[rows])).leaks == ()
    )


def test_duplicates_constant_views_and_the_majority_match_a_direct_count():
    small = RNG.integers(2, size=(120, 6)) * np.array([1, 1, 0.5, -1, 2, 1])
    data = Dataset(Views([sparse.csr_array(small[:, :3]), small[:, 3:], np.ones((120, 2))]), Y)
    found = CLASSIFICATION.audit(data, [(np.arange(40), np.arange(40, 120))])
    rows = list(map(tuple, small))
    assert found.repeated == pytest.approx(1 - len(set(rows)) / 120)
    assert found.seen == np.mean([row in rows[:40] for row in rows[40:]])
    assert found.constant_views == ("view2",)
    assert found.majority == np.bincount(Y).max() / 120


def test_the_shipped_sets_are_clean():
    assert [
        CLASSIFICATION.audit(mvbench.load_dataset(name)).leaks for name in ("mfeat", "ionosphere")
    ] == [(), ()]


def test_inspect_warns_of_the_authors_ionosphere_alone(cli, real_data):
    assert "leak" in cli("inspect", "ionosphere-authors").out
    for name in ("web-page", "ads"):
        run = cli("inspect", name)
        assert run.status == 0
        assert "leak" not in run.out + run.err
