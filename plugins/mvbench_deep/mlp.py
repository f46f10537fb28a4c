"""Early, intermediate and late fusion in a multilayer perceptron."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from mvbench.learning import Training
from mvbench.parameters import Count, one_of
from mvbench_deep.base import (
    Batch,
    DeepClassifier,
    DeepEstimator,
    DeepRegressor,
    Rate,
    cross_entropy,
    squared_error,
)

if TYPE_CHECKING:
    from torch import Tensor, nn


@dataclass(kw_only=True, repr=False, eq=False)
class FusingNetwork(DeepEstimator):
    """The network of `mlp` and its loss. A subclass writes `_head_loss`."""

    fusion: Annotated[str, one_of("early", "intermediate", "late")] = "intermediate"
    hidden: Count = 128
    dropout: Rate = 0.2
    view_dropout: Rate = 0.0

    def _network(self, training: Training) -> "nn.Module":
        from torch import nn

        widths, outputs = training.views.widths, training.n_classes
        widths = [sum(widths)] if self.fusion == "early" else widths
        layers = [
            nn.Sequential(nn.Linear(width, self.hidden), nn.ReLU(), nn.Dropout(self.dropout))
            for width in widths
        ]
        inputs = (
            [self.hidden] * len(widths) if self.fusion == "late" else [self.hidden * len(widths)]
        )
        heads = [nn.Linear(width, outputs) for width in inputs]
        return nn.ModuleDict({"layers": nn.ModuleList(layers), "heads": nn.ModuleList(heads)})

    def _hidden(self, network: Any, views: "list[Tensor]", present: "Tensor") -> "list[Tensor]":
        """What each head reads."""
        import torch

        masks = present.split(1, dim=1)
        if self.fusion == "early":
            joined = torch.cat([m * x for m, x in zip(masks, views, strict=True)], dim=1)
            return [network.layers[0](joined)]
        h = [m * layer(x) for m, layer, x in zip(masks, network.layers, views, strict=True)]
        return h if self.fusion == "late" else [torch.cat(h, dim=1)]

    def _heads(self, network: Any, views: "list[Tensor]", present: "Tensor") -> "list[Tensor]":
        h = self._hidden(network, views, present)
        return [head(each) for head, each in zip(network.heads, h, strict=True)]

    def _head_loss(self, outputs: "Tensor", labels: "Tensor") -> "Tensor":
        """Each row's loss on the outputs of one head."""
        raise NotImplementedError

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        import torch

        present = batch.present
        if network.training and self.view_dropout:
            present = drop_views(present, self.view_dropout)
        heads = self._heads(network, batch.views, present)
        losses = torch.stack([self._head_loss(head, batch.labels) for head in heads], dim=1)
        return (losses * present if self.fusion == "late" else losses).sum(1)


@dataclass(kw_only=True, repr=False, eq=False)
class MLP(FusingNetwork, DeepClassifier):
    """A perceptron with one hidden layer, which joins the views early, in the middle or late.

    With m_v = 1 if a row has view v, and h_v = m_v relu(W_v x_v + c_v):

        early:         one hidden layer on the m_v x_v side by side
        intermediate:  a linear layer on the h_v side by side
        late:          a linear layer on each h_v, and the mean softmax of the views present

    The loss is the cross-entropy, under `late` summed over the views present.

    Parameters
    ----------
    fusion : `early`, `intermediate` or `late`.
    hidden, dropout : the width of a hidden layer, and the share of its units dropped in training.
    view_dropout : the chance that training hides a view of a row, afresh in each batch. A row
        keeps at least one.
    scale, epochs, batch_size, learning_rate, weight_decay, patience, class_weight, device,
    random_state : those of every deep learner.

    References
    ----------
    Neverova, Wolf, Taylor & Nebout (2016). ModDrop: adaptive multi-modal gesture recognition. IEEE
    TPAMI.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> MLP(fusion="late", random_state=0).fit(X, ["no", "no", "yes", "yes"]).predict(X).tolist()
    ['no', 'no', 'yes', 'yes']
    """

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        import torch

        logits = torch.stack(self._heads(network, batch.views, batch.present)).log_softmax(2)
        if self.fusion != "late":
            return logits[0]
        shares = batch.present / batch.present.sum(1, keepdim=True)
        return (logits + shares.T.log()[:, :, None]).logsumexp(0)

    def _embedding(self, network: Any, batch: Batch) -> "Tensor":
        import torch

        return torch.cat(self._hidden(network, batch.views, batch.present), dim=1)

    def _head_loss(self, outputs: "Tensor", labels: "Tensor") -> "Tensor":
        return cross_entropy(outputs, labels)


@dataclass(kw_only=True, repr=False, eq=False)
class MLPRegressor(FusingNetwork, DeepRegressor):
    """A perceptron with one hidden layer, which joins the views early, in the middle or late.

    It is the network of the classifier `mlp`, with one output for the standardised target. Under
    `late` it predicts the mean over the views present. The loss is the squared error, under `late`
    summed over the views present.

    Parameters
    ----------
    fusion, hidden, dropout, view_dropout : as in the classifier `mlp`.
    scale, epochs, batch_size, learning_rate, weight_decay, patience, device, random_state : those
        of every deep learner.

    References
    ----------
    Neverova, Wolf, Taylor & Nebout (2016). ModDrop: adaptive multi-modal gesture recognition. IEEE
    TPAMI.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> MLPRegressor(random_state=0).fit(X, [1, 2, 4, 5]).score(X, [1, 2, 4, 5]) > 0.9
    True
    """

    def _values(self, network: Any, batch: Batch) -> "Tensor":
        import torch

        values = torch.cat(self._heads(network, batch.views, batch.present), dim=1)
        if self.fusion != "late":
            return values
        shares = batch.present / batch.present.sum(1, keepdim=True)
        return (shares * values).sum(1, keepdim=True)

    def _head_loss(self, outputs: "Tensor", labels: "Tensor") -> "Tensor":
        return squared_error(outputs, labels)


def drop_views(present: "Tensor", rate: float) -> "Tensor":
    """A mask with each view hidden at this rate. A row's view with the highest draw is kept."""
    draws = present * (1 - present.new_empty(present.shape).uniform_())
    return present * ((draws > rate) | (draws == draws.amax(1, keepdim=True)))
