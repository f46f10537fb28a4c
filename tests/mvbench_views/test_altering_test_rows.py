import numpy as np
import pytest
from scipy import sparse

from mvbench import Views
from mvbench_views.conditions import conflict, drop_view, missing_views, noise

LABELS = np.arange(2000) % 4


def views(scale=1.0):
    """Each row holds its label in the first column of every view."""
    rng = np.random.default_rng(0)
    return Views([np.c_[LABELS, scale * rng.normal(size=(2000, 2))] for _ in range(3)], list("abc"))


def test_noise_is_in_units_of_the_training_rows_spread():
    test = views()
    noisy = noise(test, views(scale=10), 0, sigma=0.5, views=["b"])
    assert (noisy.arrays[1] - test.arrays[1])[:, 1:].std() == pytest.approx(5, rel=0.05)
    assert np.array_equal(noisy.arrays[0], test.arrays[0])


def test_noise_befalls_a_share_of_the_rows_and_keeps_views_sparse():
    test = views()
    noisy = noise(test, test, 0, share=0.25).arrays[0]
    assert (noisy != test.arrays[0]).any(axis=1).sum() == 500
    test = Views([sparse.csr_array(array) for array in test.arrays])
    assert sparse.issparse(noise(test, test, 0, share=0.25).arrays[0])


def test_conflict_gives_a_share_of_the_rows_one_view_of_another_class():
    altered = conflict(views(), views(), 0, LABELS, share=0.4)
    foreign = np.column_stack([array[:, 0] != LABELS for array in altered.arrays])
    assert np.bincount(foreign.sum(axis=1)).tolist() == [1200, 800]
    assert foreign.sum(axis=0).min() > 200


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_conflicts_noise_is_half_the_training_range_in_none_to_all_but_one_view(form):
    test, train = (Views(list(map(form, each.arrays))) for each in (views(), views(scale=10)))
    altered = conflict(test, train, 0, LABELS, share=0, noisy=0.9)
    assert sparse.issparse(altered.arrays[0]) == (form is sparse.csr_array)
    changes = np.array(altered.densified().arrays) - views().arrays
    hit = changes.any(axis=2)
    # A sparse view's noise leaves some entries, and so a few whole rows, as they are.
    assert np.bincount(hit.sum(axis=0)) == pytest.approx([800, 600, 600], rel=0.13)
    spread = np.sqrt((changes[1, hit[1]] ** 2).mean(axis=0))
    assert spread == pytest.approx(np.ptp(views(scale=10).arrays[1], axis=0) / 2, rel=0.13)


def test_conflicts_noise_leaves_the_rows_in_conflict_the_same():
    plain, noisy = (conflict(views(), views(), 0, LABELS, noisy=share) for share in (None, 0.1))
    same = np.isclose(plain.concatenated(), noisy.concatenated()).all(axis=1)
    assert 0.88 < same.mean() < 0.95


def test_every_row_keeps_a_view():
    thinned = missing_views(views(), views(), 0, rate=0.6)
    assert 1 - thinned.present.mean() == pytest.approx(0.6, abs=0.01)
    assert thinned.present.any(axis=1).all()
    dropped = drop_view(thinned, views(), 0, view="a").present
    alone = thinned.present.sum(axis=1) == 1
    assert np.array_equal(dropped[:, 0], thinned.present[:, 0] & alone)
