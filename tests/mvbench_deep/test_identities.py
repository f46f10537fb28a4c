"""Each deep learner against its equations, worked out another way."""

import functools
import itertools

import numpy as np
import pytest
from scipy import linalg, special, stats
from scipy.spatial.distance import cdist, cosine

from mvbench import Unsuitable, Views
from mvbench_deep import (
    CCML,
    ECML,
    ETF,
    FUML,
    MLP,
    TMC,
    TMNR,
    TUNED,
    Batch,
    CPMNets,
    DeepCCA,
    ccml,
    etf,
    fuml,
    tmnr,
    tuned,
)
from mvbench_deep.deep_cca import leading_eigenvalues
from mvbench_deep.ecml import conflict
from mvbench_deep.evidence import dempster, evidential_loss, view_evidence
from mvbench_deep.mlp import drop_views

torch = pytest.importorskip("torch")

rng = np.random.default_rng(0)
y = np.arange(90) % 3
ARRAYS = [rng.normal(size=(90, w)) + 1.5 * rng.normal(size=(3, w))[y] for w in (3, 4, 2)]
X = Views(ARRAYS)
PARTIAL = Views(ARRAYS, present=np.arange(90)[:, None] % 4 != [0, 1, 2])
QUICK = {"epochs": 10, "learning_rate": 0.05, "random_state": 0}


def batch_of(model, rows, epoch=1):
    rows = model.validated(rows).blanked()
    views = [torch.tensor(A, dtype=torch.float32) for A in rows.arrays]
    return Batch(views, torch.tensor(rows.present).float(), torch.tensor(y), epoch)


def evidence_of(model, batch):
    return view_evidence(model.network_, batch.views, batch.present).detach().numpy()


def pairwise_dempster(first, second):
    """Through beliefs and uncertainties, as the paper has it."""
    classes = len(first)
    (b, u), (c, w) = ((e / (e + 1).sum(), classes / (e + 1).sum()) for e in (first, second))
    agreement = 1 - (np.outer(b, c).sum() - b @ c)
    return (b * c + b * w + c * u) / agreement * classes / (u * w / agreement)


def loss_by_entropy(e, label, weight):
    b = np.where(np.arange(len(e)) == label, 1, e + 1)
    divergence = -stats.dirichlet(b).entropy() - special.gammaln(len(e))
    return special.digamma((e + 1).sum()) - special.digamma(e[label] + 1) + weight * divergence


def test_the_product_is_pairwise_dempster_fusion_in_any_order():
    evidence = rng.exponential(3, size=(4, 5))
    found = 5 * dempster(torch.tensor(evidence)).expm1().numpy()
    for order in itertools.permutations(evidence):
        assert found == pytest.approx(functools.reduce(pairwise_dempster, order))


@pytest.mark.parametrize(("weight", "expected"), [(0, 0.7833), (1, 1.0486)])
def test_the_evidential_loss_of_a_worked_example(weight, expected):
    found = evidential_loss(torch.tensor([[2.0, 1.0, 0.0]]), torch.tensor([0]), weight)
    assert found.item() == pytest.approx(expected, abs=5e-5)


def test_tmc_pays_for_the_fused_evidence_and_for_each_view_present():
    model = TMC(**QUICK).fit(PARTIAL, y)
    batch = batch_of(model, PARTIAL, epoch=20)
    losses, probabilities = model._loss(model.network_, batch), model.predict_proba(PARTIAL)
    uncertainty = model.uncertainty(PARTIAL)
    for t, views in enumerate(evidence_of(model, batch).swapaxes(0, 1)[:8]):
        views = views[PARTIAL.present[t]]
        fused = functools.reduce(pairwise_dempster, views)
        expected = sum(loss_by_entropy(e, y[t], 0.4) for e in [fused, *views])
        assert losses[t].item() == pytest.approx(expected)
        assert probabilities[t] == pytest.approx((fused + 1) / (fused + 1).sum())
        assert uncertainty[t] == pytest.approx(3 / (fused + 1).sum())


def test_etmc_is_tmc_with_the_concatenation_as_one_more_view():
    expected = TMC(**QUICK).fit([*ARRAYS, np.hstack(ARRAYS)], y)
    found = TMC(pseudo_view=True, **QUICK).fit(X, y).predict_proba(X)
    assert found == pytest.approx(expected.predict_proba([*ARRAYS, np.hstack(ARRAYS)]), abs=1e-5)


def test_the_evidence_of_hundreds_of_views_does_not_overflow():
    many = [A for A in ARRAYS for _ in range(100)]
    model = TMC(epochs=5, learning_rate=0.3, random_state=0).fit(many, y)
    assert model.score(many, y) > 0.8


def test_opposite_evidence_conflicts_by_a_quarter():
    assert conflict(torch.tensor([[[2.0, 0.0]], [[0.0, 2.0]]])).item() == pytest.approx(0.25)


@pytest.mark.parametrize("average", ["mean", "running"])
def test_ecml_averages_the_views_present_and_pays_for_their_conflict(average):
    model = ECML(average=average, agreement=0.7, **QUICK).fit(PARTIAL, y)
    batch = batch_of(model, PARTIAL, epoch=80)
    losses, probabilities = model._loss(model.network_, batch), model.predict_proba(PARTIAL)
    for t, views in enumerate(evidence_of(model, batch).swapaxes(0, 1)[:8]):
        views = views[PARTIAL.present[t]]
        running = functools.reduce(lambda e, new: (e + new) / 2, views)
        fused = views.mean(axis=0) if average == "mean" else running
        opinions = [((e + 1) / (e + 1).sum(), 1 - 3 / (e + 1).sum()) for e in views]
        pairs = itertools.permutations(opinions, 2)
        apart = sum(np.abs(p - q).sum() / 2 * c * d for (p, c), (q, d) in pairs)
        fit = np.mean([loss_by_entropy(e, y[t], 1) for e in [fused, *views]])
        assert losses[t].item() == pytest.approx(fit + 0.7 * apart / (len(views) - 1))
        assert probabilities[t] == pytest.approx((fused + 1) / (fused + 1).sum())


def test_with_one_view_the_three_fusions_coincide():
    fusions, A = ("early", "intermediate", "late"), ARRAYS[0]
    early, *others = (MLP(fusion=f, **QUICK).fit(A, y).predict_proba(A) for f in fusions)
    assert np.allclose(others, early, atol=1e-5)


@pytest.mark.parametrize("fusion", ["early", "intermediate", "late"])
def test_values_in_a_masked_view_change_no_output(fusion):
    model = MLP(fusion=fusion, **QUICK).fit(X, y)
    whole, mask = batch_of(model, X), torch.tensor(PARTIAL.present).float()
    found = model._logits(model.network_, whole._replace(present=mask)).softmax(1).detach()
    assert found.numpy() == pytest.approx(model.predict_proba(PARTIAL), abs=1e-6)
    assert found.numpy() != pytest.approx(model.predict_proba(X), abs=1e-3)


def test_view_dropout_hides_views_at_its_rate_and_leaves_each_row_an_observed_one():
    torch.manual_seed(0)
    kept = drop_views(torch.tensor([[1.0, 0.0, 1.0]]).repeat(20_000, 1), 0.4)
    assert kept.sum(1).min() == 1
    assert kept.mean(0).tolist() == pytest.approx([0.6 + 0.16 / 2, 0, 0.6 + 0.16 / 2], abs=0.01)


def test_for_two_views_the_objective_is_r_plus_the_canonical_correlations():
    Z = np.array([ARRAYS[0], ARRAYS[1][:, :3]])
    correlations = np.cos(linalg.subspace_angles(*(Z - Z.mean(axis=1, keepdims=True))))
    assert leading_eigenvalues(torch.tensor(Z), 0).sum().item() == pytest.approx(
        3 + sum(correlations)
    )


def test_linear_deep_cca_finds_the_first_canonical_correlation():
    pair = ARRAYS[:2]
    model = DeepCCA(components=1, hidden=0, epochs=200, learning_rate=0.05, random_state=0)
    best = np.cos(linalg.subspace_angles(*(A - A.mean(axis=0) for A in pair))).max()
    assert model.fit(pair, y).diagnostics_["eigenvalues"] == pytest.approx([1 + best], abs=2e-3)


def test_deep_cca_says_when_no_row_is_complete():
    with pytest.raises(Unsuitable, match="every view, and has 0 of 90"):
        DeepCCA().fit(Views(ARRAYS, present=y[:, None] != [0, 1, 2]), y)


def test_a_new_rows_latent_vector_solves_least_squares_on_the_views_present():
    model = CPMNets(components=2, hidden=8, test_steps=1500, epochs=100, random_state=0).fit(X, y)
    batch = batch_of(model, PARTIAL[:8])
    found = model._embedding(model.network_, batch).numpy()
    with torch.no_grad():
        offsets = [f(torch.zeros(2)).numpy() for f in model.network_.decoders]
        maps = [
            f(torch.eye(2)).numpy() - b
            for f, b in zip(model.network_.decoders, offsets, strict=True)
        ]
    for t, h in enumerate(found):
        there = np.flatnonzero(PARTIAL.present[t])
        target = np.hstack([batch.views[v][t].numpy() - offsets[v] for v in there])
        expected = np.linalg.lstsq(np.hstack([maps[v] for v in there]).T, target)[0]
        assert h == pytest.approx(expected, abs=0.01)


def test_cpm_nets_compares_a_row_with_the_others_of_each_class():
    model = CPMNets(components=3, c=2, **QUICK).fit(PARTIAL, y)
    batch, network = batch_of(model, PARTIAL), model.network_.train()
    losses, h = model._loss(network, batch), network.h.detach()
    for t in range(6):
        s = [(h[(y == k) & (np.arange(90) != t)] @ h[t]).mean().item() for k in range(3)]
        there = np.flatnonzero(PARTIAL.present[t])
        R = sum((network.decoders[v](h[t]) - batch.views[v][t]).square().sum() for v in there)
        C = (np.argmax(s) != y[t]) + max(s) - s[y[t]]
        assert losses[t].item() == pytest.approx(R.item() + 2 * C, rel=1e-4)


EVIDENCE = torch.tensor(rng.exponential(3, size=(3, 5, 4)))
ALL_PRESENT = torch.ones(5, 3)


def numbers(tensor):
    return tensor.detach().double().numpy()


def softplus(z):
    return np.logaddexp(0, numbers(z))


# FUML


@pytest.mark.parametrize(("g", "expected"), [([0, 1, 0, 0], 0), ([0.4] * 4, 1)])
def test_a_one_hot_membership_is_certain_and_a_constant_one_is_not(g, expected):
    c = fuml.credibility(torch.tensor([g], dtype=torch.float64))
    assert fuml.fuzzy_uncertainty(c).item() == pytest.approx(expected)


def credibility(g, label=None):
    c = np.array([(g[k] + 1 - np.delete(g, k).max()) / 2 for k in range(len(g))])
    return c if label is None else np.where(np.arange(len(g)) == label, c, (g + 1 - g[label]) / 2)


def entropy(c):
    return stats.entropy([c, 1 - c], base=2).mean()


def fuzzy_fusion(views, label=None):
    weights = []
    for v, g in enumerate(views):
        apart = [cosine(g, h) if g.any() and h.any() else 1 for h in np.delete(views, v, axis=0)]
        weights.append((1 - entropy(credibility(g, label))) * (1 - np.mean(apart or [0])))
    return special.softmax(weights) @ views


@pytest.mark.parametrize("rows", [PARTIAL, Views(ARRAYS, present=np.eye(3, dtype=bool)[y])])
def test_fuml_fuses_and_pays_for_the_views_present(rows):
    model = FUML(hidden=8, **QUICK).fit(rows, y)
    batch = batch_of(model, rows)
    z = np.array([numbers(f(x)) for f, x in zip(model.network_, batch.views, strict=True)])
    g = np.maximum(0, z / np.linalg.norm(z, 3, axis=2, keepdims=True)).swapaxes(0, 1)
    losses, scores = model._loss(model.network_, batch), model.decision_function(rows)
    for t in range(8):
        views, is_label = g[t, rows.present[t]], np.arange(3) == y[t]
        every = [credibility(each, y[t]) for each in (fuzzy_fusion(views, y[t]), *views)]
        expected = -np.log([np.where(is_label, r, 1 - r) for r in every]).sum()
        assert losses[t].item() == pytest.approx(expected, abs=1e-5)
        assert scores[t] == pytest.approx(fuzzy_fusion(views), abs=1e-5)
        expected = entropy(credibility(fuzzy_fusion(views)))
        assert model.uncertainty(rows)[t] == pytest.approx(expected, abs=1e-5)


# ETF


def test_discounting_multiplies_the_belief_by_the_trust():
    t = torch.tensor(rng.random((3, 5)))
    before, after = (e / (e + 1).sum(2, True) for e in (EVIDENCE, etf.discounted(EVIDENCE, t)))
    assert numbers(after) == pytest.approx(numbers(t[:, :, None] * before))


def test_full_trust_gives_the_fusion_of_etmc():
    model, etmc = ETF(**QUICK).fit(PARTIAL, y), TMC(pseudo_view=True, **QUICK).fit(PARTIAL, y)
    etmc.network_ = model.network_.evidence
    expected = etmc.predict_proba(PARTIAL)
    assert model.predict_proba(PARTIAL) != pytest.approx(expected, abs=0.01)
    for layer in model.network_.trust:
        layer.bias.data = torch.tensor([-1e15, 1e15])
    assert model.predict_proba(PARTIAL) == pytest.approx(expected)


def test_tf_pays_for_the_discounted_evidence_and_first_for_trusting_a_wrong_view():
    model = ETF(pseudo_view=False, trust_rate=0.05, **QUICK).fit(PARTIAL, y)
    batch, network = batch_of(model, PARTIAL, epoch=4), model.network_
    fused, first = model._loss(network, batch), model._warm_up_loss(network, batch)
    for t in range(6):
        views, expected = [], 0
        for v in np.flatnonzero(PARTIAL.present[t]):
            e = softplus(network.evidence[v](batch.views[v][t]))
            b, u = torch.tensor(e / (e + 1).sum()).float(), 3 / (e + 1).sum()
            q = 1 + softplus(network.trust[v](batch.views[v][t], b))
            trust, s = q[1] / q.sum(), 0.95 if e.argmax() == y[t] else 0.05
            views.append(e * trust * u / (1 - trust + trust * u))
            expected += special.digamma(q.sum()) - special.digamma(q) @ [1 - s, s]
        assert first[t].item() / 90 == pytest.approx(expected, rel=1e-4)
        expected = loss_by_entropy(functools.reduce(pairwise_dempster, views), y[t], 0.4)
        assert fused[t].item() / 90 == pytest.approx(expected, rel=1e-4)


def test_each_stage_of_etf_moves_one_kind_of_network():
    moved = []

    class Watched(ETF):
        def _optimiser(self, network, learning_rate=None):
            moved.append((type(network[0]).__name__, learning_rate))
            return super()._optimiser(network, learning_rate)

    model = Watched(**QUICK).fit(X, y)
    assert moved == [("Bilinear", 3e-4), ("Linear", None)] * 2
    assert len(model.diagnostics_["loss"]) == 31


# TUNED


def test_equal_evidences_fuse_to_a_little_less_and_a_lone_one_to_itself():
    equal, s = EVIDENCE[:1].expand(3, -1, -1), torch.tensor(rng.random((3, 3)))
    assert numbers(tuned.fused_evidence(equal, s, ALL_PRESENT)) == pytest.approx(
        numbers(equal[0]) * 2 / 3
    )
    lone = tuned.fused_evidence(EVIDENCE, s, ALL_PRESENT * torch.tensor([0, 1, 0]))
    assert numbers(lone) == pytest.approx(numbers(EVIDENCE[1]))


def weights_of(distances):
    G = np.maximum(0, np.sort(distances)[20] - distances)
    return G / G.sum()


def graph_of(A):
    G = np.array([weights_of(row) for row in cdist(A, A, "sqeuclidean")])
    joined = (G + G.T) / 2 + np.eye(len(A))
    return joined / np.sqrt(np.outer(joined.sum(1), joined.sum(1))), joined.sum(1)


def layer(linear, A):
    return A @ numbers(linear.weight).T + numbers(linear.bias)


def tuned_evidence(network, v, A, smoothed):
    h = np.logaddexp(0, layer(network.own[v], A)) + np.logaddexp(
        0, layer(network.outer[v], smoothed)
    )
    return special.softmax(numbers(network.shares[v]))[1] * h


def batch_evidence(network, arrays):
    """Each view's evidence, and the pairs' similarities."""
    e, s = [], np.zeros((3, 3))
    for v, A in enumerate(arrays):
        N, _ = graph_of(A)
        e.append(tuned_evidence(network, v, A, N @ layer(network.inner[v], N @ A)))
    for v, w in itertools.combinations(range(3), 2):
        s[v, w] = np.mean([1 - cosine(*pair) for pair in zip(e[v], e[w], strict=True)])
    return np.array(e), np.where(s > 0.7 * s.max(), s, 0)


def pair_fusion(e, s):
    shares = special.softmax(s[0, 1:])
    return (shares[0] * (e[0] + e[1]) + shares[1] * (e[0] + e[2]) + e[1] + e[2]) / 6


def test_tuned_pays_for_the_evidence_of_a_batch():
    model = TUNED(**QUICK).fit(X, y)
    batch = batch_of(model, X, epoch=20)
    e, s = batch_evidence(model.network_, list(map(numbers, batch.views)))
    extra = 0.01 * e.var(axis=1, ddof=1).mean() - 1e-4 * np.linalg.norm(e, axis=(1, 2)).sum()
    for t, loss in enumerate(model._loss(model.network_, batch)[:6]):
        fit = [loss_by_entropy(each, y[t], 0.4) for each in (pair_fusion(e[:, t], s), *e[:, t])]
        assert loss.item() == pytest.approx(np.mean(fit) + extra, rel=1e-4)


def test_tuned_joins_a_new_row_to_itself_and_the_anchors():
    model = TUNED(anchors=40, **QUICK).fit(X[9:], y[9:])
    network, rows = model.network_, model.validated(X[:9])
    anchors = np.split(numbers(network.anchors), [3, 7], axis=1)
    assert cdist(anchors[0], model.validated(X[9:]).arrays[0]).min(axis=1).max() < 1e-6
    for t, found in enumerate(model.predict_proba(X[:9])):
        e = []
        for v, A in enumerate(anchors):
            x, (N, degrees) = rows.arrays[v][t], graph_of(A)
            G = weights_of(np.r_[0, ((A - x) ** 2).sum(1)])
            row = np.r_[(1 + G[0]) / 2, G[1:] / np.sqrt(2 * degrees)]
            hidden = layer(network.inner[v], np.vstack([row @ np.vstack([x, A]), N @ A]))
            e.append(tuned_evidence(network, v, x, row @ hidden))
        a = pair_fusion(e, batch_evidence(network, anchors)[1]) + 1
        assert found == pytest.approx(a / a.sum(), abs=1e-5)


# TMNR


@pytest.fixture(scope="module")
def refining():
    """A model, its network with the matrices T as training left them, and the training rows."""
    kept = {}

    class Kept(TMNR):
        def _loss(self, network, batch):
            kept.update(T=network.T, neighbours=network.neighbours, closeness=network.closeness)
            return super()._loss(network, batch)

    model = Kept(c=0.3, agreement=5, matrix_rate=0.02, **QUICK).fit(PARTIAL, y)
    network = torch.nn.Module()
    vars(network).update(kept, evidence=model.network_.evidence)
    return model, network, batch_of(model, PARTIAL, epoch=41)._replace(index=torch.arange(90))


def test_the_learnt_matrices_keep_the_sum_of_the_evidence_and_are_not_saved(refining):
    model, network, batch = refining
    T, e = numbers(network.T), numbers(model._evidence(network, batch))
    assert T.min() >= 0 and np.abs(T - np.eye(3)).max() > 0.1
    assert np.einsum("vik,vikl->vi", e, T) == pytest.approx(e.sum(2), rel=1e-5)
    assert not hasattr(model.network_, "T")


def test_with_identity_matrices_tmnr_is_tmc(refining):
    model, network, batch = refining
    plain, tmc = torch.nn.Module(), TMC(annealing=100, **QUICK).fit(PARTIAL, y)
    vars(plain).update(vars(network), T=torch.eye(3).repeat(3, 90, 1, 1))
    tmc.network_ = network.evidence
    expected = tmc._loss(tmc.network_, batch._replace(epoch=40))
    assert numbers(TMNR(c=0)._loss(plain, batch)) == pytest.approx(numbers(expected))
    assert model.predict_proba(PARTIAL) == pytest.approx(tmc.predict_proba(PARTIAL))


def test_tmnr_pays_for_the_refined_evidence_and_its_three_constraints(refining):
    model, network, batch = refining
    T, there, losses = numbers(network.T), PARTIAL.present, model._loss(network, batch)
    f = np.einsum("vik,vikl->vil", numbers(model._evidence(network, batch)), T)
    certainty = 1 - 3 / (f + 1).sum(2)
    for t in range(6):
        views = np.flatnonzero(there[t])
        fused = functools.reduce(pairwise_dempster, f[views, t])
        expected = sum(loss_by_entropy(each, y[t], 0.4) for each in (fused, *f[views, t]))
        for v in views:
            q = np.array([certainty[v, there[:, v] & (y == k)].mean() for k in range(3)])
            q[y[t]] = certainty[v, t]
            distances = ((numbers(batch.views[v]) - numbers(batch.views[v][t])) ** 2).sum(1)
            nearest = [j for j in distances.argsort() if j != t and y[j] == y[t] and there[j, v]]
            apart = np.linalg.norm((T[v, t] - T[v, nearest[:5]]) * (1 - np.eye(3)), axis=(1, 2))
            smoothness = np.mean(np.exp(-distances[nearest[:5]] / 2) * apart)
            expected += 0.3 * (((np.diag(T[v, t]) - q) ** 2).sum() + smoothness)
        for v, w in itertools.combinations(views, 2):
            expected += 5 * ((T[v, t] - T[w, t]) ** 2).sum() / 9
        assert losses[t].item() == pytest.approx(expected, rel=1e-4)


def test_a_row_that_is_alone_in_its_class_has_no_neighbours():
    positions, weights = tmnr.class_neighbours(X[:3], np.array([0, 1, 1]))
    assert not weights[:, 0].any() and not weights[:, :, 1:].any()
    assert positions[0, 1:, 0].tolist() == [2, 1]


def test_tmnr_refuses_matrices_that_memory_would_not_hold():
    labels = np.arange(3000) % 300
    with pytest.raises(Unsuitable, match="300 x 300 matrix for each of 3,000 rows"):
        TMNR().fit([rng.random((3000, 2))] * 2, labels)


# CCML


def test_equal_views_have_no_complementary_evidence():
    c, d = ccml.decoupled(EVIDENCE[:1].expand(3, -1, -1), ALL_PRESENT, 1.25)
    assert numbers(d) == pytest.approx(0)
    assert numbers(c.sum(1)) == pytest.approx(3 * numbers(EVIDENCE[0].sum(1)))


def test_ccml_decouples_the_views_present():
    model = CCML(**QUICK).fit(PARTIAL, y)
    batch = batch_of(model, PARTIAL, epoch=20)
    losses, probabilities = model._loss(model.network_, batch), model.predict_proba(PARTIAL)
    for t, views in enumerate(numbers(model._evidence(model.network_, batch)).swapaxes(0, 1)[:8]):
        views = views[PARTIAL.present[t]]
        m = views.min(axis=0)
        c, d = len(views) * m.sum() * m**1.25 / (m**1.25).sum(), views.mean(axis=0) - m
        expected = sum(loss_by_entropy(e, y[t], 0.4) for e in (c, *views))
        assert losses[t].item() == pytest.approx(expected + loss_by_entropy(d, y[t], 0))
        assert probabilities[t] == pytest.approx((c + d + 1) / (c + d + 1).sum())
