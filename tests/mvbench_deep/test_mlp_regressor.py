"""The perceptron and the shared loop on a continuous target."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from mvbench import Views
from mvbench_deep import DeepRegressor, MLPRegressor

torch = pytest.importorskip("torch")

rng = np.random.default_rng(0)
A = rng.normal(size=(160, 4))
X = Views([A[:, :2], A[:, 2:] / 3 + A[:, :2]])
Y = np.abs(A[:, 0]) + A[:, 1] + 0.1 * rng.normal(size=len(A))


@pytest.mark.parametrize("fusion", ["early", "intermediate", "late"])
def test_it_beats_a_line_whatever_the_targets_units(fusion):
    def r2(y):
        model = MLPRegressor(fusion=fusion, learning_rate=0.01, patience=20, random_state=0)
        return model.fit(X[:120], y[:120]).score(X[120:], y[120:])

    line = LinearRegression().fit(A[:120], Y[:120]).score(A[120:], Y[120:])
    assert r2(1000 * Y - 3e5) == pytest.approx(found := r2(Y), abs=1e-4)
    assert found > line


def test_late_fusion_is_the_mean_of_the_views_present():
    model = MLPRegressor(fusion="late", epochs=2, random_state=0).fit(X, Y)
    masks = [np.tile(pattern, (len(X), 1)) for pattern in np.eye(2, dtype=bool)]
    alone = [model.predict(Views(X.arrays, present=mask)) for mask in masks]
    assert model.predict(X) == pytest.approx(np.mean(alone, axis=0), abs=1e-5)


class Side(torch.nn.Linear):
    def forward(self, views, present):
        return super().forward(torch.cat(views, dim=1))


class Line(DeepRegressor):
    def _network(self, training):
        return Side(sum(training.views.widths), 1)


def test_a_linear_network_finds_weighted_least_squares():
    weights = np.exp(A[:, 0])
    model = Line(epochs=400, batch_size=None, learning_rate=0.05, weight_decay=0, random_state=0)
    expected = LinearRegression().fit(A, Y, weights).predict(A)
    assert model.fit(X, Y, sample_weight=weights).predict(X) == pytest.approx(expected, abs=1e-3)
