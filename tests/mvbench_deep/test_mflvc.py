"""MFLVC against its equations, worked out another way, and against the battery."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import special, stats
from scipy.spatial.distance import cosine
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from mvbench import Views
from mvbench.conformance.battery import CHECKS, run_check
from mvbench.errors import ParameterError
from mvbench_deep import MFLVC, Batch
from mvbench_deep.mflvc import contrast, imbalance, renamed

torch = pytest.importorskip("torch")

rng = np.random.default_rng(0)
y = rng.permutation(np.arange(18) % 3)
X = Views([rng.normal(size=(18, w)) + 8 * np.eye(3, w)[y] for w in (3, 4, 5)])


@dataclass(kw_only=True, repr=False, eq=False)
class Narrow(MFLVC):
    hidden: tuple = (16,)
    code: int = 8
    features: int = 4
    pretraining_epochs: int = 3
    epochs: int = 3
    tuning_epochs: int = 3
    learning_rate: float = 0.01


def fitted(**params):
    """A model, and its rows as one batch."""
    model = Narrow(n_clusters=3, random_state=0, **params).fit(X)
    views = [torch.tensor(A, dtype=torch.float32) for A in model.validated(X).arrays]
    return model, Batch(views, torch.ones(len(X), 3), index=torch.arange(len(X)))


@torch.no_grad()
def by_view(network, batch):
    """The reconstruction errors, h and q."""
    errors, h, q = [], [], []
    for encoder, decoder, x in zip(network.encoders, network.decoders, batch.views, strict=True):
        errors.append(np.mean((decoder(encoder(x)) - x).numpy() ** 2))
        raw = network.h(encoder(x)).numpy()
        h.append(raw / np.linalg.norm(raw, axis=1, keepdims=True))
        q.append(special.softmax(network.q(encoder(x)).numpy(), axis=1))
    return errors, h, q


def contrast_by_loop(A, B, temperature):
    rows, losses = [*A, *B], []
    for i, row in enumerate(rows):
        odds = [np.exp((1 - cosine(row, other)) / temperature) for other in rows]
        partner = i + len(A) if i < len(A) else i - len(A)
        losses.append(-np.log(odds[partner] / (sum(odds) - odds[i])))
    return np.mean(losses)


@pytest.mark.parametrize("rows", [1, 2, 7])
def test_the_contrast_is_symmetric_and_equals_a_loop_over_the_rows(rows):
    A, B = torch.tensor(np.random.default_rng(1).normal(size=(2, rows, 4)))
    expected = pytest.approx(contrast_by_loop(A.numpy(), B.numpy(), 0.5), abs=1e-12)
    assert contrast(A, B, 0.5).item() == expected
    assert contrast(B, A, 0.5).item() == expected


def test_an_empty_cluster_leaves_the_gradient_finite():
    logits = torch.tensor([[0.0, 0.0, -500.0]], requires_grad=True)
    loss = imbalance(logits.softmax(1))
    loss.backward()
    assert loss.item() == pytest.approx(np.log(3 / 2))
    assert logits.grad.isfinite().all()


def test_the_second_stages_loss_is_the_papers():
    model, batch = fitted()
    errors, h, q = by_view(model.network_, batch)
    expected = sum(errors)
    for v, w in [(0, 1), (0, 2), (1, 2)]:
        expected += contrast_by_loop(h[v], h[w], 0.5) + contrast_by_loop(q[v].T, q[w].T, 1)
        expected += sum(stats.entropy(q[at].mean(0), np.ones(3)) for at in (v, w))
    assert model._loss(model.network_, batch).item() == pytest.approx(expected, rel=1e-5)


def test_reordering_the_outputs_keeps_the_loss():
    model, batch = fitted()
    before = model._loss(model.network_, batch).item()
    for parameter in model.network_.q.parameters():
        parameter.data = parameter.data[[2, 0, 1]]
    assert model._loss(model.network_, batch).item() == pytest.approx(before, rel=1e-6)


def test_the_third_stage_starts_from_the_cross_entropy_to_the_matched_clusters():
    model, batch = fitted(tuning_epochs=0)
    _, h, q = by_view(model.network_, batch)
    possible = []  # Several namings may agree equally well.
    for h_v, q_v in zip(h, q, strict=True):
        scaled = (h_v - h_v.min(0)) / np.ptp(h_v, axis=0)
        clusters = KMeans(3, n_init=10, random_state=0).fit_predict(scaled.astype(float))
        namings = [np.array(names)[clusters] for names in itertools.permutations(range(3))]
        agreement = np.sum(namings == q_v.argmax(1), axis=1)
        entropies = -np.log(q_v[np.arange(len(y)), namings]).mean(axis=1)
        possible.append(entropies[agreement == agreement.max()])
    losses = fitted(tuning_epochs=2)[0].diagnostics_["loss"]
    assert losses[:-2] == model.diagnostics_["loss"]
    assert pytest.approx(losses[-2], rel=1e-4) in map(sum, itertools.product(*possible))


def test_constant_views_are_left_out_of_the_third_stage():
    model = Narrow(n_clusters=3, random_state=0).fit([np.ones((9, 2)), np.zeros((9, 3))])
    assert model.diagnostics_["loss"][-3:] == [0, 0, 0]


def test_clusters_are_renamed_one_to_one_when_some_names_are_unused():
    clusters, like = np.array([0, 0, 0, 3, 3, 1]), np.array([2, 2, 2, 3, 3, 2])
    found = renamed(clusters, like, 4)
    assert found[:5].tolist() == [2, 2, 2, 3, 3]
    assert found[5] in (0, 1)


def test_the_clusters_and_the_embedding_are_those_of_the_last_epoch():
    model, batch = fitted(epochs=30)
    _, h, q = by_view(model.network_, batch)
    assert model.embedding_ == pytest.approx(np.mean(h, axis=0), abs=1e-5)
    assert np.array_equal(model.labels_, sum(q).argmax(1))


def test_it_clusters_blobs():
    model = MFLVC(n_clusters=3, hidden=[64], code=32, features=16, random_state=0)
    assert adjusted_rand_score(y, model.fit_predict(X)) == 1


def test_patience_is_refused():
    with pytest.raises(ParameterError, match="patience must be null"):
        MFLVC(patience=3).fit(X)


def test_the_memory_needed_covers_the_weights_with_their_gradients_and_moments():
    model, _ = fitted(hidden=(300, 400))
    weights = sum(each.numel() for each in model.network_.parameters())
    assert 1 < model.memory_needed(X, 0) / (4 * 4 * weights) < 1.2


@pytest.mark.parametrize("check", CHECKS)
def test_a_narrow_network_conforms(check):
    result = run_check(Narrow.spec("narrow"), check)
    assert result.status != "failed", str(result)
