"""The classifiers inside other learners: logistic regression, or one that the user names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, Self

import cloudpickle
import numpy as np
from scipy import special

from mvbench import ESTIMATOR, Matrix, ParameterError, Positive, Seed, Views, one_of
from mvbench_baselines.supervised.base import Baseline, Lesson, class_columns
from mvbench_baselines.supervised.foreign import SklearnClassifier
from mvbench_baselines.supervised.logistic import LogisticProblem


class Member(Protocol):
    """A classifier fitted to one matrix."""

    def probabilities(self, rows: Matrix) -> np.ndarray:
        """A column for each class."""


@dataclass(frozen=True)
class NamedMember:
    """A user's classifier. Lacking probabilities it gives a softmax of scores, or else its vote."""

    model: SklearnClassifier
    order: np.ndarray

    def probabilities(self, rows: Matrix) -> np.ndarray:
        """A column for each class. `order` has their positions among the model's."""
        if hasattr(self.model, "predict_proba"):
            found = self.model.predict_proba(rows)
        elif hasattr(self.model, "decision_function"):
            found = special.softmax(class_columns(self.model.decision_function(rows)), axis=1)
        else:
            found = 1.0 * (self.model.predict(rows)[:, None] == self.model.classes_)
        return found[:, self.order]


@dataclass(kw_only=True, repr=False, eq=False)
class Composite(Baseline):
    """A learner built from members, whose class scores are probabilities."""

    estimator: Annotated[Any, ESTIMATOR | one_of(None)] = None
    c: Positive = 10.0
    random_state: Seed = None

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`."""
        return self._scores_with_ties(X)

    @property
    def gives_probabilities(self) -> bool:
        """False if `predict_proba` only rescales an estimator's scores, or its vote."""
        return self.estimator is None or hasattr(self._named(), "predict_proba")

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. `estimator__a` also reaches an estimator named by import path."""
        given = params.get("estimator", self.estimator)
        names = [name for name in params if name.startswith("estimator__")]
        if names and given is None:
            problem = f"{names[0]} needs an estimator. Name one, or tune c for the default."
            raise ParameterError(names[0], problem)
        if names and isinstance(given, str | Mapping):
            named: dict[str, Any] = {"use": given} if isinstance(given, str) else dict(given)
            nested = {name.removeprefix("estimator__"): params.pop(name) for name in names}
            params["estimator"] = named | {"params": dict(named.get("params") or {}) | nested}
        return super().set_params(**params)

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if self.estimator is not None:
            self._named().check_views(X)

    def _named(self) -> SklearnClassifier:
        return SklearnClassifier(self.estimator, random_state=self.random_state)

    def _member(
        self, lesson: Lesson, name: str, key: Any, rows: Matrix, codes: np.ndarray
    ) -> Member:
        """A member fitted to `rows`, which the lesson knows by `name` and `key`."""
        if self.estimator is None:
            problem = lesson.shared(f"{name} problem", key, lambda: LogisticProblem(rows, codes))
            return lesson.shared(name, (key, self.c), lambda: problem.solve(self.c))
        # Its parameters may speak of the labels, or of which class is the second.
        named, order = self._named(), np.argsort(lesson.columns)
        return lesson.shared(
            name,
            (key, cloudpickle.dumps(named)),
            lambda: NamedMember(named.fit(rows, self.classes_[order[codes]]), order),
        )


@dataclass(kw_only=True, repr=False, eq=False)
class SoleMember(Composite):
    """A learner whose answers are those of one member. A subclass writes `_member_and_rows`."""

    def predict(self, X: Any) -> np.ndarray:
        """A named estimator decides by its own rule, which may have a threshold of its own."""
        if self.estimator is None:
            return super().predict(X)
        member, rows = self._member_and_rows(self._checked(X))
        return member.model.predict(rows)

    def _member_and_rows(self, X: Views) -> tuple[Any, Matrix]:
        raise NotImplementedError

    def _class_scores(self, X: Views) -> np.ndarray:
        member, rows = self._member_and_rows(X)
        return member.probabilities(rows)
