"""Newton's method on a smoothed primal, for linear views with more rows than features.

Charging q/2 |a - centre|^2 in the dual rounds off the loss's kinks. Each row then has one best
a(x) for the weights and biases x (`proximal`), and the primal has

    the gradient  w - X'g  (and -sum_t g_vt for a bias),     the Hessian  I + X'SX,

with S_t = -dg_t/df_t. Unlike an interior point's, S_t is zero in most rows and pairs of views.
Near each minimum, a becomes the centre and q shrinks: the method of multipliers. The more rows,
the smoother their sum, so the number of steps does not grow with them.
"""

from functools import partial
from typing import Any

import numpy as np

from mvbench_margin.solvers.certificate import certify
from mvbench_margin.solvers.design import Design, design_for
from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.objective import dual_reward, expansion, primal_loss, shortfalls
from mvbench_margin.solvers.problem import Candidate, Loss, Solution, closest
from mvbench_margin.solvers.proximal import respond, stiffness

_SHRINK = (10.0, 5.0, 3.0, 3.0, 2.0, 1.0)  # of q, by the steps that the last minimum took
_SETTLED = 0.3  # Newton may promise this share of the smoothing's error when the centre moves
_SMOOTH_ENOUGH = 0.7  # the smoothing's share of the gap allowed
_LEVEL, _MAX_TRIALS = 0.2, 20  # a line search ends where the slope has fallen to this share


def solve_by_smoothing(
    grams: Grams, features: list[Any], y: np.ndarray, loss: Loss, tol: float, max_steps: int
) -> Solution:
    """Iterate to a relative gap of `tol`, or until the steps run out."""
    design = design_for(features, loss.biased)
    x, f = np.zeros(design.first[-1]), np.zeros((loss.n_views + 1, len(y)))
    centre, s = loss.origin(), shortfalls(loss, y, f)
    a, give = np.empty(s.shape), np.empty(s.shape)
    # Kinks start a whole margin wide, or wider if the loss would swamp the norm.
    q, steps = max(1 / loss.heaviest(), design.typical_square() / 10), 0
    respond(loss, s, centre, q, a, give)
    for _ in range(max_steps):
        g, w = expansion(loss, y, a), design.ridge * x
        gradient = w - design.project(g)
        charge = primal_loss(loss, s)
        allowed = tol * (w @ w / 2 + charge)
        # The gap is the smoothing's error plus |w - X'g|^2 / 2, once sum_t g_vt = 0.
        error = charge - dual_reward(loss, a) + np.vdot(g, f)
        imbalance = np.abs(gradient[design.biases]) @ (1 + np.abs(x[design.biases]))
        near = error + gradient @ gradient / 2 + imbalance <= allowed
        if near and (solution := _certify(grams, design, y, loss, a, x, tol)).duality_gap <= tol:
            return solution
        try:
            dx = -design.solve(partial(stiffness, loss, give), gradient)
        except (np.linalg.LinAlgError, ValueError):  # round-off has won
            break
        df, promise = design.scores(dx), -gradient @ dx
        ds = shortfalls(loss._replace(at_least=0 * loss.at_least), y, df)

        trial, low, high = 1.0, (0.0, -promise), (1.0, 0.0)
        for _ in range(_MAX_TRIALS):  # the secant method on the slope, which rises with the step
            step, moved = trial, s + trial * ds
            respond(loss, moved, centre, q, a, give)
            slope = (w + step * design.ridge * dx) @ dx + np.vdot(a, ds)
            if not abs(slope) > _LEVEL * promise or (slope < 0 and step == 1):
                break
            low, high = ((step, slope), high) if slope < 0 else (low, (step, slope))
            trial = low[0] + (high[0] - low[0]) * np.clip(low[1] / (low[1] - high[1]), 0.2, 0.8)
        x, f, s, steps = x + step * dx, f + step * df, moved, steps + 1

        if error > _SMOOTH_ENOUGH * allowed and promise < _SETTLED * min(
            error, q * np.sum((a - centre) ** 2)
        ):
            centre, q, steps = a.copy(), q / _SHRINK[min(steps, len(_SHRINK)) - 1], 0
            respond(loss, s, centre, q, a, give)
    return _certify(grams, design, y, loss, a, x, tol)


def _certify(
    grams: Grams,
    design: Design,
    y: np.ndarray,
    loss: Loss,
    a: np.ndarray,
    x: np.ndarray,
    tol: float,
) -> Solution:
    """The model x, written with a's own g, or with the least g if X'g loses too many digits."""
    bias, g = np.append(x[design.biases], 0.0), design.express(x, expansion(loss, y, a))
    own = certify(grams, y, loss, Candidate(a.copy(), bias, coefficients=g), tol)
    if own.duality_gap <= tol:
        return own
    g = design.express(x, design.express(x, 0 * g))  # the second time mends the first's round-off
    least = certify(grams, y, loss, Candidate(a.copy(), bias, coefficients=g), tol)
    return closest(own, least)
