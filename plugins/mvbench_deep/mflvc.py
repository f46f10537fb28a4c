"""Multi-level feature learning for contrastive multi-view clustering."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from mvbench import Views
from mvbench.learning import Abilities, Scale, Training, contingency
from mvbench.parameters import Count, CountOrNone, NonNegative, Positive, integer, list_of, one_of
from mvbench_deep.base import Batch, DeepClusterer, cross_entropy
from mvbench_deep.stage import Stage

if TYPE_CHECKING:
    from torch import Tensor, nn


def contrast(A: "Tensor", B: "Tensor", temperature: float) -> "Tensor":
    """C: the cross-entropy of each row of A and B picking its partner among all the other rows."""
    import torch

    rows = torch.nn.functional.normalize(torch.cat([A, B]))
    logits = (rows @ rows.T / temperature).fill_diagonal_(-math.inf)
    partners = torch.arange(len(rows), device=rows.device).roll(len(A))
    return cross_entropy(logits, partners).mean()


def imbalance(q: "Tensor") -> "Tensor":
    """D: the divergence of the clusters' shares of the rows from equal shares."""
    shares = q.mean(0).clamp_min(1e-12)  # An empty cluster would have an infinite gradient.
    return (shares * (len(shares) * shares).log()).sum()


def renamed(clusters: np.ndarray, like: np.ndarray, k: int) -> np.ndarray:
    """`clusters` under the one-to-one renaming of 0, ..., k - 1 that agrees most with `like`."""
    from scipy.optimize import linear_sum_assignment

    table = np.zeros((k, k))  # Either partition may leave some of the k names unused.
    table[np.ix_(np.unique(clusters), np.unique(like))] = contingency(clusters, like)
    return np.asarray(linear_sum_assignment(table, maximize=True)[1][clusters])


def _reconstruction_error(network: Any, batch: Batch, z: "Tensor") -> Any:
    """R: the sum of the views' mean squared errors."""
    views = zip(network.decoders, z.unbind(1), batch.views, strict=True)
    return sum((decoder(z_v) - x).square().mean() for decoder, z_v, x in views)


def _layers(widths: Sequence[int]) -> "nn.Module":
    """Linear layers through these widths, with ReLU between them."""
    from torch import nn

    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU()]
    return nn.Sequential(*layers[:-1])


@dataclass(kw_only=True, repr=False, eq=False)
class MFLVC(DeepClusterer):
    """An autoencoder for each view, with two shared heads on which the views are made to agree.

        z_v = encoder_v(x_v),    h_v = unit(linear(z_v)),    q_v = softmax(linear(z_v))
        1. R = sum_v mean (decoder_v(z_v) - x_v)^2
        2. R + sum_{v<w} [C(h_v, h_w, 0.5) + C(q_v', q_w', 1) + D(q_v) + D(q_w)]
        3. sum_v cross-entropy(q_v, p_v), on all the rows at once

    In C(A, B, t), each row of A and B picks its partner among all the other rows, by cross-entropy
    on cosine / t. D(q) = sum_c m_c log(k m_c), where m is the batch's mean of q. The clusters p_v
    are found once, by k-means on min-max scaled h_v, and matched to argmax q_v in each step. The
    result is argmax sum_v q_v after the last epoch, and `embedding_` is the mean of the h_v.

    The authors' code passes probabilities as logits in stage 3, and drops an epoch's partial batch.
    Here the cross-entropy is the true one, and every row is used. A view with fewer than k distinct
    rows cannot give k clusters, so stage 3 leaves it out.

    Parameters
    ----------
    hidden : the widths of an encoder's hidden layers. A decoder has them in reverse.
    code, features : the widths of z and of h.
    pretraining_epochs, epochs, tuning_epochs : those of stages 1, 2 and 3.
    patience : only null, because rows that are set aside would have no p_v.
    n_clusters, scale, batch_size, learning_rate, weight_decay, device, random_state : those of
        every deep clusterer.

    References
    ----------
    Xu, Tang, Ren, Peng, Zhu & He (2022). Multi-level feature learning for contrastive multi-view
    clustering. CVPR.

    Examples
    --------
    >>> X = [[[0, 9], [1, 8], [8, 1], [9, 0]], [[7, 0], [7, 1], [0, 6], [1, 7]]]
    >>> a, b, c, d = MFLVC(n_clusters=2, hidden=[64], code=16, random_state=0).fit_predict(X)
    >>> bool(a == b != c == d)
    True
    """

    abilities = Abilities(min_views=2, sparse=True)

    scale: Scale = "range"
    hidden: Annotated[Sequence[int], list_of(integer(at_least=1))] = (500, 500, 2000)
    code: Count = 512
    features: Count = 128
    pretraining_epochs: Annotated[int, integer()] = 200
    epochs: Count = 50
    tuning_epochs: Annotated[int, integer()] = 50
    batch_size: CountOrNone = 256
    learning_rate: Positive = 3e-4
    weight_decay: NonNegative = 0.0
    patience: Annotated[None, one_of(None)] = None

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        n, batch = len(X), min(len(X), 1.5 * (self.batch_size or len(X)))
        encoders = [[width, *self.hidden, self.code] for width in X.widths]
        weights = 2 * sum(a * b for each in encoders for a, b in itertools.pairwise(each))
        # Stage 3 encodes all the rows at once. Stage 2 also decodes, and contrasts each pair.
        activations = max(n, 2 * batch) * sum(map(sum, encoders))
        contrasts = math.comb(X.n_views, 2) * (2 * batch) ** 2
        # In single precision. A weight has a gradient and Adam's two moments.
        return 4.0 * (4 * weights + 2 * activations + 2 * contrasts)

    def _network(self, training: Training) -> "nn.Module":
        from torch import nn

        encoders = [[width, *self.hidden, self.code] for width in training.views.widths]
        return nn.ModuleDict(
            {
                "encoders": nn.ModuleList(_layers(widths) for widths in encoders),
                "decoders": nn.ModuleList(_layers(widths[::-1]) for widths in encoders),
                "h": nn.Linear(self.code, self.features),
                "q": nn.Linear(self.code, self.n_clusters),
            }
        )

    def _z(self, network: Any, batch: Batch) -> "Tensor":
        """Shape (rows, views, code)."""
        import torch

        return torch.stack([f(x) for f, x in zip(network.encoders, batch.views, strict=True)], 1)

    def _stages(self, training: Training) -> list[Stage]:
        return [
            Stage(self.pretraining_epochs, [self._pretraining_loss]),
            Stage(self.epochs, [self._loss]),
            self._tuning(),
        ]

    def _pretraining_loss(self, network: Any, batch: Batch) -> "Tensor":
        return _reconstruction_error(network, batch, self._z(network, batch))

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        z = self._z(network, batch)
        h, q = network.h(z).unbind(1), network.q(z).softmax(2).unbind(1)
        loss = _reconstruction_error(network, batch, z)
        for v, w in itertools.combinations(range(len(h)), 2):
            loss = loss + contrast(h[v], h[w], 0.5) + contrast(q[v].T, q[w].T, 1.0)
            loss = loss + imbalance(q[v]) + imbalance(q[w])
        return loss

    def _h(self, network: Any, batch: Batch) -> "Tensor":
        from torch.nn.functional import normalize

        return normalize(network.h(self._z(network, batch)), dim=2)

    def _tuning(self) -> Stage:
        from sklearn.cluster import KMeans
        from sklearn.preprocessing import minmax_scale

        k = self.n_clusters
        p: dict[int, np.ndarray] = {}

        def find_clusters(network: Any, epoch: int, outputs: Any) -> None:
            if epoch > 1:
                return
            kmeans = KMeans(k, n_init=10, random_state=self.random_state)
            for v, h_v in enumerate(outputs(self._h).swapaxes(0, 1)):
                if len(np.unique(h_v, axis=0)) >= k:
                    p[v] = kmeans.fit_predict(minmax_scale(h_v))

        def loss(network: Any, batch: Batch) -> "Tensor":
            logits, rows = network.q(self._z(network, batch)), batch.index.cpu().numpy()
            total = 0 * logits.sum()  # It has a gradient even if no view has clusters.
            for v, p_v in p.items():
                targets = renamed(p_v[rows], logits[:, v].argmax(1).cpu().numpy(), k)
                total = total + cross_entropy(logits[:, v], batch.index.new_tensor(targets)).mean()
            return total

        return Stage(self.tuning_epochs, [loss], full_batch=True, before_epoch=find_clusters)

    def _embedding(self, network: Any, batch: Batch) -> "Tensor":
        return self._h(network, batch).mean(1)

    def _cluster(self, X: Views) -> np.ndarray:
        q = self._outputs(lambda network, batch: network.q(self._z(network, batch)).softmax(2), X)
        return np.asarray(q.sum(axis=1).argmax(axis=1))
