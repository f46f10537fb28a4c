"""The classifiers inside other learners: logistic regression, or one that the user names."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Self

import cloudpickle
import numpy as np
from scipy import special

from mvbench import Matrix, ParameterError, Views
from mvbench.learning import (
    ESTIMATOR,
    ClassWeight,
    MultiViewClassifier,
    MultiViewEstimator,
    Scale,
    Training,
    class_columns,
)
from mvbench.parameters import Positive, Seed, one_of
from mvbench_baselines.supervised.logistic import LogisticProblem, Logits
from mvbench_baselines.supervised.sklearn_adapter import SklearnClassifier
from mvbench_baselines.unseen_classes import AmongSeen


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


Member = Logits | NamedMember | AmongSeen


class TakesEstimator(MultiViewEstimator):
    """A learner with a default member, in whose place the user may name an `estimator`."""

    estimator: Any
    # The parameter that regularises the default member.
    _penalty = "c"

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. `estimator__a` also reaches an estimator named by import path."""
        given = params.get("estimator", self.estimator)
        names = [name for name in params if name.startswith("estimator__")]
        if names and given is None:
            advice = f"Name one, or tune {self._penalty} for the default."
            raise ParameterError(names[0], f"{names[0]} needs an estimator. {advice}")
        if names and isinstance(given, str | Mapping):
            named: dict[str, Any] = {"use": given} if isinstance(given, str) else dict(given)
            nested = {name.removeprefix("estimator__"): params.pop(name) for name in names}
            params["estimator"] = named | {"params": dict(named.get("params") or {}) | nested}
        return super().set_params(**params)


@dataclass(kw_only=True, repr=False, eq=False)
class Composite(TakesEstimator, MultiViewClassifier):
    """A learner built from members, whose class scores are probabilities."""

    _by_appearance = True

    scale: Scale = "none"
    estimator: Annotated[Any, ESTIMATOR | one_of(None)] = None
    c: Positive = 10.0
    random_state: Seed = None
    class_weight: ClassWeight = None

    def predict(self, X: Any) -> np.ndarray:
        """Where one named estimator answers, it decides by its own rule, such as a threshold."""
        if self.estimator is not None and (sole := self._sole_member(self.validated(X))):
            return sole[0].model.predict(sole[1])
        return super().predict(X)

    @property
    def gives_probabilities(self) -> bool:
        """False if `predict_proba` only rescales an estimator's scores, or its vote."""
        return self.estimator is None or hasattr(self._named(), "predict_proba")

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if self.estimator is not None:
            self._named().check_views(X)
            if self.class_weight is not None:
                self._named().weight_parameter()

    def _grid_order(self, training: Training) -> tuple[str, float]:
        return repr((self.estimator, getattr(self, "ridge", None))), self.c

    def _sole_member(self, X: Views) -> tuple[Any, Matrix] | None:
        """The one member that answers, if there is only one, and its rows."""
        return None

    def _scores(self, X: Views) -> np.ndarray:
        member, rows = self._sole_member(X)  # type: ignore[misc]
        return member.probabilities(rows)

    def _class_probabilities(self, X: Views) -> np.ndarray:
        return self._scores(X)

    def _members(self, training: Training, name: str, among: Any = True) -> list[Member]:
        """A member for each view, fitted to the rows that have it, `among` those of this mask."""
        views = training.views
        return [
            self._member(training, f"{name}, view {v}", None, A, among & views.present[:, v])
            for v, A in enumerate(views.arrays)
        ]

    def _named(self) -> SklearnClassifier:
        return SklearnClassifier(self.estimator, random_state=self.random_state)

    def _member(
        self, training: Training, name: str, key: Any, rows: Matrix, chosen: Any = slice(None)
    ) -> Member:
        """A member fitted to the `chosen` of the `rows`. The cache knows it by `name` and `key`."""
        seen, codes = np.unique(training.codes[chosen], return_inverse=True)
        weights = None if training.weights is None else training.weights[chosen]
        member: Member
        if len(seen) < 2:
            return AmongSeen(None, seen, training.n_classes)
        if self.estimator is None:
            problem = training.cache.get(
                f"{name} problem", key, lambda: LogisticProblem(rows[chosen], codes, weights)
            )
            member = training.cache.get(name, (key, self.c), lambda: problem.solve(self.c))
        else:
            # Its parameters may speak of the labels, or of which class is the second.
            named, order = self._named(), self.order_[seen]
            groups = None if training.groups is None else training.groups[chosen]
            labels = self.classes_[order[codes]]
            fit = partial(named.fit, y=labels, sample_weight=weights, groups=groups)
            member = training.cache.get(
                name,
                (key, cloudpickle.dumps(named)),
                lambda: NamedMember(fit(rows[chosen]), np.argsort(np.argsort(order))),
            )
        if len(seen) < training.n_classes:
            return AmongSeen(member.probabilities, seen, training.n_classes)
        return member
