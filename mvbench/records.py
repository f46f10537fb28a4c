"""The values that the stages share and the store holds. A new field needs a default."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

# What learners are tested against: one learner for all, one for each that is a key, or each other.
Baseline = str | dict[str, str] | None
Status = Literal["ok", "skipped", "failed", "timeout", "pending"]
# The training size of an unsupervised task's fit on all rows.
ALL_ROWS = "1.0"


@dataclass(frozen=True)
class Trial:
    """A grid point and its validation score, which is None where the metric is undefined."""

    params: dict[str, Any]
    score: float | None


class Level(NamedTuple):
    """A condition, and the value of its first swept parameter as text. It names altered rows."""

    condition: str = ""
    level: str = ""


UNALTERED = Level()
LABEL_NOISE = "label_noise"
"""The `parameter` of the variants of a data set whose rate of label noise is swept."""
RowSums = list[tuple[float, float]]
"""For each view of some rows, a sum of its values weighted by their positions, and their norm."""
Diagnostic = float | list[float | None] | dict[str, float | None] | None
"""A number, a vector, or a number per name, such as a view's. None is not finite."""


@dataclass(frozen=True)
class ConditionOutcome:
    """What became of a cell's model on test rows that a condition altered.

    `filled` says that it was given training means in place of absent views.
    """

    at: Level
    status: Status = "ok"
    scores: dict[str, float | None] = field(default_factory=dict)
    filled: bool = False


@dataclass(frozen=True)
class Outcome:
    """What became of a cell.

    `params` is the chosen grid point. `total_seconds` is the whole cell's wall time, and the other
    seconds are processor time. `fit_seconds` sums every fit, those of tuning included. A score that
    is undefined on these test rows is None. `duality_gap` is that of the model that was scored,
    where it has one. `sources` has the SHA-256 of each file that was imported from a place that
    the key could not foresee.

    `tuning_seconds` is all that came before the `final_fit_seconds`, and `predict_seconds` is for
    the unaltered test rows. `fits` counts every fit. Scores are derived from the predictions:
    `scored_by` is a digest of the metrics that did it, and `metric_warnings` are their `warnings`.
    `batch_dependent` says that a test row's prediction depended on the other test rows, and
    `order_dependent` that the clusters depended on the order of the rows.
    """

    status: Status
    reason: str = ""
    scores: dict[str, float | None] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)
    trials: tuple[Trial, ...] = ()
    warnings: tuple[str, ...] = ()
    traceback: str = ""
    duality_gap: float | None = None
    fit_seconds: float | None = None
    total_seconds: float | None = None
    sources: dict[str, str] = field(default_factory=dict)
    tuning_seconds: float | None = None
    final_fit_seconds: float | None = None
    predict_seconds: float | None = None
    fits: int | None = None
    diagnostics: dict[str, Diagnostic] = field(default_factory=dict)
    altered: tuple[ConditionOutcome, ...] = ()
    scored_by: str = ""
    metric_warnings: tuple[str, ...] = ()
    batch_dependent: bool = False
    order_dependent: bool = False

    def under(self, at: Level) -> "Outcome":
        """The status and scores under a condition. A cell that has none there keeps its status."""
        if at == UNALTERED or self.status != "ok":
            return self
        found = next(
            (each for each in self.altered if each.at == at), ConditionOutcome(at, "skipped")
        )
        return Outcome(found.status, scores=found.scores)


@dataclass(frozen=True, eq=False)
class Predictions:
    """A cell's test rows, in the same order for every learner on the same split.

    `rows` are positions in the data set. `groups` numbers the groups, and equals `rows` where
    there are none. `arrays` have a value, or a row of values, for each row. The task names them,
    and may number their values or columns by `classes`. `row_values` holds, for each metric that
    has them, one value per row whose mean is the metric. `altered` has the same rows under each
    condition. The store gives those only when asked.
    """

    rows: np.ndarray
    ids: np.ndarray
    groups: np.ndarray
    arrays: dict[str, np.ndarray]
    classes: np.ndarray | None = None
    row_values: dict[str, np.ndarray] = field(default_factory=dict)
    altered: dict[Level, "Predictions"] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Cell:
    """One data set x learner x training size x split, and the key that its outcome is under.

    `train_rows` counts the labelled training rows, and `test_rows` the rows that are scored.
    The cells of a data set that was not available have 0 for both.
    """

    dataset: str
    learner: str
    train_size: str
    split: int
    train_rows: int
    test_rows: int
    key: str


@dataclass(frozen=True)
class Citation:
    """A reference. Authors are written "Family, Given"; `venue` is a journal or proceedings.

    `pages` is written "953-997", and `doi` without a web address, as "10.1007/BF00994018".
    """

    authors: Sequence[str]
    year: int
    title: str
    venue: str = ""
    kind: Literal["article", "inproceedings", "misc"] = "article"
    volume: str | int = ""
    pages: str = ""
    doi: str = ""

    def __str__(self) -> str:
        *others, last = [author.split(",")[0] for author in self.authors]
        names = f"{', '.join(others)} & {last}" if others else last
        place = ", ".join(filter(None, [f"{self.venue} {self.volume}".strip(), self.pages]))
        doi = f"doi:{self.doi}" if self.doi else ""
        parts = filter(None, [f"{names} ({self.year})", self.title, place, doi])
        return " ".join(part if part.endswith((".", "?", "!")) else f"{part}." for part in parts)


@dataclass(frozen=True)
class Audit:
    """What the audit found.

    `leaks` says, for each, where the label can be read from. `majority` is the largest class's
    share. `repeated` is the share of rows whose features repeat an earlier row's, and `seen` the
    share of test rows whose features also stand in training, or None without splits.
    `ungrouped` is the data set's own. `absent` has the share of rows that lack each view.
    """

    leaks: tuple[str, ...]
    constant_views: tuple[str, ...]
    majority: float | None
    repeated: float
    seen: float | None = None
    ungrouped: str = ""
    absent: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Spread:
    """How a continuous target is distributed over a data set's rows."""

    mean: float
    std: float
    lowest: float
    highest: float


@dataclass(frozen=True)
class Variant:
    """A learner's, data set's or condition's place in the sweep of the entry named `of`.

    `level` is its value of the first swept `parameter`. `line` is its name without that value, so
    the variants of one curve share it. `point` has every swept parameter with its value.
    """

    of: str
    line: str
    parameter: str
    level: str
    point: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def at(self) -> Level:
        """For a condition, the name of the rows that it altered."""
        return Level(self.line, self.level)


@dataclass(frozen=True)
class DatasetRecord:
    """A data set as the run saw it.

    `classes` gives each class's rows, and `views` each view's columns after the generators in
    `pipeline`. For a data set that was not available, `unavailable` says why, and `files` says,
    for each file name, where a person can get it. `part`, `warnings` and `unranked` are as in
    `Dataset`. After the generators, `kinds` has the views that are not plain features, and
    `absent` counts the rows that lack each view. `filled` names the learners that were given
    training means in their place. `key` is a digest of its content. `conditions` has each level
    at which its test rows were altered, and `unaltered` says why any other does not suit it.
    `positive` is the class that the suite names as such. `sums` stand for what the generators and
    each condition made of one split. A continuous target has its `spread` in place of `classes`.
    """

    name: str
    use: str
    summary: str = ""
    citation: Citation | str | None = None
    rows: int = 0
    groups: int | None = None
    classes: dict[str, int] = field(default_factory=dict)
    views: dict[str, int] = field(default_factory=dict)
    pipeline: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    checksums: dict[str, str] = field(default_factory=dict)
    unavailable: str = ""
    files: dict[str, str] = field(default_factory=dict)
    audit: Audit | None = None
    part: str = ""
    warnings: tuple[str, ...] = ()
    unranked: str = ""
    kinds: dict[str, str] = field(default_factory=dict)
    absent: dict[str, int] = field(default_factory=dict)
    filled: tuple[str, ...] = ()
    key: str = ""
    variant: Variant | None = None
    conditions: tuple[Variant, ...] = ()
    unaltered: dict[str, str] = field(default_factory=dict)
    positive: str = ""
    sums: dict[str, RowSums] = field(default_factory=dict)
    spread: Spread | None = None
    domain: str = ""

    @property
    def leaks(self) -> bool:
        """Whether the audit found that scores on it say nothing about generalising."""
        return bool(self.audit and (self.audit.leaks or self.audit.ungrouped))


@dataclass(frozen=True)
class LearnerRecord:
    """A learner of the suite. A `transductive` one trained on the test rows' features.

    `latex` is its label in LaTeX, as the suite wrote it. A `stored` one comes from a reference.
    `code` is a digest of the source of its plugins. Analysis sets `batch_dependent` and
    `order_dependent`, if any of its cells is. An `oracle` was tuned by the labels that score it.
    `published_name` is its method's, unless the suite named it. One that is not `built_in` comes
    from the user's own code. `designed_on` is as in its spec.
    """

    name: str
    use: str
    summary: str = ""
    citation: Citation | str | None = None
    transductive: bool = False
    control: bool | None = None
    variant: Variant | None = None
    latex: str = ""
    stored: bool = False
    code: str = ""
    batch_dependent: bool = False
    order_dependent: bool = False
    oracle: bool = False
    published_name: str = ""
    built_in: bool = True
    designed_on: tuple[str, ...] = ()

    @property
    def is_control(self) -> bool:
        """Stores that do not say come from releases whose one control was `majority`."""
        return self.use == "majority" if self.control is None else self.control


@dataclass(frozen=True)
class MetricRecord:
    name: str
    higher_is_better: bool = True
    percent: bool = True
    use: str = ""
    needs_probabilities: bool = False
    in_target_units: bool = False
    needs_uncertainty: bool = False


@dataclass(frozen=True)
class Published:
    """Figures from a paper, in percent: data set -> learner -> (mean, std or None)."""

    source: str
    scores: dict[str, dict[str, tuple[float, float | None]]]


@dataclass(frozen=True)
class ReportOptions:
    """The suite's `report`: how tables lay out the learners, and the figures that it asks for."""

    learners: Literal["rows", "columns"] | None = None
    figures: tuple[str, ...] = ()
    width: Literal["page", "column"] = "page"


@dataclass(frozen=True)
class Study:
    """The suite that was last run into a store, in the suite's own order.

    `suite` is the suite with every default filled in. `environment` has the versions of mvbench,
    its plugins and the libraries, and describes the machine. `notes` are the suite's own words.
    `tests` are those that it asks for beside the default. `ablations` are the variants of its
    learners that stand apart: those that see one view or all but one, and oracles.
    `scored_by` is that of the outcomes which its metrics have scored. `against` names the reference
    that the stored learners come from.
    """

    name: str
    suite: dict[str, Any]
    environment: dict[str, Any]
    datasets: tuple[DatasetRecord, ...]
    learners: tuple[LearnerRecord, ...]
    metrics: tuple[MetricRecord, ...]
    baseline: Baseline = None
    alpha: float = 0.05
    tests: tuple[str, ...] = ()
    published: Published | None = None
    notes: tuple[str, ...] = ()
    report: ReportOptions = field(default_factory=ReportOptions)
    ablations: tuple[LearnerRecord, ...] = ()
    scored_by: str = ""
    against: str = ""
    task: str = "classification"

    @property
    def is_continuous(self) -> bool:
        """Whether its targets are numbers, of any size."""
        return any(record.spread for record in self.datasets)

    @property
    def own_learners(self) -> list[str]:
        """The user's methods: those from their code, or else those fitted against a reference."""
        fitted = [each for each in self.learners if not each.stored]
        written = [each.name for each in fitted if not each.built_in]
        return written or [each.name for each in fitted if self.against]

    @property
    def controls(self) -> set[str]:
        """The names of the learners that are controls."""
        return {each.name for each in self.learners if each.is_control}
