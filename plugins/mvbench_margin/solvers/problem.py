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
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Demand(NamedTuple):
    """A row's margin in `view`, less its margin in `rival` if given, should reach `at_least`."""

    view: int
    at_least: float
    rival: int | None = None


@dataclass(frozen=True)
class Penalty:
    """What a row pays for its worst shortfall among `demands`."""

    weight: float
    demands: Sequence[Demand]
    entropic: bool = False


class Loss(NamedTuple):
    """A row's penalties as flat arrays, for compiled code.

    Penalty p owns the dual variables start[p] <= j < start[p + 1], and the first is its slack.
    Index `n_views` stands for the ground, a view whose score and bias are always zero. It is the
    rival of a demand that has none, and both the view and the rival of a slack.
    """

    n_views: int
    start: np.ndarray
    weight: np.ndarray
    own: np.ndarray  # the view of each demand (numba reserves the name `view`)
    rival: np.ndarray
    at_least: np.ndarray
    barrier: np.ndarray  # the factor of log(a_j) in the dual: 1 for an entropic slack, else 0

    @classmethod
    def of(cls, penalties: Sequence[Penalty], n_views: int) -> "Loss":
        """Lay out `penalties`, leaving out those of weight zero."""
        kept = [penalty for penalty in penalties if penalty.weight > 0]
        slack = Demand(n_views, 0.0)
        demands = [demand for penalty in kept for demand in (slack, *penalty.demands)]
        start = np.cumsum([0, *(1 + len(penalty.demands) for penalty in kept)])
        barrier = np.zeros(len(demands))
        barrier[start[:-1]] = [penalty.entropic for penalty in kept]
        return cls(
            n_views,
            start,
            weight=np.array([penalty.weight for penalty in kept], dtype=float),
            own=np.array([demand.view for demand in demands]),
            rival=np.array([n_views if d.rival is None else d.rival for d in demands]),
            at_least=np.array([demand.at_least for demand in demands], dtype=float),
            barrier=barrier,
        )

    def origin(self, n_rows: int) -> np.ndarray:
        """The dual point of the empty model, with all weight on the slacks."""
        multipliers = np.zeros((len(self.own), n_rows))
        multipliers[self.start[:-1]] = self.weight[:, None]
        return multipliers

    def carry_over(self, other: "Loss", multipliers: np.ndarray) -> np.ndarray:
        """A dual point of a loss that this one `admits`, with the added weight on its slacks."""
        carried = multipliers.copy()
        carried[self.start[:-1]] += (self.weight - other.weight)[:, None]
        return carried

    def key(self) -> tuple[tuple[float, ...], ...]:
        """Equal for equal losses. Among those of one form, it sorts the lighter weights first."""
        form = (self.start, self.own, self.rival, self.barrier, self.at_least)
        return tuple(tuple(array.tolist()) for array in (*form, self.weight))

    def admits(self, other: "Loss") -> bool:
        """Whether the multipliers that are feasible for `other` are so for this loss too."""
        return bool(
            len(self.weight) == len(other.weight)
            and (self.weight >= other.weight).all()
            and self.key()[:-1] == other.key()[:-1]
        )


class Candidate(NamedTuple):
    """A solver's answer, before it is certified."""

    multipliers: np.ndarray  # (variables, rows)
    bias: np.ndarray  # (views + 1,), ending with the ground's zero
    complaint: str = ""  # what a back end said, if it did not report success


@dataclass(frozen=True)
class Solution:
    """The model f_v(x) = sum_t coefficients[v, t] k_v(x_t, x) + bias[v], and its certificate."""

    coefficients: np.ndarray
    bias: np.ndarray
    multipliers: np.ndarray
    dual_objective: float
    duality_gap: float  # (primal - dual) / max(1, |primal|)
    complaint: str = ""
