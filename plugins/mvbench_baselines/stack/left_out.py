"""What a ridge regression would say of rows that it had not seen, without fitting it again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from mvbench.learning import Training, duplicate_groups, squared_norms

_FEW_DISTINCT_ROWS = 16


@dataclass(frozen=True, eq=False)
class Targets:
    """The columns to predict, each row's weight, and the groups that are left out together."""

    values: np.ndarray
    weights: np.ndarray
    groups: np.ndarray

    @classmethod
    def of(cls, training: Training) -> "Targets":
        """A regressor's standardised target, as one column."""
        column = np.asarray(training.targets)[:, None]
        return cls(column, training.weights_or_ones, left_out_together(training))

    def __getitem__(self, rows: np.ndarray) -> "Targets":
        return Targets(self.values[rows], self.weights[rows], self.groups[rows])

    @cached_property
    def roots(self) -> np.ndarray:
        """The roots of the weights, as a column."""
        return np.sqrt(self.weights)[:, None]

    @cached_property
    def shared_groups(self) -> list[np.ndarray]:
        """The rows of each group that has more than one."""
        sizes = np.unique(self.groups, return_counts=True)[1]
        order, ends, shared = np.argsort(self.groups), np.cumsum(sizes), sizes > 1
        return [
            order[end - size : end] for end, size in zip(ends[shared], sizes[shared], strict=True)
        ]


def left_out_together(training: Training) -> np.ndarray:
    """A number for each row's group. Without groups, the copies of a row form one.

    One group for all rows, or one for each, counts as none. Equal rows are no copies if their
    labels differ, or if the data has few distinct rows. They are then equal by chance, as new rows
    will be.
    """
    rows = np.arange(len(training.codes))
    if training.groups is not None:
        distinct, groups = np.unique(training.groups, return_inverse=True)
        if 1 < len(distinct) < len(rows):
            return groups
    first_equal = duplicate_groups(training.views)
    if len(np.unique(first_equal)) < _FEW_DISTINCT_ROWS:
        return rows
    labels = training.outcomes
    disputed = first_equal[labels != labels[first_equal]]
    return np.where(np.isin(first_equal, disputed), rows, first_equal)


def scores_from_inverse(root: np.ndarray, dual: np.ndarray, targets: Targets) -> np.ndarray:
    """Y_B - (P_BB)^-1 A_B for each group B, where P = root root' and A is the `dual` solution."""
    errors = dual / squared_norms(root)[:, None]
    for rows in targets.shared_groups:
        block = root[rows].astype(float)
        errors[rows] = _solve(block @ block.T, dual[rows])
    return targets.values - errors


def scores_from_hat(root: np.ndarray, targets: Targets) -> np.ndarray:
    """Y_B - (I - H_BB)^-1 (Y - H Y)_B for each group B, where the hat matrix H = root root'.

    H is that of the rows multiplied by the roots of their weights.
    """
    Y = (targets.roots * targets.values).astype(root.dtype)
    residuals = (Y - root @ (root.T @ Y)).astype(float)
    errors = residuals / (1 - squared_norms(root))[:, None]
    for rows in targets.shared_groups:
        block, own = root[rows].astype(float), residuals[rows]
        height, width = block.shape
        if height <= width:
            errors[rows] = _solve(np.eye(height) - block @ block.T, own)
        else:  # Woodbury's identity gives a smaller system.
            errors[rows] = own + block @ _solve(np.eye(width) - block.T @ block, block.T @ own)
    return targets.values - errors / targets.roots


def _solve(definite: np.ndarray, right: np.ndarray) -> np.ndarray:
    factor = linalg.cho_factor(definite, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, right, check_finite=False)
