"""The one training loop: seeds, stages, steps and early stopping."""

import copy
import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from mvbench import InputError, Unsuitable, Views
from mvbench.learning import Training
from mvbench_deep.batch import Batch
from mvbench_deep.batches import Batches
from mvbench_deep.devices import choose_device
from mvbench_deep.stage import OfBatch, Stage

if TYPE_CHECKING:
    from mvbench_deep.base import DeepEstimator

_CPU = torch.device("cpu")


def train(model: "DeepEstimator", training: Training) -> tuple[torch.nn.Module, dict[str, Any]]:
    """The trained network, on the CPU, and its history. PyTorch's own seed is left as it was."""
    device, rng = choose_device(model.device), np.random.default_rng(model.random_state)
    seed, stopping = int(rng.integers(2**63)), None
    if not model.abilities.unlabeled:
        training = replace(training, unlabeled=None)
    if model.patience:
        training = training.with_validation(seed)
        views, labels = training.validation  # type: ignore[misc]
        stopping = Batches(views, device, labels if model._has_labels else None)
    with torch.random.fork_rng([] if device == _CPU else [device]), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        if device != _CPU:
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        network = model._network(training).to(device, torch.float32)
        labels = _all_labels(training) if model._has_labels else None
        batches = Batches(training.all_views, device, labels, training.all_weights, indexed=True)
        trainer = _Trainer(model, network, batches, len(training.views), stopping)
        for stage in model._stages(training):
            trainer.run(stage)
    network.zero_grad()
    return network.cpu().eval(), trainer.history


def _all_labels(training: Training) -> np.ndarray:
    unknown = -1 if training.targets is None else np.nan
    return np.append(training.outcomes, np.full(len(training.unlabeled or ()), unknown))


@dataclass
class _Trainer:
    """The first `labelled` rows of `batches` are those with labels."""

    model: "DeepEstimator"
    network: torch.nn.Module
    batches: Batches
    labelled: int
    stopping: Batches | None
    optimiser: Any = None
    history: dict[str, Any] = field(default_factory=lambda: {"loss": []})

    def run(self, stage: Stage) -> None:
        """Under `patience`, the network ends as it was after the stage's best epoch."""
        if stage.optimiser or self.optimiser is None:
            self.optimiser = (stage.optimiser or self.model._optimiser)(self.network)
        scheduler = stage.scheduler(self.optimiser) if stage.scheduler else None
        best, lowest, kept = 0, math.inf, None
        for epoch in range(1, stage.epochs + 1):
            if stage.before_epoch:
                outputs = functools.partial(self.batches.outputs, network=self.network, epoch=epoch)
                stage.before_epoch(self.network, epoch, outputs)
            loss = self._mean_loss(stage, self._training_batches(stage, epoch), learn=True)
            self.history["loss"].append(loss)
            if self.stopping:
                # As of the last epoch, so that a loss which is annealed compares across epochs.
                held = self.stopping(self._size(stage), stage.epochs)
                loss = self._mean_loss(stage, held, learn=False)
                self.history.setdefault("validation_loss", []).append(loss)
                if loss < lowest:
                    best, lowest, kept = epoch, loss, copy.deepcopy(self.network.state_dict())
                    self.history["best_epoch"] = len(self.history["loss"])
                elif epoch - best == self.model.patience:
                    break
            if isinstance(scheduler, torch.optim.lr_scheduler.ReduceLROnPlateau):
                scheduler.step(loss)
            elif scheduler:
                scheduler.step()
        if kept:
            self.network.load_state_dict(kept)

    def _size(self, stage: Stage) -> int | None:
        return None if stage.full_batch else self.model.batch_size

    def _training_batches(self, stage: Stage, epoch: int) -> Iterator[tuple[Batch, torch.Tensor]]:
        every = range(self.batches.rows)
        labelled, unlabelled = every[: self.labelled], every[self.labelled :]
        draw = functools.partial(
            self.batches,
            self._size(stage),
            epoch,
            shuffle=True,
            least_share=self.model._least_batch,
        )
        if stage.rows != "paired" or not unlabelled:
            return draw(every if stage.rows == "all" else labelled)
        partners = (batch for _ in itertools.count() for batch, _ in draw(unlabelled))
        return ((batch._replace(unlabelled=next(partners)), each) for batch, each in draw(labelled))

    def _mean_loss(
        self, stage: Stage, batches: Iterator[tuple[Batch, torch.Tensor]], *, learn: bool
    ) -> float:
        """Of the sum of the stage's losses."""
        total: Any = 0.0
        rows = 0
        self.network.train(learn)
        for batch, weights in batches:
            for function in stage.losses:
                with torch.set_grad_enabled(learn):
                    loss = _weighted_mean(function(self.network, batch), weights)
                if learn:
                    self._step(stage, loss)
                total += loss.detach() * len(weights)
            rows += len(weights)
        if not math.isfinite(total):
            epoch = len(self.history["loss"]) + 1
            raise InputError(
                f"{type(self.model).__name__}'s loss is not finite in epoch {epoch}. Lower "
                "learning_rate, or set scale to 'standard'."
            )
        return float(total) / rows

    def _step(self, stage: Stage, loss: torch.Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        if stage.after_step:
            with torch.no_grad():
                stage.after_step(self.network)


def _weighted_mean(loss: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    if loss.shape == weights.shape:
        return (loss * weights).mean()
    if loss.ndim:
        raise ValueError(f"_loss must give one number, or one per row, not {tuple(loss.shape)}")
    if weights.min() != weights.max():
        raise Unsuitable("rows have weights, so _loss must give one loss per row.")
    return loss


def outputs(function: OfBatch, network: torch.nn.Module, X: Views, epoch: int) -> np.ndarray:
    """`function(network, batch)` for all the rows, of a network that is on the CPU."""
    return Batches(X, _CPU).outputs(function, network, epoch)


def warm_up() -> None:
    """The first optimiser of a process imports much of PyTorch, which takes seconds."""
    torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()
