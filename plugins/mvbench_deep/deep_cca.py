"""Deep canonical correlation analysis, for any number of views."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from mvbench import Unsuitable, Views
from mvbench.learning import Training
from mvbench.parameters import Count, CountOrNone, NonNegative, Positive, integer
from mvbench_deep.base import Batch, DeepClassifier, perceptron

if TYPE_CHECKING:
    from torch import Tensor, nn


def whitening(Z: "Tensor", ridge: float) -> "tuple[Tensor, Tensor]":
    """For outputs of shape (views, rows, r): their means, and M_v with M_v'C_v M_v = I."""
    import torch

    mean = Z.mean(1, keepdim=True)
    eye = torch.eye(Z.shape[2]).to(Z)
    C = (Z - mean).mT @ (Z - mean) / max(1, Z.shape[1] - 1) + ridge * eye
    return mean, torch.linalg.solve_triangular(torch.linalg.cholesky(C), eye, upper=False).mT


def leading_eigenvalues(Z: "Tensor", ridge: float) -> "Tensor":
    """The r largest of U'U / (n - 1). For two views, each is 1 plus a canonical correlation."""
    import torch

    mean, M = whitening(Z, ridge)
    U = torch.cat(list((Z - mean) @ M), dim=1)
    return torch.linalg.eigvalsh(U.T @ U / max(1, len(U) - 1))[-Z.shape[2] :].flip(0)


@dataclass(kw_only=True, repr=False, eq=False)
class DeepCCA(DeepClassifier):
    """Deep CCA and its generalisation to many views (DGCCA), then a linear SVM.

        Z_v = net_v(X_v), centred;   C_v = Z_v'Z_v / (n - 1) + ridge I;   U = [Z_v C_v^(-1/2)]
        max  the sum of the r largest eigenvalues of U'U / (n - 1)

    For two views that is r plus the sum of the canonical correlations. The networks, the means and
    the whitening come from the training rows that have every view. scikit-learn's `LinearSVC` then
    learns from U on all the training rows, with zeros for an absent view. The sizes of the networks
    and that classifier are our choice, and not the authors'.

    Parameters
    ----------
    components : r, the outputs of each network.
    hidden : the width of each network's hidden layer, or 0 for none.
    ridge : what is added to the covariances.
    c : the weight of the SVM's loss. Weights of rows and classes count there alone.
    scale, epochs, batch_size, learning_rate, weight_decay, patience, class_weight, device,
    random_state : those of every deep learner.

    References
    ----------
    Andrew, Arora, Bilmes & Livescu (2013). Deep canonical correlation analysis. ICML.
    Benton et al. (2019). Deep generalized canonical correlation analysis. RepL4NLP.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> DeepCCA(components=2, random_state=0).fit(X, [0, 0, 1, 1]).predict(X).tolist()
    [0, 0, 1, 1]
    """

    abilities = replace(DeepClassifier.abilities, min_views=2)
    gives_probabilities = False

    epochs: Count = 100
    batch_size: CountOrNone = None
    weight_decay: NonNegative = 0.0
    components: Count = 16
    hidden: Annotated[int, integer()] = 128
    ridge: Positive = 1e-4
    c: Positive = 1.0

    def _network(self, training: Training) -> "nn.Module":
        from torch import nn

        widths = training.views.widths
        return nn.ModuleList(perceptron(each, self.hidden, self.components) for each in widths)

    def _encoded(self, network: Any, batch: Batch) -> "Tensor":
        """Shape (rows, views, r)."""
        import torch

        return torch.stack([f(x) for f, x in zip(network, batch.views, strict=True)], 1).double()

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        return -leading_eigenvalues(self._encoded(network, batch).transpose(0, 1), self.ridge).sum()

    def _fit(self, training: Training) -> None:
        views, codes = _complete(training.views, training.codes, "training")
        stopping = None
        if self.patience and training.validation:
            stopping = _complete(*training.validation, "validation")
        super()._fit(replace(training, views=views, codes=codes, weights=None, validation=stopping))
        import torch
        from sklearn.svm import LinearSVC

        Z = torch.from_numpy(self._outputs(self._encoded, views)).transpose(0, 1)
        self.means_, self.whitening_ = (each.numpy() for each in whitening(Z, self.ridge))
        self.diagnostics_["eigenvalues"] = leading_eigenvalues(Z, self.ridge).numpy()
        self.svm_ = LinearSVC(C=self.c, dual=False, max_iter=10_000)
        U = self._outputs(self._embedding, training.views)
        self.svm_.fit(U, training.codes, training.weights)

    def _embedding(self, network: Any, batch: Batch) -> "Tensor":
        """U, with zeros for an absent view."""
        Z = self._encoded(network, batch).transpose(0, 1)
        U = (Z - Z.new_tensor(self.means_)) @ Z.new_tensor(self.whitening_)
        return (U * batch.present.T[:, :, None]).transpose(0, 1).flatten(1)

    def _scores(self, X: Views) -> np.ndarray:
        scores = self._outputs(self._embedding, X) @ self.svm_.coef_.T + self.svm_.intercept_
        return scores.ravel() if scores.shape[1] == 1 else scores


def _complete(X: Views, codes: np.ndarray, role: str) -> tuple[Views, np.ndarray]:
    if (complete := X.present.all(axis=1)).sum() < 2:
        raise Unsuitable(
            f"deep CCA needs at least two {role} rows that have every view, and has "
            f"{complete.sum()} of {len(X)}."
        )
    return X[complete], codes[complete]
