"""`kernel-stack`: a stack of ridge regressions and naive Bayes, on their left-out scores."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from scipy import special

from mvbench import Matrix, Views
from mvbench.learning import (
    Abilities,
    ClassWeight,
    MultiViewClassifier,
    Training,
    duplicate_groups,
    scaler_for,
    squared_norms,
)
from mvbench.parameters import Count, Positive, Seed, one_of
from mvbench_baselines.stack.bayes import fit_bayes
from mvbench_baselines.stack.distances import filled_share
from mvbench_baselines.stack.left_out import Targets
from mvbench_baselines.stack.members import Members
from mvbench_baselines.stack.softmax_weights import softmax_weights

_SCALES = one_of("auto", "none", "columns", "rows", "views", "standard", "range")
# A view with at most this share of non-zero entries is taken for words. Standardising would inflate
# its rare ones.
_WORDS_FILLED = 0.1
_FEW_DISTINCT_ROWS = 16


@dataclass(kw_only=True, repr=False, eq=False)
class KernelStack(MultiViewClassifier):
    """Kernel and linear models of each view and of all views, stacked. It needs no tuning.

    The members are kernel ridge regressions of the centred one-hot labels, linear ones for dense
    views, naive Bayes for sparse views, and the log of the classes' frequencies. One fit of member
    j gives F_jt, its scores of row t had it not seen the row's group. The stack's weights solve

        min  -sum_t log softmax(sum_j u_j F_jt)[y_t] + |u|^2 / 100,    u >= 0.01

    and that softmax gives the probabilities. Without groups, a row is left out with its copies.
    A member learns from the rows that have all its views. For a row that lacks views, the weights
    are fitted again among the members that remain.

    Parameters
    ----------
    scale : `auto` gives rows of length 1 to a view in which 90% of the entries are zero, and treats
        any other as `columns` does. The other values are as in `svm`.
    memory : the gigabytes that the matrices of rows by rows may take. Beyond that, the kernel
        members use landmarks, with a warning.
    landmarks : how many training rows, drawn at random, then span each kernel member.
    class_weight : as in `svm`.
    random_state : the seed of the landmarks. Nothing else is random.

    Attributes
    ----------
    diagnostics_ : `view_shares`, which sum to 1 unless no view varies. In a stack of the
        single-view members alone, each view adds a term to the left-out scores, and its share is
        in proportion to that term's variance. So a view gets little if it adds nothing to
        the others, or helps only in a joint member. `landmarks` is their number, or 0 for none.

    References
    ----------
    Wolpert (1992). Stacked generalization. Neural Networks.
    Breiman (1996). Stacked regressions. Machine Learning.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [0.0], [1.0]]])
    >>> model = KernelStack().fit(X, ["no", "no", "yes", "yes"])
    >>> model.predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    >>> model.diagnostics_["view_shares"].round(1).tolist()
    [1.0, 0.0]
    """

    abilities = Abilities(sparse=True, missing_views=True, weights=True, groups=True)

    # Not the base's `Scale`, which treats all views alike.
    scale: Annotated[str, _SCALES] = "auto"
    memory: Positive = 1.5
    landmarks: Count = 4000
    class_weight: ClassWeight = None
    random_state: Seed = None

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        rows, landmarks = len(X), self._landmarks(X)
        # A sparse matrix's size counts its stored entries.
        dense = sum(A.shape[1] for A in X.arrays if 2 * A.size > rows * A.shape[1])
        if landmarks is None:
            kernels, rank = _exact_bytes(X), min(rows, dense)
        else:
            kernels, rank = (8.0 * rows + 16.0 * landmarks) * landmarks, min(landmarks, dense)
        linear = 8.0 * (rows * dense + 2 * rows * rank + 3 * rank**2)
        return max(kernels, linear) + 24.0 * rows * dense

    def _landmarks(self, X: Views) -> int | None:
        return None if _exact_bytes(X) <= 1e9 * self.memory else min(self.landmarks, len(X))

    def _fit(self, training: Training) -> None:
        self.scalers_ = [self._scaler(training, view) for view in range(training.views.n_views)]
        views = self._scaled(training.views)
        landmarks = self._landmarks(views)
        if landmarks is not None:
            warnings.warn(
                f"kernel-stack uses {landmarks:,} landmarks, which can cost accuracy: an exact fit "
                f"to {len(views):,} rows needs {_exact_bytes(views) / 1e9:.2g} GB, and memory is "
                f"{self.memory:g}. Raise memory or landmarks if you can.",
                stacklevel=2,
            )
        classes = Targets(training.one_hot, training.weights_or_ones, _left_out_together(training))
        frequencies = np.average(classes.values, axis=0, weights=classes.weights)
        self.members_ = Members(
            views,
            replace(classes, values=classes.values - frequencies),
            landmarks=landmarks,
            rng=np.random.default_rng(self.random_state),
            fit_words=lambda A, rows: fit_bayes(A, classes[rows]),
        )
        self.log_prior_ = np.log(frequencies) - np.log(frequencies).mean()
        self.codes_, self.row_weights_ = training.codes, classes.weights
        self.present_ = views.present.copy()
        self.weights_by_pattern_: dict[bytes, np.ndarray] = {}
        self._pattern_weights(np.ones(views.n_views, bool))
        self.diagnostics_ = {"view_shares": self._view_shares(), "landmarks": landmarks or 0}

    def _scaler(self, training: Training, view: int) -> Callable[[Matrix], Matrix]:
        views, scale = training.views, self.scale
        if scale == "auto":
            weights = training.weights_or_ones[views.present[:, view]]
            is_words = filled_share(views.present_rows(view), weights) <= _WORDS_FILLED
            scale = "rows" if is_words else "columns"
        return scaler_for(scale, views, view, training.weights, centre=True)

    def _scaled(self, X: Views) -> Views:
        return X.replace(arrays=[f(A) for f, A in zip(self.scalers_, X.arrays, strict=True)])

    def _pattern_weights(self, pattern: np.ndarray) -> np.ndarray:
        """The weights for rows that have these views, fitted when they are first needed."""
        key = pattern.tobytes()
        if key not in self.weights_by_pattern_:
            usable = self.members_.reads[:, ~pattern].sum(axis=1) == 0
            rows = self.present_[:, pattern].sum(axis=1) > 0
            self.weights_by_pattern_[key] = self._weights(usable, rows)
        return self.weights_by_pattern_[key]

    def _weights(self, members: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """From the chosen training rows, the chosen members' weights and lastly the prior's."""
        scores = self.members_.left_out[np.ix_(members, rows)]
        prior = np.broadcast_to(self.log_prior_, (1, *scores.shape[1:]))
        weights = np.zeros(len(members) + 1)
        weights[np.append(members, True)] = softmax_weights(
            np.concatenate([scores, prior]), self.codes_[rows], self.row_weights_[rows]
        )
        return weights

    def _view_shares(self) -> np.ndarray:
        reads, left_out = self.members_.reads, self.members_.left_out
        weights = self._weights(reads.sum(axis=1) == 1, np.ones(len(self.codes_), bool))[:-1]
        variances = np.zeros(reads.shape[1])
        for view, own in enumerate(reads.T):
            term = np.tensordot(weights[own], left_out[own], axes=1)
            term -= np.average(term, axis=0, weights=self.row_weights_)
            variances[view] = self.row_weights_ @ squared_norms(term)
        return variances / variances.sum() if variances.any() else variances

    def _scores(self, X: Views) -> np.ndarray:
        patterns, pattern_of = np.unique(X.present, axis=0, return_inverse=True)
        weights = np.zeros((len(X), len(self.members_.reads) + 1))
        for at, pattern in enumerate(patterns):
            weights[pattern_of == at] = self._pattern_weights(pattern)
        scores = np.einsum("tj,jtc->tc", weights[:, :-1], self.members_.scores(self._scaled(X)))
        return special.log_softmax(scores + weights[:, -1:] * self.log_prior_, axis=1)

    def _class_probabilities(self, X: Views) -> np.ndarray:
        return np.exp(self._scores(X))


def _exact_bytes(X: Views) -> float:
    """Each view's distances, and one kernel, in single precision."""
    return 4.0 * (X.n_views + 1) * len(X) ** 2


def _left_out_together(training: Training) -> np.ndarray:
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
    disputed = first_equal[training.codes != training.codes[first_equal]]
    return np.where(np.isin(first_equal, disputed), rows, first_equal)
