"""Any scikit-learn classifier, as a learner on the concatenated views."""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils import InputTags, get_tags
from sklearn.utils.metaestimators import available_if

from mvbench import (
    ESTIMATOR,
    Matrix,
    ParameterError,
    Seed,
    Training,
    Views,
    as_views,
    make_estimator,
)
from mvbench_baselines.supervised.base import Baseline, Lesson, break_ties, class_columns


def check_classifier(estimator: Any, given: Mapping[str, Any]) -> None:
    """Raise ParameterError unless this is a classifier with values that scikit-learn allows.

    The error blames the parameter itself if it is among those `given`, and else `estimator`.
    """
    kind = get_tags(estimator).estimator_type if isinstance(estimator, BaseEstimator) else None
    if not hasattr(estimator, "predict") or kind not in ("classifier", None):
        raise ParameterError(
            "estimator",
            f"{type(estimator).__name__} is not a classifier. Name one, such as sklearn.svm.SVC.",
        )
    nested = {f"{name}__": part for name, part in _parameters(estimator).items()}
    for prefix, part in {"": estimator, **nested}.items():
        if isinstance(part, BaseEstimator) and (complaint := _complaint(part)):
            name = prefix + complaint[1]
            raise ParameterError(name if name in given else "estimator", complaint.string)


def _complaint(estimator: Any) -> re.Match[str] | None:
    # scikit-learn has no public check of values, but its `fit` checks them before it reads data.
    if not getattr(getattr(estimator, "fit", None), "__module__", "").startswith("sklearn."):
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            clone(estimator).fit(None, None)
    except Exception as error:
        return re.match(rf"The '(\w+)' parameter of {type(estimator).__name__} ", str(error))
    return None


def _parameters(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _input_tags(estimator: Any) -> InputTags:
    return get_tags(estimator).input_tags if isinstance(estimator, BaseEstimator) else InputTags()


def _allows_nan(estimator: Any) -> bool:
    # A pipeline's own tags do not say that an imputer at its head takes NaN.
    steps = getattr(estimator, "steps", None)
    return _allows_nan(steps[0][1]) if steps else _input_tags(estimator).allow_nan


def _nan_hidden_for(estimator: Any, X: Views) -> Views:
    """`X` as it must be checked: with zeros for NaN, if the estimator takes NaN."""
    if _allows_nan(estimator):
        X = X[:]
        for rows in X.arrays:
            values = rows.data if sparse.issparse(rows) else rows
            values[np.isnan(values)] = 0
    return X


def _storage_for(estimator: Any, rows: Matrix) -> Matrix:
    # Trees take sparse rows, and NaN, but not both at once.
    if sparse.issparse(rows) and (not _input_tags(estimator).sparse or np.isnan(rows.data).any()):
        return rows.toarray()
    return rows.copy()  # Some estimators keep their input, and some write to it.


def _inner_has(method: str) -> Callable[[Any], bool]:
    def check(model: "SklearnClassifier") -> bool:
        inner = model.estimator_ if hasattr(model, "estimator_") else model._build()
        by_pairs = getattr(inner, "decision_function_shape", None) == "ovo"
        return hasattr(inner, method) and not (by_pairs and method == "decision_function")

    return check


class SklearnClassifier(Baseline):
    """Any scikit-learn classifier, by import path, on the concatenated views.

    The objective is the estimator's own. It sees the classes numbered by first appearance, so
    that their spelling decides no tie. `class_weight`, `constant`, `priors` and `class_prior`
    still refer to the labels as given. Sparse views are made dense only if it needs that, and
    NaN is let through only if it takes NaN.

    Parameters
    ----------
    estimator : an import path, `{use: PATH, params: {...}}`, or an estimator.
    random_state : the estimator's seed, and the source of any unset seeds nested in it.
    **params : the estimator's parameters, nested ones as `a__b`. Any of them can be tuned. An
        SVC's `break_ties` defaults to true, so that it predicts the class with the top score.

    References
    ----------
    Pedregosa et al. (2011). Scikit-learn: machine learning in Python. JMLR.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> model = SklearnClassifier("sklearn.neighbors.KNeighborsClassifier", n_neighbors=1)
    >>> model.fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    def __init__(
        self,
        estimator: Annotated[Any, ESTIMATOR] = "sklearn.ensemble.RandomForestClassifier",
        *,
        random_state: Seed = None,
        **params: Any,
    ) -> None:
        self.estimator = estimator
        self.random_state = random_state
        self._params = params

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """`estimator`, `random_state`, and those of the estimator's parameters that were given."""
        return {"estimator": self.estimator, "random_state": self.random_state, **self._params}

    def set_params(self, **params: Any) -> Self:
        """Set any parameter of this learner or of its estimator. `fit` checks them."""
        self.estimator = params.pop("estimator", self.estimator)
        self.random_state = params.pop("random_state", self.random_state)
        self._params = self._params | params
        return self

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        estimator = self._build()
        check_classifier(estimator, self._params)
        _nan_hidden_for(estimator, X).check_finite()

    def predict(self, X: Any) -> np.ndarray:
        """The estimator's answers, spelt as in training."""
        return self.classes_[np.argsort(self.columns_)[self._codes(self._rows(X))]]

    @available_if(_inner_has("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Scores of shape (rows, classes); for two classes (rows,), positive for the second."""
        scores = self._answers("decision_function", X)
        return scores if len(self.classes_) > 2 else scores[:, 1] - scores[:, 0]

    @available_if(_inner_has("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`."""
        return self._answers("predict_proba", X)

    def takes_nan(self) -> bool:
        """Whether the wrapped estimator takes missing values."""
        return _allows_nan(self._build())

    def _build(self) -> Any:
        params = dict(self._params)
        plain = {name: value for name, value in params.items() if "__" not in name}
        own = _parameters(make_estimator(self.estimator, plain))
        if "estimator" not in own:  # Then `estimator__a` can only mean this learner's estimator.
            params = {name.removeprefix("estimator__"): value for name, value in params.items()}
        if own.get("random_state", 0) is None:
            params.setdefault("random_state", self.random_state)
        if "break_ties" in own and own.get("decision_function_shape") == "ovr":
            params.setdefault("break_ties", True)
        return make_estimator(self.estimator, params, random_state=self.random_state)

    def _prepare(self, X: Any, y: Any, unlabeled: Any = None) -> Training:
        views = as_views(X)
        training = super()._prepare(_nan_hidden_for(self._build(), views), y)
        return replace(training, views=views)

    def _learn(self, lesson: Lesson) -> None:
        estimator, training = self._build(), lesson.training
        if renumbered := self._renumbered(_parameters(estimator)):
            estimator.set_params(**renumbered)
        estimator.fit(_storage_for(estimator, training.views.concatenated()), training.codes)
        self.estimator_ = estimator

    def _renumbered(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """The parameters that speak of classes, in the numbers that the estimator will see."""
        codes = dict(zip(self.classes_.tolist(), self.columns_.tolist(), strict=True))

        def code(name: str, label: Any) -> int:
            if label not in codes:
                problem = f"{name} names {label!r}, but the classes are {list(codes)}."
                raise ParameterError(name, problem)
            return codes[label]

        changed: dict[str, Any] = {}
        for name, value in params.items():
            own = name.rpartition("__")[2]
            if own == "class_weight" and isinstance(value, Mapping):
                changed[name] = {code(name, label): weight for label, weight in value.items()}
            elif own == "constant" and value is not None:
                changed[name] = code(name, value)
            elif own in ("priors", "class_prior") and np.shape(value) == (len(codes),):
                changed[name] = np.asarray(value)[np.argsort(self.columns_)]
        return changed

    def _rows(self, X: Any) -> Matrix:
        views = as_views(X)
        self._checked(_nan_hidden_for(getattr(self, "estimator_", None), views))
        return _storage_for(self.estimator_, views.concatenated())

    def _codes(self, rows: Matrix) -> np.ndarray:
        return np.ravel(self.estimator_.predict(rows.copy())).astype(int)

    def _answers(self, method: str, X: Any) -> np.ndarray:
        rows = self._rows(X)
        winners = self._codes(rows)
        scores = class_columns(np.asarray(getattr(self.estimator_, method)(rows)))
        return break_ties(scores, winners)[:, self.columns_]
