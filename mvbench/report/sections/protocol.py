"""The protocol in words: how rows were split, parameters chosen and learners set up."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from mvbench import wording
from mvbench.records import DatasetRecord, LearnerRecord, Study
from mvbench.report.blocks import Block, Bullets, Fold, Heading, Paragraph
from mvbench.tasks import task_named
from mvbench.wording import counted, listed

_UNLABELLED = {
    "validation": "the validation rows",
    "test": "the test rows",
    "none": "no further rows",
}


def procedure_blocks(study: Study) -> Iterator[Block]:
    """The section on the protocol."""
    yield Heading("Protocol")
    supervised = task_named(study.task).supervised
    if (protocol := study.suite.get("protocol")) and not supervised:
        yield Paragraph(" ".join(filter(None, _unsupervised(protocol, study))))
    elif protocol:
        sentences = [
            _split(protocol["split"]),
            _strata(protocol["split"], study),
            f"Every learner met the same splits, and the seed was {study.suite['seed']}.",
            _tuning(protocol["tune"], study.metrics[0].name),
            _search(protocol),
            _time_limit(protocol.get("timeout")),
            _unlabelled(protocol, study),
            f"The test rows were scored by {listed([metric.name for metric in study.metrics])}.",
            _conditions(protocol.get("conditions", ())),
        ]
        yield Paragraph(" ".join(filter(None, sentences)))
    for title, key, records in (
        ("Learners", "learners", study.learners),
        ("Data sets", "datasets", study.datasets),
    ):
        entries = {entry["name"]: entry for entry in study.suite.get(key, ())}
        items = [_setup(record, entries.get(record.name, {}), supervised) for record in records]
        yield Fold(title, [Bullets(items)], closed=len(items) > 6)
    if "mvbench" in (environment := study.environment):
        yield Paragraph(
            f"Run with mvbench {environment['mvbench']} on Python {environment['python']}. "
            "manifest.json has the whole suite, the data's checksums and every version."
        )


def _unsupervised(protocol: Mapping[str, Any], study: Study) -> Iterator[str]:
    yield _split(protocol["split"])
    yield (
        "Every learner met the same rows, in the same shuffled order and without their labels, and "
        f"the seed was {study.suite['seed']}."
    )
    if any(record.classes for record in study.datasets):
        yield "Unless its parameters below say otherwise, it was told the number of classes."
    if protocol["tune"]["use"] == "none":
        yield "No parameter was tuned."
    else:
        yield "A learner with a grid kept its point with the best silhouette in each subsample."
    yield _search(protocol)
    yield _time_limit(protocol.get("timeout"))
    yield f"The fitted rows were scored by {listed([metric.name for metric in study.metrics])}."


def _split(split: Mapping[str, Any]) -> str:
    params = split["params"]
    if split["use"] == "random":
        train = params["train"]
        sizes = [_size(size) for size in (train if isinstance(train, list) else [train])]
        return (
            f"Each data set had {counted(params['repeats'], 'stratified random split')}"
            f"{' at each size' if len(sizes) > 1 else ''}, training on {listed(sizes)}"
            f"{' of the rows' if sizes[-1].endswith('%') else ''}."
        )
    if split["use"] == "kfold":
        repeats = f", {params['repeats']} times over" if params["repeats"] > 1 else ""
        return f"Each data set had stratified {params['folds']}-fold cross-validation{repeats}."
    if split["use"] == "subsample":
        return (
            f"Each data set had {counted(params['repeats'], 'random subsample')} of "
            f"{100 * params['share']:g}% of its rows, or of its groups."
        )
    return f"The splits came from the splitter {_named(split)}."


def _strata(split: Mapping[str, Any], study: Study) -> str:
    by_quantiles = study.is_continuous and split["use"] in ("random", "kfold")
    return "The strata were quantiles of the target." if by_quantiles else ""


def _size(size: Any) -> str:
    match size:
        case float() if size < 1:
            return wording.train_size(str(size))
        case int():
            return counted(size, "row")
        case {"per_class": int(rows)}:
            return f"{counted(rows, 'row')} per class"
        case {"per_class": dict(rows)}:
            return listed([f"{counted(n, 'row')} of class {name}" for name, n in rows.items()])
        case {"groups": int(groups)}:
            return counted(groups, "group")
    return _value(size)


def _tuning(tune: Mapping[str, Any], metric: str) -> str:
    if tune["use"] == "cv":
        return (
            f"Parameters were chosen for {metric} by {tune['params']['folds']}-fold "
            "cross-validation inside the training rows, and the choice was refitted on them all."
        )
    if tune["use"] == "holdout":
        return (
            f"Parameters were chosen for {metric} on {100 * tune['params']['share']:g}% of the "
            "training rows, and the choice was refitted on them all."
        )
    if tune["use"] == "half-test":
        return (
            f"Parameters were chosen for {metric} on half of the held-out rows, the validation "
            "rows, so tuning saw more labels than training did. The other half were the test rows."
        )
    return "No parameter was tuned."


def _search(protocol: Mapping[str, Any]) -> str:
    search = protocol.get("search", {"use": "grid"})
    if search["use"] == "grid" or protocol["tune"]["use"] == "none":
        return ""
    if search["use"] == "random":
        trials = counted(search["params"]["trials"], "random point")
        return f"Each learner tried {trials} of its grid, or the whole of a smaller grid."
    return f"The points came from the search {_named(search)}."


def _time_limit(seconds: float | None) -> str:
    return f"A split had {seconds:g} seconds at most, tuning included." if seconds else ""


def _conditions(conditions: Sequence[Mapping[str, Any]]) -> str:
    told = listed([_named(condition) for condition in conditions])
    return f"Each fitted model was scored again on test rows altered by {told}." if told else ""


def _named(entry: Mapping[str, Any]) -> str:
    params = {**entry.get("sweep", {}), **entry["params"]}
    return f"'{entry['use']}' ({_settings(params)})" if params else f"'{entry['use']}'"


def _unlabelled(protocol: Mapping[str, Any], study: Study) -> str:
    source, most = protocol["unlabeled"], protocol["max_unlabeled"]
    saw_test_rows = any(each.transductive for each in study.learners)
    if source == "test" and protocol.get("conditions") and not saw_test_rows:
        return "No learner trained on a test row, even without its label."
    rows = _UNLABELLED.get(source) or (
        f"{wording.train_size(str(source))} of the held-out rows (scored for no learner)"
    )
    cap = f", {most:,} at most" if most is not None and source != "none" else ""
    return f"Any semi-supervised learner was given {rows} without labels{cap}."


def _setup(
    record: LearnerRecord | DatasetRecord, entry: Mapping[str, Any], stratified: bool
) -> str:
    facts = [record.summary]
    if isinstance(record, DatasetRecord):
        if entry.get("sample"):
            kind = "stratified" if stratified else "random"
            facts.append(f"A {kind} sample of {counted(entry['sample'], 'row')}.")
        if record.views:
            views = [_view(record, name) for name in record.views]
            made = f", by {' then '.join(record.pipeline)}" if record.pipeline else ""
            facts.append(f"Views: {listed(views)}{made}.")
    else:
        if entry.get("views"):
            facts.append(f"Views: {listed(list(map(str, entry['views'])))}.")
        if entry.get("pipeline"):
            facts.append(f"Its own pipeline: {' then '.join(map(_named, entry['pipeline']))}.")
        if entry.get("calibrate"):
            facts.append(f"Probabilities: {entry['calibrate']} calibration on the training rows.")
        if entry.get("threshold"):
            facts.append(f"Threshold, from the training rows: {_value(entry['threshold'])}.")
        if entry.get("fill") == "neighbors":
            facts.append("Absent views are filled from the five nearest training rows.")
        if entry.get("grid"):
            facts.append(f"Grid: {_settings(entry['grid'])}.")
    if entry.get("params"):
        facts.append(f"Parameters: {_settings(entry['params'])}.")
    name = record.name if record.name == record.use else f"{record.name} ({record.use})"
    about = " ".join(filter(None, facts))
    return f"{name}: {about}" if about else name


def _view(record: DatasetRecord, name: str) -> str:
    size = record.kinds.get(name, "").removesuffix("-features") or counted(
        record.views[name], "column"
    )
    absent = f", absent from {counted(record.absent[name], 'row')}" if name in record.absent else ""
    return f"{name} ({size}{absent})"


def _settings(params: Mapping[str, Any]) -> str:
    return "; ".join(f"{name} = {_value(value)}" for name, value in params.items())


def _is_geometric(values: list[Any]) -> bool:
    if not all(isinstance(value, int | float) and value > 0 for value in values):
        return False
    return all(math.isclose(b / a, values[1] / values[0]) for a, b in pairwise(values))


def _value(value: Any) -> str:
    match value:
        case [first, second, _, _, *_, last] if _is_geometric(value):
            return f"[{first:g}, {second:g}, ..., {last:g}] ({len(value)} values)"
        case list():
            return f"[{', '.join(map(_value, value))}]"
        case float():
            return f"{value:g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
