"""A classifier for each view: pick one of them, or combine them all."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mvbench import InputError, Matrix, Unsuitable, Views
from mvbench.learning import Abilities, Training
from mvbench.parameters import TEXT, integer, one_of
from mvbench_baselines.supervised.logistic import LogisticProblem
from mvbench_baselines.supervised.members import Composite, Member

_STACKER_C = 10.0
# Less than one vote, so that the mean probability decides ties and nothing else.
_CASTING_VOTE = 0.5


def view_position(X: Views, view: int | str) -> int:
    """Where the view with this position or name is. Data without it is unsuitable."""
    try:
        return X.position(view)
    except InputError as error:
        raise Unsuitable(str(error)) from None


@dataclass(kw_only=True, repr=False, eq=False)
class BestView(Composite):
    """A classifier on the single view that tuning picks.

    Each view gets its own classifier, by default the logistic regression

        min  1/2 |W_v|^2 - c sum_t log softmax(W_v'x_vt + b_v)[y_t]

    Parameters
    ----------
    view : the position or name of the view that predicts. It may be changed after fitting.
    estimator : an import path, `{use: PATH, params: {...}}` or an estimator, to use instead of
        logistic regression. Tune its parameters as `estimator__name`.
    c : the weight of the logistic loss. It has no effect on an `estimator`.
    scale : how each view is rescaled first, as by `columns`, `rows` or `views`.
    class_weight : as in `svm`. An `estimator` must then take `sample_weight`.
    random_state : the seed of an `estimator` that has none.

    Examples
    --------
    >>> X = Views([[[0.0], [0.0], [0.0], [0.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> BestView(view=1).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(sparse=True, weights=True, groups=True)

    view: Annotated[int | str, integer() | TEXT] = 0

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        view_position(X, self.view)

    def _fit(self, training: Training) -> None:
        self.members_ = self._members(training, "all rows")

    def _sole_member(self, X: Views) -> tuple[Member, Matrix]:
        at = view_position(X.replace(names=self.layout_.names), self.view)
        return self.members_[at], X.arrays[at]


@dataclass(kw_only=True, repr=False, eq=False)
class LateFusion(Composite):
    """A classifier for each view, combined by vote, by mean or by stacking.

    Each view's classifier, by default logistic regression, gives class probabilities p_v(x).

        mean:      the class with the highest sum_v p_v(x)
        vote:      the class that most views rank first; the mean settles ties
        stacking:  a logistic regression (c = 10) on p_1(x), ..., p_V(x), fitted to what the views
                   say of rows that they were not trained on

    A view's classifier learns from the rows that have the view. Where it is absent it has no vote,
    and its p_v is the mean of the others'.

    Parameters
    ----------
    fusion : `mean`, `vote` or `stacking`.
    folds : the folds of stacking. The rows of a group share one, or without groups duplicate rows
        do. A class's only row stays in the training part of each.
    estimator, c, scale, class_weight, random_state : each view's classifier, as in `best-view`.

    References
    ----------
    Kittler, Hatef, Duin & Matas (1998). On combining classifiers. IEEE TPAMI.
    Wolpert (1992). Stacked generalization. Neural Networks.

    Examples
    --------
    >>> X = Views([[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> LateFusion(fusion="stacking").fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    abilities = Abilities(min_views=2, sparse=True, missing_views=True, weights=True, groups=True)

    fusion: Annotated[str, one_of("mean", "vote", "stacking")] = "mean"
    folds: Annotated[int, integer(at_least=2)] = 3

    @property
    def gives_probabilities(self) -> bool:
        """Stacking fits its own, whatever the views give."""
        return self.fusion == "stacking" or super().gives_probabilities

    def _fit(self, training: Training) -> None:
        self.members_ = self._members(training, "all rows")
        if self.fusion == "stacking":
            opinions = np.hstack(list(self._out_of_fold(training)))
            self.stacker_ = LogisticProblem(opinions, training.codes, training.weights).solve(
                _STACKER_C
            )

    def _out_of_fold(self, training: Training) -> np.ndarray:
        views, fold_of = training.views, training.folds(self.folds)
        opinions = _opinions(self.members_, views)
        for fold in np.unique(fold_of[fold_of >= 0]):
            held = fold_of == fold
            members = self._members(training, f"fold {fold} of {self.folds}", ~held)
            opinions[:, held] = _opinions(members, views[held])
        return opinions

    def _scores(self, X: Views) -> np.ndarray:
        opinions = _opinions(self.members_, X)
        if self.fusion == "stacking":
            return self.stacker_.probabilities(np.hstack(list(opinions)))
        mean = opinions.mean(axis=0)
        if self.fusion == "mean":
            return mean
        # A view that cannot choose, such as an empty one, splits its vote.
        firsts = opinions >= opinions.max(axis=2, keepdims=True) - 1e-9
        there = X.present.T[:, :, None]
        votes = (there * firsts / firsts.sum(axis=2, keepdims=True)).sum(axis=0)
        return (votes + _CASTING_VOTE * mean) / (there.sum(axis=0) + _CASTING_VOTE)


def _opinions(members: list[Member], X: Views) -> np.ndarray:
    """Probabilities of shape (views, rows, classes)."""
    pairs = zip(members, X.arrays, strict=True)
    found = np.array([member.probabilities(A) for member, A in pairs])
    there = X.present.T[:, :, None]
    return np.where(there, found, found.mean(axis=0, where=there))
