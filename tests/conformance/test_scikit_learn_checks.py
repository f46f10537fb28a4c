"""Every built-in learner against scikit-learn's own checks, and the shape of its class."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

import mvbench
from mvbench import InputError, LearnerSpec, MultiViewClassifier
from mvbench.learning import Abilities
from mvbench.registry.catalogue import Registry
from mvbench.tasks import task_named

SPECS = [*Registry().all(LearnerSpec), *Registry(task="clustering").all(LearnerSpec)]
NARROW = {"hidden": [64], "code": 16, "pretraining_epochs": 5, "epochs": 40, "learning_rate": 0.003}
QUICK = {"sklearn": {"n_estimators": 3}, "rfsvm": {"trees": 10}, "mumbo": {"rounds": 10}}
NETWORKS = ["mlp", "tmc", "ecml", "ccml", "tmnr", "tuned", "etf", "fuml", "deep-cca"]
QUICK |= {name: {"epochs": 15, "learning_rate": 0.1} for name in NETWORKS}
QUICK["fuml"] = {"epochs": 15, "learning_rate": 0.02, "hidden": 32, "layers": 1}
QUICK |= {"cpm-nets": {"epochs": 40, "test_steps": 20}, "staplr": {"folds": 3}}

IN_OUR_WORDS = "It is refused, by a message that names the view and not in scikit-learn's words."
TO_SEVEN_DIGITS = "Solvers stop at `tol`. test_row_weights.py checks this to their precision."
EXCEPTIONS = {
    "check_n_features_in_after_fitting": IN_OUR_WORDS,
    "check_estimators_empty_data_messages": IN_OUR_WORDS,
    "check_dtype_object": "A dict among the features raises an InputError, and not a TypeError.",
    "check_supervised_y_2d": "A column of labels, as MAT files hold them, gives no warning.",
    "check_sample_weight_equivalence_on_dense_data": TO_SEVEN_DIGITS,
    "check_sample_weight_equivalence_on_sparse_data": TO_SEVEN_DIGITS,
}
NO_N_ITER = {"check_non_transformer_estimators_n_iter": "`max_iter` bounds several nested loops."}
FURTHER = dict.fromkeys(["m3n", "maxendnet", "multiclass-svm", "mv-maxendnet"], NO_N_ITER)
FURTHER["easymkl"] = {"check_class_weight_classifiers": "Its problem counts both classes alike."}
FURTHER["mumbo"] = {"check_class_weight_classifiers": "Boosting raises the rows that it misses."}
FURTHER["ee-imvc"] = {"check_fit2d_1sample": IN_OUR_WORDS}
FURTHER["random"] = {"check_clustering": "It is a control, and finds no clusters."}
SINGLE_PRECISION = dict.fromkeys(
    ["check_methods_subset_invariance", "check_methods_sample_order_invariance"],
    "They ask for seven digits. test_loop.py checks this in single precision.",
)
FURTHER |= dict.fromkeys(NETWORKS, SINGLE_PRECISION)
FURTHER["fuml"] = SINGLE_PRECISION | dict.fromkeys(
    ["check_classifiers_train", "check_class_weight_classifiers"],
    "They have two or three classes, on which its training often collapses.",
)
FURTHER["cpm-nets"] = SINGLE_PRECISION | {
    "check_class_weight_classifiers": "Weights shape the latent vectors, and favour no class."
}


class Twice:
    """The checks hand over one matrix. A learner that needs two views gets it twice."""

    def _prepare(self, X, y, unlabeled=None):
        training = super()._prepare(mvbench.as_views(X).arrays * 2, y)
        self.n_features_in_ //= 2
        return training

    def validated(self, X):
        return super().validated(mvbench.as_views(X).arrays * 2)


ONE_MATRIX = {
    spec.name: type(f"Twice{spec.make.__name__}", (Twice, spec.make), {"__module__": __name__})
    for spec in SPECS
    if spec.make.__module__.startswith("mvbench_baselines.semisupervised")
    or (spec.task == "clustering" and spec.min_views > 1)
}
globals().update({cls.__name__: cls for cls in ONE_MATRIX.values()})  # So that they pickle.

each_spec = pytest.mark.parametrize("spec", SPECS, ids=lambda spec: f"{spec.name}-{spec.task}")


@pytest.mark.filterwarnings("ignore")
@each_spec
def test_check_estimator(spec):
    expected = EXCEPTIONS | FURTHER.get(spec.name, {})
    params = {"n_clusters": 2} if spec.task == "clustering" else QUICK.get(spec.name, {})
    params |= NARROW if spec.name == "mflvc" else {}
    model = ONE_MATRIX.get(spec.name, spec.make)(**params)
    results = check_estimator(model, on_fail=None)
    failures = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert {name: error for name, error in failures.items() if name not in expected} == {}
    assert len(results) > 40


@pytest.mark.parametrize(
    "spec", Registry().of_any_task(LearnerSpec), ids=lambda spec: f"{spec.name}-{spec.task}"
)
def test_tags_and_spec_agree_and_a_learner_stays_close_to_its_base(spec):
    tags = get_tags(model := spec.make())
    assert (tags.input_tags.sparse, tags.input_tags.allow_nan) == (
        bool(spec.sparse),
        spec.takes_nan(model),
    )
    base = task_named(spec.task).learner
    others = set(spec.make.__mro__[1:]) - set(base.__mro__)
    between = {cls for cls in others if issubclass(cls, base)}
    shared = [cls for cls in others - between if cls.__module__.startswith("mvbench")]
    assert len(between) <= 1 and len(shared) <= 2


class Counts(MultiViewClassifier):
    def _fit(self, training):
        pass

    def _scores(self, X):
        return np.isnan(X.arrays[0]).sum(axis=1) - 0.5


class Declared(Counts):
    abilities = Abilities(missing=True)


@pytest.mark.parametrize(
    "spec", [LearnerSpec("a", Counts, missing=True), LearnerSpec.of("b", Declared)]
)
def test_the_base_lets_nan_through_if_the_class_or_its_spec_takes_it(spec):
    X, y = np.array([[0.0], [np.nan]]), ["whole", "with gap"]
    model = clone(spec.build()).fit(X, y)
    assert model.predict(X).tolist() == y
    assert spec.missing and get_tags(model).input_tags.allow_nan
    with pytest.raises(InputError, match="infinite"):
        model.predict(np.array([[np.inf]]))
    with pytest.raises(InputError, match="missing value"):
        Counts().fit(X, y)
