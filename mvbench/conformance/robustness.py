"""Checks that a learner takes what its spec claims, and the awkward data that real sets hold.

A check's docstring is shown to the author of a learner that fails it: the rule, then the remedy.
"""

import warnings
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from mvbench.conformance.subject import (
    NotApplicable,
    Problem,
    Subject,
    Violation,
    score_methods,
)
from mvbench.data.views import Views


def _expect_answers(subject: Subject, problem: Problem, model: object = None) -> list[str]:
    """Fit and predict, and expect labels and scores. Gives the convergence warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        fitted = subject.fit(problem, model)
    subject.expect_labels(subject.predict(fitted, problem.test), problem)
    for method in score_methods(fitted):
        if np.isnan(getattr(fitted, method)(problem.test[:])).any():
            raise Violation(f"{method} gave NaN.")
    unconverged = [str(each.message) for each in caught if each.category is ConvergenceWarning]
    gap, tol = getattr(fitted, "duality_gap_", None), getattr(fitted, "tol", None)
    if gap is not None and tol is not None and not gap <= tol and not unconverged:
        raise Violation(f"its duality gap is {gap:.2g} with tol {tol:g}, and it gave no warning.")
    return unconverged


def view_counts(subject: Subject) -> None:
    """It takes every number of views that its spec allows.

    Loop over `X.arrays`, or set `min_views` and `max_views` in the LearnerSpec.
    """
    for views in (1, 3):
        _expect_answers(subject, subject.problem(views=views))


def many_classes(subject: Subject) -> None:
    """It takes more than two classes, even when one has a single training row.

    Fit one class against the rest, or set `multiclass=False` in the LearnerSpec.
    """
    subject.require_classes()
    if not subject.spec.multiclass:
        raise NotApplicable("it takes two classes")
    problem = subject.problem(classes=3)
    _expect_answers(subject, problem)
    _expect_answers(subject, replace(problem, y=np.r_[problem.y[:-1], 3]))


def sparse_views(subject: Subject) -> None:
    """Sparse views, alone or beside dense ones, give what dense views give.

    They are `scipy.sparse.csr_array`s. To be handed dense copies instead, leave `sparse` out of
    the LearnerSpec.
    """
    if not subject.spec.sparse:
        raise NotApplicable("it is never given sparse views")
    problem = subject.problem().with_views(lambda A, _: np.where(A > 2, A, 0))
    expected = subject.predictions(problem)
    for changed in (
        problem.with_views(lambda A, _: sparse.csr_array(A)),
        problem.with_views(lambda A, view: A if view else sparse.csr_array(A)),
    ):
        subject.expect_same(
            expected, subject.predictions(changed), "with sparse views", allowed=0.05
        )


def no_unlabeled_rows(subject: Subject) -> None:
    """A semi-supervised learner also fits without unlabelled rows.

    Write `fit(self, X, y, unlabeled=None)`, and handle None.
    """
    if not subject.spec.unlabeled:
        raise NotApplicable("it is supervised")
    problem, model = subject.problem(), subject.build()
    extras = subject.extras(problem)
    del extras["unlabeled"]
    subject.task.fit(model, problem.X[:], problem.y, **extras)
    subject.expect_labels(subject.predict(model, problem.test), problem)


def small_integers(subject: Subject) -> None:
    """A plain list of `uint8` matrices gives what `float64` gives.

    Products of such values wrap round. Begin with `X = mvbench.as_views(X)`, which converts them.
    """
    problem = subject.problem().with_views(lambda A, _: np.minimum(20 * A, 255))
    if subject.spec.edges:
        problem = replace(problem, X=Views(problem.X.arrays), test=Views(problem.test.arrays))

    def from_lists(dtype: type) -> np.ndarray:
        X, spare, test = (
            [A.astype(dtype) for A in rows.arrays]
            for rows in (problem.X, problem.unlabeled, problem.test)
        )
        extras = subject.extras(problem, unlabeled=spare, validation=(X, problem.y))
        subject.task.fit(model := subject.build(), X, problem.y, **extras)
        return model.predict(test) if subject.task.supervised else model.labels_

    try:
        expected = from_lists(np.float64)
    except (AttributeError, TypeError, ValueError):
        raise NotApplicable("it takes only Views, which hold float64") from None
    subject.expect_same(expected, from_lists(np.uint8), "with uint8 features")


def degenerate_data(subject: Subject) -> None:
    """It converges on repeated rows with opposite labels, a constant column and an all-zero view.

    Such data makes matrices singular and variances zero: add a ridge, and guard each division.
    """

    def degenerate(A: np.ndarray, view: int) -> np.ndarray:
        A[:, 0] = 3
        return np.zeros_like(A) if view == 1 else A

    problem = subject.problem(views=3).with_views(degenerate)
    rows = np.r_[np.arange(len(problem.y)), 0, 1, 2]
    y = problem.y[rows]
    y[-1] = 1 - y[-1]
    if unconverged := _expect_answers(subject, replace(problem, X=problem.X[rows], y=y)):
        raise Violation(f"it did not converge: {unconverged[0]}")


def huge_kernel(subject: Subject) -> None:
    """A cubic kernel on values near 10,000 ends, with a warning if it has not converged.

    Bound every loop, and issue scikit-learn's `ConvergenceWarning` when the bound is reached.
    """
    if not {"kernel", "degree", "gamma"} <= set(subject.build().get_params()):
        raise NotApplicable("it has no polynomial kernel")
    problem = subject.problem().with_views(lambda A, _: 1e4 + 100 * A)
    _expect_answers(subject, problem, subject.build(kernel="poly", degree=3, gamma=1.0))


CHECKS = (
    view_counts,
    many_classes,
    sparse_views,
    no_unlabeled_rows,
    small_integers,
    degenerate_data,
    huge_kernel,
)
