import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

from mvbench import ParameterError, Views
from mvbench_views import Noise, RandomFourier, RandomProjection, random_maps

FORMS = pytest.mark.parametrize("form", [np.array, sparse.csr_array])


@FORMS
@pytest.mark.parametrize("limit", [10**9, 10**4])
def test_projections_differ_and_keep_lengths(form, limit, monkeypatch):
    monkeypatch.setattr(random_maps, "LARGEST_DENSE_PROJECTION", limit)
    X = np.random.default_rng(0).normal(size=(10, 500))
    made = RandomProjection(components=400, random_state=0).fit_transform(form(X))
    assert not np.allclose(*made.arrays)
    for view in made.arrays:
        assert np.allclose(np.linalg.norm(view, axis=1), np.linalg.norm(X, axis=1), rtol=0.15)


@FORMS
def test_fourier_features_approximate_the_kernel(form):
    X = np.random.default_rng(0).normal(0, 3, size=(10, 4))
    made = RandomFourier(components=5000, random_state=0).fit_transform(form(X))
    assert not np.allclose(*made.arrays)
    for view in made.arrays:
        assert np.allclose(view @ view.T, rbf_kernel(X, gamma=1 / (4 * X.var())), atol=0.06)


@FORMS
@pytest.mark.parametrize("view", [None, 0])
def test_noise_is_fresh_for_other_rows_and_fixed_by_the_seed(form, view):
    train = np.random.default_rng(0).integers(2, size=(2000, 1)).astype(float)
    test = np.vstack([train[:-1], [[5]]])  # Nearly every row repeats the training row there.

    def noise(generator, X):
        made = generator.transform(form(X)).densified().arrays[-1]
        return made[:, 0] - (0 if view is None else X[:, 0])

    used, unused, other = (Noise(view=view, random_state=s).fit(form(train)) for s in (1, 1, 2))
    assert abs(np.corrcoef(noise(used, train), noise(used, test))[0, 1]) < 0.1
    assert abs(np.corrcoef(noise(used, train), train[:, 0])[0, 1]) < 0.1
    assert np.array_equal(noise(used, test), noise(unused, test))
    assert not np.allclose(noise(used, test), noise(other, test))


@FORMS
def test_noise_is_scaled_by_the_training_rows(form):
    train = np.random.default_rng(0).poisson(0.3, size=(200, 3)) * [1.0, 50, 0]
    train[0, 0] = np.nan
    spread, test = np.nanstd(train, axis=0), form(np.zeros((40_000, 3)))
    corrupted = Noise(view=0, level=2, random_state=0).fit(form(train)).transform(test)
    assert np.allclose(corrupted.densified().arrays[0].std(axis=0), 2 * spread, rtol=0.05)
    added = Noise(random_state=0).fit(form(train)).transform(test).arrays[1]
    assert added.std() == pytest.approx(np.sqrt(np.mean(spread**2)), rel=0.02)


def test_a_corrupted_word_view_stays_sparse_and_non_negative():
    words = sparse.eye_array(100_000, format="csr")
    made = Noise(view=0, random_state=0).fit_transform(words).arrays[0]
    assert 1.9 < made.nnz / words.nnz < 2.1
    assert made.min() == 0


def test_a_second_noise_view_needs_its_own_name():
    with pytest.raises(ParameterError, match="already a view named 'noise'"):
        Noise().fit(Views({"noise": np.eye(3)}))
