"""The plan: every cell of a suite, with the job that computes it or the reason that none can."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import astuple, dataclass, field, replace

from mvbench.data.dataset import Dataset
from mvbench.data.views import Views
from mvbench.errors import DataUnavailable, InputError, ParameterError, Unsuitable, suggest
from mvbench.evaluation.building import leaves_unset
from mvbench.evaluation.cell import outcome_of
from mvbench.evaluation.faults import part_at_fault, running
from mvbench.evaluation.features import pick_views
from mvbench.evaluation.partition import Partition
from mvbench.evaluation.preflight import Preflight
from mvbench.evaluation.recipe import BoundCondition, BoundLearner, Recipe
from mvbench.evaluation.scoring import Scorer
from mvbench.evaluation.unsupervised import Hidden
from mvbench.io.remote import downloads
from mvbench.parameters import check_parameters
from mvbench.planning import describe
from mvbench.planning.datasets import NumberedSplit, load, split_names, splits_to_run
from mvbench.planning.keys import RecipeKeys, categories_key, digest, partition_key
from mvbench.planning.matching import check_match, check_sums, record_in, tested_rows
from mvbench.planning.scorers import positive_class, scorer_for
from mvbench.records import Cell, DatasetRecord, Outcome, Predictions, RowSums, Variant
from mvbench.suite.against import check_new_names
from mvbench.suite.binding import BoundSuite
from mvbench.suite.entries import BoundDataset
from mvbench.suite.sweeps import SweptCondition, ablations_of, oracle_of
from mvbench.tasks import Task


@dataclass(frozen=True, slots=True)
class Job:
    """A cell to compute. `data` is its data set's key in `Plan.datasets`. `memory` is in bytes."""

    key: str
    data: str
    recipe: Recipe
    rows: Partition
    fits: int
    memory: float


@dataclass(frozen=True, slots=True)
class Copy:
    """A `cell` of the reference, and the user's copy of the rows that it `tested`."""

    cell: Cell
    tested: Predictions


@dataclass
class Plan:
    """Each cell's key is in `jobs`, in `copies`, or in `known_outcomes` if it cannot run.

    `ablations` are the learners that follow from the data sets' views, and oracles. `scored_by` is
    the key of the suite's metrics, and `scorers` has them as they score each data set.
    """

    suite: BoundSuite
    scored_by: str
    ablations: dict[str, BoundLearner] = field(default_factory=dict)
    records: list[DatasetRecord] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    jobs: dict[str, Job] = field(default_factory=dict)
    copies: dict[str, Copy] = field(default_factory=dict)
    known_outcomes: dict[str, Outcome] = field(default_factory=dict)
    datasets: dict[str, Dataset] = field(default_factory=dict)
    scorers: dict[str, Scorer] = field(default_factory=dict)


@dataclass(frozen=True)
class Selection:
    """The data sets and learners to run, by their own or their sweep's name. Empty means all."""

    datasets: Collection[str] = ()
    learners: Collection[str] = ()

    def check(self, suite: BoundSuite) -> None:
        for kind, wanted, entries in (
            ("data set", self.datasets, suite.datasets),
            ("learner", self.learners, suite.learners),
        ):
            names = [entry.name for entry in entries]
            names += [entry.variant.of for entry in entries if entry.variant]
            names += suite.reference.learners if suite.reference and kind == "learner" else []
            if unknown := [name for name in wanted if name not in names]:
                hint = suggest(unknown[0], names)
                raise InputError(f"{suite.source.label} has no {kind} named '{unknown[0]}'. {hint}")

    def with_variants(
        self, datasets: Iterable[BoundDataset] = (), learners: Iterable[BoundLearner] = ()
    ) -> "Selection":
        """This selection, and those of the given variants whose sweep it names."""

        def widened(
            names: Collection[str], parts: Iterable[BoundDataset | BoundLearner]
        ) -> set[str]:
            return {*names, *(p.name for p in parts if p.variant and p.variant.of in names)}

        return Selection(widened(self.datasets, datasets), widened(self.learners, learners))

    def has_dataset(self, name: str) -> bool:
        return not self.datasets or name in self.datasets

    def __contains__(self, cell: Cell) -> bool:
        wanted = not self.learners or cell.learner in self.learners
        return wanted and self.has_dataset(cell.dataset)


def make_plan(
    suite: BoundSuite, datasets: Collection[str], *, offline: bool, on_cluster: bool = False
) -> Plan:
    """Load and split the named data sets, and list their cells. Nothing is fitted or written."""
    keys = RecipeKeys()
    planner = _Planner(Plan(suite, keys.scoring(suite.metrics)), keys, on_cluster)
    with downloads(offline=offline):
        for entry in suite.datasets:
            if entry.name in datasets:
                planner.add(entry)
    return planner.plan


@dataclass
class _Planner:
    plan: Plan
    recipe_key: RecipeKeys
    on_cluster: bool

    def add(self, entry: BoundDataset) -> None:
        suite, dataset = self.plan.suite, None
        try:
            dataset, data, _ = load(suite, entry)
            splits = splits_to_run(suite, entry.name, dataset)
            copies = self._copies(entry, dataset, data, splits)
        except (Exception, SystemExit) as error:
            outcome = self._outcome(error, entry)
            unavailable = str(error) if isinstance(error, DataUnavailable) else ""
            self.plan.records.append(
                describe.dataset(suite.task, entry, dataset, unavailable=unavailable)
            )
            names = split_names(suite)
            for learner in suite.learners:
                self.plan.cells += self._without_running(entry, learner, names, outcome)
            return
        positive = positive_class(suite, entry, dataset)
        self.plan.scorers[entry.name] = scorer_for(suite, entry, dataset)
        metrics = self.plan.scorers[entry.name].metrics
        self.plan.datasets[data], categories = dataset, categories_key(dataset)
        by_size: dict[str, list[NumberedSplit]] = {}
        for split in splits:
            by_size.setdefault(split.train_size, []).append(split)
        keys = {
            (split.rows, sees): partition_key(split.rows, unlabeled=sees)
            for split in splits
            for sees in {learner.spec.unlabeled for learner in suite.learners}
            if split.rows
        }
        views, absent, filled = None, {}, {}
        altered: dict[Variant, None] = {}
        unaltered: dict[str, str] = {}
        sums: dict[str, RowSums] = {}
        for size, same_size in by_size.items():
            partitions = [split.rows for split in same_size if split.rows]
            smallest = min(partitions, key=lambda rows: len(rows.train))
            preflight = self._preflight(entry, dataset, smallest)
            conditions = self._conditions(preflight, entry, unaltered)
            altered |= dict.fromkeys(each.variant for each in conditions)
            sums = sums or preflight.sums()
            ablations = self._ablations(preflight, dataset)
            for learner in (*suite.learners, *ablations.values()):
                try:
                    views = preflight.pipeline.train.views
                    learner = _with_supplied(suite.task, learner, dataset)
                    cost = preflight.cost(learner)
                    absent, filled[learner.name] = preflight.absent(), preflight.fills(learner)
                except (Exception, SystemExit) as error:
                    outcome = self._outcome(error, entry)
                    self.plan.cells += self._without_running(entry, learner, same_size, outcome)
                    continue
                own = () if learner.name in ablations else conditions
                recipe = Recipe(
                    suite.task,
                    learner,
                    entry.pipeline,
                    suite.tuning,
                    metrics,
                    own,
                    positive,
                    entry.label_noise,
                )
                device = "cluster" if cost.device and self.on_cluster else cost.device
                recipe_key = digest(self.recipe_key(recipe), device, categories)
                for split, rows in zip(same_size, partitions, strict=True):
                    key = digest(data + recipe_key + keys[rows, learner.spec.unlabeled])
                    self.plan.jobs[key] = Job(key, data, recipe, rows, cost.fits, cost.memory)
                    self.plan.cells.append(_cell(entry, learner, split, key))
            self.plan.cells += [cell for cell in copies if cell.train_size == size]
        if suite.reference:
            record = record_in(suite.reference, entry.name)
            with suite.source.blame("against"):
                check_sums(record, sums)
            given_means = (*filter(filled.get, filled), *record.filled)
            domain = entry.spec.domain
            self.plan.records.append(replace(record, filled=given_means, key=data, domain=domain))
            return
        record = describe.dataset(
            suite.task, entry, dataset, views, [s.rows for s in splits if s.rows]
        )
        self.plan.records.append(
            replace(
                record,
                absent=absent,
                filled=tuple(filter(filled.get, filled)),
                key=data,
                positive="" if positive is None else str(positive),
                conditions=tuple(altered),
                unaltered=unaltered,
                sums=sums,
            )
        )

    def _preflight(self, entry: BoundDataset, dataset: Dataset, rows: Partition) -> Preflight:
        suite, metric = self.plan.suite, self.plan.scorers[entry.name].metrics[0]
        if not suite.task.supervised:
            hidden = Hidden.of(dataset, rows)
            dataset, rows = hidden.dataset, hidden.rows
        return Preflight(suite.task, entry, entry.pipeline, suite.tuning, metric, dataset, rows)

    def _copies(
        self, entry: BoundDataset, dataset: Dataset, data: str, splits: list[NumberedSplit]
    ) -> list[Cell]:
        """The reference's finished cells on a data set, under keys of this run."""
        if (reference := self.plan.suite.reference) is None:
            return []
        tested = {
            (s.train_size, s.number): tested_rows(self.plan.suite.task, dataset, s.rows.test)
            for s in splits
            if s.rows
        }
        check_match(reference, entry, data, tested)
        cells = []
        for cell, outcome in reference.cells.items():
            rows = tested.get((cell.train_size, cell.split))
            if cell.dataset == entry.name and rows and outcome.status != "pending":
                key = digest(data, astuple(cell), outcome.status, outcome.total_seconds)
                self.plan.copies[key] = Copy(cell, rows)
                cells.append(replace(cell, key=key))
        return cells

    def _conditions(
        self, preflight: Preflight, entry: BoundDataset, unaltered: dict[str, str]
    ) -> tuple[BoundCondition, ...]:
        """The levels that suit a data set. `unaltered` gets the reason for any that does not."""
        suited = []
        for condition in self.plan.suite.conditions:
            try:
                for level in _levels(condition, preflight):
                    suited.append(level)
            except (Exception, SystemExit) as error:
                if isinstance(error, ParameterError):
                    error.args = (error.name, f"on '{entry.name}', {error}")
                unaltered[condition.name] = self._outcome(error, entry).reason
        if reference := self.plan.suite.reference:  # The stored learners met these alone.
            stored = record_in(reference, entry.name).conditions
            suited = [level for level in suited if level.variant in stored]
        return tuple(suited)

    def _ablations(self, preflight: Preflight, dataset: Dataset) -> dict[str, BoundLearner]:
        found: dict[str, BoundLearner] = {}
        if self.plan.suite.oracle and dataset.labels is not None:
            oracles = (oracle_of(each) for each in self.plan.suite.learners if each.has_grid)
            found |= {each.name: each for each in oracles}
        for learner in filter(lambda each: each.ablate, self.plan.suite.learners):
            try:
                names = pick_views(learner, preflight.pipeline.train.views).names
            except (Exception, SystemExit):
                continue  # The learner's own cells say why.
            found |= {each.name: each for each in ablations_of(learner, names)}
        check_new_names(found.values(), self.plan.suite.reference, self.plan.suite.source)
        for learner in self.plan.suite.learners:
            if learner.name in found:
                problem = (
                    f"an ablation also has the name '{learner.name}'. Give this another 'name'."
                )
                raise self.plan.suite.source.error(learner.where, problem)
        self.plan.ablations |= found
        return found

    def _outcome(self, error: BaseException, entry: BoundDataset) -> Outcome:
        """The outcome of the cells that `error` stops. A user's mistake stops the run instead."""
        if isinstance(error, DataUnavailable):
            return Outcome("skipped", f"the data set is not available: {error}")
        if isinstance(error, InputError) and not isinstance(error, Unsuitable):
            with self.plan.suite.source.blame(*(part_at_fault(error) or entry).where):
                raise error
        return outcome_of(error)

    def _without_running(
        self,
        entry: BoundDataset,
        learner: BoundLearner,
        splits: list[NumberedSplit],
        outcome: Outcome,
    ) -> Iterator[Cell]:
        key = digest(outcome.status, outcome.reason, outcome.traceback)
        self.plan.known_outcomes[key] = outcome
        return (_cell(entry, learner, split, key) for split in splits)


def _with_supplied(task: Task, learner: BoundLearner, dataset: Dataset) -> BoundLearner:
    """The learner with those parameters that the task takes from the data, and the suite omits."""
    own = learner.spec.grid if learner.grid is None else learner.grid
    given = {*learner.params, *(() if callable(own) else own)}
    with running(learner):
        supplied = {
            name: task.supplied_value(name, dataset)
            for name in task.supplied
            if name not in given and leaves_unset(learner.spec, name)
        }
    return replace(learner, params={**learner.params, **supplied}) if supplied else learner


def _levels(condition: SweptCondition, preflight: Preflight) -> Iterator[BoundCondition]:
    """A condition alters the data set's own views or, if it cannot, the generated ones."""

    def tried(views: Views, generated: bool) -> Iterator[BoundCondition]:
        with running(condition):
            for level in condition.levels(views):
                check_parameters(level.spec.make, level.params, level.spec.supplied)
                level = replace(level, generated=generated)
                preflight.try_condition(level)
                yield level

    own = tried(preflight.dataset.views, generated=False)
    if not preflight.steps:
        return own
    try:
        return iter(list(own))
    except InputError:
        return tried(preflight.pipeline.train.views, generated=True)


def _cell(entry: BoundDataset, learner: BoundLearner, split: NumberedSplit, key: str) -> Cell:
    train, test = (len(split.rows.train), len(split.rows.test)) if split.rows else (0, 0)
    return Cell(entry.name, learner.name, split.train_size, split.number, train, test, key)
