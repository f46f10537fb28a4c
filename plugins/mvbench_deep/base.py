"""The base of the deep learners. Importing it does not import PyTorch, and fitting does."""

import re
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from scipy import special
from sklearn.utils import Tags, TransformerTags
from sklearn.utils.metaestimators import available_if

from mvbench import LearnerSpec, Unsuitable, Views
from mvbench.learning import (
    Abilities,
    ClassWeight,
    MultiViewClassifier,
    MultiViewClusterer,
    MultiViewEstimator,
    MultiViewRegressor,
    Scale,
    Training,
)
from mvbench.parameters import (
    Allowed,
    Count,
    CountOrNone,
    NonNegative,
    Positive,
    Seed,
    number,
    one_of,
)
from mvbench_deep.batch import Batch
from mvbench_deep.stage import Stage

if TYPE_CHECKING:
    from torch import Tensor, nn

Rate = Annotated[float, number(at_least=0, below=1)]


def _has_patience(model: "DeepEstimator") -> bool:
    return model.patience is not None


_ONE_GPU = Allowed(
    "a GPU such as 'cuda:1'", lambda value: bool(re.fullmatch(r"cuda:\d{1,3}", str(value)))
)


def _warm_up() -> None:
    from mvbench_deep.loop import warm_up

    warm_up()


@dataclass(kw_only=True, repr=False, eq=False)
class DeepEstimator(MultiViewEstimator):
    """A network trained by Adam, whatever its task. `DeepClassifier` documents the parameters."""

    abilities = Abilities(sparse=True, missing_views=True, weights=True, validation=_has_patience)
    _has_labels = True
    # A last batch of under this share of `batch_size` joins the one before.
    _least_batch = 0.0

    scale: Scale = "standard"
    epochs: Count = 50
    batch_size: CountOrNone = 128
    learning_rate: Positive = 1e-3
    weight_decay: NonNegative = 1e-4
    patience: CountOrNone = None
    device: Annotated[str, one_of("auto", "cpu", "cuda") | _ONE_GPU] = "auto"
    random_state: Seed = None

    @classmethod
    def spec(cls, name: str, **more: Any) -> LearnerSpec:
        """`LearnerSpec.of`, with the loading of PyTorch kept out of fit times.

        A `grid` also tunes `scale`, among the class's own, `rows` and `views`, unless it names it.
        """
        if isinstance(grid := more.get("grid"), dict) and cls._scales_to_tune:
            scales = list(dict.fromkeys([cls.scale, "rows", "views"]))
            more["grid"] = grid | {"scale": grid.get("scale", scales)}
        return LearnerSpec.of(name, cls, **{"warm_up": _warm_up} | more)

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if not find_spec("torch"):
            raise Unsuitable(f"{type(self).__name__} needs PyTorch: pip install 'mvbench[deep]'")

    def automatic_device(self) -> str:
        """What `device: auto` means on this machine, for the cache. Otherwise nothing."""
        if self.device != "auto":
            return ""
        from mvbench_deep.devices import gpu_count

        return "cuda" if gpu_count() else "cpu"

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return 4 * 4.0 * min(self.batch_size or len(X), len(X)) * sum(X.widths)

    def _network(self, training: Training) -> "nn.Module":
        """A new network for `training.views.widths` and `training.n_classes`, 1 in regression."""
        raise NotImplementedError

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        """One loss per row, which the loop weighs and averages, or one for the whole batch."""
        raise NotImplementedError

    def _stages(self, training: Training) -> list[Stage]:
        """How the network is trained."""
        return [Stage(self.epochs, [self._loss])]

    def _optimiser(self, network: Any, learning_rate: float | None = None) -> Any:
        """A new Adam for a network, or for a part of one."""
        import torch

        rate, decay = float(learning_rate or self.learning_rate), float(self.weight_decay)
        return torch.optim.Adam(network.parameters(), rate, weight_decay=decay, fused=True)

    def _fit(self, training: Training) -> None:
        from mvbench_deep.loop import train

        self.network_, self.diagnostics_ = train(self, training)

    def _outputs(self, function: Any, X: Views) -> np.ndarray:
        """`function(network, batch)` for all the rows of `X`, which has been `validated`."""
        from mvbench_deep.loop import outputs

        return outputs(function, self.network_, X, self.epochs)


@dataclass(kw_only=True, repr=False, eq=False)
class DeepClassifier(DeepEstimator, MultiViewClassifier):
    """A network trained by Adam. A subclass writes `_network`, and may write `_loss` and `_logits`.

    If it writes `_embedding(network, batch)` it gains `transform`, and if it writes
    `_uncertainty(network, batch)` it gains `uncertainty`.

    Parameters
    ----------
    scale : how each view is rescaled first, from the training rows that have it.
    epochs : the passes over the training rows.
    batch_size : the rows in a step, or null for all.
    learning_rate, weight_decay : Adam's.
    patience : stop after this many epochs without a lower loss on validation rows, and go back to
        the best epoch. Null trains for all the epochs, on all the rows.
    class_weight : `balanced`, or {class: weight}. It multiplies the loss of a class's rows.
    device : `cpu`, `cuda`, one GPU such as `cuda:1`, or `auto` for a CUDA GPU if there is one. A
        fitted model is on the CPU.
    random_state : the seed of the weights, the batches and dropout.

    Attributes
    ----------
    network_ : the trained `torch.nn.Module`.
    diagnostics_ : each epoch's `loss`, and under `patience` also `validation_loss` and
        `best_epoch`.
    """

    gives_probabilities = True
    _by_appearance = True

    class_weight: ClassWeight = None

    @available_if(lambda self: hasattr(self, "_uncertainty"))
    def uncertainty(self, X: Any) -> np.ndarray:
        """A number for each row, which is higher where the prediction is less sure."""
        return self._outputs(self._uncertainty, self.validated(X))

    @available_if(lambda self: hasattr(self, "_embedding"))
    def transform(self, X: Any) -> np.ndarray:
        """The embedding: a point for each row."""
        return self._outputs(self._embedding, self.validated(X))

    @available_if(lambda self: hasattr(self, "_embedding"))
    def fit_transform(self, X: Any, y: Any, **more: Any) -> np.ndarray:
        """The embedding of the rows that it was fitted on."""
        return self.fit(X, y, **more).transform(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags() if hasattr(self, "_embedding") else None
        return tags

    def _logits(self, network: Any, batch: Batch) -> "Tensor":
        """One column per class: log probabilities, up to a constant in each row."""
        return network(batch.views, batch.present)

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        return cross_entropy(self._logits(network, batch), batch.labels)

    def _scores(self, X: Views) -> np.ndarray:
        return self._outputs(self._logits, X)

    @available_if(lambda self: self.gives_probabilities)
    def _class_probabilities(self, X: Views) -> np.ndarray:
        return special.softmax(self._scores(X), axis=1)


@dataclass(kw_only=True, repr=False, eq=False)
class DeepRegressor(DeepEstimator, MultiViewRegressor):
    """A network with one output. A subclass writes `_network`, and may write `_loss` and `_values`.

    It has the parameters and attributes of `DeepClassifier`, but for `class_weight`.
    """

    def _values(self, network: Any, batch: Batch) -> "Tensor":
        """One column: the standardised target."""
        return network(batch.views, batch.present)

    def _loss(self, network: Any, batch: Batch) -> "Tensor":
        return squared_error(self._values(network, batch), batch.labels)

    def _predict(self, X: Views) -> np.ndarray:
        return self._outputs(self._values, X)


@dataclass(kw_only=True, repr=False, eq=False)
class DeepClusterer(DeepEstimator, MultiViewClusterer):
    """A network trained without labels. A subclass writes `_network`, `_loss` and `_embedding`.

    The clusters are those of k-means on the embedding after the last epoch, unless it also writes
    `_cluster`. It has `n_clusters`, and the parameters of `DeepClassifier` but for `class_weight`.
    """

    abilities = Abilities(sparse=True, missing_views=True)
    _has_labels = False
    _least_batch = 0.5  # A contrastive loss says little of a few rows.
    fit = MultiViewClusterer.fit  # That of `DeepEstimator` needs `y`, and takes weights.

    def _embedding(self, network: Any, batch: Batch) -> "Tensor":
        """A point for each row."""
        return network(batch.views, batch.present)

    def _cluster(self, X: Views) -> np.ndarray:
        from sklearn.cluster import KMeans

        kmeans = KMeans(self.n_clusters, n_init=10, random_state=self.random_state)
        return np.asarray(kmeans.fit_predict(self.embedding_))

    def _fit(self, training: Training) -> None:
        super()._fit(training)
        self.embedding_ = self._outputs(self._embedding, training.views)
        self.labels_ = self._cluster(training.views)


def squared_error(values: "Tensor", targets: "Tensor") -> "Tensor":
    """Each row's, from one column of predictions."""
    return (values.reshape(len(targets)) - targets).square()


def cross_entropy(logits: "Tensor", labels: "Tensor") -> "Tensor":
    """Each row's negative log probability of its label."""
    return -logits.log_softmax(1).gather(1, labels[:, None])[:, 0]


def perceptron(inputs: int, hidden: int, outputs: int, dropout: float = 0.0) -> "nn.Module":
    """A hidden layer with ReLU and dropout and then a linear one, which is alone for `hidden` 0."""
    from torch import nn

    if not hidden:
        return nn.Linear(inputs, outputs)
    first = nn.Linear(inputs, hidden)
    return nn.Sequential(first, nn.ReLU(), nn.Dropout(dropout), nn.Linear(hidden, outputs))
