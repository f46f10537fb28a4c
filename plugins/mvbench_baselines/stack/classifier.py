"""`kernel-stack`: a stack of ridge regressions and naive Bayes, on their left-out scores."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mvbench import Views
from mvbench.learning import ClassWeight, MultiViewClassifier, Training
from mvbench_baselines.stack.base import Stack
from mvbench_baselines.stack.bayes import fit_bayes
from mvbench_baselines.stack.left_out import Targets, left_out_together
from mvbench_baselines.stack.softmax_weights import softmax_weights


@dataclass(kw_only=True, repr=False, eq=False)
class KernelStack(Stack, MultiViewClassifier):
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

    class_weight: ClassWeight = None

    def _fit(self, training: Training) -> None:
        classes = Targets(training.one_hot, training.weights_or_ones, left_out_together(training))
        frequencies = np.average(classes.values, axis=0, weights=classes.weights)
        self.log_prior_ = np.log(frequencies) - np.log(frequencies).mean()
        self.codes_ = training.codes
        self._fit_stack(
            training,
            replace(classes, values=classes.values - frequencies),
            fit_words=lambda A, rows: fit_bayes(A, classes[rows]),
        )

    def _weights(self, members: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """From the chosen training rows, the chosen members' weights and lastly the prior's."""
        scores = self.members_.left_out[np.ix_(members, rows)]
        prior = np.broadcast_to(self.log_prior_, (1, *scores.shape[1:]))
        weights = np.zeros(len(members) + 1)
        weights[np.append(members, True)] = softmax_weights(
            np.concatenate([scores, prior]), self.codes_[rows], self.row_weights_[rows]
        )
        return weights

    def _scores(self, X: Views) -> np.ndarray:
        weights = self._weights_by_row(X)
        scores = np.einsum("tj,jtc->tc", weights[:, :-1], self.members_.scores(self._scaled(X)))
        return special.log_softmax(scores + weights[:, -1:] * self.log_prior_, axis=1)

    def _class_probabilities(self, X: Views) -> np.ndarray:
        return np.exp(self._scores(X))
