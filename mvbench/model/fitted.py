"""`Model`: a fitted learner, with all that prepares new rows for it."""

import pickle
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if

from mvbench.data.dataset import Dataset
from mvbench.data.layout import Layout
from mvbench.data.views import Views, as_views
from mvbench.errors import InputError
from mvbench.evaluation.outputs import ModelOutputs, has_probabilities
from mvbench.evaluation.recipe import BoundLearner
from mvbench.evaluation.tuning import Tuned
from mvbench.io import CATEGORICAL
from mvbench.io.paths import write_atomically
from mvbench.registry.files import pickle_by_value
from mvbench.wording import listed


@dataclass(frozen=True)
class NewRows:
    """What a data set's `reader` gives. `index` has the column that names the rows: id or row."""

    views: Views
    index: Mapping[str, np.ndarray] = field(default_factory=dict)
    gaps: Mapping[str, str] = field(default_factory=dict)


class Model:
    """A tuned and fitted learner with its view generators, as `fit` gives it.

    `X` is what `read` gives, Views, a list or dict of matrices, or a DataFrame with the columns of
    all views. Views and columns are matched by name, and by position where they have none.

    Attributes
    ----------
    dataset, learner : their names in the suite.
    classes_ : the labels, in the order of the columns of probabilities and scores.
    best_params_ : the point that tuning chose.
    n_rows_ : the number of labelled rows that it was fitted on.
    """

    def __init__(self, dataset: str, data: Dataset, learner: BoundLearner, tuned: Tuned) -> None:
        self.dataset, self.learner, self.n_rows_ = dataset, learner.name, len(data)
        self.classes_, self.best_params_ = tuned.classes, tuned.point
        self._tuned, self._takes_nan = tuned, learner.spec.takes_nan(tuned.model)
        self._layout, self._reader = Layout.of(data.views), data.reader
        self._has_edges = data.views.edges is not None

    def __repr__(self) -> str:
        point = "".join(f", {name}={value}" for name, value in self.best_params_.items())
        return f"Model('{self.learner}' on {self.n_rows_:,} rows of '{self.dataset}'{point})"

    def __getstate__(self) -> bytes:
        return pickle_by_value(vars(self))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))

    def save(self, path: str | Path) -> None:
        """Write a pickle for `joblib.load`. The file is replaced whole or not at all."""
        write_atomically(Path(path).expanduser(), pickle.dumps(self))

    def read(self, path: str | Path | None = None, **params: Any) -> NewRows:
        """A file's rows, read as the training file was. `params` override the data set's own."""
        if self._reader is None:
            raise InputError(
                f"the model was fitted on '{self.dataset}', which does not use 'file', so there is "
                "no way to read a file like it. In Python, pass the views to model.predict."
            )
        return NewRows(*self._reader(path, **params))

    def predict(self, X: Any) -> np.ndarray:
        """A label for each row."""
        return self.outputs(X).predicted

    @available_if(lambda self: self._tuned.calibration or has_probabilities(self._tuned.model))
    def predict_proba(self, X: Any) -> np.ndarray:
        """A column per class, if the learner has probabilities or the suite calibrates it."""
        return np.asarray(self.outputs(X).probabilities)

    @available_if(lambda self: hasattr(self._tuned.model, "decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """A column per class, if the learner has scores. For two classes, that of the second."""
        scores = self.outputs(X).margins
        return (scores[:, 1] - scores[:, 0]) / 2 if len(self.classes_) == 2 else scores

    def outputs(self, X: Any) -> ModelOutputs:
        """`predicted`, `probabilities` and `scores` from one pass through the generators."""
        rows = X if isinstance(X, NewRows) else NewRows(self._views_of(X))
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
            for message in rows.gaps.values():
                raise InputError(message) from None
            views.check_finite()
            raise
        if filled:
            _warn("Some rows lack a view. The training rows' means stand in for it.")
        return self._tuned.outputs(made)

    def _views_of(self, X: Any) -> Views:
        if isinstance(X, str | Path):
            raise InputError(f"expected rows, not a file's name. Pass model.read({str(X)!r}).")
        layout = self._layout
        names = [name for each in layout.columns for name in each or ()]
        coded = [name.removesuffix(CATEGORICAL) for name in names if name.endswith(CATEGORICAL)]
        is_frame = hasattr(X, "columns") and hasattr(X, "loc")
        if coded:
            problem = f"The categories of {_shown(coded)} must have the training file's codes."
            if is_frame:
                raise InputError(f"{problem} Save the table, and pass model.read(FILE).")
            _warn(f"{problem} Another file has others, unless model.read(FILE) reads it.")
        if not (is_frame and all(layout.columns)):
            return as_views(X)
        X = X.rename(columns=str)
        if lacking := [name for name in names if name not in X.columns]:
            raise InputError(f"the table lacks the model's columns {_shown(lacking)}.")
        if len(set(names)) < len(names):
            raise InputError("the views share column names. Pass a dict with a table for each.")
        return Views([X[list(each or ())] for each in layout.columns], layout.names)


def _shown(names: Sequence[str]) -> str:
    return listed([f"'{name}'" for name in names], limit=5)


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)
