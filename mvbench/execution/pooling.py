"""Scoring the predictions of several splits together, where a split's test rows lack a class."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from mvbench.evaluation.cell import outcome_of
from mvbench.evaluation.recipe import Bound
from mvbench.evaluation.scoring import Outputs
from mvbench.specs import MetricSpec
from mvbench.store.database import Store
from mvbench.store.pools import pools_of
from mvbench.store.records import Cell, Outcome, Predictions


def score_pools(store: Store, cells: Iterable[Cell], metrics: Sequence[Bound[MetricSpec]]) -> None:
    """Store each pool's scores. Reports run no plugin's code, so they could not work them out."""
    statuses = store.statuses()
    blocks: dict[tuple[str, str], dict[str, dict[int, str]]] = defaultdict(dict)
    for cell in cells:
        if statuses.get(cell.key) == "ok":
            blocks[cell.dataset, cell.train_size].setdefault(cell.learner, {})[cell.split] = (
                cell.key
            )
    for block in blocks.values():
        any_key = {split: key for keys in block.values() for split, key in keys.items()}
        for pool in pools_of({split: store.predictions(key) for split, key in any_key.items()}):
            for keys in block.values():
                if members := [keys[split] for split in pool if split in keys]:
                    joined = _joined(list(map(store.predictions, members)))
                    store.put_pool(members, *_scored(joined, metrics))


def _joined(parts: Sequence[Predictions]) -> Predictions:
    classes = np.unique(np.concatenate([part.classes for part in parts]))
    parts = [part.among(classes) for part in parts]
    arrays = {}
    for name in vars(parts[0]).keys() - {"classes", "row_values"}:
        pieces = [getattr(part, name) for part in parts]
        arrays[name] = None if any(piece is None for piece in pieces) else np.concatenate(pieces)
    return replace(parts[0], **arrays)  # type: ignore[arg-type]


def _scored(rows: Predictions, metrics: Sequence[Bound[MetricSpec]]) -> tuple[Outcome, Predictions]:
    outputs = Outputs(rows.classes, rows.classes[rows.predicted], rows.scores, rows.probabilities)
    try:
        scores, row_values = outputs.evaluate(metrics, rows.classes[rows.labels])
    except Exception as error:
        reason = outcome_of(error).reason
        warnings.warn(f"pooled predictions could not be scored: {reason}", stacklevel=1)
        scores, row_values = {}, {}
    kept = replace(rows, scores=None, probabilities=None, row_values=row_values)
    return Outcome("ok", scores=scores), kept
