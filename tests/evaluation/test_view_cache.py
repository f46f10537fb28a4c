"""Generators are fitted once for the cells of a split, and no cell can tell."""

import warnings

import numpy as np
import pytest

import mvbench
from mvbench import Dataset, ViewGeneratorSpec
from mvbench.evaluation import view_cache
from mvbench.evaluation.recipe import Bound

FITS = []


class Drifting:
    """Adds the number of times that it has been called."""

    def __init__(self, draws=False):
        self.draws = draws

    def fit(self, X, y):
        FITS.append(len(y))
        self.calls = np.random.rand() if self.draws else 0  # noqa: NPY002
        warnings.warn("few rows", stacklevel=1)

    def transform(self, X):
        self.calls += 1
        return [A + self.calls for A in X.arrays]


def step(**params):
    return (Bound(ViewGeneratorSpec("drifting", Drifting), params, None, "drifting", ()),)


def zeros():
    FITS.clear()
    return Dataset(np.zeros((1, 10, 2)), np.arange(10) % 2)


def test_each_cell_gets_a_fresh_copy_and_the_warnings():
    cache, data = view_cache.ViewCache(), zeros()
    for _ in range(3):
        with pytest.warns(UserWarning, match="few rows"):
            fitted = cache(step(), data, np.arange(6), 0)
        assert (fitted.train.views.arrays[0] == 1).all()
        assert (fitted.transform(data.views).views.arrays[0] == 2).all()
        fitted.train.views.arrays[0][:] = 9
    assert FITS == [6]


@pytest.mark.filterwarnings("ignore:few rows")
def test_what_differs_or_is_random_or_too_large_is_fitted_again(monkeypatch):
    cache, other, data, rows = view_cache.ViewCache(), zeros(), zeros(), np.arange(6)
    for given in [(data, rows, 0), (data, rows + 1, 0), (data, rows, 1), (other, rows, 1)]:
        cache(step(), *given)
    for _ in range(2):
        cache(step(draws=True), other, rows, 1)
    monkeypatch.setattr(view_cache, "_MOST_BYTES", 100)
    for _ in range(2):
        cache(step(), other, rows, 1)
    assert len(FITS) == 8


def test_five_learners_fit_a_generator_once_for_each_fold(write, tmp_path):
    write(
        "counting.py",
        f"""
import mvbench

class Counting:
    def fit(self, X, y):
        with open({str(tmp_path / "fits")!r}, "a") as file:
            print(len(y), file=file)

    def transform(self, X):
        return X

@mvbench.hookimpl
def mvbench_view_generators():
    return [mvbench.ViewGeneratorSpec("counting", Counting)]
""",
    )
    names = ("logistic", "late-fusion", "cca", "corls", "best-view")
    suite = {
        "plugins": [str(tmp_path / "counting.py")],
        "protocol": {"split": {"use": "random", "params": {"train": 0.5, "repeats": 1}}},
        "datasets": [{"use": "synthetic", "params": {"rows": 270}, "views": ["counting"]}],
        "learners": list(names),
    }
    assert mvbench.run(suite, tmp_path / "out", jobs=1).counts["ok"] == 5
    # Two fits check the suite before the run. Then come the three folds and all training rows.
    assert len((tmp_path / "fits").read_text().split()) == 2 + 4
