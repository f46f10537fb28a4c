"""Any scikit-learn classifier or regressor, as a learner on the concatenated views."""

import re
import warnings
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils import InputTags, get_tags
from sklearn.utils.metaestimators import available_if

from mvbench import Matrix, ParameterError, Views
from mvbench.learning import (
    ESTIMATOR,
    Abilities,
    ClassWeight,
    MultiViewClassifier,
    MultiViewEstimator,
    MultiViewRegressor,
    Scale,
    Training,
    WrapperMixin,
    make_estimator,
)
from mvbench.parameters import Seed, check_parameters
from mvbench_baselines.estimator_parameters import (
    weight_parameter,
    with_class_numbers,
    with_group_folds,
)

_EXAMPLES = {"classifier": "sklearn.svm.SVC", "regressor": "sklearn.svm.SVR"}


def _own_ranges(scale: Scale, class_weight: ClassWeight) -> None:
    """The ranges of these two where they are this learner's, and not its estimator's."""


def check_estimator(estimator: Any, given: Mapping[str, Any], wanted: str = "classifier") -> None:
    """Raise ParameterError unless this is of the wanted kind, with values that scikit-learn allows.

    The error blames the parameter itself if it is among those `given`, and else `estimator`.
    """
    kind = get_tags(estimator).estimator_type if isinstance(estimator, BaseEstimator) else None
    if not hasattr(estimator, "predict") or kind not in (wanted, None):
        example = _EXAMPLES[wanted]
        raise ParameterError(
            "estimator",
            f"{type(estimator).__name__} is not a {wanted}. Name one, such as {example}.",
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


class SklearnAdapter(WrapperMixin, MultiViewEstimator):
    """A learner whose further parameters are those of the estimator that it wraps."""

    _own = ("estimator", "scale", "random_state")

    def __init__(self, estimator: Any, *, scale: Any, random_state: Seed, **params: Any) -> None:
        self.estimator = estimator
        self.scale = scale
        self.random_state = random_state
        self._params = params

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        wanted = "classifier" if isinstance(self, MultiViewClassifier) else "regressor"
        check_estimator(self._build(), self._params, wanted)

    def weight_parameter(self) -> str:
        """The argument by which the estimator takes row weights. Raises if it takes none."""
        if name := weight_parameter(estimator := self._build()):
            return name
        also = ", and so no class_weight either" if isinstance(self, MultiViewClassifier) else ""
        problem = f"{type(estimator).__name__} cannot take sample_weight{also}."
        raise ParameterError("estimator", problem)

    def takes_nan(self) -> bool:
        """Whether the wrapped estimator takes missing values."""
        return _allows_nan(self._build())

    abilities = Abilities(sparse=True, missing=takes_nan, weights=True, groups=True)

    def _estimator_parameters(self) -> dict[str, Any]:
        plain = {n: v for n, v in self._params.items() if "__" not in n and n != "class_weight"}
        return _parameters(make_estimator(self.estimator, plain))

    def _build(self) -> Any:
        params, own = dict(self._params), self._estimator_parameters()
        if isinstance(self, MultiViewClassifier) and "class_weight" not in own:
            params.pop("class_weight", None)  # The base then turns it into row weights.
        if "estimator" not in own:  # Then `estimator__a` can only mean this learner's estimator.
            params = {name.removeprefix("estimator__"): value for name, value in params.items()}
        if "scale" in own and self.scale != "none":
            params["scale"] = self.scale
        if own.get("random_state", 0) is None:
            params.setdefault("random_state", self.random_state)
        if "break_ties" in own and own.get("decision_function_shape") == "ovr":
            params.setdefault("break_ties", True)
        return make_estimator(self.estimator, params, random_state=self.random_state)

    def _scale_method(self) -> str:
        return (
            "none" if self.scale == "none" or "scale" in _parameters(self._build()) else self.scale
        )

    def _fit_estimator(self, estimator: Any, training: Training, y: np.ndarray) -> None:
        estimator = with_group_folds(estimator, training)
        rows = _storage_for(estimator, training.views.concatenated())
        weights = {} if training.weights is None else {self.weight_parameter(): training.weights}
        estimator.fit(rows, y, **weights)
        self.estimator_ = estimator

    def _answers(self, method: str, X: Any) -> np.ndarray:
        rows = self.validated(X).concatenated()
        return np.asarray(getattr(self.estimator_, method)(_storage_for(self.estimator_, rows)))


class SklearnClassifier(SklearnAdapter, MultiViewClassifier):
    """Any scikit-learn classifier, by import path, on the concatenated views.

    The objective is the estimator's own. It sees the classes numbered in sorted order, as
    scikit-learn numbers them; `class_weight`, `constant` and `pos_label` refer to the labels as
    given. Sparse views are made dense only if it needs that, and NaN is let through only if it
    takes NaN. Row weights need an estimator that takes `sample_weight`, and so does `class_weight`
    unless the estimator has its own. Where rows have groups, a `cv` that is a number of folds keeps
    them whole.

    Parameters
    ----------
    estimator : an import path, `{use: PATH, params: {...}}`, or an estimator.
    scale : how each view is rescaled first, as by `columns`, `rows` or `views`. An estimator that
        has a `scale` of its own is given the value instead.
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
        scale: Any = "none",
        random_state: Seed = None,
        **params: Any,
    ) -> None:
        super().__init__(estimator, scale=scale, random_state=random_state, **params)

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        own = {"scale": self._scale_method(), "class_weight": self._class_weight()}
        check_parameters(_own_ranges, own)
        if own["class_weight"] is not None:
            self.weight_parameter()

    def predict(self, X: Any) -> np.ndarray:
        """The estimator's answers, spelt as in training."""
        codes = np.ravel(self._answers("predict", X)).astype(int)
        return self.classes_[codes]

    @available_if(_inner_has("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Scores of shape (rows, classes); for two classes (rows,), positive for the second."""
        scores = self._answers("decision_function", X)
        if len(self.classes_) > 2 or scores.ndim == 1:
            return scores
        return scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]

    @available_if(_inner_has("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`."""
        return self._answers("predict_proba", X)

    def _class_weight(self) -> Any:
        given = self._params.get("class_weight")
        return None if given is None or "class_weight" in self._estimator_parameters() else given

    def _fit(self, training: Training) -> None:
        self._fit_estimator(
            with_class_numbers(self._build(), self.classes_), training, training.codes
        )


class SklearnRegressor(SklearnAdapter, MultiViewRegressor):
    """Any scikit-learn regressor, by import path, on the concatenated views.

    The objective is the estimator's own. It sees the standardised target, so a parameter such as
    `epsilon` is in standard deviations. It gets the target in its own units instead if it, or a
    part of it, asks for a positive target, has a Poisson or gamma loss, or transforms the target.
    Sparse views, NaN, row weights and groups are treated as in the classifier `sklearn`.

    Parameters
    ----------
    estimator : an import path, `{use: PATH, params: {...}}`, or an estimator.
    scale, random_state : as in the classifier `sklearn`.
    **params : the estimator's parameters, nested ones as `a__b`. Any of them can be tuned.

    References
    ----------
    Pedregosa et al. (2011). Scikit-learn: machine learning in Python. JMLR.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> model = SklearnRegressor("sklearn.neighbors.KNeighborsRegressor", n_neighbors=2)
    >>> model.fit(X, [1, 2, 5, 7]).predict(X).round(1).tolist()
    [1.5, 1.5, 6.0, 6.0]
    """

    def __init__(
        self,
        estimator: Annotated[Any, ESTIMATOR] = "sklearn.ensemble.RandomForestRegressor",
        *,
        scale: Any = "none",
        random_state: Seed = None,
        **params: Any,
    ) -> None:
        super().__init__(estimator, scale=scale, random_state=random_state, **params)

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        check_parameters(_own_ranges, {"scale": self._scale_method(), "class_weight": None})

    def _fit(self, training: Training) -> None:
        estimator, y = self._build(), np.array(training.targets)
        self.own_units_ = any(map(_needs_own_units, [estimator, *_parameters(estimator).values()]))
        self._fit_estimator(estimator, training, in_own_units(self, y) if self.own_units_ else y)

    def _predict(self, X: Views) -> np.ndarray:
        rows = _storage_for(self.estimator_, X.concatenated())
        values = np.asarray(self.estimator_.predict(rows))
        return (values - self.target_mean_) / self.target_scale_ if self.own_units_ else values


def in_own_units(model: MultiViewRegressor, targets: np.ndarray) -> np.ndarray:
    """The targets as they were given. Round-off must not turn a count of zero negative."""
    y = model.target_mean_ + model.target_scale_ * targets
    return np.where(np.abs(y) < 1e-10 * model.target_scale_, 0.0, y)


def _needs_own_units(part: Any) -> bool:
    from sklearn.compose import TransformedTargetRegressor

    if not isinstance(part, BaseEstimator):
        return False
    # The tags of trees do not follow their loss.
    losses = {str(getattr(part, name, "")) for name in ("loss", "criterion")}
    return (
        get_tags(part).target_tags.positive_only
        or bool(losses & {"poisson", "gamma"})
        or isinstance(part, TransformedTargetRegressor)
    )
