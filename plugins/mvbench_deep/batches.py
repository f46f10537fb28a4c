"""Rows as tensors on the device, handed out a batch at a time."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from scipy import sparse

from mvbench import Matrix, Views
from mvbench_deep.batch import Batch
from mvbench_deep.stage import OfBatch

_MOST_ENTRIES = 50_000_000  # A larger sparse view is made dense only a batch at a time.
_ROWS_TO_PREDICT = 1024


class Batches:
    """Rows in single precision. Those that are `indexed` tell a batch their positions."""

    def __init__(
        self,
        X: Views,
        device: torch.device,
        labels: np.ndarray | None = None,
        weights: np.ndarray | None = None,
        *,
        indexed: bool = False,
    ) -> None:
        self._device, self.rows, self._indexed = device, len(X), indexed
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
        self,
        size: int | None,
        epoch: int,
        rows: range | None = None,
        *,
        shuffle: bool = False,
        least_share: float = 0.0,
    ) -> Iterator[tuple[Batch, torch.Tensor]]:
        """Each batch of some `rows`, with its weights. One batch of all of them keeps their order.

        A last batch of under `least_share` of the `size` joins the one before.
        """
        rows = rows or range(self.rows)
        size = size or len(rows)
        draw = torch.randperm if shuffle and size < len(rows) else torch.arange
        order, starts = draw(len(rows)) + rows.start, list(range(size, len(rows), size))
        if starts and len(rows) - starts[-1] < least_share * size:
            starts.pop()
        parts = order.tensor_split(starts), order.to(self._device).tensor_split(starts)
        for here, at in zip(*parts, strict=True):
            views = [
                self._tensor(A[here.numpy()]) if sparse.issparse(A) else A.index_select(0, at)
                for A in self._views
            ]
            labels = None if self._labels is None else self._labels[at]
            index = at if self._indexed else None
            yield Batch(views, self._present[at], labels, epoch, index), self._weights[at]

    @torch.no_grad()
    def outputs(self, function: OfBatch, network: Any, epoch: int) -> np.ndarray:
        """`function(network, batch)` for all the rows, in double precision.

        A row with a value beyond single precision gets NaN, whatever the network makes of infinity.
        """
        network.eval()
        parts = []
        for batch, _ in self(_ROWS_TO_PREDICT, epoch):
            part = function(network, batch).double()
            for view in batch.views:
                part[view.isinf().any(1)] = math.nan
            parts.append(part.cpu())
        return torch.cat(parts).numpy()
