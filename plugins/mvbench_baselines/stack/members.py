"""The members of a stack: which there are, what each learns from, and what each says of a row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from mvbench import Matrix, Views
from mvbench_baselines.stack.distances import Space, squared_distances
from mvbench_baselines.stack.kernel_ridge import ExactRidge, bands
from mvbench_baselines.stack.kernels import MemberKernel, member_kernels
from mvbench_baselines.stack.landmarks import LandmarkRidge
from mvbench_baselines.stack.left_out import Targets
from mvbench_baselines.stack.linear import LinearFit, fit_linear

_BAND = 64


@dataclass(frozen=True, eq=False)
class KernelMember:
    """Its `coefficients` are for the stack's support rows."""

    kernel: MemberKernel
    coefficients: np.ndarray


@dataclass(frozen=True, eq=False)
class LinearMember:
    """A linear function of some views side by side."""

    views: list[int]
    slopes: np.ndarray
    bias: np.ndarray

    def __call__(self, points: Mapping[int, Matrix]) -> np.ndarray:
        return _side_by_side(points, self.views) @ self.slopes + self.bias


class Members:
    """Ridge regressions of centred targets on each view, and on the views together.

    A member learns from the rows that have all its views, and gives zero for any other row. A view
    whose training rows are all the same is in no member.

    Parameters
    ----------
    landmarks : how many rows span each kernel member, or None for all of them.
    fit_words : fits a further member to the given rows of each sparse view without negative values.

    Attributes
    ----------
    reads : a mask of shape (members, views).
    left_out : shape (members, rows, columns): each row's scores from a fit without its group.
    """

    def __init__(
        self,
        views: Views,
        targets: Targets,
        *,
        landmarks: int | None,
        rng: np.random.Generator,
        fit_words: Callable[[Matrix, np.ndarray], LinearFit] | None = None,
    ) -> None:
        spaces = [
            Space.of(views.present_rows(view), targets.weights[there])
            for view, there in enumerate(views.present.T)
        ]
        self._spaces = {view: space for view, space in enumerate(spaces) if space.factor}
        self._columns = targets.values.shape[1]
        points = self._points(views)
        scored = self._fit_kernels(points, views.present, targets, landmarks, rng)
        self._linear: list[LinearMember] = []
        for chosen in self._linear_views(views.widths, landmarks):
            rows = _rows_with(views.present, chosen)
            if len(rows):
                fit = fit_linear(_side_by_side(points, chosen)[rows], targets[rows])
                self._linear.append(LinearMember(chosen, fit.slopes, fit.bias))
                scored.append((chosen, fit.left_out))
        for view, space in self._spaces.items():
            rows = _rows_with(views.present, [view])
            if fit_words and space.is_sparse and points[view][rows].min() >= 0:
                fit = fit_words(points[view][rows], rows)
                self._linear.append(LinearMember([view], fit.slopes, fit.bias))
                scored.append(([view], fit.left_out))
        self.reads = np.zeros((len(scored), views.n_views), bool)
        self.left_out = np.zeros((len(scored), len(views), self._columns))
        for member, (chosen, scores) in enumerate(scored):
            self.reads[member, chosen] = True
            self.left_out[member, _rows_with(views.present, chosen)] = scores

    def scores(self, views: Views) -> np.ndarray:
        """Shape (members, rows, columns)."""
        points = self._points(views)
        scores = np.zeros((len(self.reads), len(views), self._columns))
        for band in bands(len(views), _BAND):
            distances = {v: squared_distances(A[band], self._support[v]) for v, A in points.items()}
            for at, member in enumerate(self._kernel):
                scores[at, band] = member.kernel(distances) @ member.coefficients
        for at, linear in enumerate(self._linear, start=len(self._kernel)):
            scores[at] = linear(points)
        scores[self.reads @ ~views.present.T] = 0
        return scores

    def _points(self, views: Views) -> dict[int, Matrix]:
        return {view: space(views.arrays[view]) for view, space in self._spaces.items()}

    def _fit_kernels(
        self,
        points: Mapping[int, Matrix],
        present: np.ndarray,
        targets: Targets,
        landmarks: int | None,
        rng: np.random.Generator,
    ) -> list[tuple[list[int], np.ndarray]]:
        """Fit the kernel members, and give each one's views and left-out scores."""
        solver: ExactRidge | LandmarkRidge
        if landmarks is None:
            solver = ExactRidge(points, targets)
        else:
            solver = LandmarkRidge(points, targets, landmarks, rng)
        fits, in_support = {}, np.zeros(len(present), bool)
        for kernel in member_kernels({v: space.is_sparse for v, space in self._spaces.items()}):
            rows = _rows_with(present, kernel.views)
            if len(rows):
                fits[kernel] = solver.fit(kernel, rows)
                in_support[fits[kernel].support] = True
        # The members share their support rows, so that a new row's distances are computed once.
        self._support = {view: A[in_support] for view, A in points.items()}
        self._kernel: list[KernelMember] = []
        for kernel, fit in fits.items():
            coefficients = np.zeros(targets.values.shape)
            coefficients[fit.support] = fit.coefficients
            self._kernel.append(KernelMember(kernel, coefficients[in_support]))
        return [(kernel.views, fit.left_out) for kernel, fit in fits.items()]

    def _linear_views(self, widths: list[int], landmarks: int | None) -> list[list[int]]:
        """Each dense view, and all of them. With landmarks, none with more columns than those."""
        dense = [view for view, space in self._spaces.items() if not space.is_sparse]
        choices = [[view] for view in dense]
        if len(dense) > 1:
            choices.append(dense)
        if landmarks is None:
            return choices
        return [each for each in choices if sum(widths[view] for view in each) <= landmarks]


def _rows_with(present: np.ndarray, views: list[int]) -> np.ndarray:
    return np.flatnonzero(present[:, views].all(axis=1))


def _side_by_side(points: Mapping[int, Matrix], views: list[int]) -> Matrix:
    return points[views[0]] if len(views) == 1 else np.hstack([points[view] for view in views])
