"""The task of clustering, from a suite to its report, pack and verification."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import mvbench
from mvbench import Dataset, InputError, LearnerSpec, MultiViewClusterer, ViewGenerator, Views
from mvbench.evaluation.row_order import depends_on_order
from mvbench.execution import worker
from mvbench.learning import Abilities, scaler_for

X, Y = make_blobs(120, n_features=6, centers=3, cluster_std=3.0, shuffle=False, random_state=0)
VIEWS, ROWS = [X[:, :3], X[:, 3:]], np.arange(120)
SORTED = Dataset(VIEWS, Y)
SEEN = []


class Positions(MultiViewClusterer):
    def _cluster(self, X):
        return np.arange(len(X)) * self.n_clusters // len(X)


class Spy(ClusterMixin, BaseEstimator):
    def __init__(self, size=1):
        self.size = size

    def fit(self, X, y=None):
        SEEN.append((X, y))
        self.labels_ = np.arange(len(X)) % (1 + self.size)
        return self


class SpyingGenerator(ViewGenerator):
    def _fit(self, X, y):
        SEEN.append((X, y))

    def _transform(self, X):
        return X


def suite_of(data, learners, repeats=4, **protocol):
    protocol = {"split": {"use": "subsample", "params": {"repeats": repeats}}} | protocol
    data = data if isinstance(data, dict) else {"use": data}
    return {"task": "clustering", "protocol": protocol, "datasets": [data], "learners": learners}


def means(results, metric="ari", size=0.8):
    rows = results.summary.query("metric == @metric and train_size == @size")
    return rows.set_index("learner")["mean"]


def test_positions_score_at_chance_on_sorted_rows_and_are_marked(run_here):
    assert adjusted_rand_score(Y, Positions(n_clusters=3).fit_predict(VIEWS)) == 1
    results = run_here(suite_of(SORTED, [Positions, KMeans, "random"], repeats=10))
    for size in (0.8, 1.0):
        assert abs(means(results, size=size)["Positions"]) < 0.05
        assert means(results, size=size)["KMeans"] > 0.7
    marked = [each.name for each in results.findings.study.learners if each.order_dependent]
    assert marked == ["Positions"]
    assert "Positions§" in (results.folder / "report.md").read_text()


def test_no_label_and_no_sorted_row_reaches_a_generator_or_a_learner(compute):
    chain = np.c_[ROWS[:-1], ROWS[1:]]
    data = Dataset(Views([ROWS[:, None] * 1.0, X], edges=chain), Y)
    learner = {"use": Spy, "grid": {"size": [1, 2]}, "pipeline": [SpyingGenerator]}
    SEEN.clear()
    cells = compute(suite_of({"use": data, "views": [SpyingGenerator]}, [learner], repeats=2))
    assert [outcome.status for _, outcome, _ in cells] == ["ok"] * 3 and len(SEEN) > 12
    for views, labels in SEEN:
        source = views.arrays[0].ravel()
        assert labels is None and views.index is None
        assert abs(np.corrcoef(source, np.arange(len(source)))[0, 1]) < 0.35
        assert abs(np.corrcoef(source[views.edges[:, 0]], ROWS[: len(views.edges)])[0, 1]) < 0.4


def test_scrambling_the_labels_changes_no_partition(compute):
    learners = [{"use": KMeans, "grid": {"n_clusters": [2, 3, 4]}}, GaussianMixture, "random"]
    absent = [{"use": "missing-views", "params": {"rate": 0.3, "per": "row"}}]
    scrambled = Dataset(VIEWS, np.random.default_rng(0).permutation(Y))
    runs = [
        compute(suite_of({"use": data, "views": absent, "sample": 100}, learners))
        for data in (SORTED, scrambled)
    ]
    for (_, outcome, ours), (_, _, theirs) in zip(*runs, strict=True):
        assert outcome.status == "ok"
        assert np.array_equal(ours.rows, theirs.rows)
        assert np.array_equal(ours.arrays["predicted"], theirs.arrays["predicted"])


def test_subsamples_are_shared_and_keep_groups_whole(compute):
    cells = compute(suite_of(Dataset(VIEWS, Y, groups=ROWS // 6), [KMeans, "random"]))
    by_split = {}
    for cell, _, rows in cells:
        assert np.array_equal(
            by_split.setdefault((cell.train_size, cell.split), rows.rows), rows.rows
        )
        assert set(np.bincount(rows.rows // 6)) <= {0, 6}
    assert sorted(map(len, by_split.values())) == [96, 96, 96, 96, 120]


@pytest.mark.parametrize(
    ("learner", "clusters"),
    [
        (KMeans, 3),
        (KMeans(), 3),
        (KMeans(5), 5),
        ({"use": KMeans, "params": {"n_clusters": 8}}, 8),
        ({"use": "random", "grid": {"n_clusters": [4]}}, 4),
        (DBSCAN(eps=100), 1),
    ],
)
def test_the_number_of_clusters_is_that_of_the_classes_unless_given(compute, learner, clusters):
    for _, _, rows in compute(suite_of(SORTED, [learner], repeats=1)):
        assert rows.arrays["predicted"].max() + 1 == clusters


def test_the_stored_suite_leaves_the_number_of_clusters_to_the_data(run_here):
    [entry] = run_here(suite_of(SORTED, ["random"])).findings.study.suite["learners"]
    assert "n_clusters" not in entry["params"]


def test_a_grid_goes_by_silhouette_and_an_oracle_stands_apart(run_here):
    labels = ROWS // 20  # Six classes in three blobs, so that the two choices differ.
    split = np.where(labels % 2, 1.5, -1.5)[:, None] * [1, 1, 1]
    data = Dataset([X[:, :3] + split, X[:, 3:] + split], labels)
    learners = [{"use": AgglomerativeClustering, "name": "ward", "grid": {"n_clusters": [3, 6]}}]
    metrics = ["nmi", "silhouette"]
    results = run_here(suite_of(data, [*learners, "random"], tune="oracle", metrics=metrics))
    fixed = [{"use": AgglomerativeClustering, "sweep": {"n_clusters": [3, 6]}}]
    each = run_here(suite_of(data, fixed, metrics=metrics), "fixed").scores
    scores = results.scores.set_index(["learner", "train_size", "split"]).sort_index()
    for learner, metric in (("ward", "silhouette"), ("ward[oracle]", "nmi")):
        best = each.groupby(["train_size", "split"])[metric].max()
        assert scores.loc[learner, metric].tolist() == pytest.approx(best.tolist())
    assert means(results, "nmi")["ward[oracle]"] > means(results, "nmi")["ward"]
    assert {*results.tests.a, *results.tests.b} == {"ward", "random"}
    assert set(results.tests.train_size) == {0.8} and "ward[oracle]" not in results.clusters
    assert "Oracle: what choosing" in (results.folder / "report.md").read_text()


def test_data_without_labels_gets_silhouettes_stability_and_clusters(run_here):
    data = Dataset(VIEWS, ids=[f"row{at}" for at in ROWS])
    learners = [{"use": AgglomerativeClustering, "name": "ward", "sweep": {"n_clusters": [2, 3]}}]
    results = run_here(suite_of(data, [*learners, {"use": "random", "params": {"n_clusters": 3}}]))
    assert set(results.summary.metric) == {"silhouette"} and results.counts["ok"] == 15
    clusters = pd.read_csv(results.folder / "clusters.csv")
    expected = AgglomerativeClustering(3).fit_predict(X)
    assert clusters.id.tolist() == data.ids.tolist()
    assert adjusted_rand_score(clusters["ward[n_clusters=3]"], expected) == 1
    rows = results.predictions().query("train_size == 0.8")
    table = rows.pivot(index="id", columns=["learner", "split"], values="predicted")

    def index(first, second):
        return adjusted_rand_score(*table[[first, second]].dropna().T.to_numpy())

    agreement, ward = results.findings.datasets[0].agreement, "ward[n_clusters=3]"
    stability = np.mean([index((ward, at), (ward, at + 1)) for at in range(3)])
    between = np.mean([index((ward, at), ("random", at)) for at in range(4)])
    assert agreement.stability[ward] == pytest.approx(stability)
    assert agreement.between["random", ward] == pytest.approx(between)
    assert stability > 0.7 and abs(agreement.stability["random"]) < 0.1


SELECT = {"use": "transform", "params": {"transformer": "sklearn.feature_selection.SelectKBest"}}


@pytest.mark.parametrize(
    ("data", "protocol", "message"),
    [
        (SORTED, {"conditions": ["missing-views"]}, "with a view generator instead"),
        (SORTED, {"split": "kfold"}, "Use 'split: subsample'"),
        (SORTED, {"tune": "cv"}, "clustering has no tuning named 'cv'"),
        ({"use": SORTED, "views": [SELECT]}, {}, "SelectKBest learns from labels"),
        (Dataset(VIEWS), {}, "the number of clusters must be given"),
        (Dataset(VIEWS, X[:, 0]), {}, "Unknown label type: continuous"),
    ],
)
def test_what_makes_no_sense_is_refused_with_advice(compute, data, protocol, message):
    with pytest.raises(InputError, match=message):
        compute(suite_of(data, ["random"], **protocol))


def test_other_tasks_need_labels_and_have_no_oracle(compute):
    with pytest.raises(InputError, match="set 'task' to clustering"):
        compute({"datasets": [{"use": Dataset(VIEWS)}], "learners": ["majority"]})
    with pytest.raises(InputError, match="classification has no tuning named 'oracle'"):
        compute({"protocol": {"tune": "oracle"}, "datasets": ["mfeat"], "learners": ["majority"]})


def test_there_is_no_model_to_keep():
    with pytest.raises(InputError, match=r"clusters\.csv has each row's cluster"):
        mvbench.fit(suite_of(SORTED, ["random"]))


def test_kernel_and_absent_views_reach_a_clusterer_that_takes_them(compute):
    class Ward(MultiViewClusterer):
        abilities = Abilities(kernels=True)

        def _cluster(self, X):
            K = X.arrays[0]
            assert np.allclose(K, K.T)
            return AgglomerativeClustering(self.n_clusters).fit_predict(K)

    present = ROWS[:, None] % 5 != [-1, 0]
    data = Dataset(Views([X @ X.T, X], kinds=["kernel", "features"], present=present), Y)
    for _, outcome, _ in compute(suite_of(data, [LearnerSpec.of("ward", Ward)], repeats=1)):
        assert outcome.scores["ari"] > 0.6 and not outcome.order_dependent


def test_a_random_start_is_not_taken_for_a_dependence_on_order():
    for seed in range(20):
        noise = Views([np.random.default_rng(seed).normal(size=(60, 4))])
        assert not depends_on_order(lambda X, s: KMeans(5, random_state=s).fit(X), noise)


def test_a_seed_that_the_suite_fixes_is_not_taken_for_it_either(compute):
    noise = Dataset([np.random.default_rng(0).normal(size=(120, 4))], Y)
    *_, (_, on_all_rows, _) = compute(suite_of(noise, [KMeans(6, random_state=0)], repeats=1))
    assert on_all_rows.status == "ok" and not on_all_rows.order_dependent


def test_an_embedding_that_runs_along_the_rows_is_noticed_behind_the_same_clusters():
    def fit(rows, seed):
        model = AgglomerativeClustering(3).fit(rows)
        model.embedding_ = np.asarray(rows) + 0.1 * np.roll(rows, 1, axis=0)
        return model

    assert depends_on_order(fit, Views(VIEWS))


def test_spherical_scaling_standardises_dense_columns_and_then_gives_rows_length_one():
    def scaled(A):
        return scaler_for("spherical", Views([A]), 0, None, True)(A)

    filled = np.vstack([X + 1000, (X + 1000).mean(axis=0)])
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    assert scaled(filled)[:-1] == pytest.approx(
        standard / np.linalg.norm(standard, axis=1)[:, None]
    )
    assert not scaled(filled)[-1].any()
    words = np.eye(4) * [1, 2, 3, 4]
    assert scaled(words) == pytest.approx(np.eye(4))


PLUGIN = """
    import numpy as np
    from sklearn.cluster import KMeans
    from sklearn.datasets import make_blobs

    import mvbench


    def blobs():
        X, y = make_blobs(120, n_features=6, centers=3, cluster_std=4.0, random_state=0)
        return mvbench.Dataset([X[:, :3], X[:, 3:]], {labels})


    class Mine(mvbench.MultiViewClusterer):
        def _cluster(self, X):
            found = KMeans(self.n_clusters, random_state=self.random_state).fit_predict(X)
            return {clusters}


    @mvbench.hookimpl
    def mvbench_datasets():
        return [mvbench.DatasetSpec("blobs", blobs)]


    @mvbench.hookimpl
    def mvbench_learners():
        return [mvbench.LearnerSpec.of("mine", Mine)]
"""
SUITE = """
    task: clustering
    plugins: [plugin.py]
    protocol:
      split: {use: subsample, params: {repeats: 3}}
      tune: oracle
      metrics: [ari, silhouette]
    datasets: [blobs]
    learners: [{use: mine, grid: {n_clusters: [2, 5]}}]
"""


@pytest.mark.slow
@pytest.mark.parametrize("labels", ["y", "None"])
def test_a_pack_has_no_oracle_and_is_verified_up_to_renaming(write, cli, run_here, labels):
    write("plugin.py", PLUGIN.format(labels=labels, clusters="found"))
    first = run_here(write("suite.yaml", SUITE))
    assert not cli("pack", "out", "--out", "packed", "--suite", "suite.yaml").status
    learners = "learners: [{use: random, params: {n_clusters: 3}}]"
    for reference in ("packed", "out"):
        suite = write("new.yaml", f"against: ./{reference}\nplugins: [plugin.py]\n{learners}")
        second = run_here(suite, f"against-{reference}")
        assert set(second.scores.learner) == {"mine", "random"}
        for metric in set(first.summary.metric):
            stored = means(second, metric)["mine"]
            assert stored == pytest.approx(means(first, metric)["mine"], abs=1e-4)

    def verified(clusters):
        write("plugin.py", PLUGIN.format(labels=labels, clusters=clusters))
        worker._recipe.cache_clear()  # Cells run in this process, which has the old class.
        return cli("verify", "suite.yaml", "packed")

    assert not verified("7 - found").status
    result = verified("found * (X.arrays[0][:, 0] > 0)")
    assert result.status and "predictions differ" in result.out + result.err
