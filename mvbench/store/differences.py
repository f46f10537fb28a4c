"""Whether the results of two studies can stand in one table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from mvbench.records import RowSums, Study

# What a suite says by not having these keys, as those that earlier releases stored do not.
_UNSAID = {"search": {"name": "grid", "use": "grid", "params": {}}}
_UNSAID_OF_LEARNERS = {"fill": "mean"}
_ROUND_OFF = 1e-3  # of a view's norm


def entries_of(study: Study, kind: str) -> dict[str, dict[str, Any]]:
    return {entry["name"]: entry for entry in study.suite.get(kind, ())}


def _differing(ours: dict[str, Any], theirs: dict[str, Any], keys: Iterable[str]) -> str:
    """The first key whose values differ, with both. A key that is left out is an empty one."""
    for key in keys:
        if (a := ours.get(key)) != (b := theirs.get(key)) and (a or b or 0 in (a, b)):
            return f"'{key}' is {str(a)[:200]} in one and {str(b)[:200]} in the other"
    return ""


def difference(ours: Study, theirs: Study) -> str:
    """Why the cells of two studies cannot stand in one table, or nothing."""
    a, b = _protocol(ours), _protocol(theirs)
    if problem := _differing(a, b, a | b):
        return f"their protocols differ: {problem}"
    records = {record.name: record for record in ours.datasets if record.rows}
    for record in theirs.datasets:
        if record.rows and (own := records.get(record.name)):
            a, b = (_without_unset(entries_of(s, "datasets")[record.name]) for s in (ours, theirs))
            keyed = own.key and record.key  # Without keys, the files and how they were read count.
            if own.key != record.key if keyed else own.checksums != record.checksums:
                return f"'{record.name}' is different data in each"
            if problem := _differing(
                a, b, ["views", "positive", "label_noise"] if keyed else a | b
            ):
                return f"'{record.name}' is made in different ways: {problem}"
            if problem := sums_difference(own.sums, record.sums):
                return f"on '{record.name}', {problem}"
    for name in {each.name for each in ours.learners} & {each.name for each in theirs.learners}:
        a, b = (_method(entries_of(study, "learners")[name]) for study in (ours, theirs))
        if problem := _differing(a, b, (key for key in a | b if key not in ("latex", "sweep"))):
            return f"'{name}' is a different learner in each: {problem}. Run one under another name"
    return ""


def _protocol(study: Study) -> dict[str, Any]:
    protocol = study.suite["protocol"]
    conditions = {each["name"]: _without_unset(each) for each in protocol.get("conditions", ())}
    whole = {"task": study.task, "seed": study.suite["seed"], **_UNSAID, **protocol}
    # Each stands apart, so that a message can show the one that differs.
    apart = {f"conditions.{name}": entry for name, entry in conditions.items()}
    return whole | {"conditions": list(conditions)} | apart


def _method(entry: dict[str, Any]) -> dict[str, Any]:
    method = _without_unset(entry)
    method["params"].pop("cache_size", None)  # That changes no optimum.
    return _UNSAID_OF_LEARNERS | method


def _without_unset(entry: dict[str, Any]) -> dict[str, Any]:
    """An entry without its unset parameters, which an earlier release may have lacked."""
    params = entry.get("params", {})
    return entry | {"params": {name: value for name, value in params.items() if value is not None}}


def sums_difference(ours: Mapping[str, RowSums], theirs: Mapping[str, RowSums]) -> str:
    """Which of the rows that both made have other values, or nothing."""
    for rows in ours:
        if rows in theirs and not _are_close(ours[rows], theirs[rows]):
            return (
                f"{rows} differ. The code of a view generator or a condition has changed, or that "
                "of a library"
            )
    return ""


def _are_close(ours: RowSums, theirs: RowSums) -> bool:
    if len(ours) != len(theirs):
        return False
    return all(
        max(abs(total - other_total), abs(norm - other_norm)) <= _ROUND_OFF * norm
        for (total, norm), (other_total, other_norm) in zip(ours, theirs, strict=True)
    )


def mismatch(reference: Study, run: Study) -> str:
    """Why a run's cells cannot stand in a reference, or nothing.

    Data sets whose keys differ, as after an upgrade, go by their checksums and parameters. The run
    may have further metrics.
    """
    had, keys = {r.name for r in reference.datasets}, {r.name: r.key for r in run.datasets}
    if lacking := [name for name, key in keys.items() if key and name not in had]:
        return f"that has no data set '{lacking[0]}'"
    datasets = tuple(
        r if r.key == keys.get(r.name) else replace(r, key="") for r in reference.datasets
    )
    count = len(reference.suite["protocol"]["metrics"])
    protocol = run.suite["protocol"] | {"metrics": run.suite["protocol"]["metrics"][:count]}
    run = replace(run, suite=run.suite | {"protocol": protocol})
    return difference(replace(reference, datasets=datasets), run)
