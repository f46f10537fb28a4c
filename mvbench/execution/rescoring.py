"""Scoring stored predictions: by other metrics, from a reference, or as pools of splits."""

import contextlib
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mvbench.evaluation.scoring import Metrics, scored
from mvbench.planning.plan import Copy, Plan
from mvbench.records import UNALTERED, Cell, Level, Outcome, Predictions
from mvbench.store.database import Store
from mvbench.store.pools import pools_of
from mvbench.store.reference import Reference


def score_again(store: Store, keys: Iterable[str], plan: Plan) -> None:
    """Give stored cells the scores of the plan's metrics. Nothing is fitted."""
    datasets = {cell.key: cell.dataset for cell in plan.cells}
    for key in keys:
        _put_scored(store, key, *store.result(key), plan.metrics[datasets[key]], plan.scored_by)


def copy_cells(store: Store, reference: Reference, copies: Mapping[str, Copy], plan: Plan) -> None:
    """Store a reference's cells, scored on the user's labels."""
    with reference.opened() as read:
        for key, copy in copies.items():
            outcome = replace(reference.cells[copy.cell], sources={})
            predictions = read(copy.cell, copy.tested) if outcome.status == "ok" else None
            metrics = plan.metrics[copy.cell.dataset]
            _put_scored(store, key, outcome, predictions, metrics, plan.scored_by)


def _put_scored(
    store: Store,
    key: str,
    outcome: Outcome,
    predictions: Predictions | None,
    metrics: Metrics,
    scored_by: str,
) -> None:
    if predictions is not None:
        with contextlib.redirect_stdout(sys.stderr):
            outcome, predictions = scored(outcome, predictions, metrics, lenient=True)
    store.put(key, replace(outcome, scored_by=scored_by), predictions)


def score_pools(store: Store, cells: Iterable[Cell], metrics: Mapping[str, Metrics]) -> None:
    """Store each pool's scores, where a split's test rows lack a class.

    Reports run no plugin's code, so they could not work them out.
    """
    statuses = store.statuses()
    blocks: dict[tuple[str, str], dict[str, dict[int, str]]] = defaultdict(dict)
    for cell in cells:
        if statuses.get(cell.key) == "ok":
            blocks[cell.dataset, cell.train_size].setdefault(cell.learner, {})[cell.split] = (
                cell.key
            )
    for (dataset, _), block in blocks.items():
        any_key = {split: key for keys in block.values() for split, key in keys.items()}
        for pool in pools_of({split: store.predictions(key) for split, key in any_key.items()}):
            for keys in block.values():
                members = [keys[split] for split in pool if split in keys]
                _score_pool(store, members, metrics[dataset])


def _score_pool(store: Store, keys: Sequence[str], metrics: Metrics) -> None:
    levels: dict[Level, dict[str, Predictions]] = defaultdict(dict)
    for key in keys:
        if rows := store.result(key)[1]:
            for at, each in {UNALTERED: rows, **rows.altered}.items():
                levels[at][key] = each
    for at, members in levels.items():
        outcome, rows = scored(Outcome("ok"), _joined([*members.values()]), metrics, lenient=True)
        for text in outcome.warnings:
            if " failed: " in text:
                cause = text.partition(": ")[2]
                warnings.warn(f"pooled predictions could not be scored: {cause}", stacklevel=1)
        store.put_pool([*members], outcome, replace(rows, scores=None, probabilities=None), at)


def _joined(parts: Sequence[Predictions]) -> Predictions:
    classes = np.unique(np.concatenate([part.classes for part in parts]))
    parts = [part.among(classes) for part in parts]
    arrays = {}
    for name in vars(parts[0]).keys() - {"classes", "row_values", "altered"}:
        pieces = [getattr(part, name) for part in parts]
        arrays[name] = None if any(piece is None for piece in pieces) else np.concatenate(pieces)
    return replace(parts[0], **arrays, altered={})  # type: ignore[arg-type]
