"""Maximum entropy discrimination Markov networks, on one view and on several."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import Views
from mvbench.parameters import Positive, one_of
from mvbench_structured.margin.base import MaxMarginClassifier
from mvbench_structured.margin.priors import Laplace, flattened

_Prior = Annotated[str, one_of("gaussian", "laplace")]


def _posterior(model: Any, *parts: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the variance of each weight."""
    w = flattened(*parts)
    laplace = model.prior == "laplace"
    return w, Laplace(model.sparsity).posterior_variances(w) if laplace else np.ones(len(w))


@dataclass(kw_only=True, repr=False, eq=False)
class MaxEnDNet(MaxMarginClassifier):
    """MaxEnDNet: a posterior over the weights of a Markov network. Views are concatenated.

        min  KL(posterior | prior) + c sum_e max_y (errors(y) + score_e(y) - score_e(truth))

    The scores are those of `m3n` at the posterior mean w. The KL term is

        gaussian  1/2 |w|^2, so the mean is the M3N and every variance is 1
        laplace   sum_k (r_k - 1 - log((r_k + 1) / 2)),   r_k = sqrt(1 + sparsity w_k^2)

    `posterior_mean_` and `posterior_variance_` are vectors over the entries of `weights_` and then
    `transitions_`, row by row. The Laplace prior shrinks weights, but not exactly to zero.

    Parameters
    ----------
    c : the weight of the loss. The Laplace prior wants one that grows with `sparsity`.
    prior : `gaussian` or `laplace`.
    sparsity : lambda in the Laplace density, which is proportional to exp(-sqrt(lambda) |w|).
    tol : the largest `duality_gap_`, relative to the objective, that counts as converged. For
        `laplace` it bounds `criterion_`, the share of the objective that the last reweighting could
        gain, which is not a distance from the optimum. The default of 1% is meant for prediction.
    max_iter : the most passes over the examples in a solve, and the most reweightings.
    random_state : seeds the order in which chains are visited.

    References
    ----------
    Zhu & Xing (2009). Maximum entropy discrimination Markov networks. JMLR.

    Examples
    --------
    >>> X = Views([[[-1.0], [0.0], [1.0], [0.0]]], edges=[(0, 1), (2, 3)])
    >>> model = MaxEnDNet(prior="laplace", sparsity=4, c=10).fit(X, ["a", "a", "b", "b"])
    >>> model.predict(X).tolist(), model.posterior_variance_.shape
    (['a', 'a', 'b', 'b'], (8,))
    """

    prior: _Prior = "gaussian"
    sparsity: Positive = 36.0

    def _keep(self, weights: list[np.ndarray], transitions: list[np.ndarray]) -> None:
        super()._keep(weights, transitions)
        self.posterior_mean_, self.posterior_variance_ = _posterior(self, weights, transitions)


@dataclass(kw_only=True, repr=False, eq=False)
class MVMaxEnDNet(MaxMarginClassifier):
    """Multi-view MaxEnDNet: a Markov network for each view, all held to one shared margin.

        min  sum_v KL_v + c sum_e max_v max_y (errors(y) + score_ev(y) - score_ev(truth))

    Each example pays its worst view's loss, as each row does in MVMED, and prediction uses the mean
    of the views' scores. `weights_` and `transitions_` are lists with an entry for each view.
    `posterior_mean_` and `posterior_variance_` run through each view's W and then its T.

    Parameters
    ----------
    c, prior, sparsity, tol, max_iter, random_state : as in `maxendnet`.

    References
    ----------
    Zhu & Xing (2009). Maximum entropy discrimination Markov networks. JMLR.
    Sun & Chao (2013). Multi-view maximum entropy discrimination. IJCAI.

    Examples
    --------
    >>> arrays = [[[-1.0], [0.0], [1.0], [0.0]], [[0.0], [2.0], [0.0], [-2.0]]]
    >>> X = Views(arrays, edges=[(0, 1), (2, 3)])
    >>> model = MVMaxEnDNet(c=10).fit(X, ["a", "a", "b", "b"])
    >>> model.predict(X).tolist(), len(model.transitions_)
    (['a', 'a', 'b', 'b'], 2)
    """

    _concatenates = False

    prior: _Prior = "gaussian"
    sparsity: Positive = 36.0

    def _keep(self, weights: list[np.ndarray], transitions: list[np.ndarray]) -> None:
        self.weights_, self.transitions_ = weights, transitions
        self.posterior_mean_, self.posterior_variance_ = _posterior(self, weights, transitions)

    def _potentials(self, X: Views) -> tuple[np.ndarray, np.ndarray]:
        scores = [rows @ W[:-1] + W[-1] for rows, W in zip(X.arrays, self.weights_, strict=True)]
        return np.mean(scores, axis=0), np.mean(self.transitions_, axis=0)
