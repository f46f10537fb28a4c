"""From the folder of a run to a packed reference."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from mvbench.errors import InputError, suggest
from mvbench.evaluation.scoring import Scorer
from mvbench.io.paths import write_atomically
from mvbench.planning.datasets import load, split_rows
from mvbench.planning.matching import labels_digest, record_in, tested_rows
from mvbench.planning.scorers import scorer_for
from mvbench.records import Cell, LearnerRecord, Outcome, Predictions
from mvbench.report.local_paths import without_folders
from mvbench.store.database import FILE_NAME
from mvbench.store.differences import mismatch
from mvbench.store.packed import (
    INDEX_NAME,
    Answer,
    Packed,
    PackedLearner,
    index_file,
    learner_file,
    rows_digest,
    without_learners,
)
from mvbench.store.reference import Reference, SplitName, StoredRows
from mvbench.submission.answers import answers_of
from mvbench.submission.local_paths import study_without_folders
from mvbench.suite.binding import BoundSuite, load_suite
from mvbench.suite.lookup import shipped_references

_Tested = dict[str, dict[SplitName, Predictions]]


def pack(
    folder: Path, out: Path, learners: Collection[str] = (), suite: BoundSuite | None = None
) -> list[Path]:
    """Write the learners that a run fitted into `out`, beside any that are there.

    The run's `suite` says where its data and plugins are. Default: the one in its store.
    """
    run = Reference.read(folder)
    if (out / FILE_NAME).exists():
        raise InputError(f"{out} is the folder of a run. Choose another output folder.")
    suite = suite or load_suite({"against": folder.resolve()})
    run = replace(run, study=study_without_folders(run.study))
    records, target = _chosen(run, learners), _target(run, out)
    suite = replace(suite, reference=target) if target.rows else suite
    rows, tested, scorers = _rows(suite, run)
    files = dict(_learner_file(run, record, rows, tested, scorers) for record in records)
    for name in files:
        if (out / name).exists() and (out / name).read_bytes() != files[name]:
            raise InputError(f"{out / name} has other results. Remove it to replace them.")
    if target.folder != out:
        files = {INDEX_NAME: index_file(target.study, target.rows or rows)} | files
    try:
        out.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            write_atomically(out / name, content)
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror}.") from None
    return [out / name for name in files]


def _target(run: Reference, out: Path) -> Reference:
    """What has the splits: the reference in `out`, the run's shipped one, or else the run."""
    if (out / INDEX_NAME).exists():
        packed = Packed.read(out)
        if problem := mismatch(study_without_folders(packed.study), run.study):
            raise InputError(
                f"{run.folder} does not belong in {out}: {problem}. Nothing was written."
            )
        return packed
    folder = shipped_references().get(run.study.against)
    if folder and not mismatch((packed := Packed.read(folder)).study, run.study):
        return packed
    return run


def _chosen(run: Reference, names: Collection[str]) -> list[LearnerRecord]:
    own = {each.name: each for each in run.study.learners if not each.stored}
    if unknown := [name for name in names if name not in own]:
        hint = suggest(unknown[0], own)
        raise InputError(f"{run.folder} fitted no learner named '{unknown[0]}'. {hint}")
    if not own:
        raise InputError(f"{run.folder} has only stored learners, so there is nothing to pack.")
    for cell, outcome in run.cells.items():
        if outcome.status == "pending" and cell.learner in (names or own):
            raise InputError(
                f"'{cell.learner}' has not finished on '{cell.dataset}'. Run the suite again."
            )
    return [own[name] for name in dict.fromkeys(names or own)]


def _rows(
    suite: BoundSuite, run: Reference
) -> tuple[dict[str, StoredRows], _Tested, dict[str, Scorer]]:
    """The splits and scorers of the run's data sets, once they are known to be those it tested."""
    scorers: dict[str, Scorer] = {}
    rows, tested, had = {}, _Tested(), {cell.dataset for cell in run.cells if cell.test_rows}
    if lacking := sorted(had - {entry.name for entry in suite.datasets}):
        raise InputError(
            f"{suite.source.label} has no '{lacking[0]}', so it is not the run's suite."
        )
    for entry in (each for each in suite.datasets if each.name in had):
        try:
            dataset, _, kept = load(suite, entry)
        except InputError as error:
            hint = "If its files or plugins are elsewhere, give the run's suite with --suite."
            raise InputError(f"cannot load '{entry.name}': {error} {hint}") from None
        splits = {
            (split.train_size, split.number): split.rows
            for split in split_rows(suite, entry.name, dataset)
            if split.rows
        }
        roles = {
            n: (p.seed, [p.train, p.validation, p.test, p.unlabeled]) for n, p in splits.items()
        }
        rows[entry.name] = StoredRows(kept, labels_digest(dataset.labels), roles)
        tested[entry.name] = {
            name: tested_rows(suite.task, dataset, p.test) for name, p in splits.items()
        }
        if problem := run.check(entry.name, tested[entry.name]):
            raise InputError(f"{run.folder} was run on another '{entry.name}': {problem}.")
        scorers[entry.name] = scorer_for(suite, entry, dataset)
    return rows, tested, scorers


def _learner_file(
    run: Reference,
    record: LearnerRecord,
    rows: Mapping[str, StoredRows],
    tested: _Tested,
    scorers: Mapping[str, Scorer],
) -> tuple[str, bytes]:
    cells = [(c, o) for c, o in run.cells.items() if c.learner == record.name and c.dataset in rows]
    names = list(dict.fromkeys(cell.dataset for cell, _ in cells))
    learner = PackedLearner(
        record,
        next(each for each in run.study.suite["learners"] if each["name"] == record.name),
        run.study.environment,
        tuple(name for name in names if record.name in record_in(run, name).filled),
        {name: rows_digest(rows[name]) for name in names},
        [(cell, _shareable(outcome)) for cell, outcome in cells],
        without_learners(run.study, names),
    )
    answers: dict[Cell, Answer] = {}
    with run.opened() as read:
        for name in names:
            finished = {}
            for cell, outcome in cells:
                if cell.dataset == name and outcome.status == "ok":
                    own = tested[name][cell.train_size, cell.split]
                    finished[cell] = scorers[name].task.aligned([read(cell, own), own])[0]
            answers |= answers_of(finished, run.cells, scorers[name])
    return learner_file(learner, (answers.get(cell) for cell, _ in cells))


def _shareable(outcome: Outcome) -> Outcome:
    """Without scores, which come from the labels, diagnostics, and this machine's paths."""
    told = [text for text in outcome.warnings if text not in outcome.metric_warnings]
    return replace(
        outcome,
        reason=without_folders(outcome.reason),
        warnings=tuple(map(without_folders, told)),
        altered=tuple(replace(each, scores={}) for each in outcome.altered),
        scores={},
        diagnostics={},
        sources={},
        metric_warnings=(),
        traceback="",
        scored_by="",
    )
