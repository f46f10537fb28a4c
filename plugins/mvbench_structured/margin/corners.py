"""The dual variables of `frank_wolfe`, and the compiled steps that move mass among them.

The weights are one (rows, classes) table, which holds each view's W and then its T. A corner of an
example is a view and a labelling; its value is the labelling's loss-augmented score in that view,
less the score of the truth.
"""

from typing import Any, NamedTuple

import numpy as np

from mvbench.learning import compiled
from mvbench_structured.margin.chains import viterbi


class Problem(NamedTuple):
    """Node i of view v is CSR row `v * nodes + i`, whose indices are rows of the weight table."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray
    transition_rows: np.ndarray
    codes: np.ndarray
    starts: np.ndarray
    n_classes: int


class Corners(NamedTuple):
    """The dual variables: each example's distribution over its first `counts[e]` slots.

    `labels` is (slots, nodes); `views` and `masses` are (examples, slots). Slot 0 is the truth.
    """

    labels: np.ndarray
    views: np.ndarray
    masses: np.ndarray
    counts: np.ndarray


@compiled
def _decode(problem: Problem, w: np.ndarray, e: int, path: np.ndarray) -> tuple[int, float]:
    """Example e's worst view and its loss. The labelling that incurs it goes into `path`."""
    indptr, indices, data, transition_rows, codes, starts, n_classes = problem
    first, length = starts[e], starts[e + 1] - starts[e]
    scores, found = np.empty((length, n_classes)), np.empty(length, dtype=np.int32)
    worst, largest = 0, -np.inf
    for view in range(len(transition_rows)):
        T = w[transition_rows[view] : transition_rows[view] + n_classes]
        truth = 0.0
        for i in range(length):
            row, code = view * len(codes) + first + i, codes[first + i]
            for k in range(n_classes):
                scores[i, k] = 1.0
            scores[i, code] = 0.0
            for p in range(indptr[row], indptr[row + 1]):
                x, j = data[p], indices[p]
                for k in range(n_classes):
                    scores[i, k] += x * w[j, k]
            truth += scores[i, code] + (T[codes[first + i - 1], code] if i else 0.0)
        loss = viterbi(scores, T, found) - truth
        if view == 0 or loss > largest:
            worst, largest = view, loss
            for i in range(length):
                path[first + i] = found[i]
    return worst, largest


@compiled
def total_loss(problem: Problem, w: np.ndarray) -> float:
    """The sum of the examples' losses."""
    path = np.empty_like(problem.codes)
    total = 0.0
    for e in range(len(problem.starts) - 1):
        total += _decode(problem, w, e, path)[1]
    return total


@compiled
def _renew(problem: Problem, corners: Corners, w: np.ndarray, e: int, path: np.ndarray) -> None:
    """Drop example e's corners without mass, and add its best one. A slot must be free."""
    labels, views, masses, counts = corners
    first, end = problem.starts[e], problem.starts[e + 1]
    view, _ = _decode(problem, w, e, path)
    kept, known = 0, False
    for slot in range(counts[e]):
        if slot and masses[e, slot] == 0:
            continue
        same = slot == 0 or views[e, slot] == view
        for i in range(first, end):
            labels[kept, i] = labels[slot, i]
            same &= labels[slot, i] == path[i]
        views[e, kept], masses[e, kept] = views[e, slot], masses[e, slot]
        known |= same
        kept += 1
    if not known:
        for i in range(first, end):
            labels[kept, i] = path[i]
        views[e, kept], masses[e, kept] = view, 0.0
        kept += 1
    counts[e] = kept


@compiled
def _values(
    problem: Problem, corners: Corners, w: np.ndarray, e: int, values: np.ndarray, memo: np.ndarray
) -> None:
    """The values of example e's corners. `memo` saves scoring a node's class twice."""
    indptr, indices, data, transition_rows, codes, starts, _ = problem
    labels, views, _, counts = corners
    for slot in range(counts[e]):
        values[slot] = 0.0
    for i in range(starts[e], starts[e + 1]):
        for slot in range(1, counts[e]):
            memo[views[e, slot], labels[slot, i]] = np.nan
        for slot in range(1, counts[e]):
            view, k, code = views[e, slot], labels[slot, i], codes[i]
            if k != code:
                if np.isnan(memo[view, k]):
                    row, total = view * len(codes) + i, 1.0
                    for p in range(indptr[row], indptr[row + 1]):
                        total += data[p] * (w[indices[p], k] - w[indices[p], code])
                    memo[view, k] = total
                values[slot] += memo[view, k]
            if i > starts[e]:
                top = transition_rows[view]
                values[slot] += w[top + labels[slot, i - 1], k] - w[top + codes[i - 1], code]


@compiled
def _difference(
    problem: Problem,
    labels: np.ndarray,
    e: int,
    view: int,
    plus: int,
    minus: int,
    places: np.ndarray,
    amounts: np.ndarray,
    n: int,
) -> int:
    """Append one view's f(slot plus) - f(slot minus) to n entries of the flattened table."""
    indptr, indices, data, transition_rows, codes, starts, n_classes = problem
    top = transition_rows[view]
    for i in range(starts[e], starts[e + 1]):
        up, down = labels[plus, i], labels[minus, i]
        if up != down:
            row = view * len(codes) + i
            for p in range(indptr[row], indptr[row + 1]):
                places[n], amounts[n] = indices[p] * n_classes + up, data[p]
                places[n + 1], amounts[n + 1] = indices[p] * n_classes + down, -data[p]
                n += 2
        if i > starts[e] and (up != down or labels[plus, i - 1] != labels[minus, i - 1]):
            places[n], amounts[n] = (top + labels[plus, i - 1]) * n_classes + up, 1.0
            places[n + 1], amounts[n + 1] = (top + labels[minus, i - 1]) * n_classes + down, -1.0
            n += 2
    return n


@compiled
def expectations(
    problem: Problem, corners: Corners, places: np.ndarray, amounts: np.ndarray, total: np.ndarray
) -> float:
    """Add the expected f(truth) - f(corner) to the flat `total`; return the expected errors."""
    labels, views, masses, counts = corners
    errors = 0.0
    zero: Any = np.int64(0)
    for e in range(len(counts)):
        for slot in range(1, counts[e]):
            n = _difference(problem, labels, e, views[e, slot], zero, slot, places, amounts, zero)
            for q in range(n):
                total[places[q]] += masses[e, slot] * amounts[q]
            for i in range(problem.starts[e], problem.starts[e + 1]):
                errors += masses[e, slot] * (labels[slot, i] != labels[0, i])
    return errors


@compiled
def sweep(
    problem: Problem,
    corners: Corners,
    w: np.ndarray,
    rates: np.ndarray,
    order: np.ndarray,
    explore: bool,
    places: np.ndarray,
    amounts: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """For each example in `order`, move mass from its worst corner to its best, by line search.

    `rates` is c times the variances, flattened, and `scratch` is as many zeros. Only if `explore`
    are new corners sought.
    """
    labels, views, masses, counts = corners
    flat, path = w.reshape(-1), np.empty_like(problem.codes)
    values, memo = np.empty(len(labels)), np.empty((len(problem.transition_rows), w.shape[1]))
    zero: Any = np.int64(0)  # a literal zero would compile `_difference` again
    for e in order:
        if explore:
            _renew(problem, corners, w, e, path)
        if counts[e] == 1:
            continue
        _values(problem, corners, w, e, values, memo)
        best, away = zero, -1
        for slot in range(counts[e]):
            if values[slot] > values[best]:
                best = slot
            if masses[e, slot] > 0 and (away < 0 or values[slot] < values[away]):
                away = slot
        slope = values[best] - values[away]
        if not slope > 0:
            continue
        view, other = views[e, best], views[e, away]
        if view == other:
            n = _difference(problem, labels, e, view, away, best, places, amounts, zero)
        else:
            n = _difference(problem, labels, e, view, zero, best, places, amounts, zero)
            n = _difference(problem, labels, e, other, away, zero, places, amounts, n)
        for q in range(n):
            scratch[places[q]] += amounts[q]
        curvature = 0.0
        for q in range(n):
            place = places[q]
            amounts[q] = scratch[place] * rates[place]
            curvature += scratch[place] * amounts[q]
            scratch[place] = 0.0
        step = masses[e, away] if slope >= curvature * masses[e, away] else slope / curvature
        masses[e, away] -= step
        masses[e, best] += step
        for q in range(n):
            flat[places[q]] += step * amounts[q]
