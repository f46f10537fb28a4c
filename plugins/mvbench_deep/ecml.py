"""Evidential conflictive multi-view learning."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from mvbench.learning import Training
from mvbench.parameters import NonNegative, one_of
from mvbench_deep.base import Batch, DeepClassifier, Rate
from mvbench_deep.evidence import Evidential, summed_loss

if TYPE_CHECKING:
    from torch import Tensor, nn


def conflict(evidence: "Tensor") -> "Tensor":
    """For each row, the sum of d(v, w) over ordered pairs. A view with no evidence adds nothing."""
    a = evidence + 1
    p, certainty = a / a.sum(2, keepdim=True), 1 - 1 / a.mean(2)
    distances = (p[:, None] - p).abs().sum(3) / 2
    return (distances * certainty[:, None] * certainty).sum((0, 1))


@dataclass(kw_only=True, repr=False, eq=False)
class ECML(Evidential, DeepClassifier):
    """ECML, also called RCML: the views' evidence is averaged, and their conflict penalised.

        e_v = softplus(net_v(x_v)),    e = the average of the e_v
        d(v, w) = 1/2 |p_v - p_w|_1 (1 - u_v) (1 - u_w)
        loss = (L(e) + sum_v L(e_v)) / (V + 1) + agreement / (V - 1) sum_{v != w} d(v, w)

    L, the probabilities p and the uncertainty u are those of `tmc`, as is `uncertainty(X)`.

    Unlike in the authors' code, the scaler sees only training rows, the default average is the
    plain mean, and V counts the views that a row has.

    Parameters
    ----------
    agreement : the paper's gamma.
    average : `mean`, or the authors' `running`: e = (e + e_v) / 2 for each view after the first,
        so that the last view weighs a half.
    hidden, dropout : the width of a hidden layer in each view's network or 0, and its dropout.
    annealing : as in `tmc`.
    scale, epochs, batch_size, learning_rate, weight_decay, patience, class_weight, device,
    random_state : those of every deep learner.

    References
    ----------
    Xu, Si, Guan, Zhao, Wu & Gao (2024). Reliable conflictive multi-view learning. AAAI.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> model = ECML(epochs=50, learning_rate=0.1, random_state=0).fit(X, [0, 0, 1, 1])
    >>> model.predict(X).tolist()
    [0, 0, 1, 1]
    """

    agreement: NonNegative = 1.0
    average: Annotated[str, one_of("mean", "running")] = "mean"
    dropout: Rate = 0.1

    def _network(self, training: Training) -> "nn.Module":
        return self._perceptrons(training.views.widths, training, self.dropout)

    def _fused(self, evidence: "Tensor", present: "Tensor") -> "Tensor":
        so_far, views = present.cumsum(1), present.sum(1, keepdim=True)
        shares = present / views
        if self.average == "running":
            # Each later view halves a share, and the first two are equal.
            shares = present * 0.5 ** (views + 1 - so_far.clamp(min=2))
        return (shares.T[:, :, None] * evidence).sum(0)

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        return self._fused(self._evidence(network, batch), batch.present).log1p()

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        evidence, V = self._evidence(network, batch), batch.present.sum(1)
        fused = self._fused(evidence, batch.present)
        fit = summed_loss(fused, evidence, batch, self._annealed(batch)) / (V + 1)
        return fit + self.agreement * conflict(evidence) / (V - 1).clamp(min=1)
