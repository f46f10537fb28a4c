"""A base learner for each view, and the product rule that combines them."""

from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
from scipy import sparse
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, clone
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils import get_tags

from mvbench import Matrix, ParameterError, Views
from mvbench.learning import (
    ESTIMATOR,
    Abilities,
    FitCache,
    MultiViewClassifier,
    Rule,
    Scale,
    make_estimator,
)
from mvbench.parameters import Seed, for_each_view, per_view
from mvbench_baselines.estimator_parameters import weight_parameter, with_class_numbers
from mvbench_baselines.multinomial import Multinomial, is_like_words
from mvbench_baselines.semisupervised.coregularized import check_two_views
from mvbench_baselines.semisupervised.gaussian import GaussianDiscriminant
from mvbench_baselines.unseen_classes import AmongSeen

# Trees and neighbours give probabilities of zero, with which one view would veto all the others.
_LEAST_PROBABILITY = 1e-12
_TIE_BREAK = 1e-10
_MAX_SVC_ITER = 1_000_000


@dataclass(kw_only=True, repr=False, eq=False)
class ViewEstimators(MultiViewClassifier):
    """A base learner per view, each taught by the others. It predicts argmax_y prod_v P_v(y | x_v).

    The product runs over the views that a row has.

    Attributes
    ----------
    estimators_ : each view's fitted base learner. The default ones' classes are numbered in order
        of first appearance, so that nothing depends on how labels are spelt. With a named
        estimator they are sorted, as its parameters may assume.
    order_ : for each of those numbers, the class's position in `classes_`.
    """

    abilities = Abilities(min_views=2, sparse=True, unlabeled=True, missing_views=True)

    scale: Scale = "none"
    rule: Rule = "mean"
    estimator: Annotated[Any, per_view(ESTIMATOR)] = "auto"
    random_state: Seed = None

    def _class_probabilities(self, X: Views) -> np.ndarray:
        """The normalised product of the views' probabilities, or those of the view in `rule`."""
        self.check_views(X)
        logs, there = self._log_probabilities(X), X.present[:, :, None]
        together = logs.sum(axis=1, where=there)
        if isinstance(self.rule, str):
            return softmax(together, axis=1)
        return softmax(np.where(there[:, self.rule], logs[:, self.rule], together), axis=1)

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        check_two_views(self, X)
        for_each_view("estimator", self.estimator, X.n_views)
        for estimator in self._named_estimators():
            self._check_estimator(estimator)

    @property
    def gives_probabilities(self) -> bool:
        """False if `predict_proba` has to read an estimator's plain scores as log-odds."""
        return all(hasattr(each, "predict_proba") for each in self._named_estimators())

    def _named_estimators(self) -> list[Any]:
        given = self.estimator if isinstance(self.estimator, list | tuple) else [self.estimator]
        return [make_estimator(each) for each in given if each != "auto"]

    @property
    def _by_appearance(self) -> bool:  # type: ignore[override]
        return not self._named_estimators()

    @property
    def _may_centre(self) -> bool:  # type: ignore[override]
        tagged = [each for each in self._named_estimators() if isinstance(each, BaseEstimator)]
        return not any(get_tags(each).input_tags.positive_only for each in tagged)

    def _check_estimator(self, estimator: Any) -> None:
        if not (hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")):
            raise ParameterError(
                "estimator",
                f"{type(estimator).__name__} cannot say how sure it is. Choose a classifier "
                "with predict_proba or decision_function.",
            )

    def _base_learners(self, rows: Views) -> list[Any]:
        if not self._by_appearance:
            self.order_ = np.arange(len(self.classes_))
        given = for_each_view("estimator", self.estimator, rows.n_views)
        return [self._base_learner(each, rows.present_rows(v)) for v, each in enumerate(given)]

    def _base_learner(self, given: Any, A: Matrix) -> Any:
        if given == "auto":
            return Multinomial(A) if is_like_words(A) else GaussianDiscriminant()
        estimator = make_estimator(given, random_state=self.random_state)
        return with_class_numbers(_bounded(estimator), self.classes_)

    def _log_probabilities(self, X: Views) -> np.ndarray:
        logs = np.stack(list(map(log_probabilities, self.estimators_, X.arrays)), axis=1)
        return logs - _TIE_BREAK * np.arange(len(self.classes_))  # Near ties go to the first too.

    def _view_scores(self, X: Views) -> np.ndarray:
        logs = self._log_probabilities(X)
        return np.diff(logs, axis=2) if len(self.classes_) == 2 else logs


def fitted(estimator: Any, A: Matrix, codes: np.ndarray, n_classes: int) -> Any:
    """A clone of the base learner, fitted to one class per row."""
    if isinstance(estimator, Multinomial | GaussianDiscriminant):
        return fitted_softly(estimator, A, np.eye(n_classes)[codes], FitCache())
    seen, own = np.unique(codes, return_inverse=True)
    model = clone(estimator).fit(_acceptable(estimator, A), own) if len(seen) > 1 else None
    return _for_all_classes(model, seen, n_classes)


def fitted_softly(estimator: Any, A: Matrix, memberships: np.ndarray, cache: FitCache) -> Any:
    """A clone fitted to each row's weight in each class: a row counts once for every class."""
    seen = np.flatnonzero((memberships > _LEAST_PROBABILITY).any(axis=0))
    model = _fit_soft(estimator, A, memberships[:, seen], cache) if len(seen) > 1 else None
    return _for_all_classes(model, seen, memberships.shape[1])


def _for_all_classes(model: Any, seen: np.ndarray, n_classes: int) -> Any:
    if len(seen) == n_classes:
        return model
    return AmongSeen(None if model is None else partial(_probabilities, model), seen, n_classes)


def _probabilities(estimator: Any, A: Matrix) -> np.ndarray:
    return np.exp(log_probabilities(estimator, A))


def _fit_soft(estimator: Any, A: Matrix, memberships: np.ndarray, cache: FitCache) -> Any:
    if isinstance(estimator, Multinomial):
        return estimator.fit_soft(A, memberships)
    if isinstance(estimator, GaussianDiscriminant):
        return copy(estimator).fit_soft(A, memberships, cache)
    rows, codes = np.nonzero(memberships > _LEAST_PROBABILITY)
    weights = {str(weight_parameter(estimator)): memberships[rows, codes]}
    return clone(estimator).fit(_acceptable(estimator, A[rows]), codes, **weights)


def log_probabilities(estimator: Any, A: Matrix) -> np.ndarray:
    """log P(y | x), shape (rows, classes). Plain scores are read as log-odds."""
    if isinstance(estimator, AmongSeen):
        return np.log(np.maximum(estimator.probabilities(A), _LEAST_PROBABILITY))
    if type(estimator) is MultinomialNB:  # Its own method spends longer checking `A`.
        scores = A @ estimator.feature_log_prob_.T + estimator.class_log_prior_
    elif hasattr(estimator, "predict_joint_log_proba"):
        scores = estimator.predict_joint_log_proba(_acceptable(estimator, A))
    elif hasattr(estimator, "predict_proba"):
        found = estimator.predict_proba(_acceptable(estimator, A))
        scores = np.log(np.maximum(found, _LEAST_PROBABILITY))
    elif (scores := estimator.decision_function(_acceptable(estimator, A))).ndim == 1:
        scores = np.column_stack([np.zeros_like(scores), scores])
    # Sums along short rows are several times faster in column-major order.
    return log_softmax(np.asfortranarray(scores), axis=1)


def _bounded(estimator: Any) -> Any:
    """LIBSVM's default is to iterate without limit, which on unscaled features means for ever."""
    unbounded = {
        name: _MAX_SVC_ITER
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "max_iter" and value == -1
    }
    return estimator.set_params(**unbounded)


def _acceptable(estimator: Any, A: Matrix) -> Matrix:
    if not sparse.issparse(A) or isinstance(estimator, GaussianDiscriminant):
        return A
    return A if get_tags(estimator).input_tags.sparse else A.toarray()
