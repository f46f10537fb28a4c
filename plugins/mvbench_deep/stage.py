"""`Stage`: some epochs of training, with their own losses, optimiser and rows."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from mvbench_deep.batch import Batch

if TYPE_CHECKING:
    from torch import Tensor

OfBatch = Callable[[Any, Batch], "Tensor"]
"""A function of the network and a batch."""


@dataclass(frozen=True)
class Stage:
    """A part of training. A learner's `_stages` run in turn, on one network.

    Attributes
    ----------
    epochs : the passes over its rows. `patience` may end it sooner.
    losses : functions `(network, batch)`. Each batch takes one step on each, in order.
    optimiser : a function from the network to a new optimiser. None keeps that of the stage
        before, or in the first stage takes the learner's Adam.
    scheduler : a function from the optimiser to a scheduler, which is stepped after each epoch.
    rows : `labelled`, `all`, or `paired`: labelled batches, each with its `unlabelled` one.
    full_batch : take all the rows in each step, whatever the learner's `batch_size`.
    before_epoch : called as `(network, epoch, outputs)`. `outputs(function)` gives an array of
        `function(network, batch)` for all the rows of `training.all_views`, in their order.
    after_step : called with the network, without gradients.
    """

    epochs: int
    losses: Sequence[OfBatch]
    _: KW_ONLY
    optimiser: Callable[[Any], Any] | None = None
    scheduler: Callable[[Any], Any] | None = None
    rows: Literal["labelled", "all", "paired"] = "labelled"
    full_batch: bool = False
    before_epoch: Callable[[Any, int, Callable[[OfBatch], np.ndarray]], None] | None = None
    after_step: Callable[[Any], None] | None = None

    def __post_init__(self) -> None:
        if self.rows not in ("labelled", "all", "paired"):
            raise ValueError(f"a stage's rows are labelled, all or paired, not {self.rows!r}")
