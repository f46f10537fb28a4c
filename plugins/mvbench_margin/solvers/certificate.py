"""From any solver's answer to a model: one rule for the bias, and one proof of optimality."""

from collections.abc import Sequence

import numpy as np

from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.network import centring_shift
from mvbench_margin.solvers.objective import dual_reward, expansion, primal_loss, shortfalls
from mvbench_margin.solvers.problem import Candidate, Loss, Solution

_ROUND_OFF = 1e-13
_FLAT = 0.1  # of the margin, which is 1


def certify(grams: Grams, y: np.ndarray, loss: Loss, candidate: Candidate, tol: float) -> Solution:
    """Build the model of `candidate`, and bound its distance from the optimum by weak duality."""
    g, model = _balance(loss, y, candidate.multipliers), candidate.coefficients
    # A support vector adds its multiplier to the primal, and an error in its score less than the
    # loss's weight times that. `rounding` is generous, so about a tenth of `tol` can be hidden.
    typical = np.abs(g).sum() / max(np.count_nonzero(g), 1)
    scores = grams.scores(g, tol * min(1.0, typical / loss.heaviest()))
    own = (g, scores) if model is None else (model, grams.scores(model))
    return _judged(y, loss, candidate, float(np.vdot(g, scores)), *own, tol)


def certify_all(
    grams: Grams, signs: np.ndarray, loss: Loss, candidates: Sequence[Candidate], tol: float
) -> list[Solution]:
    """`certify` for candidates with their own coefficients, in one pass over each Gram matrix."""
    pairs = list(zip(signs, candidates, strict=True))
    g = np.array([(_balance(loss, y, each.multipliers), each.coefficients) for y, each in pairs])
    f = np.zeros_like(g)
    for v, gram in enumerate(grams.views):
        f[:, :, v] = gram.times(g[:, :, v].reshape(-1, g.shape[3]).T).T.reshape(len(g), 2, -1)
    return [
        _judged(y, loss, each, float(np.vdot(g[k, 0], f[k, 0])), g[k, 1], f[k, 1], tol)
        for k, (y, each) in enumerate(pairs)
    ]


def _judged(
    y: np.ndarray,
    loss: Loss,
    candidate: Candidate,
    dual_norm: float,
    g: np.ndarray,
    scores: np.ndarray,
    tol: float,
) -> Solution:
    """`dual_norm` is g'Kg for the multipliers. `g` and `scores` = K g are the model's."""
    a, bias = candidate.multipliers, candidate.bias
    if candidate.scores is not None and loss.biased:
        bias = np.append((candidate.scores - scores[:-1]).mean(axis=1), 0.0)
    dual = dual_reward(loss, a) - max(dual_norm / 2, 0.0)
    regulariser = max(float(np.vdot(g, scores)) / 2, 0.0)

    def gap_at(b: np.ndarray) -> float:
        primal = regulariser + primal_loss(loss, shortfalls(loss, y, scores + b[:, None]))
        gap = (primal - dual) / max(1.0, primal)
        # A gap below zero can only be round-off, and then its size is the honest error.
        return abs(gap) if np.isfinite(gap + b.sum()) else np.inf

    middle = bias
    # Squares leave only one optimal bias, unless all the rows that have a view are of one class.
    if loss.biased and (not loss.softness.any() or loss.waived().any()):
        middle = bias + centring_shift(loss, y, a, scores + bias[:, None])
    gap = gap_at(middle)
    if gap > tol and (own_gap := gap_at(bias)) <= gap:
        middle, gap = bias, own_gap
    # 1/2 |w - w*|^2 is at most primal - dual. On large features a small w is still of use.
    maybe_zero = regulariser <= max(gap, _ROUND_OFF) * max(1.0, dual)
    constant = bool(gap <= tol and maybe_zero and np.ptp(scores, axis=1).max() < _FLAT)
    return Solution(
        coefficients=g[:-1],
        bias=middle[:-1],
        multipliers=a,
        dual_objective=dual,
        duality_gap=gap,
        scores=(scores + middle[:, None])[:-1],
        complaint=candidate.complaint,
        is_constant=constant,
    )


def _balance(loss: Loss, y: np.ndarray, a: np.ndarray) -> np.ndarray:
    """Restore sum_t g_vt = 0 in place, without which the dual value bounds nothing. Return g.

    A view's excess is spread over the multipliers of its own demands, in proportion to their room:
    over those strictly within their bounds if that is enough, since moving them costs least.
    """
    g = expansion(loss, y, a)
    if not loss.biased:
        return g
    excess = g.sum(axis=1)
    unbalanced = np.flatnonzero(np.abs(excess) > _ROUND_OFF * np.abs(g).sum(axis=1))
    if not unbalanced.size:
        return g
    for v in unbalanced:
        j = np.flatnonzero((loss.own == v) & (loss.rival == loss.n_views))[0]
        slack = loss.start[np.searchsorted(loss.start, j) - 1]
        room = np.minimum(a[j], a[slack]) * y * -np.sign(excess[v])
        if (total := np.abs(room).sum()) <= abs(excess[v]):
            room = np.where(y * excess[v] > 0, -a[j], a[slack] * ~loss.waived()[j])
            total = np.abs(room).sum()
        if abs(excess[v]) > total * (1 + _ROUND_OFF):  # too far out of balance to mend
            a[:] = loss.origin()
            break
        change = room * min(abs(excess[v]) / total, 1.0)
        a[j] += change
        a[slack] -= change
    return expansion(loss, y, a)
