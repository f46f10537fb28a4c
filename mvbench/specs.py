"""What plugins hand to mvbench: each spec is a name and a thing, with facts about the thing."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.data.rows import Split
from mvbench.data.views import Views
from mvbench.io.remote import RemoteFile
from mvbench.learning import Abilities, MultiViewEstimator
from mvbench.learning.base_parameters import base_parameters
from mvbench.parameters import signature_of
from mvbench.records import Citation

Grid = Mapping[str, Any]
"""For each parameter, a list of values, or a range as a suite writes it: `{"log2": [a, b]}`."""


@dataclass(frozen=True)
class Plugin:
    """A source of specs: its name for people, its module, and its distribution's version."""

    name: str
    module: str
    version: str | None = None


@dataclass(frozen=True, eq=False)
class Spec:
    """A named thing that suites can `use`. `make(**params)` is called with the suite's `params`.

    `summary` defaults to the first line of the thing's docstring. With a `task`, it serves that
    task alone, and another task may have a thing of the same name.
    """

    kind: ClassVar[str]
    supplied: ClassVar[int] = 0
    """How many leading arguments of `make` come from the run, and not from `params`."""

    name: str
    make: Callable[..., Any]
    _: KW_ONLY
    summary: str = ""
    citation: Citation | str | None = None
    task: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not callable(self.make):
            raise TypeError(
                f"{type(self).__name__} takes a name and a class or function, "
                f"not {self.name!r} and {self.make!r}"
            )
        if not self.summary:
            first_line = inspect.cleandoc(self.make.__doc__ or "").partition("\n")[0]
            object.__setattr__(self, "summary", first_line)

    def serves(self, task: str) -> bool:
        """Whether a run of this task can use it."""
        return self.task in (None, task)

    def build(self, /, **params: Any) -> Any:
        """The thing with these parameters."""
        return self.make(**params)


@dataclass(frozen=True, eq=False)
class DatasetSpec(Spec):
    """A function from parameters to a Dataset.

    `files` are the downloads that it reads, so that `mvbench fetch` can get them ahead of time.
    A parameter that is a path goes through `mvbench.locate`, to be relative to the suite.
    A parameter `task=None` that the suite leaves unset gets the name of the run's task.
    `mvbench inspect FILE` hands the file, as `path`, to the spec that has `any_file`.
    A leaderboard can be read by `domain`, such as `text` or `biology`.
    """

    kind = "data set"

    make: Callable[..., Dataset]
    _: KW_ONLY
    files: Sequence[RemoteFile] = ()
    any_file: bool = False
    domain: str = ""

    def load(self, task: str, params: Mapping[str, Any]) -> Dataset:
        """The data set, read for this task."""
        own = signature_of(self.make).parameters.get("task")
        if own and params.get("task", own.default) is None:
            params = {**params, "task": task}
        return self.make(**params)


@dataclass(frozen=True, eq=False)
class ViewGeneratorSpec(Spec):
    """A scikit-learn transformer from Views to Views. It is fitted on training rows alone."""

    kind = "view generator"


@dataclass(frozen=True, eq=False)
class LearnerSpec(Abilities, Spec):
    """A scikit-learn estimator of Views. It also takes the keywords of `Abilities`.

    Attributes
    ----------
    task : `classification`, `regression` or `clustering`.
    published_name : what papers call it, such as `SVM-2K`. LaTeX tables and figures use it.
    designed_on : the data sets whose scores shaped the method. A leaderboard names them, and gives
        its result on the others apart.
    grid : the default grid, or a function from the training Views to one.
    prediction_params : parameters that affect only prediction, and so cost no refit.
    control : whether it only marks a floor, and is no rival. Across data sets, its comparisons
        then stay out of the family that Holm's method adjusts for.
    warm_up : compiles or loads what fitting needs. Each worker calls it once, one worker at a
        time, and it counts towards neither the fit time nor the time-out.
    """

    kind = "learner"

    _: KW_ONLY
    task: str = "classification"
    published_name: str = ""
    designed_on: Sequence[str] = ()
    grid: Grid | Callable[[Views], Grid] = field(default_factory=dict)
    prediction_params: Sequence[str] = ()
    control: bool = False
    warm_up: Callable[[], None] | None = None

    @classmethod
    def of(cls, name: str, learner: type[MultiViewEstimator], **more: Any) -> Self:
        """The spec of a class with `abilities`. If it declares `scale`, a `grid` also tunes that.

        So no learner loses to another for want of scaled features. A grid may name scales of its
        own. A `rule` costs no refit. The task is that of the class's base.
        """
        scales = list(learner._scales_to_tune) if "scale" in base_parameters(learner) else []
        if scales and (grid := more.get("grid")):
            more["grid"] = (
                (lambda X: _scaled(grid(X), scales)) if callable(grid) else _scaled(grid, scales)
            )
        if "rule" in base_parameters(learner):
            more["prediction_params"] = ["rule", *more.get("prediction_params", ())]
        more.setdefault("task", learner._task)
        return cls(name, learner, **vars(learner.abilities) | more)

    def build(self, /, **params: Any) -> Any:
        """A new learner. One that stands on the base takes this spec's abilities."""
        learner = self.make(**params)
        if isinstance(learner, MultiViewEstimator):
            own = {name: getattr(self, name) for name in vars(learner.abilities)}
            if own != vars(learner.abilities):
                learner.abilities = Abilities(**own)
        return learner


def _scaled(grid: Grid, scales: list[str]) -> Grid:
    """Saved models name this function, through their learner's grid."""
    return {**grid, "scale": grid.get("scale", scales)}


@dataclass(frozen=True, eq=False)
class SplitterSpec(Spec):
    """A function `(rows: Rows, seed: int, /, **params)` that yields Splits.

    `n_splits(**params)` says how many it yields, so that too many are refused at once.
    """

    kind = "splitter"
    supplied = 2

    make: Callable[..., Iterable[Split]]
    _: KW_ONLY
    n_splits: Callable[..., int] | None = None


@dataclass(frozen=True, eq=False)
class MetricSpec(Spec):
    """A function `(labels, predictions)` that gives a number, and its direction.

    Attributes
    ----------
    task : whose predictions it scores.
    needs_scores : call it as `(labels, scores, classes)` instead, with one column per class.
        Scores rank the rows, and need not be probabilities.
    needs_probabilities : call it as `(labels, probabilities, classes)`. A learner without
        probabilities then gets no value.
    needs_uncertainty : call it as `(labels, predictions, uncertainty)`, with the learner's own
        `uncertainty(X)` for each row, or else one minus its top probability.
    needs_silhouettes : call it as `(clusters, silhouettes)`, with each row's silhouette. It then
        needs no labels.
    percent : whether reports multiply it by 100.
    in_target_units : whether it is measured in the target's units, as an error of regression is.
    row_values : a function of the same arguments that gives one value per row, whose mean is the
        metric and whose spread is the metric's sampling noise (for accuracy, 1 where right and 0
        where wrong). The two-way test needs it.
    """

    kind = "metric"

    make: Callable[..., float]
    higher_is_better: bool = True
    _: KW_ONLY
    task: str = "classification"
    needs_scores: bool = False
    needs_probabilities: bool = False
    needs_uncertainty: bool = False
    needs_silhouettes: bool = False
    percent: bool = True
    in_target_units: bool = False
    row_values: Callable[..., np.ndarray] | None = None

    @property
    def supplied(self) -> int:  # type: ignore[override]
        return 3 if self.needs_scores or self.needs_probabilities or self.needs_uncertainty else 2


@dataclass(frozen=True, eq=False)
class ConditionSpec(Spec):
    """A function `(test: Views, train: Views, seed: int, /, **params)` that alters the test rows.

    It gives the same views of the same rows, and raises Unsuitable for data that it cannot alter.
    Every learner and every level gets the same `seed`.

    Attributes
    ----------
    sweep : the default levels, as in a grid, or a function from the data set's Views to them.
    needs_labels : also pass the test rows' labels, after `seed`.
    """

    kind = "condition"

    make: Callable[..., Views]
    _: KW_ONLY
    sweep: Grid | Callable[[Views], Grid] = field(default_factory=dict)
    needs_labels: bool = False

    @property
    def supplied(self) -> int:  # type: ignore[override]
        return 4 if self.needs_labels else 3


@dataclass(frozen=True, eq=False)
class SearchSpec(Spec):
    """A function `(space, score, seed: int, /, **params)` that proposes points for tuning.

    `space` has a list of values for each parameter or, if the spec says `ranges`, also a
    `mvbench.parameters.Range`. `score(points)` takes a list of dicts, and gives their validation
    scores: higher is better, and -inf is undefined. Points of one call share their work. The best
    point that was scored is chosen, and the first of equals. Planning calls the function too, with
    scores of zero, to count the fits.
    """

    kind = "search"
    supplied = 3

    _: KW_ONLY
    ranges: bool = False
