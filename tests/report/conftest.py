import itertools

import numpy as np
import pytest

from mvbench.analysis.results import Results
from mvbench.records import (
    Cell,
    DatasetRecord,
    LearnerRecord,
    MetricRecord,
    Outcome,
    Predictions,
    Study,
)
from mvbench.store.database import Store


def fill_store(
    folder, skills, *, sizes=("0.1",), splits=5, rows=400, change=lambda cell, ok: ok, **fields
):
    """A store whose learners are right with the probabilities in `skills`.

    `change` may swap a cell's outcome for another, or for None to leave it pending.
    """
    defaults = {
        "suite": {"seed": 7},
        "environment": {"numpy": "2"},
        "datasets": (DatasetRecord("toy", "toy", rows=2 * rows, checksums={"toy.mat": "abc"}),),
        "learners": tuple(LearnerRecord(name, "fake") for name in skills),
        "metrics": (MetricRecord("accuracy"),),
    }
    study = Study("study", **defaults | fields)
    grid = itertools.product([d.name for d in study.datasets], skills, sizes, range(splits))
    cells = [Cell(*place, 100, rows, str(key)) for key, place in enumerate(grid)]
    rng = np.random.default_rng(0)
    tested = [rng.permutation(2 * rows)[:rows] for _ in range(splits)]
    labels = np.zeros(rows, np.uint8)
    with Store(folder, create=True) as store:
        store.begin(study, cells)
        for cell in cells:
            right = rng.random(rows) < skills[cell.learner]
            scores = {"accuracy": right.mean(), "error": 1 - right.mean(), "f1": right.mean() ** 2}
            outcome = change(cell, Outcome("ok", scores=scores, params={"c": 2}, fit_seconds=0.5))
            ids, values = tested[cell.split], {"accuracy": right, "error": ~right}
            arrays = {"labels": labels, "predicted": labels + ~right}
            seen = Predictions(ids, ids, ids, arrays, np.arange(2), values)
            if outcome:
                store.put(cell.key, outcome, seen if outcome.status == "ok" else None)


@pytest.fixture
def results_of(tmp_path):
    def build(skills, **options):
        fill_store(tmp_path, skills, **options)
        return Results.read(tmp_path)

    return build
