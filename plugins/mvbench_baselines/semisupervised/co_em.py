"""Co-EM: each view is refitted to the others' soft labels on all unlabelled rows."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import NonNegative, ParameterError, Training, integer
from mvbench_baselines.semisupervised.base import all_rows
from mvbench_baselines.semisupervised.teaching import (
    TeachingClassifier,
    fitted,
    fitted_softly,
    log_probabilities,
    weight_parameter,
)


@dataclass(kw_only=True, repr=False, eq=False)
class CoEM(TeachingClassifier):
    """Co-EM, after Nigam & Ghani: the views take turns to give all unlabelled rows soft labels.

    Each view is first fitted to the labelled rows. A round refits the second view, those after
    it, and last the first. With naive Bayes, refitting view v solves

        max  sum_t log P_v(x_t, y_t) + unlabeled_weight sum_{x in U} sum_y q(y | x) log P_v(x, y)

    with smoothing, where q is the mean of the other views' current P(y | x). No joint
    objective makes the rounds converge. It predicts argmax_y prod_v P_v(y | x_v).

    Parameters
    ----------
    estimator : a scikit-learn classifier that takes `sample_weight`, or a list with one a view.
        `auto` is multinomial naive Bayes for a view like words (no negative entry, and at least
        half of them zero), and shrunken linear discriminant analysis for any other.
        Naive Bayes smooths by one occurrence: 1 for counts, else the mean non-zero weight.
    rounds : how many. With 0 it learns from the labelled rows alone.
    unlabeled_weight : the weight of an unlabelled row, where a labelled one has 1.
    rule : `mean` for the product of all views (their mean log-probability), or a view's position.
    scale : `none`, or rescale each view first: `rows` to length 1, `views` to a total variance
        of 1, `columns` to that with all its columns' variances equal.
    random_state : seeds the base learners.

    References
    ----------
    Nigam & Ghani (2000). Analyzing the effectiveness and applicability of co-training. CIKM.

    Examples
    --------
    >>> X = [[[3, 0], [0, 3]], [[2, 0], [0, 2]]]
    >>> U = [[[0, 4], [5, 0]], [[0, 1], [1, 0]]]
    >>> CoEM().fit(X, ["course", "other"], unlabeled=U).predict(U).tolist()
    ['other', 'course']
    """

    rounds: Annotated[int, integer()] = 10
    unlabeled_weight: NonNegative = 1.0

    def _check_estimator(self, estimator: Any) -> None:
        super()._check_estimator(estimator)
        if weight_parameter(estimator) is None:
            raise ParameterError(
                "estimator",
                f"{type(estimator).__name__} takes no sample_weight, which co-EM needs for its "
                "soft labels. Choose a classifier that does, or use co-training.",
            )

    def _fit(self, training: Training) -> None:
        rows, codes = all_rows(training), self._number_classes(training)
        n, learners = len(codes), self._base_learners(rows)
        self.estimators_ = [
            fitted(learner, A[:n].copy(), codes)
            for learner, A in zip(learners, rows.arrays, strict=True)
        ]
        if len(rows) == n or not self.unlabeled_weight:
            return
        labels, unlabeled = np.eye(training.n_classes)[codes], rows[n:].arrays
        beliefs = np.exp(list(map(log_probabilities, self.estimators_, unlabeled)))
        for v in [*range(1, rows.n_views), 0] * self.rounds:
            soft = self.unlabeled_weight * np.delete(beliefs, v, axis=0).mean(axis=0)
            self.estimators_[v] = fitted_softly(
                learners[v], rows.arrays[v], np.vstack([labels, soft])
            )
            beliefs[v] = np.exp(log_probabilities(self.estimators_[v], unlabeled[v]))
