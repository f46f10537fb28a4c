"""Consistent and complementary-aware trusted multi-view learning."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mvbench.learning import Training
from mvbench.parameters import NonNegative, Positive
from mvbench_deep.base import Batch, DeepClassifier, Rate
from mvbench_deep.evidence import Evidential, evidential_loss, summed_loss

if TYPE_CHECKING:
    from torch import Tensor, nn

_NO_EVIDENCE = 1e-100


def decoupled(evidence: "Tensor", present: "Tensor", power: float) -> "tuple[Tensor, Tensor]":
    """The consistent evidence c and the complementary evidence d, over the views present."""
    V = present.sum(1, keepdim=True)
    m = evidence.masked_fill(present.T[:, :, None] == 0, float("inf")).amin(0)
    shares = (power * (m + _NO_EVIDENCE).log()).softmax(1)
    return V * m.sum(1, keepdim=True) * shares, evidence.sum(0) / V - m


@dataclass(kw_only=True, repr=False, eq=False)
class CCML(Evidential, DeepClassifier):
    """CCML: evidence that all views share is summed and sharpened, and the rest is averaged.

        e_v = softplus(net_v(x_v)),    m = min_v e_v,    d = mean_v e_v - m
        c = V sum(m) m^separation / sum(m^separation),    e = c + d
        loss = sum_v L(e_v) + L(c) + A(d)

    L is that of `tmc`, as is `uncertainty(X)`, and A is L without KL. Unlike in the authors' code,
    the scaler sees only training rows, and V counts the views that a row has.

    Parameters
    ----------
    separation : the power that sharpens the shared evidence.
    hidden, dropout, annealing : as in `ecml`.
    scale, epochs, batch_size, learning_rate, weight_decay, patience, class_weight, device,
    random_state : those of every deep learner.

    References
    ----------
    Liu, Liu, Xu, Song, Guan & Zhao (2024). Dynamic evidence decoupling for trusted multi-view
    learning. ACM Multimedia.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> model = CCML(epochs=50, learning_rate=0.1, random_state=0).fit(X, [0, 0, 1, 1])
    >>> model.predict(X).tolist()
    [0, 0, 1, 1]
    """

    weight_decay: NonNegative = 1e-4
    separation: Positive = 1.25
    dropout: Rate = 0.1

    def _network(self, training: Training) -> "nn.Module":
        return self._perceptrons(training.views.widths, training, self.dropout)

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        c, d = decoupled(self._evidence(network, batch), batch.present, self.separation)
        return (c + d).log1p()

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        evidence = self._evidence(network, batch)
        c, d = decoupled(evidence, batch.present, self.separation)
        fit = summed_loss(c, evidence, batch, self._annealed(batch))
        return fit + evidential_loss(d, batch.labels, 0)
