import numpy as np
import pytest

from mvbench import Views


@pytest.fixture
def blobs():
    """Makes real-valued views: labelled rows, their labels, unlabelled rows and new rows."""

    def blobs(n_views=2, n_classes=2, width=3, n=12, unlabeled=15):
        rng = np.random.default_rng(0)
        y = np.arange(n + unlabeled + 9) % n_classes
        X = Views(
            [
                rng.normal(size=(n_classes, width))[y] + rng.normal(size=(len(y), width))
                for _ in range(n_views)
            ]
        )
        return X[:n], y[:n], X[n : n + unlabeled], X[n + unlabeled :]

    return blobs


@pytest.fixture
def words():
    """Makes word counts: 3 + 9 labelled rows, their labels, 400 unlabelled rows and theirs."""

    def words(n_views=2):
        rng = np.random.default_rng(0)
        y = (np.arange(412) % 4 > 0).astype(int)
        X = Views([rng.poisson(rng.gamma(1, 0.15, size=(2, 80))[y]) for _ in range(n_views)])
        return X[:12], y[:12], X[12:], y[12:]

    return words
