"""Every division of the training rows keeps groups whole."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

import mvbench
from mvbench import Dataset, LearnerSpec, Views
from mvbench.learning import Training

# One view has the signal, and the other only tells the patients apart.
rng = np.random.default_rng(3)
PATIENT = np.repeat(np.arange(100), 4)
Y = PATIENT % 2
SIGNAL = rng.normal(size=(400, 2)) + Y[:, None]
IDENTITY = rng.normal(size=(100, 80))[PATIENT] + 0.2 * rng.normal(size=(400, 80))
TRAIN = PATIENT < 50
VISITS = Dataset(
    Views([SIGNAL, IDENTITY]), Y, groups=PATIENT, folds=np.where(TRAIN, "train", "test")
)


def suite(learner):
    protocol = {"split": "given", "tune": "none", "metrics": ["roc-auc"]}
    return {"protocol": protocol, "datasets": [VISITS], "learners": [learner]}


@pytest.mark.parametrize(
    "learner", [{"use": "staplr"}, {"use": "late-fusion", "params": {"fusion": "stacking"}}]
)
def test_stacking_is_not_misled_by_a_view_that_identifies_patients(compute, learner):
    base, held, new = LogisticRegression(), [], []
    for A in (SIGNAL, IDENTITY):
        folds = {"cv": StratifiedGroupKFold(3), "groups": PATIENT[TRAIN]}
        held.append(cross_val_predict(base, A[TRAIN], Y[TRAIN], method="predict_proba", **folds))
        new.append(base.fit(A[TRAIN], Y[TRAIN]).predict_proba(A[~TRAIN]))
    stacked = LogisticRegression().fit(np.hstack(held), Y[TRAIN])
    expected = roc_auc_score(Y[~TRAIN], stacked.decision_function(np.hstack(new)))
    [(_, outcome, _)] = compute(suite(learner))
    assert expected > 0.75
    assert outcome.scores["roc-auc"] > expected - 0.04


def test_a_plugin_that_asks_gets_the_groups_of_its_training_rows(compute):
    seen = []

    class Asking(ClassifierMixin, BaseEstimator):
        def fit(self, X, y, groups=None):
            seen.append(groups)

        def predict(self, X):
            return np.zeros(len(X), int)

    for groups in (True, False):
        written = suite(LearnerSpec("asking", Asking, groups=groups))
        compute(written | {"protocol": {"split": "given"}})
    assert seen[0].tolist() == PATIENT[TRAIN].tolist() and seen[1] is None


def test_the_inner_folds_of_a_scikit_learn_estimator_keep_groups():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=4)
    model = mvbench.make_learner("sklearn", estimator=search)
    order = np.random.default_rng(0).permutation(400)
    X, y = IDENTITY[order], Y[order]
    assert model.fit(X, y).estimator_.best_score_ > 0.95
    assert model.fit(X, y, groups=PATIENT[order]).estimator_.best_score_ < 0.65


def test_a_class_of_one_group_still_stacks():
    stack = StackingClassifier([("near", KNeighborsClassifier())], LogisticRegression())
    y = np.where(PATIENT == 7, 2, Y)
    model = mvbench.make_learner("sklearn", estimator=stack).fit(SIGNAL, y, groups=PATIENT)
    assert model.predict_proba(SIGNAL).shape == (400, 3)


@pytest.mark.parametrize("seed", range(20))
def test_inner_folds_divide_no_group_and_empty_no_class(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(12, size=40)
    codes = np.unique(rng.choice(4, 40, p=[0.6, 0.3, 0.05, 0.05]), return_inverse=True)[1]
    training = Training(Views([groups[:, None]]), codes, codes.max() + 1, groups=groups)
    fold_of = training.folds(3)
    assert all(len(set(fold_of[groups == group])) == 1 for group in set(groups))
    assert fold_of.max() >= 0
    assert all(set(codes[fold_of != fold]) == set(codes) for fold in range(3))


def test_early_stopping_sets_whole_groups_aside():
    training = Training(Views([PATIENT[:, None]]), Y, 2, groups=PATIENT).with_validation(0)
    fitting, held = (set(X.arrays[0][:, 0]) for X in (training.views, training.validation[0]))
    assert (len(fitting), len(held), len(fitting | held)) == (80, 20, 100)
