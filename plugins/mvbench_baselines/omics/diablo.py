"""DIABLO: sparse partial least squares discriminant analysis of several blocks."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import Views
from mvbench.learning import Abilities, MultiViewClassifier, Scale, Training, squared_norms
from mvbench.parameters import (
    Count,
    CountOrNone,
    Positive,
    for_each_view,
    integer,
    number,
    one_of,
    per_view,
)
from mvbench_baselines.omics.deflation import Deflated, leading_direction
from mvbench_baselines.omics.outputs import feature_diagnostics

_SPENT = 1e-9  # of a block's first norm. Less is round-off
_CASTING_VOTE = 1e-6


def sparsified(a: np.ndarray, keep: int | None) -> np.ndarray:
    """Length 1, after shrinking the `keep` largest magnitudes by the largest of the others."""
    if keep and keep < len(a):
        order = np.argsort(-np.abs(a), kind="stable")
        kept, shrunk = order[:keep], np.zeros(len(a))
        shrunk[kept] = a[kept] - np.sign(a[kept]) * abs(a[order[keep]])
        if np.abs(shrunk).max() <= _SPENT * np.abs(a).max():  # The largest are tied.
            shrunk[kept] = a[kept]
        a = shrunk
    return a / (np.linalg.norm(a) or 1)


def component(
    blocks: list[Deflated | np.ndarray],
    start: list[np.ndarray],
    design: np.ndarray,
    keep: list[int | None],
    tol: float,
    cycles: int,
) -> list[np.ndarray]:
    """Each block's loadings a_v."""
    a = list(start)
    t = np.array([X @ each for X, each in zip(blocks, a, strict=True)])
    for _ in range(cycles):
        before = list(a)
        for v, X in enumerate(blocks):
            a[v] = sparsified(X.T @ (design[v] @ t), keep[v])
            t[v] = X @ a[v]
        if max(np.square(new - old).sum() for new, old in zip(a, before, strict=True)) < tol:
            break
    return a


@dataclass(kw_only=True, repr=False, eq=False)
class DIABLO(MultiViewClassifier):
    """DIABLO: sparse components of each view that covary with the labels and with each other.

        max  sum_vw design_vw cov(X_v a_v, X_w a_w),    |a_v| = 1,    `keep` entries of a_v not 0

    The standardised one-hot labels Y are one more block. The design is 1 between a view and the
    labels, and `agreement` between views. After each component t_v = X_v a_v, a view is deflated by
    its own t_v, and Y by the mean of its regressions on them. View v then predicts Y by least
    squares on its components, and weighs as much as they correlate, on average, with those of Y.

    The defaults of `components`, `agreement` and `fusion` are ours: mixOmics has 2, 1 and `vote`.
    An absent view is at its mean in training, and has no say in a prediction.

    Parameters
    ----------
    components : how many. Null gives one fewer than the classes, and at least 2. A view has at
        most as many as its rank.
    agreement : the design between views.
    keep : the features that a component keeps, or null for all; or a list with one per view.
    fusion : the weighted `mean` of the views' predictions, or their weighted `vote`. It may be
        changed after fitting.
    tol, max_cycles : a component is done when no |change of a_v|^2 exceeds `tol`, or after this
        many cycles over the blocks.
    scale : as in `svm`. Views are always centred.

    Attributes
    ----------
    loadings_ : for each view, the a_v as columns.
    diagnostics_ : `view_weights`, `features_per_view`, and as `chosen_features` the kept features'
        coefficients in the weighted mean, by class: the 10,000 largest at most.

    References
    ----------
    Singh et al. (2019). DIABLO: an integrative approach for identifying key molecular drivers from
    multi-omics assays. Bioinformatics.

    Examples
    --------
    >>> X = [[[-2.0, 1], [-1.0, 0], [1.0, 0], [2.0, 1]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> DIABLO(components=1, keep=1).fit(X, [0, 0, 1, 1]).loadings_[0].round(2).tolist()[1]
    [0.0]
    """

    abilities = Abilities(sparse=True, missing_views=True)
    _by_appearance = True

    scale: Scale = "standard"
    components: CountOrNone = None
    agreement: Annotated[float, number(at_least=0, at_most=1)] = 0.1
    keep: Annotated[Any, per_view(integer(at_least=1) | one_of(None))] = None
    fusion: Annotated[str, one_of("mean", "vote")] = "mean"
    tol: Positive = 1e-6
    max_cycles: Count = 100

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        for_each_view("keep", self.keep, X.n_views)

    def _fit(self, training: Training) -> None:
        views, Y = training.views, training.one_hot
        present = map(views.present_rows, range(views.n_views))
        self.means_ = [np.asarray(rows.mean(axis=0)).ravel() for rows in present]
        self.priors_, spread = Y.mean(axis=0), Y.std(axis=0, ddof=1)
        X, Y = self._centred(views), (Y - self.priors_) / spread
        self.loadings_, T, correlations = self._components(X, Y)
        self.weights_ = [
            A @ np.linalg.pinv(t.T @ (x @ A)) @ (t.T @ Y) * spread
            for x, A, t in zip(X, self.loadings_, T, strict=True)
        ]
        self.view_weights_ = np.array([np.mean(each or 0.0) for each in correlations])
        chosen = feature_diagnostics(views, self._coefficients(), self.classes_)
        self.diagnostics_ = {"view_weights": self.view_weights_} | chosen

    def _coefficients(self) -> np.ndarray:
        """The slopes of `decision_function` under `mean` fusion, for a row with all its views.

        Loadings would not do for a report: their signs are arbitrary, and change between splits.
        """
        say = self.view_weights_ + np.finfo(float).eps
        weighted = [share * W for share, W in zip(say / say.sum(), self.weights_, strict=True)]
        by_class = np.vstack(weighted).T[np.argsort(self.order_)]
        return by_class[1:] - by_class[:1] if len(by_class) == 2 else by_class

    def _components(
        self, X: list[Deflated], Y: np.ndarray
    ) -> tuple[list[np.ndarray], list[np.ndarray], list[list[float]]]:
        """For each view: A_v, T_v, and each component's correlation with that of the labels."""
        keep, X = for_each_view("keep", self.keep, len(X)), list(X)
        floors = [_SPENT * np.sqrt(squared_norms(rows).sum()) for rows in (*(x.rows for x in X), Y)]
        A, T = [np.zeros((x.shape[1], 0)) for x in X], [np.zeros((len(Y), 0)) for _ in X]
        correlations: list[list[float]] = [[] for _ in X]
        for _ in range(self.components or max(2, Y.shape[1] - 1)):
            leading = list(map(leading_direction, X))
            left = [v for v, x in enumerate(X) if np.linalg.norm(x @ leading[v]) > floors[v]]
            design = np.full((len(left) + 1,) * 2, float(self.agreement))
            design[-1] = design[:, -1] = 1
            np.fill_diagonal(design, 0)
            *loadings, of_labels = component(
                blocks=[*(X[v] for v in left), Y],
                start=[*(leading[v] for v in left), leading_direction(Y)],
                design=design,
                keep=[*(keep[v] for v in left), None],
                tol=self.tol,
                cycles=self.max_cycles,
            )
            u, explained = Y @ of_labels, []
            for v, a in zip(left, loadings, strict=True):
                if (size := np.linalg.norm(t := X[v] @ a)) > floors[v]:
                    A[v], T[v] = np.c_[A[v], a], np.c_[T[v], t]
                    correlations[v].append(abs(t @ u) / (size * np.linalg.norm(u) or 1))
                    X[v] = X[v].less(t, X[v].T @ t / size**2)
                    explained.append(np.outer(t, t @ Y / size**2))
            if not explained or np.linalg.norm(Y := Y - np.mean(explained, axis=0)) <= floors[-1]:
                break
        return A, T, correlations

    def _centred(self, X: Views) -> list[Deflated]:
        parts = zip(X.blanked().arrays, self.means_, X.present.T, strict=True)
        return [Deflated(A, 1.0 * there[:, None], mean[:, None]) for A, mean, there in parts]

    def _scores(self, X: Views) -> np.ndarray:
        pairs = zip(self._centred(X), self.weights_, strict=True)
        predictions = np.array([A @ W + self.priors_ for A, W in pairs])
        if self.fusion == "vote":  # The mean settles ties.
            votes = predictions == predictions.max(axis=2, keepdims=True)
            predictions = votes + _CASTING_VOTE * predictions
        say = X.present * (self.view_weights_ + np.finfo(float).eps)
        return np.einsum("tv,vtk->tk", say / say.sum(axis=1, keepdims=True), predictions)
