"""Trust discounting of conflicting views: TF and ETF."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mvbench.learning import Training
from mvbench.parameters import Count, Flag, NonNegative, Positive
from mvbench_deep.base import Batch, DeepClassifier
from mvbench_deep.evidence import (
    Evidential,
    dempster_evidence,
    dempster_logits,
    evidential_loss,
    uncertainty_of,
    view_evidence,
    with_pseudo_view,
)
from mvbench_deep.stage import Stage

if TYPE_CHECKING:
    from torch import Tensor, nn

_SMOOTHING = 0.05


def discounted(evidence: "Tensor", t: "Tensor") -> "Tensor":
    """The evidence whose belief is t times this one's."""
    kept = t * uncertainty_of(evidence)
    return evidence * (kept / (1 - t + kept))[..., None]


@dataclass(kw_only=True, repr=False, eq=False)
class ETF(Evidential, DeepClassifier):
    """ETF and TF: each view's evidence is discounted by a learnt trust, then fused as in `tmc`.

        e_v = softplus(net_v(x_v)),    b_v = e_v / S_v
        q_vj = 1 + softplus(x_v' W_vj b_v + c_vj),    t_v = q_v1 / (q_v0 + q_v1)
        e = Dempster's fusion of the e_v t_v u_v / (1 - t_v + t_v u_v)

    Training has four stages, each with a new Adam and with losses summed over the batch:

        1. the trust networks, for one epoch, on whether each untrained view is right
        2. the evidence networks, with a step on sum_v L(e_v) and a step on L(e)
        3. the trust networks, on L(e)
        4. stage 2 again

    L, S and u are those of `tmc`, as is `uncertainty(X)`. Unlike in the authors' code, the scaler
    sees only training rows, no stage goes back to its best epoch on test rows, and an absent view
    has no evidence and no loss.

    Parameters
    ----------
    pseudo_view : true for ETF, which adds the concatenated views as one more view, false for TF.
    trust : false sets each t to 1, and trains stage 2 alone.
    trust_rate : the learning rate of the trust networks.
    epochs : those of each of the last three stages.
    hidden, annealing : as in `tmc`. The annealing starts again in each stage.
    scale, batch_size, learning_rate, weight_decay, patience, class_weight, device, random_state :
        those of every deep learner.

    References
    ----------
    Lu, Buntine, Qi, Dipnall, Gabbe & Du (2025). Navigating conflicting views: harnessing trust for
    learning. ICML.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> model = ETF(epochs=20, learning_rate=0.1, random_state=0).fit(X, [0, 0, 1, 1])
    >>> model.predict(X).tolist()
    [0, 0, 1, 1]
    """

    weight_decay: NonNegative = 1e-4
    annealing: Count = 10
    pseudo_view: Flag = True
    trust: Flag = True
    trust_rate: Positive = 3e-4

    def _network(self, training: Training) -> "nn.Module":
        from torch import nn

        widths = training.views.widths
        widths = [*widths, sum(widths)] if self.pseudo_view else widths
        network: Any = nn.Module()
        network.evidence = self._perceptrons(widths, training)
        network.trust = nn.ModuleList(nn.Bilinear(w, training.n_classes, 2) for w in widths)
        return network

    def _stages(self, training: Training) -> list[Stage]:
        def for_evidence(network: Any) -> Any:
            return self._optimiser(_alone(network, network.evidence))

        def for_trust(network: Any) -> Any:
            return self._optimiser(_alone(network, network.trust), self.trust_rate)

        evidence = Stage(self.epochs, [self._view_loss, self._loss], optimiser=for_evidence)
        if not self.trust:
            return [evidence]
        warm_up = Stage(1, [self._warm_up_loss], optimiser=for_trust)
        return [warm_up, evidence, Stage(self.epochs, [self._loss], optimiser=for_trust), evidence]

    def _widened(self, batch: Batch) -> Batch:
        return with_pseudo_view(batch) if self.pseudo_view else batch

    def _evidence(self, network: Any, batch: Batch) -> "Tensor":
        batch = self._widened(batch)
        return view_evidence(network.evidence, batch.views, batch.present)

    def _referrals(self, network: Any, batch: Batch, evidence: "Tensor") -> "Tensor":
        """q, of shape (views, rows, 2)."""
        import torch

        beliefs = (evidence / (evidence + 1).sum(2, keepdim=True)).detach().float()
        # This is several times as fast as calling the bilinear layer.
        outputs = [
            (torch.einsum("jdk,nd->jkn", layer.weight, x) * b.T).sum(1).T + layer.bias
            for layer, x, b in zip(network.trust, self._widened(batch).views, beliefs, strict=True)
        ]
        return 1 + torch.nn.functional.softplus(torch.stack(outputs)).double()

    def _discounted(self, network: Any, batch: Batch) -> "Tensor":
        evidence = self._evidence(network, batch)
        if not self.trust:
            return evidence
        q = self._referrals(network, batch, evidence)
        return discounted(evidence, q[:, :, 1] / q.sum(2))

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        return dempster_logits(self._discounted(network, batch))

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        fused = dempster_evidence(self._discounted(network, batch))
        return len(fused) * evidential_loss(fused, batch.labels, self._annealed(batch))

    def _view_loss(self, network: Any, batch: Batch) -> "Tensor":
        L = evidential_loss(self._evidence(network, batch), batch.labels, self._annealed(batch))
        return self._summed(L, batch)

    def _warm_up_loss(self, network: Any, batch: Batch) -> "Tensor":
        evidence = self._evidence(network, batch)
        q = self._referrals(network, batch, evidence)
        s = _SMOOTHING + (1 - 2 * _SMOOTHING) * (evidence.argmax(2) == batch.labels)
        expected = s * q[:, :, 1].digamma() + (1 - s) * q[:, :, 0].digamma()
        return self._summed(q.sum(2).digamma() - expected, batch)

    def _summed(self, by_view: "Tensor", batch: Batch) -> "Tensor":
        """Losses of rows, whose mean is the sum over the batch and the views present."""
        return len(batch.present) * (self._widened(batch).present.T * by_view).sum(0)


def _alone(network: Any, part: Any) -> Any:
    """The part, as the only one that takes gradients."""
    network.requires_grad_(False)
    return part.requires_grad_(True)
