"""What the evidential learners share. Evidence e, one number per class, means Dirichlet(a).

a = e + 1,   S = sum_k a_k,   probabilities p = a / S,   uncertainty u = K / S
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from mvbench.learning import Scale, Training
from mvbench.parameters import Count, CountOrNone, NonNegative, Positive, integer
from mvbench_deep.base import Batch, DeepEstimator, perceptron

if TYPE_CHECKING:
    from torch import Tensor, nn

_LARGEST_LOG = 20.0  # Many views multiply to more evidence than the loss can be computed from.


@dataclass(kw_only=True, repr=False, eq=False)
class Evidential(DeepEstimator):
    """A network for each view's evidence. A subclass writes `_loss`, and log a as its `_logits`."""

    scale: Scale = "range"
    epochs: Count = 500
    batch_size: CountOrNone = 200
    learning_rate: Positive = 3e-3
    weight_decay: NonNegative = 1e-5
    hidden: Annotated[int, integer()] = 0
    annealing: Count = 50

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        raise NotImplementedError

    def _evidence(self, network: Any, batch: Batch) -> "Tensor":
        """Shape (views, rows, classes). Any pseudo-view comes last."""
        return view_evidence(network, batch.views, batch.present)

    def _perceptrons(self, widths: Any, training: Training, dropout: float = 0.0) -> "nn.Module":
        from torch import nn

        sizes = self.hidden, training.n_classes, dropout
        return nn.ModuleList(perceptron(width, *sizes) for width in widths)

    def _annealed(self, batch: Batch) -> float:
        """The weight of KL in the loss."""
        return min(1, batch.epoch / self.annealing)

    def _uncertainty(self, network: Any, batch: Batch) -> "Tensor":
        log_a = self._logits(network, batch)
        return log_a.shape[1] * (-log_a.logsumexp(1)).exp()

    def _embedding(self, network: Any, batch: Batch) -> "Tensor":
        """Each view's log a, side by side."""
        return self._evidence(network, batch).log1p().transpose(0, 1).flatten(1)

    def _fit(self, training: Training) -> None:
        super()._fit(training)
        X = training.views

        def by_view(network: Any, batch: Batch) -> "Tensor":
            return uncertainty_of(self._evidence(network, batch)[: X.n_views]).T

        self.diagnostics_ |= {
            "uncertainty": self._outputs(self._uncertainty, X).mean(),
            "view_uncertainty": self._outputs(by_view, X).mean(axis=0, where=X.present),
        }


def view_evidence(networks: Any, views: "list[Tensor]", present: "Tensor") -> "Tensor":
    """Shape (views, rows, classes), zero for an absent view. The loss needs double precision."""
    import torch

    outputs = torch.stack([network(x) for network, x in zip(networks, views, strict=True)])
    return (torch.nn.functional.softplus(outputs) * present.T[:, :, None]).double()


def with_pseudo_view(batch: Batch) -> Batch:
    """The batch with its concatenated views as one more, which every row has."""
    import torch

    views = [*batch.views, torch.cat(batch.views, dim=1)]
    present = torch.cat([batch.present, batch.present.new_ones(len(batch.present), 1)], dim=1)
    return batch._replace(views=views, present=present)


def uncertainty_of(evidence: "Tensor") -> "Tensor":
    """u, over the last axis."""
    return 1 / (1 + evidence.mean(-1))


def evidential_loss(evidence: "Tensor", labels: "Tensor", weight: float) -> "Tensor":
    """psi(S) - psi(a_y) + weight KL(Dirichlet(b) | Dirichlet(1)), where b is a with b_y = 1."""
    classes = evidence.shape[-1]
    at = labels.expand(evidence.shape[:-1])[..., None]
    right, b = evidence.gather(-1, at)[..., 0], evidence.scatter(-1, at, 0.0) + 1
    B = b.sum(-1)
    divergence = B.lgamma() - (B - classes) * B.digamma() - math.lgamma(classes)
    divergence = divergence + ((b - 1) * b.digamma() - b.lgamma()).sum(-1)
    return (B + right).digamma() - (right + 1).digamma() + weight * divergence


def summed_loss(fused: "Tensor", evidence: "Tensor", batch: Batch, weight: float) -> "Tensor":
    """For each row, the loss of the fused evidence plus those of the views that it has."""
    import torch

    L = evidential_loss(torch.cat([fused[None], evidence]), batch.labels, weight)
    return L[0] + (batch.present.T * L[1:]).sum(0)


def dempster(evidence: "Tensor") -> "Tensor":
    """log(1 + e / K) of the fused evidence e, from that of the views."""
    return (evidence / evidence.shape[-1]).log1p().sum(0)


def dempster_logits(evidence: "Tensor") -> "Tensor":
    """log a of the fused evidence, which cannot overflow."""
    s = dempster(evidence)
    return s + (-(s.shape[1] - 1) * (-s).expm1()).log1p()


def dempster_evidence(evidence: "Tensor") -> "Tensor":
    """The fused evidence for a loss: a row's is scaled down where it exceeds K exp(20)."""
    s = dempster(evidence)
    return s.shape[1] * (s - (s.amax(1, keepdim=True) - _LARGEST_LOG).relu()).relu().expm1()
