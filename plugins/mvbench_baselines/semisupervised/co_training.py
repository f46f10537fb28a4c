"""Co-training: each view labels the rows of which it is surest, for all views to learn from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import cloudpickle
import numpy as np

from mvbench import ParameterError
from mvbench.learning import (
    Training,
)
from mvbench.parameters import Allowed, integer, one_of
from mvbench_baselines.semisupervised.view_estimators import (
    ViewEstimators,
    fitted,
    log_probabilities,
)

# The paper's pool holds 75 candidates, of which a round claims 8.
_POOL, _CLAIMED = 75, 8
_MOST_CLAIMS = 10

_BY_CLASS = Allowed(
    "{class: count, ...}",
    lambda value: isinstance(value, Mapping) and all(map(integer().test, value.values())),
)


@dataclass
class _Progress:
    """The rows labelled after some `rounds`. The pool is the head of the `queue` of the others."""

    rounds: int
    rows: np.ndarray
    codes: np.ndarray
    queue: np.ndarray
    estimators: list[Any]


@dataclass(kw_only=True, repr=False, eq=False)
class CoTraining(ViewEstimators):
    """Co-training: the views take turns to label the unlabelled rows of which they are surest.

    It has steps and no objective. Draw a pool of unlabelled candidates. In each round, fit a
    base learner per view to all rows labelled so far; let each view in turn claim for each class
    the candidates with the highest log-odds, which stay labelled for good; top the pool up at
    random. Stop early if the candidates run out. Refit, and predict argmax_y prod_v P_v(y | x_v).
    A view learns from, claims and predicts only the rows that have it.

    Parameters
    ----------
    estimator : a scikit-learn classifier, or a list with one per view. `auto` is multinomial naive
        Bayes for a view like words (no negative entry, and at least half of them zero), and
        shrunken linear discriminant analysis for any other.
        Naive Bayes smooths by one occurrence: 1 for counts, else the mean non-zero weight.
    rounds : how many. With 0 it learns from the labelled rows alone.
    claims : the rows that a view claims in a round: a count for every class, or {class: count}.
        `auto` follows the class ratio of the labelled rows, with one for the rarest class, scaled
        down to at most max(10, classes) in all. Fractions carry over to the next turn.
    pool : the number of candidates. `auto` is 75, or more so as to keep 75 for every 8 claimed.
    rule : `mean` for the product of all views (their mean log-probability), or a view's position.
    scale : how each view is rescaled first, as by `columns`, `rows` or `views`.
    random_state : seeds the pool and the base learners.

    Attributes
    ----------
    claimed_, claimed_labels_ : the positions of the claimed unlabelled rows, and their labels.

    References
    ----------
    Blum & Mitchell (1998). Combining labeled and unlabeled data with co-training. COLT.

    Examples
    --------
    >>> X = [[[3, 0], [0, 3]], [[2, 0], [0, 2]]]
    >>> U = [[[0, 4], [5, 0]], [[0, 1], [1, 0]]]
    >>> model = CoTraining(random_state=0).fit(X, ["course", "other"], unlabeled=U)
    >>> model.predict(U).tolist(), len(model.claimed_)
    (['other', 'course'], 2)
    """

    rounds: Annotated[int, integer()] = 30
    claims: Annotated[Any, one_of("auto") | integer(at_least=1) | _BY_CLASS] = "auto"
    pool: Annotated[Any, one_of("auto") | integer(at_least=1)] = "auto"

    def _grid_order(self, training: Training) -> tuple[str, int]:
        """Fits that differ in `rounds` alone go on from one another."""
        return repr((self.estimator, self.claims, self.pool, self.random_state)), self.rounds

    def _fit(self, training: Training) -> None:
        rows, n = training.all_views, len(training.codes)
        learners, rates, size = self._base_learners(rows), self._rates(training.codes), self.pool
        if size == "auto":
            size = max(_POOL, round(_POOL / _CLAIMED * rows.n_views * math.fsum(rates)))

        def refit(known: np.ndarray, codes: np.ndarray) -> list[Any]:
            views = zip(learners, rows.arrays, rows.present[known].T, strict=True)
            return [
                fitted(learner, A[known[there]], codes[there], training.n_classes)
                for learner, A, there in views
            ]

        def start() -> _Progress:
            queue = n + np.random.default_rng(self.random_state).permutation(len(rows) - n)
            known, codes = np.arange(n), training.codes
            return _Progress(
                0, rows=known, codes=codes, queue=queue, estimators=refit(known, codes)
            )

        key = cloudpickle.dumps((self.estimator, self.claims, self.pool, self.random_state))
        state = training.cache.get("progress", key, start)
        if state.rounds > self.rounds:
            state = start()
        while state.rounds < self.rounds and len(state.queue):
            pool = state.queue[:size]
            logs = list(map(log_probabilities, state.estimators, rows[pool].arrays))
            taken, given = _claim(logs, rows.present[pool], rates, state.rounds * rows.n_views)
            state.rows = np.append(state.rows, pool[taken])
            state.codes = np.append(state.codes, given)
            state.queue = np.delete(state.queue, taken)
            state.estimators = refit(state.rows, state.codes)
            state.rounds += 1
        self.estimators_, self.claimed_ = state.estimators, state.rows[n:] - n
        self.claimed_labels_ = self.classes_[self.order_[state.codes[n:]]]

    def _rates(self, codes: np.ndarray) -> np.ndarray:
        """For each class, the rows that a view claims in an average turn."""
        counts = np.bincount(codes)
        if self.claims == "auto":
            return counts / max(counts.min(), counts.sum() / max(_MOST_CLAIMS, len(counts)))
        if not isinstance(self.claims, Mapping):
            return np.full(len(counts), self.claims)
        classes = self.classes_[self.order_].tolist()
        rates = [self.claims.get(label, self.claims.get(str(label))) for label in classes]
        if None in rates or len(self.claims) != len(classes):
            raise ParameterError(
                "claims",
                f"claims names the classes {list(self.claims)}, but the labelled rows have "
                f"{classes}. Give one count for each of those.",
            )
        return np.array(rates)


def _claim(
    logs: list[np.ndarray], present: np.ndarray, rates: np.ndarray, first_turn: int
) -> tuple[np.ndarray, np.ndarray]:
    """The candidates that the views claim in one round, and the classes that they give them."""
    claimed: dict[int, int] = {}
    for turn, view in enumerate(logs, first_turn):
        due = np.floor((turn + 1) * rates + 0.5) - np.floor(turn * rates + 0.5)
        # Ties go to the earlier candidate. Round-off, which varies by processor, must not decide.
        odds = _log_odds(view).round(9)
        free = present[:, turn - first_turn].copy()
        free[list(claimed)] = False
        odds[~free] = -np.inf
        odds[:, due == 0] = -np.inf
        for _ in range(min(int(due.sum()), int(free.sum()))):
            row, code = divmod(int(odds.argmax()), len(rates))
            claimed[row] = code
            odds[row] = -np.inf
            due[code] -= 1
            if not due[code]:
                odds[:, code] = -np.inf
    return np.array(list(claimed), dtype=int), np.array(list(claimed.values()), dtype=int)


def _log_odds(logs: np.ndarray) -> np.ndarray:
    """log p - log(1 - p), with 1 - p summed over the other classes, since p rounds to 1."""
    logs = np.maximum(logs, -1e290)
    others = np.full_like(logs, -np.inf)
    others[:, 1:] = np.logaddexp.accumulate(logs[:, :-1], axis=1)
    later = np.logaddexp.accumulate(logs[:, :0:-1], axis=1)[:, ::-1]
    others[:, :-1] = np.logaddexp(others[:, :-1], later)
    return logs - others
