"""The learner under test, and the small problems that it is tried on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvbench.data.views import Matrix, Views
from mvbench.evaluation.building import build_seeded, leaves_unset
from mvbench.learning.clusterer import matched_rows
from mvbench.specs import LearnerSpec
from mvbench.tasks import Task, task_named

_ROUND_OFF = 1e-4
_CLUSTERS = 3


class Violation(Exception):
    """The learner broke the rule that a check holds it to."""


class NotApplicable(Exception):
    """The check is about something that the learner does not offer."""


@dataclass(frozen=True)
class Problem:
    """Training rows and their labels, unlabelled rows, and rows to predict."""

    X: Views
    y: np.ndarray
    unlabeled: Views
    test: Views

    def with_rows(self, change: Callable[[Views], Views]) -> "Problem":
        """The problem with `change` applied to its training, unlabelled and test rows."""
        return Problem(change(self.X), self.y, change(self.unlabeled), change(self.test))

    def with_views(self, change: Callable[[Matrix, int], Matrix]) -> "Problem":
        """The problem with `change(matrix, position)` applied to each view."""
        return self.with_rows(
            lambda X: Views([change(A.copy(), v) for v, A in enumerate(X.arrays)], edges=X.edges)
        )


@dataclass(frozen=True)
class Subject:
    spec: LearnerSpec

    @property
    def task(self) -> Task:
        return task_named(self.spec.task)

    def require_classes(self) -> None:
        """Skip a check that is about classes, if the learner predicts none."""
        if not self.task.has_classes:
            raise NotApplicable("it predicts no classes")

    def require_supervised(self) -> None:
        """Skip a check that is about targets or new rows, if the learner knows neither."""
        if not self.task.supervised:
            raise NotApplicable("it sees no targets, and predicts no new rows")

    def build(self, seed: int = 0, /, **params: Any) -> Any:
        """The learner with its defaults, seeded as a run would."""
        supplied = {name: _CLUSTERS for name in self.task.supplied if leaves_unset(self.spec, name)}
        return build_seeded(self.spec, supplied | params, seed)

    def targets(self, problem: Problem) -> np.ndarray | None:
        """What the learner is given of them."""
        return problem.y.copy() if self.task.supervised else None

    def fit(self, problem: Problem, model: Any = None) -> Any:
        """Fit `model`, or a new one, on copies of the problem's rows."""
        model = self.build() if model is None else model
        self.task.fit(model, problem.X[:], self.targets(problem), **self.extras(problem))
        return model

    def predict(self, model: Any, test: Views) -> np.ndarray:
        """For the test rows or, of a clusterer, for those that it was fitted on."""
        return np.asarray(model.predict(test[:]) if self.task.supervised else model.labels_)

    def predictions(self, problem: Problem, model: Any = None) -> np.ndarray:
        return self.predict(self.fit(problem, model), problem.test)

    def expect_labels(self, predicted: np.ndarray, problem: Problem) -> None:
        """Raise a Violation unless each row has a training label, a finite number or a cluster."""
        rows, y = len(problem.test if self.task.supervised else problem.X), problem.y
        if np.shape(predicted) != (rows,):
            raise Violation(f"predict gave shape {np.shape(predicted)} for {rows} rows.")
        if not self.task.has_classes:
            if not np.isfinite(predicted).all():
                raise Violation("predict gave NaN or infinity.")
        elif strange := set(np.asarray(predicted).tolist()) - set(y.tolist()):
            raise Violation(f"predict gave {strange.pop()!r}, trained on {np.unique(y).tolist()}.")

    def expect_same(self, first: Any, second: Any, cause: str, *, allowed: float = 0.0) -> None:
        """Raise a Violation if more than the `allowed` share of two lists of predictions differ.

        Numbers may differ, on average, by that share of their standard deviation. Clusters may
        have other names.
        """
        first, second = np.asarray(first), np.asarray(second)
        if self.task.supervised and first.dtype.kind == second.dtype.kind == "f":
            change = np.abs(first - second).mean()
            if not change <= max(allowed, _ROUND_OFF) * first.std() + 1e-9:
                raise Violation(f"the predictions changed by {change:.2g} on average {cause}.")
            return
        same = first == second if self.task.supervised else matched_rows(first, second)
        if (differing := int(np.sum(~same))) > allowed * len(first):
            raise Violation(f"{differing} of {len(first)} predictions changed {cause}.")

    def extras(self, problem: Problem, **others: Any) -> dict[str, Any]:
        """What else the learner's `fit` takes. The training rows also stand in for validation."""
        given: dict[str, Any] = {
            "unlabeled": problem.unlabeled[:],
            "validation": (problem.X[:], problem.y.copy()),
            "groups": np.arange(len(problem.y)),
        }
        return {name: each for name, each in (given | others).items() if getattr(self.spec, name)}

    def problem(
        self, *, classes: int = 2, views: int = 2, seed: int = 0, rows: int = 45, tied: bool = True
    ) -> Problem:
        """Overlapping classes of unequal sizes, in features that are small counts.

        Unless `tied`, fractions are added to those. A continuous target is the class's number,
        with noise.
        """
        views = min(max(views, self.spec.min_views), self.spec.max_views or 10**6)
        rng = np.random.default_rng(seed)
        centres = [rng.uniform(2, 6, size=(classes, 5 + view)) for view in range(views)]

        def draw(count: int) -> tuple[Views, np.ndarray]:
            y = rng.permutation(np.arange(count) % (2 * classes + 1) % classes)
            chains = [(row, row + 1) for row in range(count - 1) if (row + 1) % 5]
            arrays = [rng.poisson(each[y]) for each in centres]
            arrays = arrays if tied else [A + rng.random(A.shape) for A in arrays]
            return Views(arrays, edges=chains if self.spec.edges else None), y

        X, y = draw(rows)
        if not self.task.has_classes:
            y = y + rng.normal(size=len(y)) / 4
        return Problem(X, y, unlabeled=draw(30)[0], test=draw(60)[0])


def score_methods(model: Any) -> list[str]:
    """The names of the model's methods that give class scores."""
    return [name for name in ("decision_function", "predict_proba") if hasattr(model, name)]
