"""ADMM on more rows than exact inverses allow, here with that limit lowered."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from mvbench.learning import Gram, LinearGram
from mvbench_margin import MVMED, SVM2K
from mvbench_margin.solvers import Grams, dispatch, inverses, low_rank

RNG = np.random.default_rng(0)
Y = RNG.integers(3, size=400)
VIEWS = [RNG.standard_t(3, size=(400, 2)) + Y[:, None] for _ in range(3)]


@pytest.mark.parametrize("biased", [False, True])
@pytest.mark.parametrize("by_features", [False, True])
def test_the_inverses_solve_the_system_of_admm(monkeypatch, biased, by_features):
    monkeypatch.setattr(low_rank, "_ENOUGH", 1e-4)
    A, q = VIEWS[0], np.array([0.5, 0])
    if by_features:
        K, (found, _) = LinearGram(A).matrix, low_rank.invert_by_features([A], q, biased)
    else:
        K = rbf_kernel(A, gamma=0.2)
        found, _ = low_rank.invert_low_rank(Grams([Gram(K)], room=1e9), q, biased)
    targets = RNG.normal(size=400)
    targets -= biased * targets.mean()
    system = np.block([[K + 0.5 * np.eye(400), np.ones((400, 1))], [np.ones(400), 0]])
    size = 400 + biased
    expected = np.linalg.solve(system[:size, :size], np.append(targets, 0)[:size])[:400]
    solved = found.times(targets[None, None].astype(np.float32))[0, 0]
    assert np.linalg.norm(solved - expected) < (1e-6 if by_features else 0.01) * np.linalg.norm(
        expected
    )


def test_a_kernel_of_high_rank_is_declined(monkeypatch):
    monkeypatch.setattr(low_rank, "_SAMPLE_RANK", 100)
    grams = Grams([Gram(rbf_kernel(RNG.normal(size=(400, 50)), gamma=0.1))], room=1e9)
    assert low_rank.invert_low_rank(grams, np.array([0.5, 0]), True) is None


@pytest.mark.parametrize("learner", [MVMED, SVM2K])
@pytest.mark.parametrize("landmarks", [None, 30])
def test_it_reaches_the_optimum_of_the_interior_point_on_its_own(monkeypatch, learner, landmarks):
    params = {"kernel": "rbf", "gamma": 0.5, "landmarks": landmarks}
    expected = learner(solver="interior-point", **params).fit(VIEWS, Y)
    for module in (dispatch, inverses):
        monkeypatch.setattr(module, "MOST_INVERTED_ROWS", 0)
    monkeypatch.setattr(dispatch, "_WIDE", 0)
    monkeypatch.setattr(low_rank, "_PIVOTS", 16)  # So that the factor does leave something out.
    monkeypatch.setattr(dispatch, "solve", lambda *_: pytest.fail("another solver took over"))
    model = learner(**params).fit(VIEWS, Y)
    assert model.duality_gap_ <= 1e-4
    assert model.dual_objective_ == pytest.approx(expected.dual_objective_, rel=1e-4)
