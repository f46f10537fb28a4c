"""The one training loop: seeds, batches, Adam and early stopping."""

import copy
import math
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np
import torch
from scipy import sparse

from mvbench import InputError, Matrix, Unsuitable, Views
from mvbench.learning import Training
from mvbench_deep.batch import Batch
from mvbench_deep.devices import choose_device

_MOST_ENTRIES = 50_000_000  # A larger sparse view is made dense only a batch at a time.
_ROWS_TO_PREDICT = 1024
_CPU = torch.device("cpu")


class Trainable(Protocol):
    """What the loop needs of a learner. `DeepClassifier` documents each."""

    epochs: int
    batch_size: int | None
    learning_rate: float
    weight_decay: float
    patience: int | None
    device: str
    random_state: int | None

    def _network(self, training: Training) -> torch.nn.Module: ...

    def _loss(self, network: Any, batch: Batch) -> torch.Tensor: ...


class Batches:
    """Rows in single precision, kept on the device."""

    def __init__(
        self,
        X: Views,
        device: torch.device,
        labels: np.ndarray | None = None,
        weights: np.ndarray | None = None,
    ) -> None:
        self._device, self.rows = device, len(X)
        self._views = [
            A if sparse.issparse(A) and math.prod(A.shape) > _MOST_ENTRIES else self._tensor(A)
            for A in X.blanked().arrays
        ]
        self._present = self._tensor(X.present)
        self._labels = None
        if labels is not None:
            dtype = torch.float32 if labels.dtype.kind == "f" else torch.long
            self._labels = torch.tensor(labels, dtype=dtype, device=device)
        self._weights = self._tensor(
            np.ones(len(X)) if weights is None else weights / weights.mean()
        )

    def _tensor(self, A: Matrix) -> torch.Tensor:
        with np.errstate(over="ignore"):
            single = A.astype(np.float32) if sparse.issparse(A) else A.astype(np.float32, "C")
        dense = single.toarray() if sparse.issparse(single) else single
        return torch.from_numpy(dense).to(self._device)

    def __call__(
        self, size: int | None, epoch: int, shuffle: bool = False
    ) -> Iterator[tuple[Batch, torch.Tensor]]:
        """Each batch, with its rows' weights. One batch of all the rows keeps their order."""
        size = size or self.rows
        order = (torch.randperm if shuffle and size < self.rows else torch.arange)(self.rows)
        for here, at in zip(order.split(size), order.to(self._device).split(size), strict=True):
            views = [
                self._tensor(A[here.numpy()]) if sparse.issparse(A) else A.index_select(0, at)
                for A in self._views
            ]
            labels = None if self._labels is None else self._labels[at]
            yield Batch(views, self._present[at], labels, epoch), self._weights[at]


def train(model: Trainable, training: Training) -> tuple[torch.nn.Module, dict[str, Any]]:
    """The trained network, on the CPU, and its history. PyTorch's own seed is left as it was."""
    device, rng = choose_device(model.device), np.random.default_rng(model.random_state)
    seed, stopping = int(rng.integers(2**63)), None
    if model.patience:
        training = training.with_validation(seed)
        views, labels = training.validation  # type: ignore[misc]
        stopping = Batches(views, device, labels)
    with torch.random.fork_rng([] if device == _CPU else [device]), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        if device != _CPU:
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        network = model._network(training).to(device, torch.float32)
        labels = training.codes if training.targets is None else training.targets
        batches = Batches(training.views, device, labels, training.weights)
        history = _run_epochs(model, network, batches, stopping)
    network.zero_grad()
    return network.cpu().eval(), history


def _run_epochs(
    model: Trainable, network: torch.nn.Module, batches: Batches, stopping: Batches | None
) -> dict[str, Any]:
    rates = {"lr": float(model.learning_rate), "weight_decay": float(model.weight_decay)}
    adam: Any = torch.optim.Adam(network.parameters(), fused=True, **rates)

    def mean_loss(rows: Batches, epoch: int, learn: bool) -> float:
        total: Any = 0.0
        network.train(learn)
        for batch, weights in rows(model.batch_size, epoch, shuffle=learn):
            with torch.set_grad_enabled(learn):
                loss = _weighted_mean(model._loss(network, batch), weights)
            if learn:
                adam.zero_grad()
                loss.backward()
                adam.step()
            total += loss.detach() * len(weights)
        if not math.isfinite(total):
            raise InputError(
                f"{type(model).__name__}'s loss is not finite in epoch {len(losses) + 1}. Lower "
                "learning_rate, or set scale to 'standard'."
            )
        return float(total) / rows.rows

    losses, validated, best, kept = list[float](), list[float](), 0, {}
    for epoch in range(1, model.epochs + 1):
        losses.append(mean_loss(batches, epoch, learn=True))
        if stopping:
            # As of the last epoch, so that a loss which is annealed compares across epochs.
            validated.append(mean_loss(stopping, model.epochs, learn=False))
            if not best or validated[-1] < validated[best - 1]:
                best, kept = epoch, copy.deepcopy(network.state_dict())
            elif epoch - best == model.patience:
                break
    if not stopping:
        return {"loss": losses}
    network.load_state_dict(kept)
    return {"loss": losses, "validation_loss": validated, "best_epoch": best}


def _weighted_mean(loss: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    if loss.shape == weights.shape:
        return (loss * weights).mean()
    if loss.ndim:
        raise ValueError(f"_loss must give one number, or one per row, not {tuple(loss.shape)}")
    if weights.min() != weights.max():
        raise Unsuitable("rows have weights, so _loss must give one loss per row.")
    return loss


@torch.no_grad()
def outputs(
    function: Callable[[Any, Batch], torch.Tensor], network: torch.nn.Module, X: Views, epoch: int
) -> np.ndarray:
    """`function(network, batch)` for all the rows, in double precision.

    A row with a value beyond single precision gets NaN, whatever the network makes of infinity.
    """
    parts = []
    for batch, _ in Batches(X, _CPU)(_ROWS_TO_PREDICT, epoch):
        part = function(network, batch).double()
        for view in batch.views:
            part[view.isinf().any(1)] = math.nan
        parts.append(part)
    return torch.cat(parts).numpy()


def warm_up() -> None:
    """The first optimiser of a process imports much of PyTorch, which takes seconds."""
    torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()
