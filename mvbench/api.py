"""The functions of the Python API. The commands are built on them."""

import contextlib
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mvbench.analysis.results import Results
from mvbench.conformance.battery import CheckResult, run_battery
from mvbench.data.dataset import Dataset
from mvbench.errors import InputError
from mvbench.execution.execute import Resources, execute
from mvbench.execution.folder import check_folder, claim, default_folder
from mvbench.model.fitted import Model
from mvbench.model.fitting import fit_model
from mvbench.parameters import check_parameters
from mvbench.planning.pending import PendingWork, Stored, find_pending
from mvbench.planning.plan import Selection
from mvbench.records import Outcome
from mvbench.registry.catalogue import Registry
from mvbench.report.files import OUTPUT_NAMES, report_folder, write_report
from mvbench.specs import DatasetSpec, LearnerSpec
from mvbench.store.database import Store
from mvbench.store.merging import Merge
from mvbench.store.recovery import rebuild
from mvbench.suite.binding import BoundSuite, load_suite
from mvbench.suite.objects import spec_of
from mvbench.tasks import task_named


def load_dataset(name: str, /, *, task: str = "classification", **params: Any) -> Dataset:
    """Load a data set by the name that `mvbench list datasets` shows, downloading it if need be."""
    spec = Registry().get(DatasetSpec, name)
    check_parameters(spec.make, params)
    dataset = spec.load(task, params)
    task_named(task).check_targets(dataset)
    return dataset


def make_learner(name: str, /, *, task: str = "classification", **params: Any) -> Any:
    """An unfitted scikit-learn estimator, by the name that `mvbench list learners` shows."""
    spec = Registry(task=task).get(LearnerSpec, name)
    check_parameters(spec.make, params)
    return spec.build(**params)


def check_learner(
    learner: Any,
    plugins: Iterable[str | Path] = (),
    *,
    task: str = "classification",
    timeout: float = 60,
) -> list[CheckResult]:
    """Run the conformance checks on a learner: a name, a LearnerSpec, a class or an estimator.

    `plugins` are single-file plugins to load first, and `timeout` limits each check, in seconds.
    """
    registry = Registry(map(Path, plugins), task)
    return list(run_battery(spec_of(LearnerSpec, learner, registry), registry.files, timeout))


def run(
    suite: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    datasets: str | Iterable[str] = (),
    learners: str | Iterable[str] = (),
    fresh: bool = False,
    offline: bool = False,
    threads: int = 1,
) -> Results:
    """Run a suite and write its report. Cells that `out` already holds are reused.

    Parameters
    ----------
    suite : a path, the name of a shipped suite, or a dict with a suite file's keys. In a
        dict, an estimator or a Dataset may stand wherever a name does.
    out : the output folder. Default: `reports/<suite name>`.
    jobs : the number of worker processes. Default: the cores, divided by `threads`.
    timeout : the most seconds that a cell may take.
    scheduler : the address of a Dask scheduler, to run the cells on its cluster.
    datasets, learners : run only those with these names. Default: all.
    fresh : compute every cell again.
    offline : download nothing.
    threads : the threads that each cell may use.

    Raises InputError for a mistake in the suite or its data. A cell that fails raises nothing:
    it gives a warning, and its status and reason are in `Results.scores`.
    """
    resources = Resources(jobs, timeout, scheduler, threads)
    bound = load_suite(suite)
    for message in bound.warnings:
        warnings.warn(message, stacklevel=2)
    selection = Selection(_names(datasets), _names(learners))
    results = Run.planned(bound, out, selection, resources, fresh=fresh, offline=offline).start()
    missing = [each for each in results.findings.study.datasets if each.unavailable]
    skips = [f"'{each.name}' was skipped: {each.unavailable}" for each in missing]
    for message in (*results.findings.alerts, *skips, *report_folder(results.folder).notices()):
        warnings.warn(message, stacklevel=2)
    return results


def fit(
    suite: str | Path | Mapping[str, Any],
    dataset: str | None = None,
    learner: str | None = None,
    *,
    all_rows: bool = False,
) -> Model:
    """Tune one of a suite's learners, and fit it on the labelled rows of one of its data sets.

    `suite` is as for `run`. A name may be left out where the suite has only one. A test cohort
    stays out, unless `all_rows`.
    """
    return fit_model(load_suite(suite), dataset, learner, all_rows=all_rows)


def load_results(folder: str | Path) -> Results:
    """The results of the finished or partial run in `folder`. Nothing is fitted or written."""
    return Results.read(Path(folder))


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


@dataclass(frozen=True)
class Run:
    """A run that is planned, and has written nothing yet."""

    pending: PendingWork
    folder: Path
    resources: Resources

    @classmethod
    def planned(
        cls,
        suite: BoundSuite,
        out: str | Path | None,
        selection: Selection,
        resources: Resources,
        *,
        fresh: bool,
        offline: bool,
    ) -> "Run":
        folder = default_folder(suite.name) if out is None else Path(out).expanduser()
        check_folder(folder, OUTPUT_NAMES)
        if limit := suite.written.protocol.timeout:
            if resources.timeout not in (None, limit):
                raise InputError(
                    f"the protocol has its own timeout of {limit:g} seconds, which decides ranks. "
                    "Give no other."
                )
            resources = replace(resources, timeout=limit)
        pending = find_pending(
            suite, folder, selection, fresh=fresh, offline=offline, workers=resources.local_workers
        )
        return cls(pending, folder, resources)

    def start(self, on_cell: Callable[[Outcome], None] = lambda _: None) -> Results:
        """Compute the cells and write the report, which is a partial one after Ctrl-C."""
        with claim(self.folder):
            pending = replace(self.pending, stored=Stored.read(self.folder))
            if pending.stored.damaged:
                warnings.warn(
                    f"the store was damaged. Its {len(pending.stored.statuses):,} sound cells are "
                    f"kept, and the damaged file is now {rebuild(self.folder)}.",
                    stacklevel=3,
                )
            for _ in self.pending.to_run.keys() - pending.to_run.keys():
                on_cell(Outcome("ok"))  # Another run finished it since this one was planned.
            try:
                execute(pending, self.folder, self.resources, on_cell)
            except KeyboardInterrupt:
                with contextlib.suppress(InputError):  # Too early for there to be a store.
                    write_report(Results.read(self.folder), figures=False)
                raise
            return rebuild_report(self.folder)


def merge_runs(folders: Sequence[Path], out: Path) -> Results:
    """Join the stores in `folders`, which stay as they are, into one store and report in `out`."""
    if out.resolve() in (folder.resolve() for folder in folders):
        raise InputError(f"{out} is one of the runs to merge. Choose another output folder.")
    check_folder(out, OUTPUT_NAMES)
    with contextlib.ExitStack() as stack:
        merge = Merge([stack.enter_context(Store(folder)) for folder in folders])
        with claim(out):
            with Store(out, create=True) as store:
                merge.write(store)
            return rebuild_report(out)


def rebuild_report(folder: Path) -> Results:
    """Write the report of the store in `folder` again."""
    results = Results.read(folder)
    write_report(results)
    return results
