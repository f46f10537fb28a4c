"""Errors in different targets' units, put on one scale before they meet across data sets."""

from dataclasses import replace

from mvbench.records import DatasetRecord, MetricRecord


def scale_of(record: DatasetRecord, metric: MetricRecord) -> float:
    """What a score on this data set is divided by: its target's standard deviation, or 1."""
    return record.spread.std if metric.in_target_units and record.spread else 1.0


def scaled(metric: MetricRecord) -> MetricRecord:
    """The metric under the name that it has across data sets."""
    return replace(metric, name=f"{metric.name}/SD") if metric.in_target_units else metric


def scale_note(metric: MetricRecord) -> str:
    """The sentence that explains that name, or nothing."""
    if not metric.in_target_units:
        return ""
    return (
        f"{scaled(metric).name} is each data set's {metric.name} over the standard deviation of "
        "its target."
    )
