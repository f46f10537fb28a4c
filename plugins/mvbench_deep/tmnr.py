"""Trusted multi-view noise refining."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mvbench import Unsuitable, Views
from mvbench.learning import Training
from mvbench.parameters import Count, CountOrNone, NonNegative, Positive
from mvbench_deep.base import Batch, DeepClassifier
from mvbench_deep.evidence import (
    Evidential,
    dempster_evidence,
    dempster_logits,
    summed_loss,
    uncertainty_of,
    view_evidence,
)
from mvbench_deep.stage import Stage

if TYPE_CHECKING:
    from torch import Tensor, nn

_NEIGHBOURS = 5
_EPOCHS_WITHOUT_AGREEMENT = 10
_MOST_ENTRIES = 250_000_000  # With their gradient and Adam's moments, they take 4 GB.


def class_neighbours(views: Views, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest others of its label in each view, and their weights in O.

    Both have the shape (views, rows, 5). Where there are fewer, the rest have no weight.
    """
    from sklearn.neighbors import NearestNeighbors

    shape = views.n_views, len(views), _NEIGHBOURS
    positions, weights = np.zeros(shape, int), np.zeros(shape)
    for v, array in enumerate(views.arrays):
        for label in np.unique(labels):
            rows = np.flatnonzero((labels == label) & views.present[:, v])
            if (count := min(_NEIGHBOURS, len(rows) - 1)) > 0:
                distances, nearest = NearestNeighbors().fit(array[rows]).kneighbors(None, count)
                positions[v, rows, :count] = rows[nearest]
                weights[v, rows, :count] = np.exp(-(distances**2) / 2) / count
    return positions, weights


@dataclass(kw_only=True, repr=False, eq=False)
class TMNR(Evidential, DeepClassifier):
    """TMNR: `tmc` for noisy labels, with a learnt matrix of label noise for each row and view.

        e_v = softplus(net_v(x_v)),    f_v = T_v' e_v,    f = Dempster's fusion of the f_v
        D_v = sum_k (T_v[k, k] - q_k)^2
        O_v = mean_j exp(-|x_v - x_jv|^2 / 2) |offdiagonal(T_v - T_jv)|
        C = sum_{v < w} |T_v - T_w|^2 / K^2
        loss = L(f) + sum_v (L(f_v) + c (D_v + O_v)) + agreement C

    q_y is the row's 1 - u(f_v), and any other q_k its mean over the batch's rows labelled k. j runs
    over the five nearest training rows of the same label. Each T starts at I, and after each step
    is clipped at zero and scaled to rows that sum to 1. C counts from the eleventh epoch.
    Prediction and validation fuse the e_v, without T. L and u are those of `tmc`.

    This follows the authors' code where their paper differs. Unlike there, test rows have no part
    in scaling or among the neighbours, and a row's absent views are left out. The T may hold 250
    million numbers in all.

    Parameters
    ----------
    c, agreement : the weights of the constraints on T within a view, and between views.
    matrix_rate : the learning rate of T. At a high one, T fits the labels before the networks do.
    hidden : as in `tmc`.
    annealing : the epochs over which the weight of KL rises from 0 to 1.
    scale, epochs, batch_size, learning_rate, weight_decay, patience, class_weight, device,
    random_state : those of every deep learner.

    References
    ----------
    Xu, Zhang, Guan & Zhao (2024). Trusted multi-view learning with label noise. IJCAI.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> model = TMNR(learning_rate=0.03, random_state=0).fit(X, [0, 0, 1, 1])
    >>> model.predict(X).tolist()
    [0, 0, 1, 1]
    """

    epochs: Count = 100
    batch_size: CountOrNone = 128
    learning_rate: Positive = 1e-3
    annealing: Count = 100
    c: NonNegative = 0.01
    agreement: NonNegative = 10_000.0
    matrix_rate: Positive = 1e-3

    def _network(self, training: Training) -> "nn.Module":
        import torch
        from torch import nn

        views, K = training.views, training.n_classes
        if views.n_views * len(views) * K**2 > _MOST_ENTRIES:
            raise Unsuitable(
                f"TMNR would learn a {K} x {K} matrix for each of {len(views):,} rows in each "
                f"view, which is over its limit of {_MOST_ENTRIES:,} numbers. Use fewer rows."
            )
        network: Any = nn.Module()
        network.evidence = self._perceptrons(views.widths, training)
        network.T = nn.Parameter(torch.eye(K).repeat(views.n_views, len(views), 1, 1))
        positions, weights = class_neighbours(views, training.codes)
        network.register_buffer("neighbours", torch.tensor(positions))
        network.register_buffer("closeness", torch.tensor(weights))
        return network

    def _stages(self, training: Training) -> list[Stage]:
        def adam(network: Any) -> Any:
            optimiser = self._optimiser(network.evidence)
            optimiser.add_param_group({"params": [network.T], "lr": float(self.matrix_rate)})
            return optimiser

        return [Stage(self.epochs, [self._loss], optimiser=adam, after_step=_normalise)]

    def _fit(self, training: Training) -> None:
        super()._fit(training)
        network: Any = self.network_
        del network.T, network.neighbours, network.closeness  # They are large, and predict nothing.

    def _evidence(self, network: Any, batch: Batch) -> "Tensor":
        return view_evidence(network.evidence, batch.views, batch.present)

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        return dempster_logits(self._evidence(network, batch))

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        f, penalty = self._evidence(network, batch), 0.0
        if batch.index is not None:
            T, others = _matrices(network, batch.index)
            f = (f[:, :, :, None] * T).sum(2)
            penalty = self._penalty(T, others, network.closeness[:, batch.index], f, batch)
        weight = min(1, (batch.epoch - 1) / self.annealing)
        return summed_loss(dempster_evidence(f), f, batch, weight) + penalty

    def _penalty(
        self, T: "Tensor", others: "Tensor", closeness: "Tensor", f: "Tensor", batch: Batch
    ) -> Any:
        import torch

        there, eye = batch.present.T, torch.eye(T.shape[2], device=T.device)
        certainty, is_label = 1 - uncertainty_of(f), eye[batch.labels]
        means = (certainty @ is_label.double()) / (there @ is_label).clamp(min=1)
        q = is_label * certainty[:, :, None] + (1 - is_label) * means[:, None]
        D = (T.diagonal(dim1=2, dim2=3) - q).square().sum(2)
        apart = ((T[:, :, None] - others) * (1 - eye)).flatten(3).norm(dim=3)
        penalty = self.c * (there * (D + (closeness * apart).sum(2))).sum(0)
        if batch.epoch <= _EPOCHS_WITHOUT_AGREEMENT:
            return penalty
        # The sum over pairs is V times the sum of squares about the mean.
        V = there.sum(0)
        mean = (there[:, :, None, None] * T).sum(0) / V[:, None, None]
        return penalty + self.agreement * V * (there * (T - mean).square().mean((2, 3))).sum(0)


def _matrices(network: Any, rows: "Tensor") -> "tuple[Tensor, Tensor]":
    """The T of these rows and of their neighbours. Each lookup costs a gradient as large as all."""
    import torch

    V, n = network.T.shape[:2]
    at = torch.cat([rows.expand(V, -1)[:, :, None], network.neighbours[:, rows]], dim=2)
    at = at + n * torch.arange(V, device=at.device)[:, None, None]
    found = torch.nn.functional.embedding(at, network.T.view(V * n, -1))
    own, others = found.unflatten(3, network.T.shape[2:]).split([1, _NEIGHBOURS], dim=2)
    return own[:, :, 0], others


def _normalise(network: Any) -> None:
    T = network.T.relu_()
    T /= T.sum(3, keepdim=True).clamp(min=1e-12)
