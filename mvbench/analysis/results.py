"""What a run gives back."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import pandas as pd

from mvbench.analysis import details
from mvbench.analysis.findings import Findings, gather_findings
from mvbench.analysis.frames import (
    across_frame,
    comparisons_frame,
    conditions_frame,
    ranks_frame,
    scores_frame,
    summary_frame,
    sweeps_frame,
)
from mvbench.analysis.tuning import TuningTally
from mvbench.records import Cell
from mvbench.store.database import Store


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """The results of a finished or partial run.

    Attributes
    ----------
    folder : where the store and the report are.
    findings : the model that every report is rendered from.
    scores : a row per cell, as in results.csv.
    summary : mean and standard deviation over splits, as in summary.csv.
    tests : a row a comparison of two learners, as in tests.csv.
    ranks : each learner's mean rank across data sets. Empty with under two of them.
    across : a row a comparison of two learners across data sets.
    conditions : a row for each cell and level of a condition, as in conditions.csv.
    sweeps : each learner's mean, interval and change at each level of a sweep, as in sweeps.csv.
    """

    folder: Path
    findings: Findings
    scores: pd.DataFrame
    summary: pd.DataFrame
    tests: pd.DataFrame
    ranks: pd.DataFrame
    across: pd.DataFrame
    conditions: pd.DataFrame = field(default_factory=pd.DataFrame)
    sweeps: pd.DataFrame = field(default_factory=pd.DataFrame)
    _stored: tuple[Path, Sequence[Cell]] = (Path(), ())

    def __repr__(self) -> str:
        cells = ", ".join(f"{n:,} {status}" for status, n in self.counts.items() if n) or "none"
        lines = [f"Results of {self.findings.study.name} in {self.folder} (cells: {cells})"]
        lines += self.findings.leaks
        if len(self.summary):
            any_size = self.findings.study.is_continuous
            written = "{:.4g}" if any_size else "{:.4f}"
            lines.append(
                self.summary.to_string(index=False, max_rows=20, float_format=written.format)
            )
        frames = ".scores, .summary, .tests, .ranks, .across, .conditions, .sweeps, .trials"
        frames += ", .clusters" if any(each.all_rows for each in self.findings.datasets) else ""
        return "\n".join([*lines, f"Data frames: {frames}, .diagnostics, .times, .predictions()"])

    def _repr_html_(self) -> str:
        from mvbench.report.formats.html import fragment

        return fragment(self.findings)

    @property
    def counts(self) -> dict[str, int]:
        """The number of cells of each status, zeros included."""
        return dict(self.findings.counts)

    def predictions(
        self,
        dataset: str | None = None,
        learner: str | None = None,
        condition: str | None = None,
        level: float | str | None = None,
    ) -> pd.DataFrame:
        """A row for each test row of each cell: its `id`, its `label` and what was `predicted`.

        A column `p:<class>` has probabilities. `score:<class>` has the scores that rank rows, where
        they are not those. With a `condition`, the rows are those that it altered, at one `level`
        or at all. By default, every data set and learner is read.
        """
        details.check_names(self.findings, dataset, learner)
        folder, cells = self._stored
        levels = details.levels_named(self.findings, condition, level)
        cells = [c for c in cells if dataset in (None, c.dataset) and learner in (None, c.learner)]
        with Store(folder) as store:
            return details.predictions_frame(self.findings, store, cells, levels)

    @functools.cached_property
    def clusters(self) -> pd.DataFrame:
        """Each row's cluster in each clusterer's fit on all rows, as in clusters.csv."""
        return self._read(details.clusters_frame)

    @functools.cached_property
    def trials(self) -> pd.DataFrame:
        """Each point that tuning tried, with its validation `score`, and which was `chosen`."""
        return self._read(details.trials_frame)

    @functools.cached_property
    def diagnostics(self) -> pd.DataFrame:
        """The fitted learners' `diagnostics_`: a row for each `item` of each `name`."""
        return self._read(details.diagnostics_frame)

    @functools.cached_property
    def times(self) -> pd.DataFrame:
        """Each cell's number of fits, and its seconds of tuning, final fit and prediction."""
        return self._read(details.times_frame)

    def _read(
        self, frame: Callable[[Findings, Store, Sequence[Cell]], pd.DataFrame]
    ) -> pd.DataFrame:
        folder, cells = self._stored
        with Store(folder) as store:
            return frame(self.findings, store, cells)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read the store in `folder` and compute the statistics. Nothing is fitted or written."""
        with Store(folder) as store:
            study = store.checked_study()
            cells, tally = [], TuningTally()
            for cell, outcome in store.cells():
                tally.add(cell, outcome)
                if outcome.trials or outcome.diagnostics:  # They are most of an outcome's size.
                    outcome = replace(outcome, trials=(), diagnostics={})
                cells.append((cell, outcome))
            findings = gather_findings(study, cells, store, tally)
        return cls(
            folder,
            findings,
            scores_frame(findings, cells),
            summary_frame(findings),
            comparisons_frame(findings),
            ranks_frame(findings),
            across_frame(findings),
            conditions_frame(findings, cells),
            sweeps_frame(findings),
            (folder.resolve(), [cell for cell, outcome in cells if outcome.status == "ok"]),
        )
