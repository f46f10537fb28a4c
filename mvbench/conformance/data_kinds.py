"""Checks of absent views, kernel views and row weights.

A check's docstring is shown to the author of a learner that fails it: the rule, then the remedy.
"""

from dataclasses import replace

import numpy as np

from mvbench.conformance.subject import (
    NotApplicable,
    Problem,
    Subject,
    Violation,
    score_methods,
)
from mvbench.data.views import Views
from mvbench.learning.adapting import Adapter
from mvbench.learning.base import MultiViewEstimator


def _as_in_a_run(subject: Subject, problem: Problem) -> Problem:
    """The problem, adapted as a run would. A `MultiViewEstimator` adapts its own input."""
    if isinstance(subject.build(), MultiViewEstimator):
        return problem
    adapter = Adapter(missing_views=subject.spec.missing_views, kernels=subject.spec.kernels)
    X = adapter.fit_transform(problem.X)
    return Problem(X, problem.y, *map(adapter.transform, (problem.unlabeled, problem.test)))


def absent_views(subject: Subject) -> None:
    """What stands in an absent row changes nothing.

    Use only the rows where `X.present` is true, for scaling too. To be handed absent rows filled
    with the training mean instead, leave `missing_views` out of the LearnerSpec.
    """
    whole = subject.problem(views=3, classes=3 if subject.spec.multiclass else 2)
    if (n_views := whole.X.n_views) == 1:
        raise NotApplicable("it takes one view")

    def answers(filler: float) -> np.ndarray:
        def incomplete(rows: Views) -> Views:
            present = np.arange(len(rows))[:, None] % (n_views + 2) != np.arange(n_views)
            arrays = [np.where(present[:, [v]], A, filler) for v, A in enumerate(rows.arrays)]
            return rows.replace(arrays=arrays, present=present)

        problem = whole.with_rows(incomplete)
        if not subject.spec.missing_views:
            problem = _as_in_a_run(subject, problem)
        model = subject.fit(problem)
        if methods := score_methods(model):
            return np.asarray(getattr(model, methods[0])(problem.test[:]), dtype=float)
        return subject.predict(model, problem.test).astype(float)

    if not np.allclose(answers(0), answers(1000), rtol=1e-6, atol=1e-9):
        raise Violation("its answers changed when the absent rows held 1000 in place of 0.")


def kernel_views(subject: Subject) -> None:
    """If it takes kernels, a linear Gram matrix predicts as its features do.

    A view whose kind in `X.kinds` is `kernel` has one column per training row. To be handed
    features instead, leave `kernels` out of the LearnerSpec.
    """
    problem = subject.problem()

    def gram(rows: Views) -> Views:
        arrays = [A @ B.T for A, B in zip(rows.arrays, problem.X.arrays, strict=True)]
        return rows.replace(arrays=arrays, kinds="kernel")

    found = subject.predictions(_as_in_a_run(subject, problem.with_rows(gram)))
    if subject.spec.kernels and subject.build().get_params().get("kernel", "linear") == "linear":
        subject.expect_same(subject.predictions(problem), found, "with Gram matrices", allowed=0.05)


def row_weights(subject: Subject) -> None:
    """If it takes weights, a whole-number weight equals repeating the row.

    Multiply each row's loss by `sample_weight`, and weigh means and variances by it too. Or leave
    `weights` out of the LearnerSpec.
    """
    subject.require_supervised()
    if not subject.spec.weights:
        raise NotApplicable("it takes no weights")
    problem = subject.problem()
    if _depends_on_seed(subject, problem):
        raise NotApplicable("it draws at random")
    weights = np.where(problem.y > 0.5, 3 + np.arange(len(problem.y)) % 9, 1)
    rows = np.repeat(np.arange(len(weights)), weights)
    repeated = subject.predictions(replace(problem, X=problem.X[rows], y=problem.y[rows]))
    model, extras = subject.build(), subject.extras(problem)
    model.fit(problem.X[:], problem.y.copy(), sample_weight=weights, **extras)
    subject.expect_same(
        repeated, subject.predict(model, problem.test), "against repeated rows", allowed=0.02
    )


def _depends_on_seed(subject: Subject, problem: Problem) -> bool:
    """Whether two seeds give other numbers, beyond a solver's tolerance, or else other labels."""
    task = subject.task
    a, b = (
        task.outputs(
            subject.fit(problem, subject.build(seed)), problem.test, task.classes(problem.y), None
        )
        for seed in (0, 1)
    )
    if numbers := a.numbers():
        return bool(np.abs(numbers[0] - b.numbers()[0]).max() > 0.01 * np.ptp(numbers[0]))
    return bool((a.predicted != b.predicted).any())


CHECKS = (absent_views, kernel_views, row_weights)
