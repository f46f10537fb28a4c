"""What a run gives back."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import pandas as pd

from mvbench.errors import InputError
from mvbench.report.findings import Findings, gather_findings
from mvbench.report.frames import comparisons_frame, scores_frame, summary_frame
from mvbench.store.database import Store


@dataclass(frozen=True, eq=False)
class Results:
    """The results of a finished or partial run.

    Attributes
    ----------
    folder : where the store and the report are.
    findings : the model that every report is rendered from.
    scores : a row a cell, as in results.csv.
    summary : mean and standard deviation over splits, as in summary.csv.
    tests : a row a comparison of two learners, as in tests.csv.
    """

    folder: Path
    findings: Findings = field(repr=False)
    scores: pd.DataFrame = field(repr=False)
    summary: pd.DataFrame = field(repr=False)
    tests: pd.DataFrame = field(repr=False)

    @property
    def counts(self) -> dict[str, int]:
        """The number of cells of each status, zeros included."""
        return dict(self.findings.counts)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read the store in `folder` and compute the statistics. Nothing is fitted or written."""
        with Store(folder) as store:
            study = store.study()
            if study is None:
                raise InputError(f"{store.path} holds no run yet. Run a suite into this folder.")
            # The trials are most of an outcome's size, and no output uses them.
            cells = [(cell, replace(outcome, trials=())) for cell, outcome in store.cells()]
            findings = gather_findings(study, cells, store.predictions)
        scores = scores_frame(findings, cells)
        return cls(folder, findings, scores, summary_frame(findings), comparisons_frame(findings))
