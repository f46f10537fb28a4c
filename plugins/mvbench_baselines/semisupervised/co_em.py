"""Co-EM: each view is refitted to the others' soft labels on all unlabelled rows."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import ParameterError
from mvbench.learning import (
    FitCache,
    Training,
)
from mvbench.parameters import NonNegative, integer
from mvbench_baselines.estimator_parameters import weight_parameter
from mvbench_baselines.semisupervised.view_estimators import (
    ViewEstimators,
    fitted,
    fitted_softly,
    log_probabilities,
)


@dataclass(kw_only=True, repr=False, eq=False)
class CoEM(ViewEstimators):
    """Co-EM, after Nigam & Ghani: the views take turns to give all unlabelled rows soft labels.

    Each view is first fitted to the labelled rows. A round refits the second view, those after
    it, and last the first. With naive Bayes, refitting view v solves

        max  sum_t log P_v(x_t, y_t) + unlabeled_weight sum_{x in U} sum_y q(y | x) log P_v(x, y)

    with smoothing, where q is the mean of the other views' current P(y | x). No joint
    objective makes the rounds converge. It predicts argmax_y prod_v P_v(y | x_v).
    A view learns from, labels and predicts only the rows that have it.

    Parameters
    ----------
    estimator : as in `co-training`, but it must take `sample_weight`.
    rounds : how many. With 0 it learns from the labelled rows alone.
    unlabeled_weight : the weight of an unlabelled row, where a labelled one has 1.
    rule, scale, random_state : as in `co-training`.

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
        rows, codes = training.all_views, training.codes
        n, learners = len(codes), self._base_learners(rows)
        has, k = rows.present.T, training.n_classes
        self.estimators_ = [
            fitted(learner, A[:n][there], codes[there], k)
            for learner, A, there in zip(learners, rows.arrays, has[:, :n], strict=True)
        ]
        if len(rows) == n or not self.unlabeled_weight:
            return
        labels, unlabeled, there = np.eye(k)[codes], rows[n:].arrays, has[:, n:, None]
        beliefs = there * np.exp(list(map(log_probabilities, self.estimators_, unlabeled)))
        own = [(rows.present_rows(v), FitCache()) for v in range(rows.n_views)]
        for v in [*range(1, rows.n_views), 0] * self.rounds:
            teachers = np.maximum(np.delete(there, v, axis=0).sum(axis=0), 1)
            soft = self.unlabeled_weight * (np.delete(beliefs, v, axis=0).sum(axis=0) / teachers)
            memberships = np.vstack([labels, soft])[has[v]]
            A, cache = own[v]
            self.estimators_[v] = fitted_softly(learners[v], A, memberships, cache)
            beliefs[v] = there[v] * np.exp(log_probabilities(self.estimators_[v], unlabeled[v]))
