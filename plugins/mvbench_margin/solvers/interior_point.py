"""A primal-dual interior-point method for factored Gram matrices, K_v = Z_v' Z_v.

The unknowns are x, which holds each view's weights and then its bias; the dual point a; and a
price z > 0 for each dual variable. With shortfalls s, the optimality conditions are

    w_v = Z_v g_v,     sum_t g_vt = 0,     a_jt z_jt = barrier_j,
    s_jt + z_jt is the same for all the variables j of one penalty.

Mehrotra's predictor and corrector follow a z = barrier + mu to mu = 0. Eliminating z and a row by
row (the Woodbury identity) leaves one system in x, so a step costs rows * rank^2.
"""

import numpy as np

from mvbench_margin.solvers.compiler import compiled
from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.objective import dual_reward, expansion, primal_loss, shortfalls
from mvbench_margin.solvers.problem import Candidate, Loss

_MAX_STEPS = 150
_TO_BOUNDARY = 0.995


def solve_by_interior_point(grams: Grams, y: np.ndarray, loss: Loss, tol: float) -> Candidate:
    """Iterate to a relative gap of `tol`, or else return the best point met."""
    design, first = grams.design
    return Candidate(*_follow_path(design, first, y, loss, tol))


@compiled
def _follow_path(
    design: np.ndarray, first: np.ndarray, y: np.ndarray, loss: Loss, tol: float
) -> tuple[np.ndarray, np.ndarray]:
    a, z = _starting_point(loss, y)
    x = np.zeros(len(design))
    best_a, best_bias, best_error = a.copy(), np.zeros(len(first)), np.inf
    for _ in range(_MAX_STEPS):
        pull = _project(design, first, expansion(loss, y, a))
        error = _error(design, first, y, loss, a, x, pull)
        if error < best_error:
            best_a, best_error = a.copy(), error
            for v in range(loss.n_views):
                best_bias[v] = x[first[v + 1] - 1]
        mu = _complementarity(loss, a, z, a, z, 0.0)
        if error <= tol or not mu > 1e-30:
            break
        links = _links(loss, a, z)
        try:
            lower = np.linalg.cholesky(_normal_matrix(design, first, loss, links))
        except Exception:  # the only kind that compiled code can catch
            break

        da, dz, dx = np.zeros(a.shape), np.zeros(a.shape), np.zeros(len(x))
        aim, step = 0.0, 0.0
        for _predictor_then_corrector in range(2):
            prices = _target_prices(loss, a, da, dz, aim, step)
            dx, da = _direction(design, first, y, loss, links, lower, x, pull, prices)
            step = _complete_direction(a, z, prices, da, dz)
            aim = mu * (_complementarity(loss, a, z, da, dz, step) / mu) ** 3
        _add(x, step, dx)
        _add(a.ravel(), step, da.ravel())
        _add(z.ravel(), step, dz.ravel())
    return best_a, best_bias


@compiled
def _starting_point(loss: Loss, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each penalty's weight shared equally, at prices that make s + z level for the empty model."""
    a, z = np.zeros((len(loss.own), len(y))), np.zeros((len(loss.own), len(y)))
    for p in range(len(loss.weight)):
        slack, end = loss.start[p], loss.start[p + 1]
        level = 1.0
        for j in range(slack, end):
            level = max(level, loss.at_least[j] + 1)
        for j in range(slack, end):
            for t in range(len(y)):
                a[j, t] = loss.weight[p] / (end - slack)
                z[j, t] = level - loss.at_least[j]
    return a, z


@compiled
def _scores(design: np.ndarray, first: np.ndarray, x: np.ndarray) -> np.ndarray:
    """f_v = Z_v' w_v + b_v."""
    f = np.zeros((len(first), design.shape[1]))
    for v in range(len(first) - 1):
        for r in range(first[v], first[v + 1]):
            _add(f[v], x[r], design[r])
    return f


@compiled
def _project(design: np.ndarray, first: np.ndarray, g: np.ndarray) -> np.ndarray:
    """Z_v g_v and then sum_t g_vt for each view, laid out as x is."""
    pull = np.zeros(len(design))
    for v in range(len(first) - 1):
        for r in range(first[v], first[v + 1]):
            pull[r] = _dot(design[r], g[v])
    return pull


@compiled
def _error(
    design: np.ndarray,
    first: np.ndarray,
    y: np.ndarray,
    loss: Loss,
    a: np.ndarray,
    x: np.ndarray,
    pull: np.ndarray,
) -> float:
    """The relative gap of the model w = Z g, plus what a violation of sum_t g_vt = 0 could hide.

    It is relative even to a primal below 1, which large features make tiny.
    """
    model, squared_norm, imbalance = pull.copy(), 0.0, 0.0
    for v in range(loss.n_views):
        bias = first[v + 1] - 1
        squared_norm += _dot(pull[first[v] : bias], pull[first[v] : bias])
        imbalance += abs(pull[bias]) * (1 + abs(x[bias]))
        model[bias] = x[bias]
    paid = primal_loss(loss, shortfalls(loss, y, _scores(design, first, model)))
    gap = squared_norm + paid - dual_reward(loss, a)
    return (abs(gap) + imbalance) / (squared_norm / 2 + paid)


@compiled
def _complementarity(
    loss: Loss, a: np.ndarray, z: np.ndarray, da: np.ndarray, dz: np.ndarray, step: float
) -> float:
    """mu, the mean of a z after `step`, over the variables where it must vanish."""
    total, count = 0.0, 0
    for j in range(len(a)):
        if loss.barrier[j] == 0:
            count += a.shape[1]
            for t in range(a.shape[1]):
                total += (a[j, t] + step * da[j, t]) * (z[j, t] + step * dz[j, t])
    return total / count


@compiled
def _links(loss: Loss, a: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs j < k within a penalty, and their conductances D_j D_k / sum D, where D = a / z.

    In a Newton step, weight flows from k to j at the conductance times the difference of their
    s + z. Written by pairs, the elimination subtracts no large terms from each other.
    """
    count = 0
    for p in range(len(loss.weight)):
        size = loss.start[p + 1] - loss.start[p]
        count += size * (size - 1) // 2
    n = a.shape[1]
    pairs, conductance = np.zeros((count, 2), np.int64), np.zeros((count, n))
    d = np.zeros(a.shape)
    link = 0
    for p in range(len(loss.weight)):
        total = np.zeros(n)
        for j in range(loss.start[p], loss.start[p + 1]):
            for t in range(n):
                d[j, t] = a[j, t] / z[j, t]
                total[t] += d[j, t]
        for j in range(loss.start[p], loss.start[p + 1]):
            for k in range(j + 1, loss.start[p + 1]):
                pairs[link, 0], pairs[link, 1] = j, k
                for t in range(n):
                    conductance[link, t] = d[j, t] * d[k, t] / total[t]
                link += 1
    return pairs, conductance


@compiled
def _normal_matrix(
    design: np.ndarray, first: np.ndarray, loss: Loss, links: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """The lower triangle of I + Z S Z', with S_t = -dg_t/df_t and no I on the biases."""
    pairs, conductance = links
    size, n = design.shape
    matrix = np.zeros((size, size))
    for v in range(loss.n_views):
        for o in range(v + 1):
            stiffness = np.zeros(n)
            for link in range(len(pairs)):
                j, k = pairs[link, 0], pairs[link, 1]
                sign = (_sign(loss, j, v) - _sign(loss, k, v)) * (
                    _sign(loss, j, o) - _sign(loss, k, o)
                )
                if sign != 0:
                    _add(stiffness, sign, conductance[link])
            scaled = np.empty((first[v + 1] - first[v], n))
            for r in range(len(scaled)):
                for t in range(n):
                    scaled[r, t] = design[first[v] + r, t] * stiffness[t]
            block = np.dot(scaled, design[first[o] : first[o + 1]].T)
            for r in range(len(block)):
                _add(matrix[first[v] + r][first[o] : first[o + 1]], 1.0, block[r])
        for r in range(first[v], first[v + 1]):
            # The nudge keeps the matrix positive definite through round-off.
            matrix[r, r] = matrix[r, r] * (1 + 1e-14) + (r < first[v + 1] - 1)
    return matrix


@compiled
def _sign(loss: Loss, j: int, v: int) -> float:
    """The factor of y_t a_jt in g_vt."""
    return 1.0 * (loss.own[j] == v) - 1.0 * (loss.rival[j] == v)


@compiled
def _target_prices(
    loss: Loss, a: np.ndarray, da: np.ndarray, dz: np.ndarray, aim: float, step: float
) -> np.ndarray:
    """(barrier + aim - da dz) / a, trusting the predictor's second-order term as far as it went."""
    prices = np.zeros(a.shape)
    for j in range(len(a)):
        for t in range(a.shape[1]):
            prices[j, t] = (loss.barrier[j] + aim - step * da[j, t] * dz[j, t]) / a[j, t]
    return prices


@compiled
def _direction(
    design: np.ndarray,
    first: np.ndarray,
    y: np.ndarray,
    loss: Loss,
    links: tuple[np.ndarray, np.ndarray],
    lower: np.ndarray,
    x: np.ndarray,
    pull: np.ndarray,
    prices: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Solve (I + Z S Z') dx = Z (g + dg) - w for the flow dg at dx = 0. da is the flow at dx."""
    s = shortfalls(loss, y, _scores(design, first, x))
    da = np.zeros(prices.shape)
    _add(s.ravel(), 1.0, prices.ravel())
    _add_flow(links, s, da)
    dx = _project(design, first, expansion(loss, y, da))
    for v in range(loss.n_views):
        for r in range(first[v], first[v + 1]):
            dx[r] += pull[r] - (x[r] if r < first[v + 1] - 1 else 0.0)
    _cholesky_solve(lower, dx)
    df = _scores(design, first, dx)
    for j in range(len(s)):
        for t in range(len(y)):
            s[j, t] = y[t] * (df[loss.rival[j], t] - df[loss.own[j], t])
    _add_flow(links, s, da)
    return dx, da


@compiled
def _add_flow(links: tuple[np.ndarray, np.ndarray], pressure: np.ndarray, da: np.ndarray) -> None:
    """da_j += sum_k conductance_jk (pressure_j - pressure_k)."""
    pairs, conductance = links
    for link in range(len(pairs)):
        j, k = pairs[link, 0], pairs[link, 1]
        for t in range(da.shape[1]):
            flow = conductance[link, t] * (pressure[j, t] - pressure[k, t])
            da[j, t] += flow
            da[k, t] -= flow


@compiled
def _complete_direction(
    a: np.ndarray, z: np.ndarray, prices: np.ndarray, da: np.ndarray, dz: np.ndarray
) -> float:
    """Set dz = prices - z - z da / a, and return the step, at most 1, that keeps a, z > 0."""
    fastest = _TO_BOUNDARY
    for j in range(len(a)):
        for t in range(a.shape[1]):
            growth = da[j, t] / a[j, t]
            dz[j, t] = prices[j, t] - z[j, t] * (1 + growth)
            fastest = max(fastest, max(-growth, -dz[j, t] / z[j, t]))
    return _TO_BOUNDARY / fastest


@compiled
def _cholesky_solve(lower: np.ndarray, x: np.ndarray) -> None:
    """x = (L L')^-1 x, in place."""
    for r in range(len(x)):
        x[r] = (x[r] - _dot(lower[r][:r], x[:r])) / lower[r, r]
    for r in range(len(x) - 1, -1, -1):
        x[r] /= lower[r, r]
        _add(x[:r], -x[r], lower[r][:r])


# Loops compile several times faster than array expressions, and make no temporary arrays.
@compiled
def _add(target: np.ndarray, factor: float, source: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@compiled
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total
