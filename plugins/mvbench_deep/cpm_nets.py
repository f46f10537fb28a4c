"""Cross partial multi-view networks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mvbench import ParameterError, Views
from mvbench.learning import Scale, Training
from mvbench.parameters import Count, CountOrNone, NonNegative, Positive
from mvbench_deep.base import Batch, DeepClassifier

if TYPE_CHECKING:
    from torch import Tensor, nn

_STEPS_IN_TURN = 5


def reconstruction(decoders: Any, batch: Batch) -> "Callable[[Tensor], Tensor]":
    """Each row's share of R, as a function of h whose cost does not grow with the views' widths.

    A decoder is f(h) = A h + b. With r = x - b, |f(h) - x|^2 = h'A'A h - 2 h'A'r + |r|^2.
    """
    terms = []
    for (first, last), x in zip(decoders, batch.views, strict=True):
        A, b = last.weight @ first.weight, last(first.bias)
        length = x.norm(dim=1).square() - 2 * (x @ b) + b @ b
        terms.append((A.T @ A, x @ A - b @ A, length))

    def shares(h: "Tensor") -> "Tensor":
        errors = [((h @ gram - 2 * pull) * h).sum(1) + length for gram, pull, length in terms]
        return sum(m * error for m, error in zip(batch.present.T, errors, strict=True))

    return shares


def misclassification(s: "Tensor", labels: "Tensor") -> "Tensor":
    """Each row's share of C."""
    best, guess = s.max(1)
    return (guess != labels) + best - s.gather(1, labels[:, None])[:, 0]


@dataclass(kw_only=True, repr=False, eq=False)
class CPMNets(DeepClassifier):
    """CPM-Nets: each row has a latent vector, from which the views that it has are decoded.

        R = sum_i sum_v m_iv |f_v(h_i) - x_iv|^2,    m_iv = 1 if row i has view v
        s_ik = the mean of h_i'h_j over the other training rows j of class k
        C = sum_i ([argmax_k s_ik != y_i] + max_k s_ik - s_i,y_i)

    Five steps on the decoders f_v alternate with five on the h_i, for R + c C. A new row's h
    minimises R, and its class has the largest s. Each decoder is two layers with no activation.

    Unlike in the authors' code, there is no dropout, each column is scaled by its own range on the
    training rows, and a new row's h starts at zero, so that no prediction depends on other rows.

    Parameters
    ----------
    components, hidden : the size of h, and of a decoder's middle layer.
    c : the paper's lambda.
    test_steps : the steps of Adam that find a new row's h.
    epochs : the steps of training, each on all the rows. `batch_size` must stay null.
    scale, learning_rate, weight_decay, patience, class_weight, device, random_state : those of
        every deep learner. The validation loss is C.

    References
    ----------
    Zhang, Han, Cui, Fu, Zhou & Hu (2019). CPM-Nets: cross partial multi-view networks. NeurIPS.

    Examples
    --------
    >>> X = [[[1.0, 0.0], [0.9, 0.2], [0.0, 1.0], [0.1, 0.8]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> CPMNets(random_state=0).fit(X, [0, 0, 1, 1]).predict(X).tolist()
    [0, 0, 1, 1]
    """

    gives_probabilities = False

    scale: Scale = "range"
    epochs: Count = 300
    batch_size: CountOrNone = None
    learning_rate: Positive = 0.01
    weight_decay: NonNegative = 0.0
    components: Count = 128
    hidden: Count = 150
    c: NonNegative = 1.0
    test_steps: Count = 100

    def check_views(self, X: Views) -> None:
        if self.batch_size is not None:
            problem = "CPMNets trains on all rows at once, so batch_size must be null."
            raise ParameterError("batch_size", problem)
        super().check_views(X)

    def _network(self, training: Training) -> "nn.Module":
        import torch
        from torch import nn

        network: Any = nn.Module()
        network.decoders, views = nn.ModuleList(), training.views
        for v, width in enumerate(views.widths):
            layers = nn.Linear(self.components, self.hidden), nn.Linear(self.hidden, width)
            # The last bias starts at the view's overall mean, which the authors take off the view.
            for layer, bias in zip(layers, (0.0, views.present_rows(v).mean()), strict=True):
                nn.init.xavier_uniform_(layer.weight)
                nn.init.constant_(layer.bias, bias)
            network.decoders.append(nn.Sequential(*layers))
        network.h = nn.Parameter(nn.init.xavier_uniform_(torch.empty(len(views), self.components)))
        members = torch.eye(training.n_classes)[torch.tensor(training.codes)]
        network.register_buffer("members", members)
        return network

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        if not network.training:
            return misclassification(self._logits(network, batch), batch.labels)
        moves_h = (batch.epoch - 1) // _STEPS_IN_TURN % 2 == 1
        network.decoders.requires_grad_(not moves_h)
        h, members = network.h.requires_grad_(moves_h), network.members
        s = h @ (h.T @ members) - members * h.square().sum(1, keepdim=True)
        s = s / (members.sum(0) - members).clamp(min=1)
        C = misclassification(s, batch.labels)
        return reconstruction(network.decoders, batch)(h) + self.c * C

    def _embedding(self, network: Any, batch: Batch) -> "Tensor":
        """The h of new rows. Adam treats each entry alone, so rows do not affect each other."""
        import torch

        h = network.h.new_zeros(len(batch.present), self.components, requires_grad=True)
        adam = torch.optim.Adam([h], float(self.learning_rate))
        errors = reconstruction(network.decoders, batch)
        with torch.enable_grad():
            for _ in range(self.test_steps):
                [h.grad] = torch.autograd.grad(errors(h).sum(), h)
                adam.step()
        return h.detach()

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        means = network.h.T @ network.members / network.members.sum(0)
        return self._embedding(network, batch) @ means
