"""One-vs-rest support vector machines on any Gram matrix, for the learners that end in one."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mvbench.learning import Gram, Training


def load_solver() -> None:
    """Import numba, which is slow, so that it counts in no fit's time."""
    import mvbench_baselines.smo  # noqa: F401


def one_vs_rest(
    model: Any,
    gram: Gram,
    signs: np.ndarray,
    weights: np.ndarray | None = None,
    start: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients of shape (rows, problems), and the biases. `start` must be feasible for c.

    It reads the model's `c`, `bias`, `tol` and `max_iter`, and sets `n_iter_` and `converged_`.
    """
    from mvbench_baselines.smo import solve_svm

    bounds = model.c * (np.ones(signs.shape[1]) if weights is None else weights)
    steps = model.max_iter or max(1_000_000, 1000 * signs.shape[1])
    solve = partial(solve_svm, tol=float(model.tol), max_steps=int(steps), biased=bool(model.bias))
    starts = [None] * len(signs) if start is None else start.T
    found = [solve(gram, y, bounds, start=g) for y, g in zip(signs, starts, strict=True)]
    model.n_iter_ = max(each.steps for each in found)
    model.converged_ = all(each.converged for each in found)
    if not model.converged_:
        warnings.warn(
            f"{type(model).__name__} did not converge: after {model.n_iter_} steps a margin is "
            f"off by {max(each.violation for each in found):.2g}. Set scale to 'columns', lower "
            "c, or raise max_iter.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return np.column_stack([each.g for each in found]), np.array([each.bias for each in found])


def solve_hinge(model: Any, training: Training, gram: Gram) -> tuple[np.ndarray, np.ndarray]:
    """The SVMs on `gram`. In a grid, they start from those of the last c."""
    last: dict[str, Any] = training.cache.get("solution", (gram, model.bias), dict)
    start = last["g"] if last.get("c", np.inf) <= model.c else None
    g, bias = one_vs_rest(model, gram, training.signs, training.weights, start)
    last.update(c=model.c, g=g)
    return g, bias
