"""Scoring stored predictions: by other metrics, from a reference, or as pools of splits."""

import contextlib
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from mvbench.evaluation.scoring import Scorer
from mvbench.planning.plan import Copy, Plan
from mvbench.records import UNALTERED, Cell, Level, Outcome, Predictions
from mvbench.store.database import Store
from mvbench.store.reference import Reference
from mvbench.tasks.pools import joined, pools_of


def score_again(store: Store, keys: Iterable[str], plan: Plan) -> None:
    """Give stored cells the scores of the plan's metrics. Nothing is fitted."""
    datasets = {cell.key: cell.dataset for cell in plan.cells}
    for key in keys:
        _put_scored(store, key, *store.result(key), plan, datasets[key])


def copy_cells(store: Store, reference: Reference, copies: Mapping[str, Copy], plan: Plan) -> None:
    """Store a reference's cells, scored on the user's labels."""
    with reference.opened() as read:
        for key, copy in copies.items():
            outcome = replace(reference.cells[copy.cell], sources={})
            predictions = read(copy.cell, copy.tested) if outcome.status == "ok" else None
            _put_scored(store, key, outcome, predictions, plan, copy.cell.dataset)


def _put_scored(
    store: Store, key: str, outcome: Outcome, rows: Predictions | None, plan: Plan, dataset: str
) -> None:
    if rows is not None:
        with contextlib.redirect_stdout(sys.stderr):
            outcome, rows = plan.scorers[dataset].scored(outcome, rows, lenient=True)
    store.put(key, replace(outcome, scored_by=plan.scored_by), rows)


def score_pools(store: Store, cells: Iterable[Cell], scorers: Mapping[str, Scorer]) -> None:
    """Store each pool's scores, where a split's test rows lack a class.

    Reports run no plugin's code, so they could not work them out.
    """
    statuses = store.statuses()
    blocks: dict[tuple[str, str], dict[str, dict[int, str]]] = defaultdict(dict)
    for cell in cells:
        if statuses.get(cell.key) == "ok":
            by_learner = blocks[cell.dataset, cell.train_size]
            by_learner.setdefault(cell.learner, {})[cell.split] = cell.key
    for (dataset, _), block in blocks.items():
        scorer = scorers[dataset]
        any_key = {split: key for keys in block.values() for split, key in keys.items()}
        tested = {split: store.predictions(key) for split, key in any_key.items()}
        for pool in pools_of(scorer.task, tested):
            for keys in block.values():
                _score_pool(store, [keys[split] for split in pool if split in keys], scorer)


def _score_pool(store: Store, keys: Sequence[str], scorer: Scorer) -> None:
    levels: dict[Level, dict[str, Predictions]] = defaultdict(dict)
    for key in keys:
        if rows := store.result(key)[1]:
            for at, each in {UNALTERED: rows, **rows.altered}.items():
                levels[at][key] = each
    for at, members in levels.items():
        with warnings.catch_warnings(action="ignore"):  # The splits' own cells have told them.
            scores = scorer.scores(joined(scorer.task, list(members.values())))
        for reason in scores.failures.values():
            warnings.warn(f"pooled predictions could not be scored: {reason}", stacklevel=1)
        outcome = Outcome("ok", scores=scores.values)
        store.put_pool(list(members), outcome, replace(scores.rows, arrays={}), at)
