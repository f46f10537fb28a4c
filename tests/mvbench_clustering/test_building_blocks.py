"""The shared kernels, graphs and eigenvectors, against their definitions."""

import numpy as np
import pytest
from scipy import linalg, optimize, sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel

from mvbench_clustering.affinities import centred, graph, kernel, nearest, neighbor_weights
from mvbench_clustering.embeddings import (
    normalized,
    onto_simplex,
    polar,
    spectral_vectors,
    top,
    unit,
)

A = np.random.default_rng(0).normal(size=(30, 4))


@pytest.mark.parametrize("stored", [A, sparse.csr_array(A), A + 1e7])
def test_the_kernel_s_width_is_the_median_of_all_distances(stored):
    expected = rbf_kernel(A, gamma=0.5 / np.median(cdist(A, A)) ** 2)
    assert kernel(stored) == pytest.approx(expected, abs=1e-7)


def test_a_kernel_of_mostly_equal_rows_still_tells_the_others_apart():
    K = kernel(np.r_[np.zeros((9, 1)), [[1.0]]])
    assert K[0, 1] == 1 and K[0, 9] < 0.5


def test_a_centred_linear_kernel_holds_the_cosines_of_centred_rows():
    assert centred(A @ A.T) == pytest.approx(cosine_similarity(A - A.mean(axis=0)))


def test_neighbour_weights_by_hand():
    # From 0, the squared distances are 1, 4 and 9.
    S = neighbor_weights(*nearest(np.array([[0.0], [1], [2], [3], [9]]), 3, seed=0))
    assert S.toarray()[0] == pytest.approx([0, 8 / 13, 5 / 13, 0, 0])


def test_tied_neighbours_are_drawn_by_the_seed_and_not_by_position():
    S = [neighbor_weights(*nearest(np.ones((20, 2)), 4, seed)).toarray() for seed in range(60)]
    assert all(sorted(row[row > 0]) == [1 / 3] * 3 for row in S[0])
    first_half, second_half = np.split(np.sum(S, axis=(0, 1)), 2)
    assert first_half.sum() / second_half.sum() == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_a_graph_takes_fewer_rows_than_neighbours(rows):
    assert graph(A[:rows], 10, 0).sum() == pytest.approx(rows if rows > 1 else 0)


@pytest.mark.parametrize("rows", [40, 400])
def test_top_ranks_eigenvalues_by_value_and_not_by_size(rows):
    Q = linalg.qr(np.random.default_rng(0).normal(size=(rows, rows)))[0]
    E = top(Q * np.r_[3, 2, np.linspace(1, -9, rows - 2)] @ Q.T, 2, 0)
    assert np.allclose(E @ E.T, Q[:, :2] @ Q[:, :2].T)


def test_top_finds_every_copy_of_an_eigenvalue_of_a_graph_in_parts():
    part = graph(np.random.default_rng(0).normal(size=(310, 3)), 10, 0)
    N = normalized(sparse.block_diag([part] * 3, format="csr"))
    E, expected = top(N, 6, 0), linalg.eigvalsh(normalized(part).toarray())[-2:]
    assert np.allclose(E.T @ E, np.eye(6))
    assert linalg.eigvalsh(E.T @ (N @ E)) == pytest.approx(np.repeat(expected, 3))


def test_a_graph_in_too_many_parts_gives_a_warning_and_its_largest_parts():
    W = sparse.block_diag([np.ones((size, size)) for size in (2, 4, 3)], format="csr")
    with pytest.warns(UserWarning, match="3 separate parts for 2 clusters"):
        E = spectral_vectors(sparse.csr_array(W), 2, 0)
    assert np.linalg.norm(unit(E), axis=1) == pytest.approx([0] * 2 + [1] * 7)


def test_polar_is_scipy_s():
    assert polar(A) == pytest.approx(linalg.polar(A)[0])


def test_the_projection_onto_the_simplex_is_the_nearest_point():
    for row, found in zip(A[:5], onto_simplex(A[:5]), strict=True):
        expected = optimize.nnls(np.r_[np.eye(4), [[1e5] * 4]], np.r_[row, 1e5])[0]
        assert found == pytest.approx(expected, abs=1e-6)
