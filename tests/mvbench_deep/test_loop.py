from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from mvbench import InputError, Unsuitable, Views
from mvbench_deep import (
    CCML,
    ECML,
    ETF,
    FUML,
    MLP,
    TMC,
    TMNR,
    TUNED,
    CPMNets,
    DeepCCA,
    DeepClassifier,
)

torch = pytest.importorskip("torch")

rng = np.random.default_rng(0)
y = rng.permutation(np.arange(120) % 3)
X = Views([rng.normal(size=(120, w)) + 0.4 * rng.normal(size=(3, w))[y] for w in (3, 20)])


@dataclass(kw_only=True, repr=False, eq=False)
class Linear(DeepClassifier):
    def _network(self, training):
        return torch.nn.Linear(training.views.shape[1], training.n_classes)

    def _logits(self, network, batch):
        return network(torch.cat(batch.views, dim=1))


def test_a_linear_network_with_weights_reaches_logistic_regression():
    A, weights = X.arrays[0], 1 + np.arange(120) % 5 + 3 * (y == 1)
    model = Linear(scale="none", epochs=300, learning_rate=0.05, weight_decay=0, random_state=0)
    expected = LogisticRegression(C=1e9, tol=1e-9).fit(A, y, weights).predict_proba(A)
    found = model.fit(A, y, sample_weight=weights).predict_proba(A)
    assert found == pytest.approx(expected, abs=1e-3)


def test_early_stopping_goes_back_to_the_epoch_with_the_least_validation_loss():
    settings = {"learning_rate": 0.01, "batch_size": 16, "random_state": 0}
    model = MLP(patience=4, epochs=200, **settings).fit(X[:60], y[:60], validation=(X[60:], y[60:]))
    losses, best = model.diagnostics_["validation_loss"], model.diagnostics_["best_epoch"]
    assert len(losses) == best + 4 < 200
    assert log_loss(y[60:], model.predict_proba(X[60:])) == pytest.approx(min(losses), rel=1e-5)
    again = MLP(epochs=best, **settings).fit(X[:60], y[:60])
    assert np.array_equal(again.predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize(
    "learner", [MLP, TMC, ECML, CCML, TMNR, TUNED, ETF, FUML, DeepCCA, CPMNets]
)
def test_every_learner_stops_early_on_rows_that_it_sets_aside(learner):
    quick = {"test_steps": 5} if learner is CPMNets else {}
    model = learner(patience=2, epochs=300, learning_rate=0.1, random_state=0, **quick).fit(X, y)
    assert len(model.diagnostics_["loss"]) == model.diagnostics_["best_epoch"] + 2


@pytest.mark.parametrize(
    "learner", [MLP, TMC, ECML, CCML, TMNR, TUNED, ETF, FUML, DeepCCA, CPMNets]
)
def test_a_rows_scores_do_not_depend_on_the_rows_beside_it(learner):
    model, rows = learner(epochs=10, random_state=0).fit(X, y), [7, 2, 90]
    expected = model.decision_function(X)[rows]
    assert model.decision_function(X[rows]) == pytest.approx(expected, abs=1e-4)


def test_the_seed_decides_the_fit_and_pytorchs_own_is_left_alone():
    before = torch.get_rng_state()
    a, b, c = (MLP(epochs=2, random_state=s).fit(X, y).predict_proba(X) for s in (0, 0, 1))
    assert np.array_equal(a, b)
    assert not np.allclose(a, c)
    assert torch.equal(before, torch.get_rng_state())


def test_a_sparse_view_made_dense_by_the_batch_gives_the_same_model(monkeypatch):
    thin = [A * (A > 0.8) for A in X.arrays]
    model = MLP(epochs=3, batch_size=32, random_state=0)
    expected = model.fit(thin, y).predict_proba(thin)
    monkeypatch.setattr("mvbench_deep.batches._MOST_ENTRIES", 0)
    thin = list(map(sparse.csr_array, thin))
    assert model.fit(thin, y).predict_proba(thin) == pytest.approx(expected, abs=1e-5)


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_loss_that_overflows_is_an_error():
    with pytest.raises(InputError, match="not finite in epoch 1"):
        MLP(scale="none").fit([1e60 * X.arrays[0]], y)


def test_a_loss_for_the_whole_batch_cannot_take_weights():
    class Whole(Linear):
        def _loss(self, network, batch):
            return super()._loss(network, batch).mean()

    by_row = Linear(epochs=3, random_state=0).fit(X, y).predict_proba(X)
    assert Whole(epochs=3, random_state=0).fit(X, y).predict_proba(X) == pytest.approx(by_row)
    with pytest.raises(Unsuitable, match="one loss per row"):
        Whole(class_weight={0: 2}).fit(X, y)


def test_cuda_without_a_gpu_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(Unsuitable, match="finds no CUDA GPU"):
        MLP(device="cuda").fit(X, y)
