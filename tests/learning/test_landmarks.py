"""`landmarks` on every kernel learner."""

import pickle

import numpy as np
import pytest
from sklearn.kernel_approximation import Nystroem

import mvbench
from mvbench import LearnerSpec, Views
from mvbench.learning import Kernel
from mvbench.learning.base_parameters import base_parameters
from mvbench.learning.landmarks import LandmarkFeatures
from mvbench.registry.catalogue import Registry

RNG = np.random.default_rng(0)
X, NEW = (Views(RNG.normal(size=(2, rows, 4))) for rows in (60, 20))
TARGET = X.arrays[0][:, 0] ** 2 + X.arrays[1][:, 0]
LABELS = np.digitize(TARGET, [0.3, 1.3])
KERNEL_LEARNERS = [
    spec
    for spec in Registry().of_any_task(LearnerSpec)
    if isinstance(spec.make, type) and "gamma" in base_parameters(spec.make) and not spec.edges
    if spec.name != "multiclass-svm"  # Its polynomial kernel is normalised, in its own solver.
]


def test_the_features_have_the_inner_products_of_scikit_learns():
    A, B = X.arrays[0], NEW.arrays[0]
    ours = LandmarkFeatures.of(Kernel("rbf", 0.3), A, 15)
    theirs = Nystroem(gamma=0.3, n_components=15).fit(ours.landmarks).transform
    assert ours(A) @ ours(B).T == pytest.approx(theirs(A) @ theirs(B).T, abs=1e-5)


@pytest.mark.parametrize("spec", KERNEL_LEARNERS, ids=lambda spec: f"{spec.name}-{spec.task}")
def test_all_rows_as_landmarks_give_the_exact_model_and_a_few_do_not(spec):
    def outputs(landmarks):
        model = spec.build(kernel="rbf", landmarks=landmarks)
        model.set_params(**{"tol": 1e-7} if "tol" in model.get_params() else {})
        if spec.task == "regression":
            return model.fit(X, TARGET).predict(NEW)
        return pickle.loads(pickle.dumps(model.fit(X, LABELS))).decision_function(NEW)

    exact = outputs(None)
    assert outputs(1000) == pytest.approx(exact, abs=0.005)
    assert np.abs(outputs(5) - exact).max() > 0.1


def test_a_grid_shares_features_only_between_points_with_the_same_kernel():
    model = mvbench.make_learner("mvmed", kernel="rbf", landmarks=20)
    grid = [{"gamma": 0.1}, {"gamma": 1.0}, {"gamma": 1.0, "landmarks": None}, {"kernel": "linear"}]
    for point, fitted in zip(grid, model.fit_grid(X, LABELS, grid), strict=True):
        alone = mvbench.make_learner("mvmed", **model.get_params() | point).fit(X, LABELS)
        assert fitted.decision_function(NEW) == pytest.approx(
            alone.decision_function(NEW), abs=0.02
        )


def test_no_landmark_is_an_absent_row():
    present = np.arange(60)[:, None] % 4 != [0, 1]
    absent = X.replace(present=present)
    exact, model = (mvbench.make_learner("mvmed", kernel="rbf", landmarks=n) for n in (None, 45))
    expected = exact.fit(absent, LABELS).decision_function(NEW)
    assert model.fit(absent, LABELS).decision_function(NEW) == pytest.approx(expected, abs=0.03)
