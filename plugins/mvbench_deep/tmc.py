"""Trusted multi-view classification."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from mvbench.learning import Scale, Training
from mvbench.parameters import Count, CountOrNone, Flag, NonNegative, Positive, integer
from mvbench_deep.base import Batch, DeepClassifier, perceptron
from mvbench_deep.evidence import evidential_loss, uncertainties, uncertainty_of, view_evidence

if TYPE_CHECKING:
    from torch import Tensor, nn

_LARGEST_LOG = 20.0  # Many views multiply to more evidence than the loss can be computed from.


def dempster(evidence: "Tensor") -> "Tensor":
    """log(1 + e / K) of the fused evidence e, from that of the views."""
    return (evidence / evidence.shape[-1]).log1p().sum(0)


@dataclass(kw_only=True, repr=False, eq=False)
class TMC(DeepClassifier):
    """Trusted multi-view classification: each view's evidence, fused by Dempster's rule.

        e_v = softplus(net_v(x_v)),    1 + e_k / K = prod_v (1 + e_vk / K)
        loss = L(e) + sum_v L(e_v)
        L(e) = psi(S) - psi(a_y) + min(1, epoch / annealing) KL(Dirichlet(b) | Dirichlet(1))

    Here a = e + 1, S = sum_k a_k, and b is a with its entry y set to 1. The probabilities a / S
    are far less confident than they could be. `uncertainty(X)` gives K / S.

    Unlike in the authors' code, test rows are scaled as the training rows are, a hidden layer has
    a ReLU, and an absent view has no evidence and no loss. In the loss, a row's fused evidence is
    scaled down where it exceeds K exp(20).

    Parameters
    ----------
    pseudo_view : true for ETMC, which adds the concatenated views as one more view.
    hidden : the width of a hidden layer in each view's network, or 0 for none.
    annealing : the epochs over which the weight of KL rises to 1.
    scale, epochs, batch_size, learning_rate, weight_decay, patience, class_weight, device,
    random_state : those of every deep learner.

    References
    ----------
    Han, Zhang, Fu & Zhou (2021). Trusted multi-view classification. ICLR.
    Han, Zhang, Fu & Zhou (2023). Trusted multi-view classification with dynamic evidential fusion.
    IEEE TPAMI.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> model = TMC(epochs=50, learning_rate=0.1, random_state=0).fit(X, ["no", "no", "yes", "yes"])
    >>> model.predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    scale: Scale = "range"
    epochs: Count = 500
    batch_size: CountOrNone = 200
    learning_rate: Positive = 3e-4
    weight_decay: NonNegative = 1e-5
    pseudo_view: Flag = False
    hidden: Annotated[int, integer()] = 0
    annealing: Count = 50

    def uncertainty(self, X: Any) -> np.ndarray:
        """For each row, from 0 to 1, which stands for no evidence at all."""
        return uncertainty_of(self._scores(self.validated(X)))

    def _network(self, training: Training) -> "nn.Module":
        from torch import nn

        widths = training.views.widths
        widths = [*widths, sum(widths)] if self.pseudo_view else widths
        return nn.ModuleList(perceptron(each, self.hidden, training.n_classes) for each in widths)

    def _evidence(self, network: Any, batch: Batch) -> "tuple[Tensor, Tensor]":
        """Each view's, the pseudo-view's last, and the mask of those present."""
        import torch

        views, present = batch.views, batch.present
        if self.pseudo_view:
            views = [*views, torch.cat(views, dim=1)]
            present = torch.cat([present, present.new_ones(len(present), 1)], dim=1)
        return view_evidence(network, views, present), present

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        s = dempster(self._evidence(network, batch)[0])
        return s + (-(s.shape[1] - 1) * (-s).expm1()).log1p()  # log a, which cannot overflow

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        import torch

        evidence, present = self._evidence(network, batch)
        s = dempster(evidence)
        s = (s - (s.amax(1, keepdim=True) - _LARGEST_LOG).relu()).relu()
        every = torch.cat([s.shape[1] * s.expm1()[None], evidence])
        L = evidential_loss(every, batch.labels, min(1, batch.epoch / self.annealing))
        return L[0] + (present.T * L[1:]).sum(0)

    def _fit(self, training: Training) -> None:
        super()._fit(training)
        self.diagnostics_ |= uncertainties(self, training.views)
