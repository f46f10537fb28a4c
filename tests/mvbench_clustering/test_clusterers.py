"""What each method must satisfy, against dense recipes and general solvers."""

from itertools import combinations

import numpy as np
import pytest
from scipy import linalg, optimize, sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import KernelCenterer, normalize

import mvbench
from mvbench import ParameterError, Unsuitable, Views
from mvbench_clustering import mvbench_learners
from mvbench_clustering.etlmsc import low_rank_part
from mvbench_clustering.lmvsc import mixtures

K, N_ROWS = 3, 60
NAMES = [spec.name for spec in mvbench_learners() if not spec.control]
RNG, Y = np.random.default_rng(0), np.arange(N_ROWS) % K
X = [RNG.normal(size=(K, width))[Y] + RNG.normal(size=(N_ROWS, width)) for width in (4, 5, 6)]
PRESENT = np.arange(N_ROWS)[:, None] % 5 != np.arange(3)


def fitted(name, views=X, **params):
    params = {"n_clusters": K, "scale": "none", "random_state": 0} | params
    return mvbench.make_learner(name, task="clustering", **params).fit(views)


def same_span(E, F):
    return np.allclose(E @ E.T, F @ F.T, atol=1e-7)


def leading(A):
    return linalg.eigh(A)[1][:, -K:]


def N(W):
    return W / np.sqrt(np.abs(np.outer(W.sum(axis=1), W.sum(axis=1))))


def gaussian(A):
    return np.exp(-cdist(A, A, "sqeuclidean") / (2 * np.median(cdist(A, A)) ** 2))


def cosines(kernel):
    centred = KernelCenterer().fit_transform(kernel)
    return centred / np.sqrt(np.outer(centred.diagonal(), centred.diagonal()))


def dense_graph(A, m=10):
    d = cdist(A, A, "sqeuclidean") + np.diag([np.inf] * len(A))
    S = normalize(np.maximum(np.sort(d)[:, [m]] - d, 0), "l1")
    return (S + S.T) / 2


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("etlmsc", "lmvsc")])
def test_permuting_the_rows_permutes_the_result(name):
    order = np.random.default_rng(1).permutation(N_ROWS)
    # Groups this far apart leave k-means one answer, wherever it starts.
    apart = [A + 3 * np.eye(K, A.shape[1])[Y] for A in X]
    first, second = fitted(name, apart), fitted(name, [A[order] for A in apart])
    assert adjusted_rand_score(first.labels_[order], second.labels_) == 1
    if hasattr(first, "embedding_"):
        assert same_span(first.embedding_[order], second.embedding_)


@pytest.mark.filterwarnings("ignore:(GMC|ETLMSC|the graph)")
@pytest.mark.parametrize("name", NAMES)
def test_what_absent_cells_hold_has_no_effect(name):
    def model(filler):
        arrays = [np.where(PRESENT[:, [v]], A, filler) for v, A in enumerate(X)]
        return fitted(name, Views(arrays, present=PRESENT), scale="spherical")

    first, second = model(np.nan), model(1e6)
    assert np.array_equal(first.labels_, second.labels_)
    assert np.array_equal(getattr(first, "embedding_", 0), getattr(second, "embedding_", 0))


@pytest.mark.parametrize(
    ("name", "views", "affinity"),
    [
        ("spectral", X, dense_graph(np.hstack(X))),
        ("mean-graph", X, sum(map(dense_graph, X))),
        ("mean-kernel", X, sum(map(gaussian, X))),
        ("mean-graph", X[:1], dense_graph(X[0])),
        ("best-view", X[:1], dense_graph(X[0])),
        ("mean-kernel", X[:1], gaussian(X[0])),
        ("coreg-spectral", X[:1] * 3, gaussian(X[0])),
    ],
)
def test_it_is_spectral_clustering_of_a_known_affinity(name, views, affinity):
    assert same_span(fitted(name, views).embedding_, normalize(leading(N(affinity))))


def test_mean_graph_averages_a_pair_over_the_views_that_hold_both():
    total = np.zeros((N_ROWS, N_ROWS))
    for A, present in zip(X, PRESENT.T, strict=True):
        total[np.ix_(present, present)] += dense_graph(A[present])
    expected = normalize(leading(N(total / (PRESENT.astype(int) @ PRESENT.T))))
    assert same_span(fitted("mean-graph", Views(X, present=PRESENT)).embedding_, expected)


@pytest.mark.parametrize("name", ["mean-kernel", "coreg-spectral", "simple-mkkm", "ee-imvc"])
def test_a_kernel_view_gets_no_second_kernel(name):
    given = gaussian(X[0])
    found = fitted(name, Views([given], kinds="kernel"), scale="spherical").embedding_
    if name in ("simple-mkkm", "ee-imvc"):
        expected = leading(cosines(given))
    else:
        centred = KernelCenterer().fit_transform(given)
        expected = leading(N(centred - centred.min()))
    assert same_span(found, normalize(expected))


def test_best_view_keeps_the_best_silhouette_on_the_concatenation():
    alone = [fitted("spectral", [A]).labels_ for A in X]
    silhouettes = [silhouette_score(np.hstack(X), clusters) for clusters in alone]
    model = fitted("best-view")
    assert model.diagnostics_["view_silhouettes"] == pytest.approx(silhouettes)
    assert np.array_equal(model.labels_, alone[np.argmax(silhouettes)])


def test_the_co_regularised_objective_never_falls():
    def objective(U):
        own = sum(np.trace(U_v.T @ N(gaussian(A)) @ U_v) for U_v, A in zip(U, X, strict=True))
        return own + 0.05 * sum(np.sum((U_v.T @ U_w) ** 2) for U_v, U_w in combinations(U, 2))

    values = [objective([leading(N(gaussian(A))) for A in X])]
    for sweeps in (1, 2, 3, 4):
        values += [
            objective(fitted("coreg-spectral", agreement=0.05, sweeps=sweeps).view_embeddings_)
        ]
    assert (np.diff(values) > 0).all()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("coreg-spectral", [0.2458104, 0.4548915, 0.5505773, -0.050667]),
        ("cotrain-spectral", [1.030099, 1.8498397, 1.4040949, 0.7559245]),
    ],
)
def test_the_embedding_is_that_of_mvlearn(name, expected):
    """The expected inner products of row 0 with rows 1 to 4 were computed with mvlearn 0.5.0."""
    E = fitted(name).embedding_
    assert E[1:5] @ E[0] == pytest.approx(expected, abs=1e-6)


def test_awp_s_residuals_never_rise_and_end_as_those_of_procrustes():
    model = fitted("awp", n_clusters=8)
    residuals, one_hot = [], np.eye(8)[model.labels_]
    for A in X:
        F = linalg.eigh(N(dense_graph(A)))[1][:, -8:]
        residuals.append(linalg.norm(one_hot - F @ linalg.orthogonal_procrustes(F, one_hot)[0]))
    objective, weights = model.diagnostics_["objective"], 1 / np.array(residuals)
    assert len(objective) > 1 and (np.diff(objective) <= 0).all()
    assert objective[-1] == pytest.approx(sum(residuals))
    assert model.diagnostics_["view_weights"] == pytest.approx(weights / weights.sum())


def test_gmc_s_rows_lie_on_the_simplex_and_link_no_two_clusters():
    model = fitted("gmc", neighbors=5)
    U, clusters = model.graph_.toarray(), model.labels_
    assert U.min() == 0 and U.sum(axis=1) == pytest.approx(1)
    assert len(set(clusters)) == K and not U[clusters != clusters[:, None]].any()


def test_gmc_says_when_it_ends_with_other_components():
    with pytest.warns(UserWarning, match="ended with 1 clusters, and not 3"):
        fitted("gmc", rounds=1)


def test_snf_s_result_is_symmetric_and_not_negative_with_half_on_the_diagonal():
    P = fitted("snf", [np.repeat(A[:6], 10, axis=0) for A in X], neighbors=5).affinity_
    assert np.array_equal(P, P.T) and P.min() >= 0 and (P.diagonal() == 0.5).all()
    assert P.sum() == pytest.approx(N_ROWS)


@pytest.mark.parametrize("name", ["snf", "cotrain-spectral"])
def test_one_view_is_refused(name):
    with pytest.raises(Unsuitable, match="two views"):
        fitted(name, X[:1])


def test_simple_mkkm_ends_at_the_minimum_where_gamma_t_is_equal_across_views():
    kernels = np.array([cosines(gaussian(A)) for A in X])

    def J(shares):
        return linalg.eigvalsh(np.tensordot((shares / shares.sum()) ** 2, kernels, 1))[-K:].sum()

    gamma = fitted("simple-mkkm", tol=1e-6).diagnostics_["view_weights"]
    H = leading(np.tensordot(gamma**2, kernels, 1))
    products = gamma * [np.trace(H.T @ each @ H) for each in kernels]
    assert products == pytest.approx(products.mean(), rel=1e-3)
    assert J(gamma) == pytest.approx(optimize.minimize(J, np.ones(3)).fun, rel=1e-6)


def test_simple_mkkm_gives_a_constant_view_no_weight():
    assert fitted("simple-mkkm", [*X, np.ones((N_ROWS, 2))]).diagnostics_["view_weights"][3] == 0


def test_lmvsc_s_mixtures_solve_their_least_squares():
    anchors = X[0][:8]
    system = np.r_[anchors.T, np.sqrt(0.5) * np.eye(8), [[1e5] * 8]]
    expected = [optimize.nnls(system, np.r_[row, np.zeros(8), 1e5])[0] for row in X[0]]
    assert np.allclose(mixtures(X[0], anchors, 0.5), expected, atol=1e-4)


def test_duplicating_lmvsc_s_lone_view_keeps_the_embedding():
    assert same_span(fitted("lmvsc", X[:1]).embedding_, fitted("lmvsc", X[:1] * 2).embedding_)


def test_etlmsc_depends_on_the_order_unless_errors_cost_so_much_that_z_is_p():
    def follows_the_rows(weight):
        first = fitted("etlmsc", error_weight=weight).embedding_
        second = fitted("etlmsc", [A[order] for A in X], error_weight=weight).embedding_
        return same_span(first[order], second)

    order, P = np.argsort(Y, kind="stable"), np.array([normalize(gaussian(A), "l1") for A in X])
    assert np.allclose(low_rank_part(P, 10), P, atol=1e-6)
    assert follows_the_rows(10) and not follows_the_rows(0.15)


@pytest.mark.parametrize("weight", [0.001, 0.03])
def test_etlmsc_says_when_z_tells_no_rows_apart(weight):
    with pytest.warns(UserWarning, match="Raise error_weight"):
        fitted("etlmsc", error_weight=weight)


def test_ee_imvc_s_objective_never_falls_and_keeps_below_its_bound():
    found = fitted("ee-imvc", Views(X, present=PRESENT), tol=1e-8).diagnostics_
    assert len(found["objective"]) > 3 and (np.diff(found["objective"]) > -1e-12).all()
    assert found["objective"][-1] < K * (np.sqrt(3 * 2) + 1)  # H_v has two orthonormal blocks.
    assert linalg.norm(found["view_weights"]) == pytest.approx(1)


def test_ee_imvc_of_copies_of_one_view_gives_its_embedding():
    model = fitted("ee-imvc", X[:1] * 3)
    assert same_span(model.embedding_, normalize(leading(cosines(gaussian(X[0])))))
    assert model.diagnostics_["objective"][-1] == pytest.approx(K * (np.sqrt(3) + 1))


def test_ee_imvc_names_a_view_with_too_few_rows():
    present = np.c_[np.ones((N_ROWS, 2), bool), np.arange(N_ROWS) < K]
    with pytest.raises(Unsuitable, match="'c' has 3"):
        fitted("ee-imvc", Views(X, "abc", present=present))


@pytest.mark.parametrize(
    ("params", "same"),
    [
        ({"linkage": "average"}, AgglomerativeClustering(K, linkage="average")),
        ({"distance_threshold": 9}, AgglomerativeClustering(None, distance_threshold=9)),
        ({"estimator": "sklearn.cluster.DBSCAN", "eps": 4.2}, DBSCAN(4.2)),
    ],
)
def test_sklearn_gives_the_estimator_s_own_clusters(params, same):
    found = fitted("sklearn", [sparse.csr_array(A) for A in X], **params).labels_
    assert len(set(found)) > 1 and np.array_equal(found, same.fit_predict(np.hstack(X)))


def test_sklearn_hands_the_count_on_unless_the_estimator_was_given_its_own():
    mixture = "sklearn.mixture.GaussianMixture"
    assert fitted("sklearn", estimator=mixture).estimator_.n_components == K
    assert fitted("sklearn", estimator=mixture, n_components=2).estimator_.n_components == 2
    nested = {"use": "sklearn.cluster.KMeans", "params": {"n_clusters": 2}}
    assert fitted("sklearn", estimator=nested).estimator_.n_clusters == 2
    both = fitted("sklearn", estimator="sklearn.cluster.SpectralClustering", gamma=0.05).estimator_
    assert (both.n_clusters, both.n_components) == (K, None)


def test_sklearn_refuses_a_classifier_and_an_unknown_parameter():
    with pytest.raises(ParameterError, match="SVC is not a clusterer"):
        fitted("sklearn", estimator="sklearn.svm.SVC")
    with pytest.raises(ParameterError, match="linkage"):
        fitted("sklearn", linkgae="average")
