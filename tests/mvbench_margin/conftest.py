import numpy as np
import pytest

from mvbench import Views


@pytest.fixture
def blobs():
    """Make overlapping classes, seen through views of the given widths."""

    def make(seed=0, rows=40, widths=(3, 5), classes=2):
        rng = np.random.default_rng(seed)
        y = rng.permutation(np.arange(rows) % classes)
        arrays = [rng.normal(size=(rows, w)) + rng.normal(size=(classes, w))[y] / 2 for w in widths]
        return Views(arrays), y

    return make
