"""Which class a two-class metric or curve speaks of."""

from mvbench.records import DatasetRecord, MetricRecord, Study


def class_scored(study: Study, record: DatasetRecord, metric: MetricRecord) -> str:
    """For a metric with the parameter `positive`, its class on this data set, if it has one."""
    entries = study.suite.get("protocol", {}).get("metrics", [])
    params = {each["name"]: each["params"] for each in entries}.get(metric.name, {})
    if "positive" not in params:
        return ""
    if params["positive"] is not None:
        return str(params["positive"])
    return record.positive or (list(record.classes)[1] if len(record.classes) == 2 else "")
