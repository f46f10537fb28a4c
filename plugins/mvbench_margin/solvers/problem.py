"""The one problem that every solver solves.

With labels y_t = ±1 and margins m_vt = y_t (w_v . phi_v(x_t) + b_v), the primal is

    min  1/2 sum_v |w_v|^2 + sum_t sum_penalties h(z_t)

where z_t >= 0 is the most by which row t falls short of any of the penalty's demands
`m_view - m_rival >= at_least`, and

    h(z) = weight z                                    for a hinge,
    h(z) = u - 1 - log u,  u = max(1, weight z)        for an entropic penalty.

The dual has one multiplier a >= 0 for each demand and row, and one slack for each penalty and row.
A penalty's multipliers and slack add up to its weight:

    max  sum at_least a + sum_entropic log(slack / weight) - 1/2 sum_v g_v' K_v g_v
    g_vt = y_t (sum of the a whose view is v - sum of the a whose rival is v),   sum_t g_vt = 0

Without biases, b_v = 0 and the constraints sum_t g_vt = 0 go.

A row's weight r_t multiplies its h. In the dual it multiplies `weight` and the logarithm, and
divides `each` and `shared`. A demand on a view that the row lacks is waived: its `at_least` is so
low that it is always met, and so its multiplier is zero.

A quadratic penalty has no bound on its multipliers. It charges for all its shortfalls s_j, less a
relief r that they share, and takes a quadratic term from each row of the dual:

    min_r  r^2 / (2 shared) + sum_j (s_j - r)+^2 / (2 each)      in the primal,
    - each / 2 sum_j a_j^2 - shared / 2 (sum_j a_j)^2            in the dual.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

WAIVED = -1e30  # finite, so that a multiplier of zero cancels it


class Demand(NamedTuple):
    """A row's margin in `view`, less its margin in `rival` if given, should reach `at_least`.

    With no `view`, it bounds the rival's margin from above: -m_rival >= at_least.
    """

    view: int | None
    at_least: float
    rival: int | None = None


@dataclass(frozen=True)
class Penalty:
    """What a row pays for its worst shortfall among `demands`."""

    weight: float
    demands: Sequence[Demand]
    entropic: bool = False
    each: float = 0.0  # above zero for a quadratic penalty, whose `weight` must be out of reach
    shared: float = 0.0


class Loss(NamedTuple):
    """The rows' penalties as flat arrays, for compiled code.

    Penalty p owns the dual variables start[p] <= j < start[p + 1], and the first is its slack.
    Index `n_views` stands for the ground, a view whose score and bias are always zero. It is the
    view or rival of a demand that has none, and both the view and the rival of a slack.
    `weight`, `barrier`, `softness` and `rest` are those of a row whose `row_weight` is 1.
    """

    n_views: int
    start: np.ndarray
    weight: np.ndarray
    own: np.ndarray  # the view of each demand (numba reserves the name `view`)
    rival: np.ndarray
    at_least: np.ndarray  # (variables, rows)
    barrier: np.ndarray  # the factor of log(a_j) in the dual: 1 for an entropic slack, else 0
    softness: np.ndarray  # the factor of -(a_j - rest_j)^2 / 2 in the dual: `each`, or `shared`
    rest: np.ndarray  # a_j in the empty model: the weight for a slack, else 0
    biased: bool
    row_weight: np.ndarray

    @classmethod
    def of(cls, penalties: Sequence[Penalty], n_views: int, *, biased: bool = True) -> "Loss":
        """Lay out `penalties` for one row, leaving out those of weight zero."""
        kept = [penalty for penalty in penalties if penalty.weight > 0]
        slack = Demand(None, 0.0)
        demands = [demand for penalty in kept for demand in (slack, *penalty.demands)]
        start = np.cumsum([0, *(1 + len(penalty.demands) for penalty in kept)])
        barrier = np.zeros(len(demands))
        barrier[start[:-1]] = [penalty.entropic for penalty in kept]
        softness = [q for p in kept for q in (p.shared, *[p.each] * len(p.demands))]
        rest = np.zeros(len(demands))
        rest[start[:-1]] = [penalty.weight for penalty in kept]
        return cls(
            n_views,
            start,
            weight=np.array([penalty.weight for penalty in kept], dtype=float),
            own=np.array([n_views if d.view is None else d.view for d in demands]),
            rival=np.array([n_views if d.rival is None else d.rival for d in demands]),
            at_least=np.array([[demand.at_least] for demand in demands], dtype=float),
            barrier=barrier,
            softness=np.array(softness, dtype=float),
            rest=rest,
            biased=biased,
            row_weight=np.ones(1),
        )

    def for_rows(self, weights: np.ndarray, present: np.ndarray | None = None) -> "Loss":
        """This one row's loss for rows with these weights, and this mask of (rows, views)."""
        at_least = np.repeat(self.at_least, len(weights), axis=1)
        if present is not None:
            has = np.vstack([present.T, np.full(len(weights), True)])
            at_least[~(has[self.own] & has[self.rival])] = WAIVED
        return self._replace(at_least=at_least, row_weight=np.array(weights, dtype=float))

    def among(self, rows: np.ndarray) -> "Loss":
        """The loss of some of the rows."""
        at_least = self.at_least.take(rows, axis=1)
        return self._replace(at_least=at_least, row_weight=self.row_weight[rows])

    def waived(self) -> np.ndarray:
        """A mask of the variables that must be zero."""
        return self.at_least == WAIVED

    def origin(self) -> np.ndarray:
        """The dual point of the empty model, with all weight on the slacks."""
        return np.outer(self.rest, self.row_weight)

    def carry_over(self, other: "Loss", solution: "Solution") -> "Solution":
        """A solution of a loss that this one `admits`, with the added weight on its slacks."""
        carried = solution.multipliers.copy()
        carried[self.start[:-1]] += np.outer(self.weight - other.weight, self.row_weight)
        return replace(solution, multipliers=carried)

    def heaviest(self) -> float:
        """About the most that a shortfall of 1 can cost."""
        each = self.softness[self.start[1:] - 1]
        costs = [1 / q if q else weight for weight, q in zip(self.weight, each, strict=True)]
        return float(max(costs) * self.row_weight.mean())

    def is_capped(self) -> bool:
        """Whether a demand bounds a margin from above, which makes every row a support vector."""
        return bool(((self.own == self.n_views) & (self.rival != self.n_views)).any())

    def key(self) -> tuple[tuple[float, ...], ...]:
        """Equal for equal losses of the same rows. Within one form, lighter weights sort first."""
        at_least = self.at_least.max(axis=1)
        form = (self.start, self.own, self.rival, self.barrier, at_least, [self.biased])
        return tuple(tuple(np.ravel(part).tolist()) for part in (*form, self.weight, self.softness))

    def admits(self, other: "Loss") -> bool:
        """Whether the multipliers that are feasible for `other` are so for this loss too."""
        return bool(
            len(self.weight) == len(other.weight)
            and (self.weight >= other.weight).all()
            and self.key()[:-2] == other.key()[:-2]
        )


class Candidate(NamedTuple):
    """A solver's answer, before it is certified."""

    multipliers: np.ndarray  # (variables, rows)
    bias: np.ndarray  # (views + 1,), ending with the ground's zero
    complaint: str = ""  # what a back end said, if it did not report success
    coefficients: np.ndarray | None = None  # the model's, if they are not the multipliers' g
    scores: np.ndarray | None = None  # what the model should give on average, in place of `bias`


@dataclass(frozen=True)
class Solution:
    """The model f_v(x) = sum_t coefficients[v, t] k_v(x_t, x) + bias[v], and its certificate."""

    coefficients: np.ndarray
    bias: np.ndarray
    multipliers: np.ndarray
    dual_objective: float
    duality_gap: float  # (primal - dual) / max(1, |primal|)
    scores: np.ndarray  # f_v at the training rows
    complaint: str = ""
    is_constant: bool = False  # converged, to scores that cannot be told from those of w = 0


def closest(*solutions: Solution) -> Solution:
    """The first of the solutions with the least duality gap."""
    return min(solutions, key=lambda solution: solution.duality_gap)
