"""One penalty's best multipliers in one row, when moving them from `centre` has a quadratic cost:

    max_a  sum_j s_j a_j - sum_j q_j (a_j - centre_j)^2 / 2 + the dual's terms in a alone.

The answer is a_j = d_j (bid_j - r)+, with bid_j = s_j + q_j centre_j and d_j = 1 / (q_j + each).
r is the slack's price: barrier / slack if the penalty is entropic, shared sum_j a_j if quadratic,
and for a hinge the least r >= 0 that keeps sum_j a_j within the weight.
"""

import numpy as np

from mvbench.learning import compiled
from mvbench_margin.solvers.objective import sign
from mvbench_margin.solvers.problem import Loss

_BOUNDLESS = 1e100


@compiled
def clearing_price(
    total: float, give: float, weight: float, barrier: float, shared: float
) -> float:
    """r, if sum_j a_j = total - give r."""
    excess = total - weight
    if barrier > 0:
        root = np.sqrt(excess * excess + 4 * give * barrier)
        return (excess + root) / (2 * give) if excess > 0 else 2 * barrier / (root - excess)
    return max(excess / give, shared * total / (1 + shared * give)) if shared > 0 else excess / give


@compiled
def slack_price(
    bid: np.ndarray, d: np.ndarray, count: int, weight: float, barrier: float, shared: float
) -> float:
    """r for the first `count` bids. Each pass solves for it on the bids above the last r."""
    r, bidders = barrier / weight, 0
    while True:
        total, give, left = 0.0, 0.0, 0
        for i in range(count):
            above = bid[i] > r
            total, give, left = total + above * d[i] * bid[i], give + above * d[i], left + above
        if left in (0, bidders):
            return r
        bidders, r = left, max(r, clearing_price(total, give, weight, barrier, shared))


@compiled
def respond(
    loss: Loss, s: np.ndarray, centre: np.ndarray, q: float, a: np.ndarray, give: np.ndarray
) -> None:
    """Set every row's best `a` for one q, and `give`, the rate at which each a_j follows s_j - r.

    A slack's `give` is the rate at which it follows -r, which has no bound while r is stuck at 0.
    """
    bid, d = np.zeros(len(a)), np.zeros(len(a))
    for p in range(len(loss.weight)):
        slack, count = loss.start[p], loss.start[p + 1] - loss.start[p] - 1
        for t in range(a.shape[1]):
            mass = loss.row_weight[t]
            weight, barrier = loss.weight[p] * mass, loss.barrier[slack] * mass
            shared = loss.softness[slack] / mass
            for i in range(count):
                d[i] = mass / (q * mass + loss.softness[slack + 1 + i])
                bid[i] = s[slack + 1 + i, t] + q * centre[slack + 1 + i, t]
            r, left = slack_price(bid, d, count, weight, barrier, shared), weight
            for i in range(count):
                a[slack + 1 + i, t] = d[i] * max(bid[i] - r, 0.0)
                give[slack + 1 + i, t] = d[i] * (bid[i] > r)
                left -= a[slack + 1 + i, t]
            a[slack, t] = max(left, 0.0)
            if barrier > 0:
                give[slack, t] = barrier / (r * r)
            else:
                give[slack, t] = 1 / shared if shared > 0 else _BOUNDLESS if r == 0 else 0.0


@compiled
def stiffness(loss: Loss, give: np.ndarray, v: int, o: int) -> np.ndarray:
    """S_t = -dg_vt/df_ot. Weight flows between variables j and k at give_j give_k / sum give."""
    total = np.zeros(give.shape[1])
    for p in range(len(loss.weight)):
        slack, end = loss.start[p], loss.start[p + 1]
        for j in range(slack, end):
            for k in range(j + 1, end):
                along = (sign(loss, j, v) - sign(loss, k, v)) * (
                    sign(loss, j, o) - sign(loss, k, o)
                )
                for t in range(len(total) if along else 0):
                    if give[j, t] * give[k, t] > 0:
                        whole = 0.0
                        for i in range(slack, end):
                            whole += give[i, t]
                        total[t] += along * give[j, t] * give[k, t] / whole
    return total
