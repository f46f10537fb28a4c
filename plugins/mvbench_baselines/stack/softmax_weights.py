"""The weights of a stack of classifiers."""

import numpy as np
from scipy import optimize

PENALTY = 0.01
# Left-out scores mislead where a class has one row or one group. With every weight above zero, the
# members' mean then decides between classes that are equally frequent.
LEAST_WEIGHT = 0.01


def softmax_weights(scores: np.ndarray, codes: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """Solves, for scores F of shape (members, rows, classes) and for u >= LEAST_WEIGHT,

    min  -sum_t w_t log softmax(sum_j u_j F_jt)[y_t] + PENALTY |u|^2
    """
    members, rows, classes = scores.shape
    # With classes before rows, sums over the classes run along whole rows of memory.
    flat = scores.transpose(0, 2, 1).reshape(members, -1)
    true_scores = scores[:, np.arange(rows), codes] @ row_weights
    total = row_weights.sum()

    def loss_and_gradient(u: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (u @ flat).reshape(classes, rows)
        top = logits.max(axis=0)
        odds = np.exp(logits - top)
        sums = odds.sum(axis=0)
        loss = row_weights @ (top + np.log(sums)) - u @ true_scores + PENALTY * u @ u
        gradient = flat @ (odds * (row_weights / sums)).ravel() - true_scores + 2 * PENALTY * u
        return loss / total, gradient / total

    return optimize.minimize(
        loss_and_gradient,
        np.ones(members),
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(LEAST_WEIGHT, np.inf),
        options={"maxcor": 30, "ftol": 1e-12, "gtol": 1e-7},
    ).x
