"""Trusted unified feature-neighbourhood dynamics, in an inductive form."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mvbench.learning import Training
from mvbench.parameters import Count, CountOrNone
from mvbench_deep.base import Batch, DeepClassifier
from mvbench_deep.evidence import Evidential, summed_loss

if TYPE_CHECKING:
    from torch import Tensor, nn

_WIDEST = 256  # Two linear layers in turn span no less for a narrower one between them.
_SIMILAR = 0.7
_LEAST = -0.9  # Noise can make evidence negative, and at -1 there is no Dirichlet.
_VARIANCE, _NORM = 0.01, 1e-4


def neighbour_weights(distances: "Tensor", neighbours: int) -> "Tensor":
    """G, from squared distances. A row whose nearest are all as far as the next has zeros."""
    furthest = distances.topk(min(neighbours + 1, distances.shape[1]), largest=False).values
    G = (furthest[:, -1:] - distances).relu()
    return G / G.sum(1, keepdim=True).clamp(min=1e-30)


def graph(x: "Tensor", neighbours: int) -> "tuple[Tensor, Tensor]":
    """N among these rows, and their degrees."""
    G = neighbour_weights(_squared_distances(x, x).fill_diagonal_(0), neighbours)
    A = (G + G.T) / 2
    A.diagonal().add_(1)
    degrees = A.sum(1)
    return A / (degrees[:, None] * degrees).sqrt(), degrees


def _squared_distances(x: "Tensor", others: "Tensor") -> "Tensor":
    return (x.norm(dim=1)[:, None] ** 2 + others.norm(dim=1) ** 2 - 2 * (x @ others.T)).relu()


def convolved(x: "Tensor", N: "Tensor", inner: "nn.Linear", outer: "nn.Linear") -> "Tensor":
    """outer(N inner(N x)). Multiplying the layers first leaves only a column for each class."""
    weight, bias = outer.weight @ inner.weight, outer.weight @ inner.bias
    return N @ (N @ (x @ weight.T) + bias) + outer.bias


def similarities(evidence: "Tensor", present: "Tensor") -> "Tensor":
    """s_vw for w > v: the mean cosine over the rows that have both, or zero if that is low."""
    import torch

    unit = torch.nn.functional.normalize(evidence.detach(), dim=2).flatten(1)
    s = (unit @ unit.T / (present.T @ present).clamp(min=1)).triu(1)
    return s * (s > _SIMILAR * s.max())


def fused_evidence(evidence: "Tensor", s: "Tensor", present: "Tensor") -> "Tensor":
    """Over the views that each row has. A lone one passes unchanged."""
    pairs = (present[:, :, None] * present[:, None] * s.exp()).triu(1)
    pairs = pairs / pairs.sum(2, keepdim=True).clamp(min=1)
    V = present.sum(1, keepdim=True)
    shares = (pairs.sum(1) + pairs.sum(2)) / (2 * V) + present * (V == 1)
    return (shares.T[:, :, None] * evidence).sum(0)


@dataclass(kw_only=True, repr=False, eq=False)
class TUNED(Evidential, DeepClassifier):
    """TUNED: evidence from each row and its neighbours, fused over pairs of similar views.

        h_v = softplus(net_v(X_v)) + softplus(linear(N_v linear(N_v X_v)))
        e_v = p_v1 h_v + p_v0 (epoch / epochs) (mu + sigma noise)
        e = 1 / (2 V) sum_v sum_{w > v} softmax_{w > v}(s_vw) (e_v + e_w)
        loss = (L(e) + sum_v L(e_v)) / (V + 1) + 0.01 var - 0.0001 sum_v |e_v|

    N_v is the normalised graph of adaptive neighbours within a batch, and s_vw the batch's mean
    cosine of e_v and e_w, zeroed below 0.7 of the largest. p_v, mu and sigma are learnt, and
    prediction leaves out the noise. L is that of `tmc`, as is `uncertainty(X)`. The fusion depends
    on the order of the views.

    The authors build graphs on each batch of test rows. Here a new row is joined to `anchors`
    training rows, which also give s, so that its prediction depends on no other test row. Also
    unlike in their code, the scaler sees only training rows, evidence is kept above -0.9, the
    graph's inner layer is at most 256 wide, and a row's absent views are left out.

    Parameters
    ----------
    neighbours : those of a row in the graph, itself included.
    anchors : the training rows that are kept, drawn at random.
    hidden, annealing : as in `tmc`.
    scale, epochs, batch_size, learning_rate, weight_decay, patience, class_weight, device,
    random_state : those of every deep learner.

    References
    ----------
    Huang, Qin, Liu, Ma, Chen, Fang, Ban, Sun & He (2025). Trusted unified feature-neighborhood
    dynamics for multi-view classification. AAAI.

    Examples
    --------
    >>> X = [[[-2.0], [-1.0], [1.0], [2.0]], [[0.0], [1.0], [4.0], [3.0]]]
    >>> model = TUNED(epochs=50, learning_rate=0.1, random_state=0).fit(X, [0, 0, 1, 1])
    >>> model.predict(X).tolist()
    [0, 0, 1, 1]
    """

    batch_size: CountOrNone = 64
    neighbours: Count = 20
    anchors: Count = 200

    def _network(self, training: Training) -> "nn.Module":
        import torch
        from scipy import sparse
        from torch import nn

        views, K = training.views, training.n_classes
        network: Any = nn.Module()
        network.own = self._perceptrons(views.widths, training)
        network.inner = nn.ModuleList(nn.Linear(w, min(w, _WIDEST)) for w in views.widths)
        network.outer = nn.ModuleList(nn.Linear(min(w, _WIDEST), K) for w in views.widths)
        network.shares = nn.Parameter(torch.zeros(views.n_views, 2))
        network.mu, network.sigma = nn.Parameter(torch.zeros(K)), nn.Parameter(torch.ones(K))
        kept = views[torch.randperm(len(views))[: self.anchors].numpy()].blanked()
        arrays = [A.toarray() if sparse.issparse(A) else A for A in kept.arrays]
        network.register_buffer("anchors", torch.tensor(np.hstack(arrays)))
        network.register_buffer("present", torch.tensor(kept.present, dtype=torch.float32))
        return network

    def _from_neighbours(self, network: Any, batch: Batch, outputs: "list[Tensor]") -> "Tensor":
        """p_v1 h_v, from the outputs of each view's graph network."""
        import torch

        softplus = torch.nn.functional.softplus
        own = torch.stack([f(x) for f, x in zip(network.own, batch.views, strict=True)])
        h = softplus(own) + softplus(torch.stack(outputs))
        return (network.shares.softmax(1)[:, 1, None, None] * h).double()

    def _within(self, network: Any, batch: Batch) -> "Tensor":
        """The evidence of rows that are joined to each other."""
        outputs = []
        for v, x in enumerate(batch.views):
            found = x.new_zeros(len(x), len(network.mu))
            if len(rows := batch.present[:, v].nonzero()[:, 0]):
                there = x.index_select(0, rows)
                N, _ = graph(there, self.neighbours)
                found[rows] = convolved(there, N, network.inner[v], network.outer[v])
            outputs.append(found)
        return self._from_neighbours(network, batch, outputs)

    def _anchors(self, network: Any, batch: Batch) -> Batch:
        views = network.anchors.split([x.shape[1] for x in batch.views], dim=1)
        return Batch(list(views), network.present)

    def _evidence(self, network: Any, batch: Batch) -> "Tensor":
        """That of new rows, each of which is joined to itself and the anchors."""
        import torch

        anchors, outputs = self._anchors(network, batch), []
        for v, x in enumerate(batch.views):
            kept = anchors.views[v][anchors.present[:, v] > 0]
            N, degrees = graph(kept, self.neighbours)
            distances = _squared_distances(x.double(), kept.double())
            distances = torch.cat([distances.new_zeros(len(x), 1), distances], dim=1)
            G = neighbour_weights(distances, self.neighbours).float()
            itself, others = (1 + G[:, :1]) / 2, G[:, 1:] / (2 * degrees).sqrt()
            hidden = network.inner[v](itself * x + others @ kept)
            outputs.append(network.outer[v](itself * hidden + others @ network.inner[v](N @ kept)))
        return self._from_neighbours(network, batch, outputs) * batch.present.T[:, :, None]

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        anchors = self._anchors(network, batch)
        kept = self._within(network, anchors) * anchors.present.T[:, :, None]
        s = similarities(kept, anchors.present)
        return fused_evidence(self._evidence(network, batch), s, batch.present).log1p()

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        import torch

        evidence, present = self._within(network, batch), batch.present
        if network.training:
            noise = network.mu + network.sigma * torch.randn_like(evidence[0])
            share = network.shares.softmax(1)[:, 0, None, None] * batch.epoch / self.epochs
            evidence = (evidence + share * noise).clamp(min=_LEAST)
        evidence = evidence * present.T[:, :, None]
        fused = fused_evidence(evidence, similarities(evidence, present), present)
        fit = summed_loss(fused, evidence, batch, self._annealed(batch)) / (present.sum(1) + 1)
        norms = evidence.flatten(1).norm(dim=1).sum()
        return fit + _VARIANCE * _variance(evidence, present) - _NORM * norms


def _variance(evidence: "Tensor", present: "Tensor") -> "Tensor":
    """The sample variance over the rows that have a view, averaged over views and classes."""
    there = present.T[:, :, None]
    rows = there.sum(1, keepdim=True)
    mean = evidence.sum(1, keepdim=True) / rows.clamp(min=1)
    return (there * (evidence - mean).square() / (rows - 1).clamp(min=1)).sum(1).mean()
