"""What all figures share: their panels' titles and labels, and how many panels make a page."""

from collections.abc import Iterator, Sequence, Sized
from typing import TypeVar

from mvbench.store.records import DatasetRecord, MetricRecord

_Panel = TypeVar("_Panel")


def panels_per_page(styles: Sized) -> int:
    """Four rows of three, less a row for a long legend."""
    return 12 if len(styles) <= 8 else 9


def pages(
    name: str, panels: Sequence[_Panel], most: int
) -> Iterator[tuple[str, tuple[_Panel, ...]]]:
    """The panels of each figure, under names that are numbered if there are several."""
    for number, start in enumerate(range(0, len(panels), most), 1):
        stem = f"{name}-{number}" if len(panels) > most else name
        yield stem, tuple(panels[start : start + most])


def heading(record: DatasetRecord) -> str:
    """A figure is copied into papers without the report's warnings, so it carries this one."""
    if record.audit and record.audit.leaks:
        return f"{record.name} (label leak)"
    return f"{record.name} (group leak)" if record.leaks else record.name


def score_label(metric: MetricRecord) -> str:
    return (
        metric.name + " (%)" * metric.percent + ", lower is better" * (not metric.higher_is_better)
    )
