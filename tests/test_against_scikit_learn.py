"""Whole runs, against the same thing written directly in scikit-learn, on seeded random data."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import mvbench
from mvbench import Dataset, Rows, Views
from mvbench.learning import MultiViewClusterer
from mvbench.learning.folds import cross_validation
from mvbench.planning.plan import make_plan
from mvbench.suite.binding import load_suite
from mvbench_protocols import mvbench_metrics

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")


def one_vs_rest(metric, y, scores, classes):
    tested = [at for at, each in enumerate(classes) if each in y]
    return np.mean([metric(y == classes[at], scores[:, at]) for at in tested])


def calibration_error(y, P, classes):
    confidence, right, total = P.max(axis=1), classes[P.argmax(axis=1)] == y, 0
    for low in range(15):
        inside = (low + 1e-9 < 15 * confidence) & (15 * confidence <= low + 1 + 1e-9)
        total += abs(right[inside].sum() - confidence[inside].sum()) / len(y)
    return total


def average_precision(y, scores, classes):
    if len(classes) == 2:
        return metrics.average_precision_score(y, scores[:, 1], pos_label=classes[1])
    return one_vs_rest(metrics.average_precision_score, y, scores, classes)


# Each metric's input, its peer, and whether it is a plain mean over rows.
PEERS = {
    "accuracy": ("labels", metrics.accuracy_score, True),
    "error": ("labels", metrics.zero_one_loss, True),
    "balanced-accuracy": ("labels", metrics.balanced_accuracy_score, False),
    "macro-f1": ("labels", lambda y, guess: metrics.f1_score(y, guess, average="macro"), False),
    "mcc": ("labels", metrics.matthews_corrcoef, False),
    "roc-auc": ("scores", lambda *given: one_vs_rest(metrics.roc_auc_score, *given), False),
    "average-precision": ("scores", average_precision, False),
    "log-loss": ("proba", lambda y, P, classes: metrics.log_loss(y, P, labels=classes), True),
    "brier": (
        "proba",
        lambda y, P, classes: (
            np.mean([metrics.brier_score_loss(y == k, P[:, at]) for at, k in enumerate(classes)])
            * (1 if len(classes) == 2 else len(classes))
        ),
        True,
    ),
    "ece": ("proba", calibration_error, False),
}
SHAPES = {
    "skewed": {"sizes": [48, 12]},
    "rare": {"sizes": [30, 27, 3]},
    "many": {"sizes": [10] * 7},
    "groups": {"sizes": [24, 24, 12], "group_size": 4},
    "ties": {"sizes": [25, 20, 15], "rounded": True},
}
SPLITS = {
    "random": {"use": "random", "params": {"train": 0.8, "repeats": 3}},
    "kfold": {"use": "kfold", "params": {"folds": 4, "repeats": 2}},
    "given": "given",
}


def random_data(seed, sizes, group_size=1, rounded=False):
    """The labels are words, and do not appear in their sorted order."""
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.repeat(range(len(sizes)), np.array(sizes) // group_size))
    codes = codes[np.argsort(codes != 0, kind="stable")[[0]].tolist() + list(range(len(codes)))]
    units = np.repeat(np.arange(len(codes)), group_size)
    X = rng.normal(size=(len(units), 5)) + rng.normal(size=(len(sizes), 5))[codes[units]]
    folds = np.argsort(np.argsort(codes, kind="stable")) % 3
    return Dataset(
        Views([X[:, :3].round() if rounded else X[:, :3], X[:, 3:].round(0 if rounded else 9)]),
        np.array(list("zyxwvut"))[codes[units]],
        groups=units if group_size > 1 else None,
        folds=folds[units],
    )


def partitions_of(suite):
    bound = load_suite(suite)
    plan = make_plan(bound, [each.name for each in bound.datasets], offline=True)
    return list(dict.fromkeys(job.rows for job in plan.jobs.values()))


def outputs(model, X):
    found = {"labels": model.predict(X)}
    if hasattr(model, "predict_proba"):
        found["scores"] = found["proba"] = model.predict_proba(X)
    if hasattr(model, "decision_function") and ("proba" not in found or len(model.classes_) == 2):
        scores = model.decision_function(X)
        found["scores"] = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    return found


def expected_means(estimator, X, y, parts, pools):
    said = [outputs(clone(estimator).fit(X[p.train], y[p.train]), X[p.test]) for p in parts]
    means = {}
    for name, (needs, peer, by_row) in PEERS.items():
        if needs in said[0]:
            together = [[at] for at in range(len(parts))] if by_row else pools
            labels = [np.concatenate([y[parts[at].test] for at in pool]) for pool in together]
            given = [np.concatenate([said[at][needs] for at in pool]) for pool in together]
            classes = [] if needs == "labels" else [np.unique(y)]
            means[name] = np.mean(
                [peer(*both, *classes) for both in zip(labels, given, strict=True)]
            )
    return means


TWO_CLASS = ("sensitivity", "specificity", "precision")  # Their peers are beside their tests.
UNCERTAINTY = ("error-auroc", "aurc")  # So are these.
REGRESSION = ("r2", "rmse", "mae", "pearson", "spearman")  # Theirs are in tasks/test_regression.py.


def matched_accuracy(y, clusters):
    table = metrics.cluster.contingency_matrix(y, clusters)
    table = table if len(table) >= table.shape[1] else table.T
    matchings = itertools.permutations(range(len(table)), table.shape[1])
    return max(table[list(rows)].trace() for rows in matchings) / len(y)


def purity(y, clusters):
    return metrics.cluster.contingency_matrix(y, clusters).max(axis=0).sum() / len(y)


# Each takes the labels and the clusters, but the silhouette takes features in place of labels.
CLUSTERING_PEERS = {
    "ari": metrics.adjusted_rand_score,
    "nmi": metrics.normalized_mutual_info_score,
    "accuracy": matched_accuracy,
    "purity": purity,
    "silhouette": metrics.silhouette_score,
}


def test_every_built_in_metric_has_a_peer():
    peers = {
        "classification": [*PEERS, *TWO_CLASS, *UNCERTAINTY],
        "regression": REGRESSION,
        "clustering": CLUSTERING_PEERS,
    }
    expected = {(task, name) for task, names in peers.items() for name in names}
    assert {(spec.task, spec.name) for spec in mvbench_metrics()} == expected


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_run_scores_as_scikit_learn_does(run_here, shape, split):
    data = random_data([len(shape), len(split)], **SHAPES[shape])
    X, y, first = data.views.concatenated(), data.labels, data.views.arrays[0]
    neighbours, exact = KNeighborsClassifier(4), LogisticRegression(solver="newton-cg", tol=1e-9)
    weighted = LinearSVC(class_weight={"z": 0.3}, random_state=0)
    pairs = {
        "neighbours": ({"use": "sklearn", "params": {"estimator": neighbours}}, neighbours, X),
        "weighted": ({"use": "sklearn", "params": {"estimator": weighted}}, weighted, X),
        "member": (
            {"use": "best-view", "params": {"estimator": GaussianNB()}},
            GaussianNB(),
            first,
        ),
        "logistic": ({"use": "logistic", "params": {"tol": 1e-9}}, exact, X),
    }
    suite = {
        "protocol": {"split": SPLITS[split], "tune": "none", "metrics": list(PEERS)},
        "datasets": [data],
        "learners": [entry | {"name": name} for name, (entry, _, _) in pairs.items()],
    }
    parts = partitions_of(suite)
    for part in parts:
        assert not set(data.group_numbers[part.train]) & set(data.group_numbers[part.test])
    pools = [[at] for at in range(len(parts))]
    if any(set(y[part.test]) != set(y[parts[0].train]) for part in parts):
        pools = [[0, 1, 2, 3], [4, 5, 6, 7]] if split == "kfold" else [[0, 1, 2]]
    summary = run_here(suite).summary
    for name, (_, estimator, features) in pairs.items():
        own = summary[summary.learner == name]
        found = dict(zip(own.metric, own["mean"], strict=True))
        expected = expected_means(estimator, features, y, parts, pools)
        assert found == pytest.approx(expected, abs=1e-6), name


@dataclass(kw_only=True, repr=False, eq=False)
class JoinedWard(MultiViewClusterer):
    def _cluster(self, X):
        return AgglomerativeClustering(self.n_clusters).fit_predict(X.concatenated())


@dataclass(kw_only=True, repr=False, eq=False)
class FirstViewKMeans(MultiViewClusterer):
    def _cluster(self, X):
        return KMeans(self.n_clusters, random_state=self.random_state).fit_predict(X.arrays[0])


@pytest.mark.parametrize("shape", ["rare", "groups", "ties"])
def test_a_clustering_run_scores_as_scikit_learn_does(run_here, shape):
    data = random_data(len(shape), **SHAPES[shape])
    split = {"use": "subsample", "params": {"repeats": 3}}
    suite = {
        "task": "clustering",
        "protocol": {"split": split, "metrics": list(CLUSTERING_PEERS)},
        "datasets": [data],
        "learners": [
            {"name": "ward", "use": JoinedWard()},
            {"name": "k-means", "use": FirstViewKMeans(scale="none"), "params": {"n_clusters": 4}},
        ],
    }
    results = run_here(suite)
    place, expected = ["learner", "train_size", "split"], {}
    for cell, own in results.predictions().groupby(place):
        rows, clusters = own.id.to_numpy(int), own.predicted.to_numpy(int)
        scaled = [StandardScaler().fit_transform(view[rows]) for view in data.views.arrays]
        X = np.hstack([normalize(view) for view in scaled])
        if cell[0] == "ward":
            direct = AgglomerativeClustering(3).fit_predict(X)
            assert metrics.adjusted_rand_score(direct, clusters) == 1
        else:
            assert len(set(clusters)) == 4
        for name, peer in CLUSTERING_PEERS.items():
            expected[*cell, name] = peer(X if name == "silhouette" else data.labels[rows], clusters)
    assert len(expected) == 2 * (3 + 1) * len(CLUSTERING_PEERS)  # One more fit is on all rows.
    found = results.scores.set_index(place)[list(CLUSTERING_PEERS)].stack().to_dict()
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("metric", "scoring"),
    [("macro-f1", "f1_macro"), ("log-loss", "neg_log_loss"), ("roc-auc", "roc_auc_ovr")],
)
def test_tuning_with_a_transformer_chooses_as_a_grid_search_does(compute, metric, scoring):
    data = random_data(0, [30, 24, 18])
    data = Dataset([data.views.concatenated() * [1, 100, 1, 0.01, 1]], data.labels)
    scaler = {"use": "transform", "params": {"transformer": StandardScaler()}}
    grid = {"n_neighbors": [1, 3, 9, 15]}
    suite = {
        "protocol": {"split": {"use": "random", "params": {"repeats": 1}}, "metrics": [metric]},
        "datasets": [{"use": data, "views": [scaler]}],
        "learners": [
            {"use": "sklearn", "params": {"estimator": KNeighborsClassifier()}, "grid": grid}
        ],
    }
    [part], [(_, outcome, _)] = partitions_of(suite), compute(suite)
    folds = cross_validation(Rows.of(data)[part.train], 3, part.seed)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
        {"kneighborsclassifier__n_neighbors": grid["n_neighbors"]},
        scoring=scoring,
        cv=[tuple(map(np.flatnonzero, fold)) for fold in folds],
    )
    X, y = data.views.arrays[0], data.labels
    search.fit(X[part.train], y[part.train])
    tried = [trial.score for trial in outcome.trials]
    assert tried == pytest.approx(np.abs(search.cv_results_["mean_test_score"]))
    assert outcome.scores[metric] == pytest.approx(abs(search.score(X[part.test], y[part.test])))


@pytest.mark.parametrize("wrapper", ["sklearn", "best-view", "late-fusion", "co-training"])
@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeClassifier(monotonic_cst=[1, 1], min_samples_leaf=9, random_state=0),
        LogisticRegression(class_weight={"no": 9}),
        GaussianNB(priors=[0.9, 0.1]),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.9),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.9, pos_label="no"),
    ],
    ids=repr,
)
def test_a_wrapped_estimator_keeps_its_positive_class_whichever_comes_first(wrapper, estimator):
    y = np.array(["yes", "no"])[np.arange(80) % 2]
    X = np.random.default_rng(0).normal(size=(80, 2)) + (y == "yes")[:, None]
    views = [X] if wrapper in ("sklearn", "best-view") else [X, X]
    model = mvbench.make_learner(wrapper, estimator=estimator).fit(views, y)
    bare = clone(estimator).fit(X, y)
    if wrapper == "co-training":  # It multiplies the views' probabilities.
        model.set_params(rule=0)
    np.testing.assert_allclose(model.predict_proba(views), bare.predict_proba(X), atol=1e-9)
    if wrapper in ("sklearn", "best-view"):
        np.testing.assert_array_equal(model.predict(views), bare.predict(X))
