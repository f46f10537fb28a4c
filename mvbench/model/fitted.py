"""`Model`: a fitted learner, with all that prepares new rows for it."""

import pickle
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from mvbench.data.dataset import Dataset
from mvbench.data.indexes import in_order, index_of
from mvbench.data.layout import Layout
from mvbench.data.undefined import naming_rows
from mvbench.errors import InputError
from mvbench.evaluation.diagnostics import diagnostics_of
from mvbench.evaluation.recipe import BoundLearner
from mvbench.evaluation.tuning import Tuned
from mvbench.io.paths import write_atomically
from mvbench.model import migration, saving
from mvbench.model.new_rows import NewRows, new_rows
from mvbench.records import Diagnostic
from mvbench.tasks.classes.outputs import has_probabilities


class Model(BaseEstimator):
    """A tuned and fitted learner with its view generators, as `fit` gives it.

    It is a fitted scikit-learn estimator, which `permutation_importance` and the like take.

    `X` is what `read` gives, Views, a list or dict of matrices, or a DataFrame with the columns of
    all views. Views and columns are matched by name, and by position where they have none. A view
    that a dict lacks is absent. DataFrames' rows are matched by their index.

    Attributes
    ----------
    dataset, learner : their names in the suite.
    classes_ : a classifier's labels, in the order of the columns of probabilities and scores.
    best_params_ : the point that tuning chose.
    n_rows_ : the number of labelled rows that it was fitted on.
    """

    def __init__(
        self,
        dataset: str,
        data: Dataset,
        n_rows: int,
        learner: BoundLearner,
        tuned: Tuned,
        versions: Mapping[str, str],
    ) -> None:
        self.dataset, self.learner, self.n_rows_ = dataset, learner.name, n_rows
        self.best_params_ = tuned.point
        if tuned.classes is not None:
            self.classes_ = tuned.classes
        self._tuned, self._takes_nan = tuned, learner.spec.takes_nan(tuned.model)
        self._layout, self._reader = Layout.of(data.views), data.reader
        self._has_edges, self._versions = data.views.edges is not None, versions

    def __repr__(self) -> str:
        point = "".join(f", {name}={value}" for name, value in self.best_params_.items())
        return f"Model('{self.learner}' on {self.n_rows_:,} rows of '{self.dataset}'{point})"

    @property
    def learner_(self) -> Any:
        """The fitted learner. It takes the views that the generators made."""
        return self._tuned.model

    @property
    def diagnostics_(self) -> dict[str, Diagnostic]:
        """The learner's, as a run stores them: a value for each view goes by the view's name."""
        layout = getattr(self.learner_, "layout_", self._layout)
        return diagnostics_of(self.learner_, layout.names)

    @property
    def threshold_(self) -> float | None:
        """The positive class's least probability, or else score, if the suite asks for one."""
        return self._tuned.cutoff.value if self._tuned.cutoff else None

    def fit(self, X: Any, y: Any = None) -> NoReturn:
        """Refused: a model is fitted once, by `mvbench.fit`."""
        raise InputError(
            "a Model is fitted already, and its scores on those rows would be too good. To "
            "cross-validate, run its suite. To use it as it is, wrap it in "
            "sklearn.frozen.FrozenEstimator."
        )

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, or R² of a regressor. A Series is matched to DataFrames by its index."""
        outputs, index = self.outputs(X), index_of(X)
        index = outputs.ids if index is None and not isinstance(X, NewRows) else index
        weights = in_order(index, sample_weight, "sample_weight")
        return self._tuned.task.score(in_order(index, y, "the labels"), outputs.predicted, weights)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """None: `best_params_` has those that were chosen."""
        return {}

    def __sklearn_tags__(self) -> Tags:
        return self._tuned.task.learner().__sklearn_tags__()

    def __sklearn_clone__(self) -> Self:
        return self

    def __getstate__(self) -> tuple[Mapping[str, str], bytes]:
        return self._versions, saving.pickled(vars(self))

    def __setstate__(self, state: tuple[Mapping[str, str], bytes] | bytes) -> None:
        # Release 0.1 saved no versions.
        self._versions, content = ({}, state) if isinstance(state, bytes) else state
        saving.check_versions(self._versions)
        self.__dict__.update(migration.unpickled(content))

    def save(self, path: str | Path) -> None:
        """Write a pickle for `joblib.load`. It replaces an earlier model, but no other file."""
        path = Path(path).expanduser()
        saving.check_replaceable(path)
        write_atomically(path, pickle.dumps(self))

    def read(self, path: str | Path | None = None, **params: Any) -> NewRows:
        """A file's rows, read as the training file was. `params` override the data set's own."""
        if self._reader is None:
            raise InputError(
                f"the model was fitted on '{self.dataset}', which does not use 'file', so there is "
                "no way to read a file like it. In Python, pass the views to model.predict."
            )
        return NewRows(*self._reader(path, **params))

    def predict(self, X: Any) -> np.ndarray:
        """A label or a number for each row."""
        return self.outputs(X).predicted

    @available_if(lambda self: self._tuned.calibration or has_probabilities(self._tuned.model))
    def predict_proba(self, X: Any) -> np.ndarray:
        """A column per class, if the learner has probabilities or the suite calibrates it."""
        return np.asarray(self.outputs(X).probabilities)

    @available_if(lambda self: hasattr(self._tuned.model, "decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """A column per class, if the learner has scores. For two classes, that of the second."""
        scores = self.outputs(X).margins
        return (scores[:, 1] - scores[:, 0]) / 2 if scores.shape[1] == 2 else scores

    def outputs(self, X: Any) -> Any:
        """`predicted`, `ids`, and a classifier's `probabilities`, `scores` and `uncertainty`."""
        rows = new_rows(X, self._layout, self._reader)
        views = self._layout.match(rows.views, "the model was fitted on", strict=True)
        if not len(views):
            raise InputError("there are no rows to predict.")
        if self._has_edges and views.edges is None:
            _warn("The training rows had 'edges'. These have none, so each is predicted alone.")
        try:
            features = self._tuned.features
            generated = features.generators.transform(views, new=True)
            made, filled = features.for_learner(generated, new=True)
            if not self._takes_nan:
                made.check_finite()
        except Exception:  # Missing values are the likelier cause, and have a clearer message.
            if rows.gaps:
                raise InputError(next(iter(rows.gaps.values()))) from None
            views.check_finite()
            raise
        if filled:
            _warn("Some rows lack a view. Means of the training rows stand in for it.")
        outputs = self._tuned.outputs(made)
        outputs.ids = rows.ids
        with naming_rows(views, rows.ids):
            outputs.numbers()  # A learner may have predicted from scores that are NaN.
        return outputs


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)
