from itertools import pairwise, product

import numpy as np
import pytest

from mvbench_structured.graph import Graph
from mvbench_structured.margin.chains import max_marginals, viterbi
from mvbench_structured.margin.frank_wolfe import solve_chains

LENGTHS = [1, 4, 2, 5]
STARTS = np.cumsum([0, *LENGTHS])
CHAINS = Graph.of(12, np.array([(i, i + 1) for i in range(11) if i + 1 not in STARTS]))


def all_scores(scores, T):
    return {
        y: scores[range(len(y)), y].sum() + sum(T[edge] for edge in pairwise(y))
        for y in product(range(len(T)), repeat=len(scores))
    }


@pytest.mark.parametrize("length", LENGTHS)
def test_viterbi_finds_the_best_labelling(length):
    rng = np.random.default_rng(length)
    for _ in range(10):
        scores, T = rng.normal(size=(length, 3)), rng.normal(size=(3, 3))
        table, path = all_scores(scores, T), np.empty(length, dtype=np.int32)
        assert viterbi(scores, T, path) == pytest.approx(max(table.values()))
        assert tuple(path) == max(table, key=table.get)


def test_max_marginals_match_enumeration():
    rng = np.random.default_rng(0)
    scores, T = rng.normal(size=(12, 3)), rng.normal(size=(3, 3))
    found = max_marginals(scores, T, STARTS)
    for first, end in pairwise(STARTS):
        table = all_scores(scores[first:end], T)
        for i, k in product(range(end - first), range(3)):
            best = max(score for y, score in table.items() if y[i] == k)
            assert found[first + i, k] == pytest.approx(best)


@pytest.mark.parametrize("n_views", [1, 3])
def test_the_primal_is_that_of_loss_augmented_decoding_by_enumeration(n_views):
    rng = np.random.default_rng(1)
    views, codes = list(rng.normal(size=(n_views, 12, 2))), rng.integers(3, size=12)
    solution = solve_chains(views, codes, CHAINS, 3, 2.0, max_iter=2)
    expected = sum(np.sum(A**2) for A in solution.weights + solution.transitions) / 2
    for first, end in pairwise(STARTS):
        truth, losses = codes[first:end], []
        for X, W, T in zip(views, solution.weights, solution.transitions, strict=True):
            table = all_scores(X[first:end] @ W, T)
            losses += [s + np.sum(truth != y) - table[tuple(truth)] for y, s in table.items()]
        expected += 2.0 * max(losses)
    assert solution.primal == pytest.approx(expected)


@pytest.mark.parametrize("c", [0.3, 3.0])
def test_a_warm_start_reaches_the_same_optimum_and_is_left_unchanged(c):
    rng = np.random.default_rng(2)
    problem = ([rng.normal(size=(12, 2))], rng.integers(3, size=12), CHAINS, 3)
    start = solve_chains(*problem, 1.0).state
    masses = start[1].masses.copy()
    warm, cold = (solve_chains(*problem, c, tol=1e-7, start=s) for s in (start, None))
    assert warm.primal == pytest.approx(cold.primal, rel=1e-6)
    assert warm.dual == pytest.approx(cold.primal, rel=1e-6)
    np.testing.assert_array_equal(start[1].masses, masses)
