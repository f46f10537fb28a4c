"""What a run gives back."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd

from mvbench.analysis.findings import Findings, gather_findings
from mvbench.analysis.frames import (
    across_frame,
    comparisons_frame,
    ranks_frame,
    scores_frame,
    summary_frame,
)
from mvbench.analysis.tuning import TuningTally
from mvbench.errors import InputError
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
    """

    folder: Path
    findings: Findings
    scores: pd.DataFrame
    summary: pd.DataFrame
    tests: pd.DataFrame
    ranks: pd.DataFrame
    across: pd.DataFrame

    def __repr__(self) -> str:
        cells = ", ".join(f"{n:,} {status}" for status, n in self.counts.items() if n) or "none"
        lines = [f"Results of {self.findings.study.name} in {self.folder} (cells: {cells})"]
        lines += self.findings.leaks
        if len(self.summary):
            lines.append(
                self.summary.to_string(index=False, max_rows=20, float_format="{:.4f}".format)
            )
        return "\n".join([*lines, "Data frames: .scores, .summary, .tests, .ranks, .across"])

    def _repr_html_(self) -> str:
        from mvbench.report.formats.html import fragment

        return fragment(self.findings)

    @property
    def counts(self) -> dict[str, int]:
        """The number of cells of each status, zeros included."""
        return dict(self.findings.counts)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read the store in `folder` and compute the statistics. Nothing is fitted or written."""
        with Store(folder) as store:
            store.check_tables()
            study = store.study()
            if study is None:
                raise InputError(f"{store.path} holds no run yet. Run a suite into this folder.")
            cells, tally = [], TuningTally()
            for cell, outcome in store.cells():
                tally.add(cell, outcome)
                # The trials are most of an outcome's size, and only the tally needs them.
                cells.append((cell, replace(outcome, trials=()) if outcome.trials else outcome))
            findings = gather_findings(study, cells, store, tally.choices())
        return cls(
            folder,
            findings,
            scores_frame(findings, cells),
            summary_frame(findings),
            comparisons_frame(findings),
            ranks_frame(findings),
            across_frame(findings),
        )
