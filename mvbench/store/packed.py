"""A reference in little space, with no labels, ids or features, which can be shared.

    reference.npz        the protocol, the data sets' records, and the rows of each split
    learners/NAME.npz    one learner's outcomes, predicted classes, probabilities and scores

Each file has its records as JSON, in the array `about`. New fields of those need a default.
"""

import contextlib
import hashlib
import io
import lzma
import math
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from pydantic import TypeAdapter

from mvbench.errors import InputError
from mvbench.records import Cell, LearnerRecord, Outcome, Predictions, Study
from mvbench.store.differences import mismatch
from mvbench.store.encoding import DECODING_ERRORS
from mvbench.store.reference import Reader, Reference, SplitName, StoredRows
from mvbench.tasks import Task, task_named

INDEX_NAME = "reference.npz"
FORMAT_VERSION = 2

T = TypeVar("T")
_Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class _Index:
    """`rows` has, by data set, the digest of its labels and each split's name and seed."""

    study: Study
    rows: dict[str, tuple[str, list[tuple[str, int, int]]]]


@dataclass(frozen=True)
class PackedLearner:
    """A learner with its `entry` in the suite, and the `environment` that it ran in.

    `filled` names the data sets where it got training means in place of absent views. `rows` has
    the `rows_digest` of each data set. A cell's key names the arrays that it has. `study` is the
    protocol and the data sets that it was run on, which format 1 does not say.
    """

    record: LearnerRecord
    entry: dict[str, Any]
    environment: dict[str, Any]
    filled: tuple[str, ...]
    rows: dict[str, str]
    cells: list[tuple[Cell, Outcome]]
    study: Study | None = None


@dataclass(frozen=True, eq=False)
class Answer:
    """An `ok` cell's predictions, a row per condition, and the task's other arrays."""

    predicted: np.ndarray
    columns: _Arrays

    def on(self, task: Task, tested: Predictions) -> Predictions:
        """The unaltered test rows with these predictions."""
        rows = replace(tested, arrays=tested.arrays | {"predicted": self.predicted[0]})
        return replace(rows, arrays=rows.arrays | task.from_pack(self.columns, rows))


_ADAPTERS: dict[type, TypeAdapter[Any]] = {
    kind: TypeAdapter(kind) for kind in (_Index, PackedLearner)
}


def rows_digest(rows: StoredRows) -> str:
    """It ties a learner's file to the splits that it was run on."""
    total = hashlib.sha256(rows.labels.encode() + rows.kept.astype("<i8").tobytes())
    for name, (seed, roles) in rows.splits.items():
        total.update(f"{name} {seed} {list(map(len, roles))}".encode())
        total.update(np.concatenate(roles).astype("<i8").tobytes())
    return total.hexdigest()[:32]


@dataclass(frozen=True, eq=False)
class Packed(Reference):
    """The results in a folder that `mvbench pack` wrote."""

    answers: Mapping[Cell, Answer] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        with _reading(folder / INDEX_NAME, _Index) as (index, arrays, _):
            rows = dict(_rows(index, arrays))
        digests = {name: rows_digest(each) for name, each in rows.items()}
        task = task_named(index.study.task)
        classes = {r.name: len(r.classes) if task.has_classes else 0 for r in index.study.datasets}
        learners: dict[str, PackedLearner] = {}
        cells, answers = {}, {}
        for path in sorted(folder.glob("learners/[!.]*.npz"), key=lambda path: path.stem):
            with _reading(path, PackedLearner) as (learner, arrays, digest):
                if learners.setdefault(learner.record.name, learner) is not learner:
                    raise InputError(f"{path}: another file also has '{learner.record.name}'.")
                if other := [n for n, own in learner.rows.items() if own != digests.get(n)]:
                    raise InputError(
                        f"{path} was run on other rows of '{other[0]}' than {INDEX_NAME}."
                    )
                if problem := _other_protocol(index.study, learner):
                    raise InputError(f"{path} does not belong with {INDEX_NAME}: {problem}.")
                for cell, outcome, answer in _cells(task, learner, arrays, rows, classes):
                    cell = replace(cell, key=digest)
                    cells[cell] = outcome
                    if answer:
                        answers[cell] = answer
        return cls(folder, _with_learners(index.study, [*learners.values()]), cells, rows, answers)

    def check(self, dataset: str, tested: Mapping[SplitName, Predictions]) -> str:
        return ""

    @contextlib.contextmanager
    def opened(self) -> Iterator[Reader]:
        yield self._predictions

    def _predictions(self, cell: Cell, tested: Predictions) -> Predictions:
        answer = self.answers[cell]
        levels = [each.at for each in self.cells[cell].altered if each.status == "ok"]
        altered = {
            at: replace(tested, arrays=tested.arrays | {"predicted": predicted})
            for at, predicted in zip(levels, answer.predicted[1:], strict=True)
        }
        return replace(answer.on(task_named(self.study.task), tested), altered=altered)


def _other_protocol(study: Study, learner: PackedLearner) -> str:
    """How a learner's file departs from the protocol, by what it says or by its cells."""
    if learner.study and (problem := mismatch(study, learner.study)):
        return problem
    search = study.suite["protocol"].get("search", {})
    budget = search["params"]["trials"] if search.get("use") == "random" else math.inf
    levels = {each.name: {level.at for level in each.conditions} for each in study.datasets}
    for cell, outcome in learner.cells:
        if len(outcome.trials) > budget:
            return f"it tried {len(outcome.trials)} points, and the protocol allows {budget}"
        if outcome.status == "ok" and {each.at for each in outcome.altered} != levels[cell.dataset]:
            return f"it met other conditions on '{cell.dataset}'"
    return ""


def index_file(study: Study, rows: Mapping[str, StoredRows]) -> bytes:
    """The content of reference.npz. The study's learners are left out."""
    arrays, about = {}, {}
    for at, (name, own) in enumerate(rows.items()):
        size = max(np.concatenate(roles).max() for _, roles in own.splits.values()) + 1
        splits = own.splits.values()
        counts = np.array([[np.bincount(r, minlength=size) for r in roles] for _, roles in splits])
        arrays[f"kept{at}"] = np.diff(own.kept, prepend=0)
        arrays[f"roles{at}"] = counts.astype(np.min_scalar_type(counts.max()))
        about[name] = own.labels, [(*split, seed) for split, (seed, _) in own.splits.items()]
    return _file(_Index(without_learners(study, rows), about), arrays)


def without_learners(study: Study, datasets: Collection[str]) -> Study:
    """A study's protocol, and the records of some of its data sets."""
    records = tuple(each for each in study.datasets if each.name in datasets)
    study = replace(study, datasets=records, environment={}, ablations=(), against="")
    return _with_learners(study, [])


def learner_file(learner: PackedLearner, answers: Iterable[Answer | None]) -> tuple[str, bytes]:
    """Its name and content, from an answer for each cell."""
    cells, parts = [], {"predicted": [np.zeros(0, int)]}
    for (cell, outcome), answer in zip(learner.cells, answers, strict=True):
        cells.append((replace(cell, key=" ".join(answer.columns) if answer else ""), outcome))
        if answer:
            for name, array in {"predicted": answer.predicted, **answer.columns}.items():
                parts.setdefault(name, []).append(array.ravel())
    arrays = {name: np.concatenate(each) for name, each in parts.items()}
    if (predicted := arrays["predicted"]).dtype.kind == "i":
        arrays["predicted"] = predicted.astype(np.min_scalar_type(predicted.max(initial=0)))
    name = learner.record.name
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,60}", name):  # Some file systems ignore case.
        digest = hashlib.sha256(name.encode()).hexdigest()[:8]
        name = "-".join([*re.findall(r"[a-z0-9]+", name.lower()[:50]), digest])
    return f"learners/{name}.npz", _file(replace(learner, cells=cells), arrays)


def _rows(index: _Index, arrays: _Arrays) -> Iterator[tuple[str, StoredRows]]:
    for at, (name, (labels, splits)) in enumerate(index.rows.items()):
        counts = arrays[f"roles{at}"]  # by split, role and row. A bootstrap repeats rows.
        roles = [[np.arange(len(role)).repeat(role) for role in split] for split in counts]
        by_name = {(size, n): (seed, r) for (size, n, seed), r in zip(splits, roles, strict=True)}
        yield name, StoredRows(arrays[f"kept{at}"].cumsum(), labels, by_name)


def _cells(
    task: Task,
    learner: PackedLearner,
    arrays: _Arrays,
    rows: Mapping[str, StoredRows],
    classes: Mapping[str, int],
) -> Iterator[tuple[Cell, Outcome, Answer | None]]:
    def take(name: str, *shape: int) -> np.ndarray:
        part, arrays[name] = np.split(arrays[name], [shape[0] * shape[1]])
        return part.reshape(shape)

    for cell, outcome in learner.cells:
        if cell.learner != learner.record.name or cell.dataset not in learner.rows:
            raise ValueError("a cell is not this learner's")
        answer, width = None, classes[cell.dataset]
        if outcome.status == "ok":
            _, (_, _, test, _) = rows[cell.dataset].splits[cell.train_size, cell.split]
            levels = 1 + sum(each.status == "ok" for each in outcome.altered)
            predicted = take("predicted", levels, len(test))
            if width and (predicted.dtype.kind != "u" or predicted.max() >= width):
                raise ValueError("a class is out of range")
            if not np.isfinite(predicted).all():  # It would take its split out of the mean.
                raise ValueError("a prediction is not finite")
            columns = {
                name: take(name, len(test), task.packed_width(name, width))
                for name in cell.key.split()
            }
            answer = Answer(predicted, columns)
        yield cell, outcome, answer


def _with_learners(study: Study, learners: Sequence[PackedLearner]) -> Study:
    def filled(dataset: str) -> tuple[str, ...]:
        return tuple(each.record.name for each in learners if dataset in each.filled)

    return replace(
        study,
        suite=study.suite | {"learners": [each.entry for each in learners]},
        # A label in LaTeX is code, and a pack may be a stranger's.
        learners=tuple(replace(each.record, latex="") for each in learners),
        datasets=tuple(replace(each, filled=filled(each.name)) for each in study.datasets),
    )


def _file(about: object, arrays: _Arrays) -> bytes:
    text = np.frombuffer(_ADAPTERS[type(about)].dump_json(about), np.uint8)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, array in {"format": np.array(FORMAT_VERSION), "about": text, **arrays}.items():
            np.save(member := io.BytesIO(), array)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), zipfile.ZIP_LZMA)
    return content.getvalue()


@contextlib.contextmanager
def _reading(path: Path, kind: type[T]) -> Iterator[tuple[T, _Arrays, str]]:
    """The records, the arrays and the file's digest. Within the block, errors mean damage."""
    try:
        content = path.read_bytes()
        arrays = dict(np.lib.npyio.NpzFile(io.BytesIO(content)))
        if arrays["format"] > FORMAT_VERSION:
            raise InputError(f"{path} is newer than this mvbench reads. Upgrade mvbench.")
        about = _ADAPTERS[kind].validate_json(arrays["about"].tobytes())
        yield about, arrays, hashlib.sha256(content).hexdigest()
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}.") from None
    except (*DECODING_ERRORS, zipfile.BadZipFile, lzma.LZMAError, EOFError, RuntimeError):
        raise InputError(f"{path} is damaged, or 'mvbench pack' did not write it.") from None
