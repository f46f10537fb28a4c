import numpy as np
import pytest
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from mvbench import ParameterError, load_dataset


def test_the_shape_is_as_asked():
    data = load_dataset("synthetic", rows=31, views=3, features=4, classes=5)
    assert data.views.widths == [4, 4, 4]
    assert np.bincount(data.labels).tolist() == [7, 6, 6, 6, 6]
    with pytest.raises(ParameterError, match="3 rows cannot fill 5 classes"):
        load_dataset("synthetic", rows=3, classes=5)


def test_the_seed_fixes_the_data_even_when_unset():
    first, again, other = (
        load_dataset("synthetic", random_state=seed).views.concatenated()
        for seed in (None, None, 1)
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize(("dependence", "noise"), [(0, 1), (0.5, 2), (1, 1)])
def test_accuracy_is_the_bayes_rate_of_the_controls(dependence, noise):
    data = load_dataset("synthetic", rows=20_000, features=3, dependence=dependence, noise=noise)
    both = noise * np.sqrt((1 + dependence) / 2)  # The spread of the mean of two views.
    for X, spread in [(data.views.arrays[1], noise), (data.views.concatenated(), both)]:
        accuracy = LinearDiscriminantAnalysis().fit(X, data.labels).score(X, data.labels)
        assert accuracy == pytest.approx(norm.cdf(1 / spread), abs=0.01)
