"""The compiled loops of block-coordinate Frank-Wolfe with pairwise steps.

Chain e spreads a mass of c over labellings. The one in slot s has the mass `masses[e, s]` and gives
node i the class `labellings[i, s]`. Slot 0 always holds the true labelling, and any other slot is
free while its mass is 0. `scores` is (classes, nodes), so a Gram row adds to contiguous memory.
"""

import numpy as np

from mvbench.learning import compiled
from mvbench_structured.margin.chains import viterbi


@compiled
def sweep(
    gram: np.ndarray,
    starts: np.ndarray,
    visits: np.ndarray,
    steps: int,
    labellings: np.ndarray,
    masses: np.ndarray,
    scores: np.ndarray,
    T: np.ndarray,
) -> None:
    """Take up to `steps` steps on each chain in `visits`, which needs as many free slots.

    A chain's steps need only its own block of the Gram matrix. The other nodes' scores follow once,
    at the cost of a Gram row for each (node, class) coefficient that changed.
    """
    for e in visits:
        first, last = starts[e], starts[e + 1]
        held, mass = labellings[first:last], masses[e]
        local = _with_costs(scores, first, held[:, 0])
        change = np.zeros_like(local)
        path = np.empty(last - first, dtype=np.int64)
        for _ in range(steps):
            viterbi(local, T, path)
            target, source = _slot(held, mass, path), _worst(held, mass, local, T)
            if target == source:
                break
            moved = _step(
                gram, first, held[:, source], held[:, target], mass[source], local, change, T
            )
            if moved == 0:
                break
            mass[source] -= moved
            mass[target] += moved
        for i in range(last - first):
            row = gram[first + i]
            for k in range(len(T)):
                amount, line = change[i, k], scores[k]
                if amount != 0:
                    for j in range(len(row)):
                        line[j] += amount * row[j]


@compiled
def losses(
    starts: np.ndarray,
    labellings: np.ndarray,
    masses: np.ndarray,
    scores: np.ndarray,
    T: np.ndarray,
) -> tuple[float, float, float]:
    """The sum of the chains' losses, the mass-weighted count of wrong nodes, and |w|^2."""
    loss, wrong, norm = 0.0, 0.0, 0.0
    for e in range(len(masses)):
        held = labellings[starts[e] : starts[e + 1]]
        local = _with_costs(scores, starts[e], held[:, 0])
        truth = _value(held[:, 0], local, T)
        loss += max(0.0, viterbi(local, T, np.empty(len(held), dtype=np.int64)) - truth)
        for slot in range(1, masses.shape[1]):
            if masses[e, slot] > 0:
                errors = 0
                for i in range(len(held)):
                    errors += held[i, slot] != held[i, 0]
                wrong += masses[e, slot] * errors
                norm += masses[e, slot] * (truth + errors - _value(held[:, slot], local, T))
    return loss, wrong, norm


@compiled
def _with_costs(scores: np.ndarray, first: int, truth: np.ndarray) -> np.ndarray:
    """One chain's (length, classes) scores, plus 1 for each wrong class."""
    local = np.empty((len(truth), len(scores)))
    for i in range(len(truth)):
        for k in range(len(scores)):
            local[i, k] = scores[k, first + i] + (k != truth[i])
    return local


@compiled
def _value(labelling: np.ndarray, local: np.ndarray, T: np.ndarray) -> float:
    value = local[0, labelling[0]]
    for i in range(1, len(labelling)):
        value += local[i, labelling[i]] + T[labelling[i - 1], labelling[i]]
    return value


@compiled
def _slot(held: np.ndarray, mass: np.ndarray, path: np.ndarray) -> int:
    """The slot that holds `path`, which is written to a free one if it is new."""
    free = -1
    for slot in range(len(mass)):
        if slot == 0 or mass[slot] > 0:
            i = 0
            while i < len(path) and held[i, slot] == path[i]:
                i += 1
            if i == len(path):
                return slot
        elif free < 0:
            free = slot
    for i in range(len(path)):
        held[i, free] = path[i]
    return free


@compiled
def _worst(held: np.ndarray, mass: np.ndarray, local: np.ndarray, T: np.ndarray) -> int:
    """The slot of lowest value among those with mass."""
    worst, lowest = 0, np.inf
    for slot in range(len(mass)):
        if mass[slot] > 0:
            value = _value(held[:, slot], local, T)
            if value < lowest:
                worst, lowest = slot, value
    return worst


@compiled
def _step(
    gram: np.ndarray,
    first: int,
    old: np.ndarray,
    new: np.ndarray,
    limit: float,
    local: np.ndarray,
    change: np.ndarray,
    T: np.ndarray,
) -> float:
    """Move the best mass up to `limit` from the labelling `old` to `new`, and return it."""
    slope = _value(new, local, T) - _value(old, local, T)
    if slope <= 0:
        return 0.0
    curvature = _squared_distance(gram, first, old, new, len(T))
    moved = limit if curvature * limit <= slope else slope / curvature
    for i in range(len(old)):
        if old[i] != new[i]:
            change[i, old[i]] += moved
            change[i, new[i]] -= moved
            for j in range(len(old)):
                local[j, old[i]] += moved * gram[first + i, first + j]
                local[j, new[i]] -= moved * gram[first + i, first + j]
        if i and (old[i] != new[i] or old[i - 1] != new[i - 1]):
            T[old[i - 1], old[i]] += moved
            T[new[i - 1], new[i]] -= moved
    return moved


@compiled
def _squared_distance(
    gram: np.ndarray, first: int, a: np.ndarray, b: np.ndarray, n_classes: int
) -> float:
    """|f(x, a) - f(x, b)|^2 for two labellings of the chain that starts at node `first`."""
    total = 0.0
    for i in range(len(a)):
        if a[i] != b[i]:
            for j in range(len(a)):
                overlap = (a[i] == a[j]) + (b[i] == b[j]) - (a[i] == b[j]) - (b[i] == a[j])
                total += overlap * gram[first + i, first + j]
    counts = np.zeros((n_classes, n_classes), dtype=np.int32)
    for i in range(1, len(a)):
        counts[a[i - 1], a[i]] += 1
        counts[b[i - 1], b[i]] -= 1
    for i in range(1, len(a)):
        total += counts[a[i - 1], a[i]] - counts[b[i - 1], b[i]]
    return total
