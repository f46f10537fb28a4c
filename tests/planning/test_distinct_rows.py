import numpy as np
import pytest
from scipy import sparse

from mvbench import Dataset, InputError, Views
from mvbench.planning import datasets as prepare
from mvbench.suite.binding import load_suite

RNG = np.random.default_rng(0)
A, B = RNG.integers(3, size=(2, 200, 2)).astype(float)
LABELS = RNG.integers(2, size=200)


def loaded(views, **keys):
    entry = {"use": Dataset(views, LABELS), "name": "mine", **keys}
    suite = load_suite({"datasets": [entry], "learners": ["majority"]})
    return prepare.load(suite, suite.datasets[0])[0]


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_the_first_of_the_rows_that_agree_in_all_views_stays(stored):
    rows = [tuple(row) for row in np.hstack([A, B])]
    firsts = [at for at, row in enumerate(rows) if row not in rows[:at]]
    kept = loaded(Views([A, stored(B)]), distinct=True)
    assert kept.row_ids.tolist() == firsts
    assert kept.labels.tolist() == LABELS[firsts].tolist()
    assert f"{200 - len(firsts)} of its 200 rows" in kept.notes[-1]
    assert len(loaded(Views([A, stored(B)]))) == 200


def test_the_sample_is_drawn_from_the_distinct_rows():
    kept = loaded(Views([A, B]), distinct=True, sample=50)
    assert len(kept) == len(np.unique(np.hstack(kept.views.arrays), axis=0)) == 50


def test_linked_rows_are_refused():
    with pytest.raises(InputError, match="linked by edges"):
        loaded(Views([A, B], edges=[[0, 1]]), distinct=True)
