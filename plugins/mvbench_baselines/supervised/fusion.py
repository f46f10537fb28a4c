"""A classifier for each view: pick one of them, or combine them all."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mvbench import TEXT, InputError, Matrix, Unsuitable, Views, integer, one_of
from mvbench_baselines.supervised.base import Lesson
from mvbench_baselines.supervised.logistic import LogisticProblem
from mvbench_baselines.supervised.members import Composite, Member, SoleMember

_STACKER_C = 10.0
# Less than one vote, so that the mean probability decides ties and nothing else.
_CASTING_VOTE = 0.5


@dataclass(kw_only=True, repr=False, eq=False)
class PerView(Composite):
    """A learner with one member for each view."""

    def _members(self, lesson: Lesson, name: str, views: Views, codes: np.ndarray) -> list[Member]:
        return [
            self._member(lesson, f"{name}, view {v}", None, rows, codes)
            for v, rows in enumerate(views.arrays)
        ]

    def _learn(self, lesson: Lesson) -> None:
        views = lesson.training.views
        self.members_ = self._members(lesson, "all rows", views, lesson.training.codes)


@dataclass(kw_only=True, repr=False, eq=False)
class BestView(PerView, SoleMember):
    """A classifier on the single view that tuning picks.

    Each view gets its own classifier, by default the logistic regression

        min  1/2 |W_v|^2 - c sum_t log softmax(W_v'x_vt + b_v)[y_t]

    Parameters
    ----------
    view : the position or name of the view that predicts. It may be changed after fitting.
    estimator : an import path, `{use: PATH, params: {...}}` or an estimator, to use instead of
        logistic regression. Tune its parameters as `estimator__name`.
    c : the weight of the logistic loss. It has no effect on an `estimator`.
    scale : `none`, or rescale each view first: `rows` to length 1, `views` to a total variance
        of 1, `columns` to that with all its columns' variances equal.
    random_state : the seed of an `estimator` that has none.

    Examples
    --------
    >>> X = Views([[[0.0], [0.0], [0.0], [0.0]], [[0.0], [1.0], [4.0], [3.0]]])
    >>> BestView(view=1).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    view: Annotated[int | str, integer() | TEXT] = 0

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        self._position(X)

    def _position(self, X: Views) -> int:
        try:
            return X.position(self.view)
        except InputError as error:
            raise Unsuitable(str(error)) from None

    def _learn(self, lesson: Lesson) -> None:
        super()._learn(lesson)
        self.view_names_ = lesson.training.views.names

    def _member_and_rows(self, X: Views) -> tuple[Member, Matrix]:
        at = self._position(Views(X.arrays, self.view_names_))
        return self.members_[at], X.arrays[at]


@dataclass(kw_only=True, repr=False, eq=False)
class LateFusion(PerView):
    """A classifier for each view, combined by vote, by mean or by stacking.

    Each view's classifier, by default logistic regression, gives class probabilities p_v(x).

        mean:      the class with the highest sum_v p_v(x)
        vote:      the class that most views rank first; the mean settles ties
        stacking:  a logistic regression (c = 10) on p_1(x), ..., p_V(x), fitted to what the views
                   say of rows that they were not trained on

    Parameters
    ----------
    fusion : `mean`, `vote` or `stacking`.
    folds : the folds of stacking. A class's only row stays in the training part of each.
    estimator : an import path, `{use: PATH, params: {...}}` or an estimator, to use for each view
        instead of logistic regression. Tune its parameters as `estimator__name`.
    c : the weight of each view's logistic loss. It has no effect on an `estimator`.
    scale : `none`, or rescale each view first: `rows` to length 1, `views` to a total variance
        of 1, `columns` to that with all its columns' variances equal.
    random_state : the seed of an `estimator` that has none.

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

    fusion: Annotated[str, one_of("mean", "vote", "stacking")] = "mean"
    folds: Annotated[int, integer(at_least=2)] = 3

    @property
    def gives_probabilities(self) -> bool:
        """Stacking fits its own, whatever the views give."""
        return self.fusion == "stacking" or super().gives_probabilities

    def _learn(self, lesson: Lesson) -> None:
        super()._learn(lesson)
        if self.fusion == "stacking":
            opinions = np.hstack(list(self._out_of_fold(lesson)))
            self.stacker_ = LogisticProblem(opinions, lesson.training.codes).solve(_STACKER_C)

    def _out_of_fold(self, lesson: Lesson) -> np.ndarray:
        views, codes = lesson.training.views, lesson.training.codes
        # Dealing each class out in turn leaves some of it in the training part of every fold.
        fold_of = np.argsort(np.argsort(codes, kind="stable")) % self.folds
        fold_of[np.bincount(codes)[codes] == 1] = -1
        opinions = _opinions(self.members_, views)
        for fold in np.unique(fold_of[fold_of >= 0]):
            held = fold_of == fold
            name = f"fold {fold} of {self.folds}"
            members = self._members(lesson, name, views[~held], codes[~held])
            opinions[:, held] = _opinions(members, views[held])
        return opinions

    def _class_scores(self, X: Views) -> np.ndarray:
        opinions = _opinions(self.members_, X)
        if self.fusion == "stacking":
            return self.stacker_.probabilities(np.hstack(list(opinions)))
        mean = opinions.mean(axis=0)
        if self.fusion == "mean":
            return mean
        # A view that cannot choose, such as an empty one, splits its vote.
        firsts = opinions >= opinions.max(axis=2, keepdims=True) - 1e-9
        votes = (firsts / firsts.sum(axis=2, keepdims=True)).sum(axis=0)
        return (votes + _CASTING_VOTE * mean) / (len(opinions) + _CASTING_VOTE)


def _opinions(members: list[Member], X: Views) -> np.ndarray:
    """Probabilities of shape (views, rows, classes)."""
    pairs = zip(members, X.arrays, strict=True)
    return np.array([member.probabilities(rows) for member, rows in pairs])
