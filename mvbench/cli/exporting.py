"""What `mvbench export` prints."""

import sys
from pathlib import Path

from mvbench.analysis.details import check_names
from mvbench.analysis.results import Results
from mvbench.cli.messages import tell
from mvbench.errors import InputError, suggest
from mvbench.report.formats import csv_text

_TABLES = ("predictions", "trials", "diagnostics", "times")


def export(
    folder: Path, what: str, *, dataset: str | None, learner: str | None, condition: str | None
) -> None:
    """Write one of the run's tables to standard output, in UTF-8."""
    if what not in _TABLES:
        raise InputError(f"nothing to export named '{what}'. {suggest(what, _TABLES)}")
    if condition is not None and what != "predictions":
        raise InputError(f"only predictions have conditions, and {what} do not.")
    results = Results.read(folder)
    if results.findings.partial:
        tell(results.findings.partial)
    if what == "predictions":
        frame = results.predictions(dataset, learner, condition)
    else:
        check_names(results.findings, dataset, learner)
        frame = getattr(results, what)
        for column, name in (("dataset", dataset), ("learner", learner)):
            if name is not None:
                frame = frame[frame[column] == name]
    sys.stdout.buffer.write(csv_text.render(frame).encode())
