"""Deep fuzzy multi-view learning."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from mvbench import Views
from mvbench.learning import Scale, Training
from mvbench.parameters import Count, CountOrNone, NonNegative, integer
from mvbench_deep.base import Batch, DeepClassifier, Rate

if TYPE_CHECKING:
    from torch import Tensor, nn

_WIDEST = 1024
_FLOOR = 1e-7


def credibility(g: "Tensor") -> "Tensor":
    """c, from memberships along the last axis."""
    import torch

    if g.shape[-1] == 1:
        return (g + 1) / 2
    first, second = g.topk(2).values.split(1, dim=-1)
    return (g + 1 - torch.where(g == first, second, first)) / 2


def training_credibility(g: "Tensor", is_label: "Tensor") -> "Tensor":
    """r: the label's rival is the best other class, and any other's rival is the label."""
    import torch

    own, other = (g * is_label).sum(-1, keepdim=True), (g * ~is_label).amax(-1, keepdim=True)
    return (g + 1 - torch.where(is_label, other, own)) / 2


def fuzzy_uncertainty(c: "Tensor") -> "Tensor":
    """The mean binary entropy in bits, over the last axis."""
    return -(c * _log(c) + (1 - c) * _log(1 - c)).mean(-1) / math.log(2)


def fused_membership(g: "Tensor", u: "Tensor", present: "Tensor") -> "Tensor":
    """From g of shape (views, rows, classes), which is zero for an absent view."""
    import torch

    unit = torch.nn.functional.normalize(g, dim=2)
    others = present.sum(1) - 1
    cosines = (unit * (unit.sum(0) - unit)).sum(2)
    conflict = (others - cosines) / others.clamp(min=1)
    weights = ((1 - u) * (1 - conflict) + present.T.log()).softmax(0)
    return (weights[:, :, None] * g).sum(0)


def _log(x: "Tensor") -> "Tensor":
    return x.clamp(min=_FLOOR).log()


@dataclass(kw_only=True, repr=False, eq=False)
class FUML(DeepClassifier):
    """FUML: fuzzy memberships, fused with less weight on uncertain and conflicting views.

        g_v = relu(z_v / |z_v|_3),    z_v = net_v(x_v)
        c_k = (g_k + 1 - max_{l != k} g_l) / 2,    u = mean_k H(c_k)
        o_v = mean_{w != v} (1 - cos(g_v, g_w)),    g = sum_v softmax_v((1 - u_v) (1 - o_v)) g_v
        loss = B(r) + sum_v B(r_v),    B(r) = -log r_y - sum_{k != y} log(1 - r_k)

    H is binary entropy in bits. In training r stands for c, in the weights too: r_y = c_y, and
    otherwise r_k = (g_k + 1 - g_y) / 2. The scores are the fused g, and there are no
    probabilities. `uncertainty(X)` gives the u of the fused g.

    It was designed for many classes. With two or three, training often ends in one class for all
    rows: a row whose label has a negative logit cannot get back across g_y = 0.

    Unlike in the authors' code, the scaler sees only training rows, the model is that of the last
    epoch and not of the best on test rows, and a row's absent views are left out.

    Parameters
    ----------
    layers, dropout : the hidden layers of each view's network, and their dropout.
    hidden : their width, or null for that of the view, up to 1,024.
    scale, epochs, batch_size, learning_rate, weight_decay, patience, class_weight, device,
    random_state : those of every deep learner.

    References
    ----------
    Duan, Sun, Peng, Duan, Peng & Hu (2025). Deep fuzzy multi-view learning for reliable
    classification. ICML.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> model = FUML(hidden=16, epochs=100, learning_rate=0.01, random_state=0)
    >>> model.fit(X, [0, 0, 1, 1]).predict(X).tolist()
    [0, 0, 1, 1]
    """

    gives_probabilities = False

    scale: Scale = "range"
    epochs: Count = 500
    batch_size: CountOrNone = 100
    weight_decay: NonNegative = 1e-5
    layers: Annotated[int, integer()] = 2
    hidden: CountOrNone = None
    dropout: Rate = 0.1

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        weights = sum(w * self._width(w) + self.layers * self._width(w) ** 2 for w in X.widths)
        # In single precision. A weight has a gradient and Adam's two moments.
        return super().memory_needed(X, n_unlabeled) + 16.0 * weights

    def _width(self, features: int) -> int:
        return self.hidden or min(features, _WIDEST)

    def _network(self, training: Training) -> "nn.Module":
        from torch import nn

        network = nn.ModuleList()
        for width in training.views.widths:
            layers, inputs, hidden = nn.Sequential(), width, self._width(width)
            for _ in range(self.layers):
                layers.extend([nn.Linear(inputs, hidden), nn.ReLU(), nn.Dropout(self.dropout)])
                inputs = hidden
            network.append(layers.append(nn.Linear(inputs, training.n_classes)))
        return network

    def _memberships(self, network: Any, batch: Batch) -> "Tensor":
        import torch

        z = torch.stack([f(x) for f, x in zip(network, batch.views, strict=True)])
        return torch.nn.functional.normalize(z, p=3, dim=2).relu() * batch.present.T[:, :, None]

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        g = self._memberships(network, batch)
        return fused_membership(g, fuzzy_uncertainty(credibility(g)), batch.present)

    def _uncertainty(self, network: Any, batch: Batch) -> "Tensor":
        return fuzzy_uncertainty(credibility(self._logits(network, batch)))

    def _embedding(self, network: Any, batch: Batch) -> "Tensor":
        return self._memberships(network, batch).transpose(0, 1).flatten(1)

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        import torch

        g = self._memberships(network, batch)
        is_label = batch.labels[:, None] == torch.arange(g.shape[2], device=g.device)
        r = training_credibility(g, is_label)
        fused = fused_membership(g, fuzzy_uncertainty(r), batch.present)
        every = torch.cat([training_credibility(fused, is_label)[None], r])
        B = -_log(torch.where(is_label, every, 1 - every)).sum(2)
        return B[0] + (batch.present.T * B[1:]).sum(0)
