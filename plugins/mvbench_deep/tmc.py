"""Trusted multi-view classification."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mvbench.learning import Training
from mvbench.parameters import Flag, Positive
from mvbench_deep.base import Batch, DeepClassifier
from mvbench_deep.evidence import (
    Evidential,
    dempster_evidence,
    dempster_logits,
    summed_loss,
    view_evidence,
    with_pseudo_view,
)

if TYPE_CHECKING:
    from torch import Tensor, nn


@dataclass(kw_only=True, repr=False, eq=False)
class TMC(Evidential, DeepClassifier):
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

    learning_rate: Positive = 3e-4
    pseudo_view: Flag = False

    def _network(self, training: Training) -> "nn.Module":
        widths = training.views.widths
        return self._perceptrons([*widths, sum(widths)] if self.pseudo_view else widths, training)

    def _evidence(self, network: Any, batch: Batch) -> "Tensor":
        batch = with_pseudo_view(batch) if self.pseudo_view else batch
        return view_evidence(network, batch.views, batch.present)

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        return dempster_logits(self._evidence(network, batch))

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        batch = with_pseudo_view(batch) if self.pseudo_view else batch
        evidence = view_evidence(network, batch.views, batch.present)
        return summed_loss(dempster_evidence(evidence), evidence, batch, self._annealed(batch))
