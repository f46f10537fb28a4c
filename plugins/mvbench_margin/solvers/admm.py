"""ADMM on all one-vs-rest problems at once.

The scores are split into a copy F that bears the norm and a copy Z that bears the loss. With a
step size q_v = 1 / rho_v and a state U, an iteration is

    a = each row's best multipliers, if the Gram matrices were q_v I and the scores U;   Z = U + q g
    G_v = (K_v + q_v I)^-1 (Z + q g - b_v),   with b_v such that sum_t G_vt = 0;   F = K G + b
    U += 1.7 (F - Z),   which is 1.7 q (g - G), with Anderson acceleration

The inverses are made once, in single precision, so an iteration is one matrix product per view,
whatever couples the views. The model is G, and the dual point a (Boyd et al. 2011, section 3).
To keep round-off small, the inverses multiply only the change since the last certified model,
whose F is known in double precision (iterative refinement). That also lets them be those of a
low-rank model of K, if the model is certified every few steps. Their error then holds G back near
that model, as in a proximal method, so Nesterov's momentum moves it on until the gap rises.
"""

from collections.abc import Sequence

import numpy as np

from mvbench.learning import compiled
from mvbench_margin.solvers.anderson import Anderson
from mvbench_margin.solvers.certificate import certify_all
from mvbench_margin.solvers.grams import Grams
from mvbench_margin.solvers.inverses import inverses_for
from mvbench_margin.solvers.objective import dual_reward, expansion, primal_loss, shortfalls
from mvbench_margin.solvers.problem import Candidate, Loss, Solution, closest
from mvbench_margin.solvers.proximal import clearing_price

_RELAXATION = 1.7
_LOOK, _MOST_STEPS = 8, 800  # iterations between two looks at the gap, and in all
_MOST_PATIENT_STEPS = 3000  # at low rank, or under a capped loss, where SMO would be slower still
_ROUGH_ROUND = 40  # at low rank, iterations between two certificates
_CAPPED_ROUND = 200  # the same under a capped loss, where round-off stalls a longer round
_DIVERGED = 3  # times the least gap so far


def solve_by_admm(
    grams: Grams, signs: np.ndarray, loss: Loss, tol: float, starts: Sequence[Solution] | None
) -> list[Solution] | None:
    """A solution for each row of `signs`, converged or not. None if single precision cannot do."""
    if (inverses := inverses_for(grams, loss, signs.shape[1])) is None:
        return None
    q, passes = inverses.q, min(len(loss.weight), 4 if loss.is_capped() else 2)
    clipped = np.array([_is_clipped(loss, p) for p in range(len(loss.weight))])
    a = np.array([each.multipliers for each in starts] if starts else [loss.origin()] * len(signs))
    g = np.array([expansion(loss, y, own)[:-1] for y, own in zip(signs, a, strict=True)])
    model, scores = _models(starts) if starts else (0 * g, 0 * g)
    state, solutions = scores - q[:-1, None] * g, dict[int, Solution]()
    waiting, steps, aim = np.arange(len(signs)), 0, 0.6 * tol
    if not inverses.are_exact:
        most, longest_round = _MOST_PATIENT_STEPS, _ROUGH_ROUND
    elif loss.is_capped():
        most, longest_round = _MOST_PATIENT_STEPS, _CAPPED_ROUND
    else:
        most = longest_round = _MOST_STEPS
    good_rounds, before = np.zeros((len(signs), 1, 1)), np.array([model, scores])
    while len(waiting) and steps < most:
        until = min(most, steps + longest_round)
        active, anderson = waiting, Anderson(len(waiting), state[0].size)
        now, momentum = np.array([model, scores]), good_rounds / (good_rounds + 3)
        (known, known_scores), before = now + momentum * (now - before), now
        known_targets = known_scores + q[:-1, None] * known
        known_targets -= loss.biased * known_targets.mean(axis=2, keepdims=True)
        while len(active) and steps < until:
            base = known[active].swapaxes(0, 1).copy()
            base_targets = known_targets[active].swapaxes(0, 1).astype(np.float32, order="C")
            for _ in range(_LOOK):
                targets = _reflect(q, signs, loss, active, state, a, g, clipped, passes)
                solved = base + inverses.times(targets - base_targets)
                moves = _relax(q, loss.biased, active, solved, state, g, model, scores)
                state[active] += anderson.step(moves.reshape(len(active), -1)).reshape(moves.shape)
            gaps = [_gap(loss, signs[k], a[k], _grounded(scores[k])) for k in active]
            gap, primal = np.transpose(gaps)
            going = gap + inverses.norms(g[active] - model[active]) > aim * np.maximum(1, primal)
            active, steps = active[going], steps + _LOOK
            anderson.keep(going)
        found = [
            Candidate(a[k].copy(), bias=0 * q, coefficients=_grounded(model[k]), scores=scores[k])
            for k in waiting
        ]
        certified = certify_all(grams, signs[waiting], loss, found, tol)
        for k, each in zip(waiting.tolist(), certified, strict=True):
            solutions[k] = closest(each, solutions.get(k, each))
        model[waiting], scores[waiting] = _models(certified)
        gaps_now = np.array([each.duality_gap for each in certified])
        least = np.array([solutions[k].duality_gap for k in waiting.tolist()])
        if not inverses.are_exact and steps > _ROUGH_ROUND:
            good_rounds[waiting] = (good_rounds[waiting] + 1) * (gaps_now <= least)[:, None, None]
        waiting = waiting[(tol < gaps_now) & (gaps_now < _DIVERGED * least)]
        aim = aim if len(active) else aim / 2
    return list(solutions.values())


def _models(solutions: Sequence[Solution]) -> tuple[np.ndarray, np.ndarray]:
    """G and F, of shape (problems, views, rows) like all the iteration's arrays."""
    return np.array([s.coefficients for s in solutions]), np.array([s.scores for s in solutions])


def _gap(loss: Loss, y: np.ndarray, a: np.ndarray, f: np.ndarray) -> tuple[float, float]:
    """The duality gap, less (g - G)'K (g - G) / 2; and about the primal."""
    paid, product = primal_loss(loss, shortfalls(loss, y, f)), np.vdot(expansion(loss, y, a), f)
    return paid - dual_reward(loss, a) + product, paid + product / 2


def _is_clipped(loss: Loss, p: int) -> bool:
    """Whether p is a hinge with one demand, or with two opposite ones, of which one is met."""
    first, last = loss.start[p] + 1, loss.start[p + 1] - 1
    if loss.barrier[first - 1] or loss.softness[last] or last > first + 1:
        return False
    opposite = (loss.own[first], loss.rival[first]) == (loss.rival[last], loss.own[last])
    return bool(first == last or (opposite and loss.at_least[[first, last]].sum(0).max() <= 0))


def _grounded(array: np.ndarray) -> np.ndarray:
    return np.concatenate([array, np.zeros_like(array[:1])])


@compiled
def _reflect(
    q: np.ndarray,
    signs: np.ndarray,
    loss: Loss,
    active: np.ndarray,
    state: np.ndarray,
    a: np.ndarray,
    g: np.ndarray,
    clipped: np.ndarray,
    passes: int,
) -> np.ndarray:
    """Improve a and g by `passes` over the penalties, and return the targets: Z + q g, centred."""
    n = signs.shape[1]
    targets = np.empty((loss.n_views, len(active), n), np.float32)
    widest = max([loss.start[p + 1] - loss.start[p] for p in range(len(clipped))])
    margins, work = np.zeros((len(q), n)), np.zeros((2 * widest + 1, n))
    for place, k in enumerate(active):
        y, own = signs[k], a[k]
        for v in range(loss.n_views):
            for t in range(n):
                margins[v, t] = y[t] * (state[k, v, t] + q[v] * g[k, v, t])
        for _ in range(passes):
            for p in range(len(loss.weight)):
                if clipped[p]:
                    _clip(loss, p, q, own, margins)
                else:
                    _share(loss, p, q, own, margins, work)
        for v in range(loss.n_views):
            total, rho = 0.0, 1 / q[v]
            for t in range(n):
                g[k, v, t] = (y[t] * margins[v, t] - state[k, v, t]) * rho
                total += state[k, v, t] + 2 * q[v] * g[k, v, t]
            for t in range(n):
                targets[v, place, t] = (
                    state[k, v, t] + 2 * q[v] * g[k, v, t] - loss.biased * total / n
                )
    return targets


@compiled
def _clip(loss: Loss, p: int, q: np.ndarray, a: np.ndarray, margins: np.ndarray) -> None:
    """A clipped penalty's best multipliers are the unbounded ones, cut to their bounds."""
    slack, last = loss.start[p], loss.start[p + 1] - 1
    weight, mass = loss.weight[p], loss.row_weight
    j = slack + 1
    q_own, q_rival = q[loss.own[j]], q[loss.rival[j]]
    own, rival, d = margins[loss.own[j]], margins[loss.rival[j]], 1 / (q_own + q_rival)
    left, up, at_least = a[slack], a[j], loss.at_least[j]
    if last == j:
        for t in range(len(up)):
            new = min(max(up[t] + d * (at_least[t] - own[t] + rival[t]), 0.0), weight * mass[t])
            own[t] += q_own * (new - up[t])
            rival[t] -= q_rival * (new - up[t])
            up[t], left[t] = new, weight * mass[t] - new
        return
    down, opposite = a[last], loss.at_least[last]
    for t in range(len(up)):
        before = up[t] - down[t]
        free, most = before - d * (own[t] - rival[t]), weight * mass[t]
        raised = min(max(free + d * at_least[t], 0.0), most)
        lowered = min(max(d * opposite[t] - free, 0.0), most)
        own[t] += q_own * (raised - lowered - before)
        rival[t] -= q_rival * (raised - lowered - before)
        up[t], down[t], left[t] = raised, lowered, most - raised - lowered


@compiled
def _share(
    loss: Loss, p: int, q: np.ndarray, a: np.ndarray, margins: np.ndarray, work: np.ndarray
) -> None:
    """Any other penalty: `slack_price` for all rows at once."""
    slack, mass = loss.start[p], loss.row_weight
    n, count, left = len(mass), loss.start[p + 1] - slack - 1, a[slack]
    weight, barrier, shared = loss.weight[p], loss.barrier[slack], loss.softness[slack]
    price, total, give, d = work[-1], work[-2], work[-3], work[count:]
    for i in range(count):
        j = slack + 1 + i
        bid, own, rival = work[i], margins[loss.own[j]], margins[loss.rival[j]]
        step, at_least, held = q[loss.own[j]] + q[loss.rival[j]], loss.at_least[j], a[j]
        each, soft = d[i], loss.softness[j]
        for t in range(n):
            bid[t] = at_least[t] - own[t] + rival[t] + step * held[t]
            each[t] = mass[t] / (step * mass[t] + soft) if soft > 0 else 1 / step
    for t in range(n):
        price[t], left[t] = barrier / weight, weight * mass[t]
    for _ in range(count):
        for t in range(n):
            total[t], give[t] = 0.0, 0.0
        for i in range(count):
            bid, each = work[i], d[i]
            for t in range(n):
                above = each[t] if bid[t] > price[t] else 0.0
                total[t] += above * bid[t]
                give[t] += above
        raised = 0
        for t in range(n):
            soft = shared / mass[t] if shared > 0 else 0.0
            new = clearing_price(total[t], give[t], left[t], barrier * mass[t], soft)
            raised += new > price[t]
            price[t] = new if new > price[t] else price[t]
        if not raised:
            break
    for i in range(count):
        j = slack + 1 + i
        bid, each, own, rival = work[i], d[i], margins[loss.own[j]], margins[loss.rival[j]]
        q_own, q_rival, held = q[loss.own[j]], q[loss.rival[j]], a[j]
        for t in range(n):
            new = max(bid[t] - price[t], 0.0) * each[t]
            own[t] += q_own * (new - held[t])
            rival[t] -= q_rival * (new - held[t])
            held[t], left[t] = new, max(left[t] - new, 0.0)


@compiled
def _relax(
    q: np.ndarray,
    biased: bool,
    active: np.ndarray,
    solved: np.ndarray,
    state: np.ndarray,
    g: np.ndarray,
    model: np.ndarray,
    scores: np.ndarray,
) -> np.ndarray:
    """From the inverses' products, set G and F. Return the move of U."""
    n = solved.shape[2]
    moves = np.empty((len(active), len(solved), n), np.float32)
    for place, k in enumerate(active):
        for v in range(len(solved)):
            total = 0.0
            for t in range(n):
                total += solved[v, place, t]
            for t in range(n):
                model[k, v, t] = solved[v, place, t] - biased * total / n
                apart = q[v] * (g[k, v, t] - model[k, v, t])
                scores[k, v, t] = state[k, v, t] + q[v] * g[k, v, t] + apart
                moves[place, v, t] = _RELAXATION * apart
    return moves
