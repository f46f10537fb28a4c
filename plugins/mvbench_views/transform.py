"""The `transform` view generator."""

import contextlib
import pkgutil
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from scipy import sparse
from sklearn import feature_selection
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.preprocessing import FunctionTransformer, TargetEncoder
from sklearn.utils import gen_batches, get_tags

from mvbench import InputError, Matrix, ParameterError, Unsuitable, Views
from mvbench.io import NAME_OR_POSITION
from mvbench.learning import ESTIMATOR, ViewGenerator, derive_seed, make_estimator
from mvbench.parameters import Flag, Seed, list_of, one_of
from mvbench_views.naming import position_of

_DENSE_ROWS = 256  # How many rows of a sparse view a function is given at a time.
_SCORES_OF_NUMBERS = {
    feature_selection.f_classif: feature_selection.f_regression,
    feature_selection.mutual_info_classif: feature_selection.mutual_info_regression,
}


class Transform(ViewGenerator):
    """Any scikit-learn transformer, or a function such as `numpy.log1p`, for each view on its own.

    Use it for scaling, imputation, feature selection or vectorising text: the transformer is given
    the training rows that have the view, and their labels. Under regression, a selector such as
    SelectKBest scores by `f_regression`, and a transformer that needs classes is refused.
    Views keep their names, and columns do where the transformer can name them.
    A sparse view stays sparse unless the transformer makes it dense, and a dense one stays dense
    unless the transformer makes it both wider and sparse.

    A function takes a dense matrix and gives one with the same rows. It is not fitted, so it must
    treat each row on its own. Columns keep their names if it keeps the width, and a sparse view
    stays sparse if it maps 0 to 0.

    Parameters
    ----------
    transformer : the import path of a class or a function, `{use: PATH, params: {...}}`, or a
        transformer.
    views : a list of views by name or position, or the word `dense`, `sparse` or `text` for all
        views of that kind, if there are any. Default: the text views for a vectoriser, and else
        the views of features. The others, and kernels, pass through unchanged.
    densify : hand the transformer dense copies of sparse views.
    random_state : the seed from which the transformer's unset seeds are derived.
    **params : parameters of the transformer, or keywords of the function.

    Examples
    --------
    >>> X = Views({"words": sparse.eye_array(4), "sizes": [[1], [2], [3], [4]]})
    >>> Transform("sklearn.preprocessing.StandardScaler", views="dense").fit_transform(X)
    Views(4 rows; words: 4 sparse, sizes: 1)
    >>> Transform("numpy.clip", a_min=0, a_max=2).fit_transform(X).arrays[1].ravel().tolist()
    [1.0, 2.0, 2.0, 2.0]
    """

    takes_any_views = True

    def __init__(
        self,
        transformer: Annotated[Any, ESTIMATOR],
        *,
        views: Annotated[
            Sequence[int | str] | str | None,
            list_of(NAME_OR_POSITION) | one_of("dense", "sparse", "text", None),
        ] = None,
        densify: Flag = False,
        random_state: Seed = None,
        **params: Any,
    ) -> None:
        self.transformer = transformer
        self.views = views
        self.densify = densify
        self.random_state = random_state
        self._params = params

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with those given for the transformer among them."""
        return dict(super().get_params(deep)) | self._params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A name that is not this class's own is the transformer's."""
        own = super().get_params(deep=False)
        for name, value in params.items():
            if name in own:
                setattr(self, name, value)
            else:
                self._params[name.removeprefix("transformer__")] = value
        return self

    def _fit(self, X: Views, y: Any) -> Views:
        """The transformer's `fit_transform` makes the training rows, as a target encoder needs."""
        first = self._new_transformer(0)  # A mistake shows even where no view is chosen.
        if y is None and _needs_labels(first):
            raise ParameterError(
                "transformer",
                f"{_name_of(first)} learns from labels, and is given none, as in clustering. Use "
                "one that needs none, such as sklearn.feature_selection.VarianceThreshold.",
            )
        self.transformers_ = {at: self._new_transformer(at) for at in self._chosen(X)}
        made = {}
        for at, transformer in self.transformers_.items():
            labels = y if y is None or X.is_complete else np.asarray(y)[X.present[:, at]]
            with _explained(transformer, X.select([at]), self.densify):
                given = self._copy(X.present_rows(at))
                if hasattr(transformer, "fit_transform"):
                    made[at] = transformer.fit_transform(given, labels)
                else:
                    transformer.fit(given, labels)
                    made[at] = transformer.transform(self._copy(X.present_rows(at)))
        # What gives a view its width and storage in rows that all lack it.
        self.blank_rows_ = {
            at: (sparse.csr_array if sparse.issparse(A) else np.zeros)((1, A.shape[-1]))
            for at, A in made.items()
        }
        return self._assembled(X, made)

    def _transform(self, X: Views) -> Views:
        made = {
            at: each.transform(self._copy(X.present_rows(at)))
            if X.is_complete or X.present[:, at].any()
            else self.blank_rows_[at]
            for at, each in self.transformers_.items()
        }
        return self._assembled(X, made)

    def _chosen(self, X: Views) -> list[int]:
        features, texts = X.of_kind("features"), X.of_kind("text")
        if self.views is None:
            return texts if texts and _reads_text(self._new_transformer(0)) else features or texts
        if self.views == "text":
            return texts
        if isinstance(self.views, str):
            return [
                at for at in features if sparse.issparse(X.arrays[at]) == (self.views == "sparse")
            ]
        chosen = [position_of(X, view, "views") for view in self.views]
        if kernels := [X.names[at] for at in X.of_kind("kernel") if at in chosen]:
            raise ParameterError("views", f"view '{kernels[0]}' is a kernel, and has no features.")
        return chosen

    def _new_transformer(self, at: int) -> Any:
        seed = None if self.random_state is None else derive_seed(int(self.random_state), at)
        # A suite has no tuples, and scikit-learn insists on them for ranges.
        params = {
            name: tuple(value) if name.endswith("_range") and isinstance(value, list) else value
            for name, value in self._params.items()
        }
        if function := _function_transformer(self.transformer, params):
            return function
        made = make_estimator(self.transformer, params, random_state=seed, parameter="transformer")
        if not hasattr(made, "transform"):
            raise ParameterError(
                "transformer",
                f"{type(made).__name__} cannot transform new rows. "
                "Name a class with a transform method, such as sklearn.preprocessing.MaxAbsScaler.",
            )
        return made

    def _copy(self, array: Matrix) -> Matrix:
        """What a transformer is handed. Some work in place, as under `copy=False`."""
        return array.toarray() if self.densify and sparse.issparse(array) else array.copy()

    def _assembled(self, X: Views, made: dict[int, Matrix]) -> Views:
        arrays, columns, kinds = list(X.arrays), list(X.columns), list(X.kinds)
        for at, array in made.items():
            transformer, width = self.transformers_[at], array.shape[-1]
            if width == 0:
                raise Unsuitable(
                    f"{_name_of(transformer)} leaves no column of view '{X.names[at]}'. "
                    "Let it keep more, or leave this view out of 'views'."
                )
            if not X.is_complete:  # An absent row takes a neighbour's values, to be blanked below.
                array = Views([array]).arrays[0][np.maximum(np.cumsum(X.present[:, at]) - 1, 0)]
            was_dense = kinds[at] == "features" and not sparse.issparse(X.arrays[at])
            stays_dense = was_dense and sparse.issparse(array) and width <= X.widths[at]
            arrays[at] = array.toarray() if stays_dense else array
            names = [X.names[at]] if kinds[at] == "text" else X.columns[at]
            columns[at], kinds[at] = _names_out(transformer, names, width), "features"
        return X.replace(arrays=arrays, columns=columns, kinds=kinds).blanked()


class RegressionTransform(Transform):
    """Any scikit-learn transformer, or a function such as `numpy.log1p`, for each view on its own.

    This is `transform` for a continuous target, with the same parameters. Several of scikit-learn's
    transformers would take each distinct number for a class. So a selector's `f_classif` becomes
    `f_regression`, its `mutual_info_classif` becomes `mutual_info_regression`, and a TargetEncoder
    is told that the target is continuous. A transformer that needs classes is refused.
    """

    def _new_transformer(self, at: int) -> Any:
        made = super()._new_transformer(at)
        inner = made.get_params().values() if hasattr(made, "get_params") else ()
        for part in (made, *inner):
            _adapt_to_numbers(part)
        return made


def _adapt_to_numbers(part: Any) -> None:
    """Make a transformer, or an estimator inside one, read the labels as numbers."""
    is_classifier = isinstance(part, ClassifierMixin | NeighborhoodComponentsAnalysis)
    if is_classifier or part is feature_selection.chi2:
        raise ParameterError(
            "transformer",
            f"{type(part).__name__ if is_classifier else 'chi2'} needs classes, and the task is "
            "regression. Use one for numbers, such as sklearn.feature_selection.SelectKBest with "
            "its default score, or a selector around a regressor.",
        )
    if isinstance(part, TargetEncoder):
        part.set_params(target_type="continuous")
    elif (score := getattr(part, "score_func", None)) in _SCORES_OF_NUMBERS:
        part.score_func = _SCORES_OF_NUMBERS[score]


@dataclass(frozen=True)
class _RowFunction:
    """A function of dense rows, made to take sparse ones too."""

    path: str
    function: Callable[..., Any]

    def __call__(self, array: Matrix, /, **keywords: Any) -> Matrix:
        if not sparse.issparse(array):
            return self._of_dense(array, keywords)
        if self._of_dense(np.zeros((1, array.shape[1])), keywords).any():
            return self._of_dense(array.toarray(), keywords)
        # Only a ufunc is known to treat each value on its own, so that the zeros can be skipped.
        if isinstance(self.function, np.ufunc):
            values = self._of_dense(array.data[:, None], keywords).ravel()
            return sparse.csr_array((values, array.indices, array.indptr), shape=array.shape)
        blocks = [
            sparse.csr_array(self._of_dense(array[rows].toarray(), keywords))
            for rows in gen_batches(array.shape[0], _DENSE_ROWS)
        ]
        return sparse.vstack(blocks, format="csr")

    def _of_dense(self, array: np.ndarray, keywords: Mapping[str, Any]) -> np.ndarray:
        # A run says where NaN or infinity was made, which numpy's warning does not.
        with np.errstate(all="ignore"):
            made = np.asarray(self.function(array, **keywords))
        if made.ndim != 2 or len(made) != len(array):
            raise ValueError(
                f"it gave shape {made.shape} for shape {array.shape}. "
                "Name a function that gives a matrix with the same rows."
            )
        return made


def _function_transformer(given: Any, params: Mapping[str, Any]) -> FunctionTransformer | None:
    """The transformer that calls the function which `given` names, if it names one."""
    if isinstance(given, Mapping):
        given, params = given["use"], {**(given.get("params") or {}), **params}
    if not isinstance(given, str):
        return None
    try:
        found = pkgutil.resolve_name(given)
    except (ImportError, AttributeError, ValueError):
        return None  # `make_estimator` says what is wrong with the path.
    if isinstance(found, type) or not callable(found):
        return None
    return FunctionTransformer(
        _RowFunction(given, found), kw_args=dict(params), feature_names_out="one-to-one"
    )


def _is_function(transformer: Any) -> bool:
    return isinstance(getattr(transformer, "func", None), _RowFunction)


def _name_of(transformer: Any) -> str:
    return transformer.func.path if _is_function(transformer) else type(transformer).__name__


def _needs_labels(transformer: Any) -> bool:
    """A selector does not say so itself, but every score that scikit-learn offers it does."""
    score = getattr(transformer, "score_func", None)
    return getattr(score, "__module__", "").startswith("sklearn.") or (
        isinstance(transformer, BaseEstimator) and get_tags(transformer).target_tags.required
    )


def _reads_text(transformer: Any) -> bool:
    if steps := getattr(transformer, "steps", None):
        return _reads_text(steps[0][1])
    return (
        isinstance(transformer, BaseEstimator) and not get_tags(transformer).input_tags.two_d_array
    )


def _names_out(transformer: Any, names: Sequence[str] | None, width: int) -> tuple[str, ...] | None:
    if names is None:
        return None
    try:
        found = tuple(map(str, transformer.get_feature_names_out(list(names))))
    except AttributeError:  # A Pipeline has the method even where one of its steps does not.
        return None
    return found if len(found) == width else None


@contextlib.contextmanager
def _explained(transformer: Any, view: Views, densified: bool) -> Iterator[None]:
    """Turn a transformer's refusal of its parameters or of `view` into a message with a remedy."""
    try:
        yield
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        name, reason = _name_of(transformer), str(error).partition("\n")[0]
        # scikit-learn's class for a bad parameter is private, but its wording is uniform.
        if parameter := re.match(r"The '(\w+)' parameter of", reason):
            raise ParameterError(parameter[1], reason) from None
        keyword = re.search(r"unexpected keyword argument '(\w+)'", reason)
        if keyword and _is_function(transformer):
            raise ParameterError(keyword[1], f"{name} has no keyword '{keyword[1]}'.") from None
        if view.is_sparse and not densified and "sparse" in reason.lower():
            centring = [
                key for key in ("with_mean", "with_centering") if getattr(transformer, key, 0)
            ]
            remedy = f"'{centring[0]}: false' to scale without centring, " if centring else ""
            raise Unsuitable(
                f"{name} cannot take the sparse view '{view.names[0]}'. Set {remedy}'views: dense' "
                "to pass over sparse views, or 'densify: true' to work on a dense copy."
            ) from None
        if re.search("NaN|infinity", reason):
            view.check_finite()
        if isinstance(error, TypeError) and not _is_function(transformer):
            raise
        raise Unsuitable(f"{name} cannot take view '{view.names[0]}': {reason}") from error
