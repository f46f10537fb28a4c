"""The data frames that are read from the store on request: all that single cells hold."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from mvbench.analysis.findings import Findings
from mvbench.analysis.frames import PLACE, frame_of, place_of, with_numbers
from mvbench.errors import InputError, suggest
from mvbench.records import ALL_ROWS, UNALTERED, Cell, Level
from mvbench.store.database import Store
from mvbench.tasks import task_named
from mvbench.wording import level_value

_TIMES = ["tuning_seconds", "final_fit_seconds", "predict_seconds"]


def check_names(findings: Findings, dataset: str | None, learner: str | None) -> None:
    """Raise InputError for a name that is not the run's."""
    study = findings.study
    _check_name("data set", dataset, [each.name for each in study.datasets])
    _check_name("learner", learner, [each.name for each in study.learners + study.ablations])


def _check_name(kind: str, name: str | None, names: Sequence[str]) -> None:
    if name is not None and name not in names:
        raise InputError(f"the run has no {kind} named '{name}'. {suggest(name, names)}")


def levels_named(findings: Findings, condition: str | None, level: Any) -> list[Level]:
    """The unaltered rows, or a condition at one level or at all."""
    if condition is None:
        if level is not None:
            raise InputError("a level needs its condition.")
        return [UNALTERED]
    known = dict.fromkeys(v.at for record in findings.study.datasets for v in record.conditions)
    _check_name("condition", condition, [at.condition for at in known])
    levels = [at for at in known if at.condition == condition]
    if level is None:
        return levels
    named = [at for at in levels if level_value(at.level) == level_value(str(level))]
    _check_name(f"level of '{condition}'", None if named else str(level), [a.level for a in levels])
    return named


def predictions_frame(
    findings: Findings, store: Store, cells: Sequence[Cell], levels: Sequence[Level]
) -> pd.DataFrame:
    """A row for each test row of each cell, at each level."""
    leading = [*PLACE] if levels == [UNALTERED] else [*PLACE, "condition", "level"]
    task, parts = task_named(findings.study.task), []
    for cell in cells:
        outcome = store.outcome(cell.key)
        for at in (at for at in levels if outcome.under(at).status == "ok"):
            place = dict(zip(leading, (*place_of(cell), *at), strict=False))
            rows = store.predictions(cell.key, at)
            parts.append(pd.DataFrame(place | {"id": rows.ids} | task.columns(rows)))
    if not parts:
        return pd.DataFrame(columns=[*leading, "id", "label", "predicted"])
    for name in ("id", "label", "predicted"):  # Joined, whole numbers might turn into floats.
        if len({part[name].dtype if name in part else None for part in parts}) > 1:
            parts = [part.astype({name: object}) if name in part else part for part in parts]
    return with_numbers(findings, pd.concat(parts, ignore_index=True))


def clusters_frame(findings: Findings, store: Store, cells: Sequence[Cell]) -> pd.DataFrame:
    """A row for each row of each data set, with its cluster in each learner's fit on all rows."""
    unsupervised = {each.record.name for each in findings.datasets if each.all_rows}
    learners = [each.name for each in findings.study.learners]
    ids: dict[str, Any] = {}
    columns: dict[str, dict[str, Any]] = defaultdict(dict)
    for cell in cells:
        if cell.dataset in unsupervised and cell.train_size == ALL_ROWS:
            rows = store.predictions(cell.key)
            ids[cell.dataset] = rows.ids
            columns[cell.dataset][cell.learner] = rows.arrays["predicted"]
    parts = [
        pd.concat(
            [
                pd.DataFrame({"dataset": name, "id": ids[name].astype(object)}),
                pd.DataFrame(own, dtype="Int64").reindex(columns=learners).astype("Int64"),
            ],
            axis=1,
        )
        for name, own in columns.items()
    ]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def trials_frame(findings: Findings, store: Store, cells: Sequence[Cell]) -> pd.DataFrame:
    """A row for each point that tuning tried, in the order of trying."""
    rows = []
    for cell in cells:
        outcome = store.outcome(cell.key)
        points = [json.dumps(trial.params, ensure_ascii=False) for trial in outcome.trials]
        params = json.dumps(outcome.params, ensure_ascii=False)
        chosen = points.index(params) if params in points else None
        rows += [
            (*place_of(cell), at, points[at], trial.score, at == chosen)
            for at, trial in enumerate(outcome.trials)
        ]
    return frame_of(findings, rows, [*PLACE, "trial", "params", "score", "chosen"], ["score"])


def diagnostics_frame(findings: Findings, store: Store, cells: Sequence[Cell]) -> pd.DataFrame:
    """A row for each number. `item` is its position in a vector, its name, or None if alone."""

    def items(value: Any) -> Iterator[tuple[Any, float | None]]:
        if isinstance(value, dict):
            return iter(value.items())
        return enumerate(value) if isinstance(value, list) else iter([(None, value)])

    rows = [
        (*place_of(cell), name, *item)
        for cell in cells
        for name, value in store.outcome(cell.key).diagnostics.items()
        for item in items(value)
    ]
    frame = frame_of(findings, rows, [*PLACE, "name", "item", "value"], ["value"])
    return frame.assign(item=pd.Series([row[-2] for row in rows], dtype=object))


def times_frame(findings: Findings, store: Store, cells: Sequence[Cell]) -> pd.DataFrame:
    """A row per cell, with its number of fits and the seconds of each stage."""
    outcomes = ((cell, store.outcome(cell.key)) for cell in cells)
    rows = [(*place_of(c), o.fits, *(getattr(o, name) for name in _TIMES)) for c, o in outcomes]
    return frame_of(findings, rows, [*PLACE, "fits", *_TIMES], _TIMES)
