"""Messages for standard error that more than one command gives."""

import sys
from collections.abc import Iterable

from mvbench.records import DatasetRecord


def tell(*messages: str) -> None:
    for message in messages:
        print(message, file=sys.stderr, flush=True)


def tell_how_to_get(datasets: Iterable[DatasetRecord]) -> None:
    """One message for all the data sets that are not available."""
    missing = [dataset for dataset in datasets if dataset.unavailable]
    if not missing:
        return
    tell("Skipped, because the data is not available:")
    tell(*(f"  {dataset.name}: {dataset.unavailable}" for dataset in missing))
    if sources := {name: url for dataset in missing for name, url in dataset.files.items()}:
        tell("Run again with a network, or save these in a folder and set MVBENCH_DATA to it:")
        tell(*(f"  {name}: {url}" for name, url in sources.items()))
