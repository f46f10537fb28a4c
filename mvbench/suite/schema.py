"""The keys of a suite, their types and their defaults."""

from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    StrictStr,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from mvbench.errors import suggest
from mvbench.parameters import spelling_hint
from mvbench.suite.source import Source


def _expecting(words: str) -> WrapValidator:
    """Gives one plain message for a union, where pydantic would give one for each member."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise PydanticCustomError("expected", f"Input should be {words}") from None

    return WrapValidator(validate)


def _one_or_more(value: Any) -> Any:
    return value if isinstance(value, list | tuple) or value is None else [value]


def _path_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, PurePath) else value


OneOrMore = BeforeValidator(_one_or_more)
Name = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
Thing = Annotated[
    Any,  # In a dict, the thing itself may stand for its name.
    BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value),
    WithJsonSchema({"type": "string", "minLength": 1}),
]
Share = Annotated[float, Field(gt=0, lt=1, strict=True)]
Rate = Annotated[float, Field(ge=0, lt=1, strict=True)]
Rates = Annotated[
    Rate | Annotated[list[Rate], Field(min_length=1)],
    _expecting("a rate from 0 to below 1, or a list of them"),
]
TestName = Literal["two-way", "paired-t", "nadeau-bengio", "wilcoxon", "mcnemar"]
FigureName = Literal[
    "confusion",
    "roc",
    "precision-recall",
    "reliability",
    "risk",
    "uncertainty",
    "rejection",
    "predicted",
    "residuals",
    "contingency",
    "embedding",
]
ViewName = Annotated[
    Annotated[StrictInt, Field(ge=0)] | StrictStr, _expecting("a view's name or its position")
]


class Section(BaseModel):
    """A mapping in a suite. An unknown key is an error that offers the nearest known one."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        data = cls._spelt_out(data)
        if not isinstance(data, dict):
            return data
        for key in data:
            if key not in cls.model_fields:
                hint = suggest(key, cls.model_fields)
                if "params" in cls.model_fields and not hint.startswith("Did"):
                    hint += f" If '{key}' is a parameter, it goes under 'params'."
                raise PydanticCustomError("unknown_key", "{hint}", {"key": str(key), "hint": hint})
        # A key with nothing after it, as when its items are commented out, takes its default.
        return {key: value for key, value in data.items() if value is not None}

    @classmethod
    def _spelt_out(cls, data: Any) -> Any:
        return data


class Entry(Section):
    """Something that a plugin offers: a bare name, or `use` with `params`."""

    use: Thing = Field(description="The name that `mvbench list` shows.")
    name: Name | None = Field(None, description="The label in outputs. Default: `use`.")
    params: dict[str, Any] = Field({}, description="Parameters, as `mvbench show` lists them.")

    @classmethod
    def _spelt_out(cls, data: Any) -> Any:
        return data if isinstance(data, dict | list | Entry | None) else {"use": data}


class Swept(Entry):
    """Something that may be run at several values of its parameters."""

    sweep: dict[str, Any] | None = Field(
        None,
        description="For each parameter, the values to run it at, as in a grid. Every combination "
        "is reported, and the first parameter is the axis of a curve.",
    )


class DatasetEntry(Entry):
    """A data set, and how its views are made."""

    views: Annotated[list[Swept], OneOrMore] = Field(
        [], description="View generators, applied in turn. Default: the data set's own views."
    )
    distinct: StrictBool = Field(
        False,
        description="Drop each row whose features repeat an earlier row's, whatever its label. "
        "This comes before `sample`.",
    )
    sample: Annotated[StrictInt, Field(ge=2)] | None = Field(
        None,
        description="Use a stratified subset of this many rows, in whole groups, drawn once a run.",
    )
    positive: str | StrictBool | StrictInt | float | None = Field(
        None,
        description="The class that two-class metrics and figures speak of, such as the disease. "
        "Default: the later of two in sorted order.",
    )
    label_noise: Rates | None = Field(
        None,
        description="The chance that a training or validation row is given another class, or a "
        "list of these for a curve. Test labels never change.",
    )


Threshold = Annotated[
    Share
    | StrictStr
    | Annotated[
        dict[
            Literal["sensitivity", "specificity", "precision"], Annotated[float, Field(gt=0, le=1)]
        ],
        Field(min_length=1, max_length=1),
    ],
    _expecting(
        "a metric's name, a probability, or one of {sensitivity: P}, {specificity: P} and "
        "{precision: P}"
    ),
]


class LearnerEntry(Swept):
    """A learner, and how it is tuned."""

    views: Annotated[list[ViewName], Field(min_length=1), OneOrMore] | None = Field(
        None, description="The views that it sees, by name or 0-based position. Default: all."
    )
    grid: dict[str, Any] | None = Field(
        None,
        description="Values to tune over: lists, `{log2: [a, b]}` or `{log10: [a, b]}`, and for a "
        "random search `{uniform: [a, b]}` or `{log-uniform: [a, b]}`. "
        "Default: the learner's own grid, less what `params` fixes. `{}` is no tuning.",
    )
    pipeline: Annotated[list[Entry], OneOrMore] = Field(
        [],
        description="View generators of its own, after the data set's and after `views`. Their "
        "parameters are tuned or swept as `name__parameter`.",
    )
    calibrate: Literal["sigmoid", "temperature"] | None = Field(
        None,
        description="`sigmoid` or `temperature`: learn probabilities from its cross-validated "
        "scores on the training rows.",
    )
    threshold: Threshold | None = Field(
        None,
        description="For two classes, from which score on it predicts the positive one: a metric "
        "to make the most of, a least value such as `{sensitivity: 0.9}`, or a probability.",
    )
    fill: Literal["mean", "neighbors"] = Field(
        "mean",
        description="What stands in for an absent view: the training `mean`, unless the learner "
        "takes absent views, or that of its five nearest `neighbors` in the other views.",
    )
    latex: StrictStr = Field("", description="Its label in LaTeX tables, as LaTeX.")


class Protocol(Section):
    """How rows are split, parameters are chosen and predictions are scored."""

    split: Entry | None = Field(
        None, description="The splitter. Default: `random`, or for clustering `subsample`."
    )
    tune: Entry | None = Field(
        None,
        description="`cv` (the default, with the parameter `folds`), `holdout` (with `share`), "
        "`half-test` or `none`. For clustering `silhouette` (the default), `oracle` or `none`.",
    )
    search: Entry = Field(
        Entry(use="grid"),
        description="Which points are tried: `grid`, or `random` (with the parameter `trials`).",
    )
    metrics: Annotated[list[Entry], Field(min_length=1), OneOrMore] | None = Field(
        None,
        description="What to score. Tuning goes by the first. Default: `accuracy`, `r2` or `ari`.",
    )
    conditions: Annotated[list[Swept], OneOrMore] = Field(
        [], description="Ways to alter the test rows. Each fitted model is scored again under each."
    )
    unlabeled: (
        Annotated[
            Share | Literal["validation", "test", "none"],
            _expecting("a share between 0 and 1, 'validation', 'test' or 'none'"),
        ]
        | None
    ) = Field(
        None,
        description="What semi-supervised learners see without labels: a share of the held-out "
        "rows (then scored for no one), `validation` (the default under `half-test`), `test` "
        "(otherwise the default, but withheld if there are conditions) or `none`.",
    )
    max_unlabeled: Annotated[StrictInt, Field(ge=0)] | None = Field(
        None, description="The most unlabelled rows that a learner is given."
    )
    timeout: Annotated[float, Field(gt=0, strict=True, allow_inf_nan=False)] | None = Field(
        None,
        description="The most seconds that a cell may take. A learner with a cell that takes "
        "longer ranks last on that data set.",
    )


Baseline = Annotated[
    Name | Annotated[dict[Name, Name], Field(min_length=1)],
    _expecting("a learner's name, or a mapping from learners to their own baselines"),
]


class Compare(Section):
    """Which differences are tested."""

    baseline: Baseline | None = Field(
        None,
        description="Test each learner against this one, or as `{A: B, C: D}`, only A against B "
        "and C against D, where A may name a whole sweep. `sweep` tests each sweep's variants "
        "against its first. Default: all pairs.",
    )
    alpha: Share = Field(0.05, description="The significance level.")
    tests: Annotated[list[TestName], OneOrMore] = Field(
        [],
        description="Tests to run beside `two-way`: `paired-t`, `nadeau-bengio`, `wilcoxon`, "
        "`mcnemar`.",
    )


Figure = Annotated[
    Annotated[list[float], Field(min_length=1, max_length=2), OneOrMore],
    _expecting("a mean in percent, or [mean, std]"),
]


class PublishedFigures(Section):
    """Figures from a paper, shown beside the measured ones."""

    source: str = Field("published", description="Where the figures come from.")
    scores: dict[Name, dict[Name, Figure]] = Field(
        description="For each data set and learner, a mean in percent or `[mean, std]`."
    )


class Report(Section):
    """What the report shows, and how."""

    learners: Literal["rows", "columns"] | None = Field(
        None, description="`rows` or `columns`, in tables. Default: whichever fits the page."
    )
    figures: Annotated[list[FigureName], OneOrMore] = Field(
        [],
        description="Figures beside those that the metrics call for: `confusion`, `roc`, "
        "`precision-recall`, `reliability`, `risk`, `uncertainty`, `rejection`, `embedding`; for "
        "regression `predicted`, `residuals`; for clustering `contingency`, `embedding`.",
    )
    width: Literal["page", "column"] = Field(
        "page",
        description="What LaTeX tables, and curves of one panel, are fitted to: the `page`, or one "
        "`column` of two. A table that no column can hold spans both.",
    )


_REQUIRED = ("datasets", "learners")  # unless there is `against`


def _having(*keys: str) -> dict[str, Any]:
    return {"required": [*keys], "properties": {key: {"not": {"type": "null"}} for key in keys}}


class Suite(Section):
    """A comparison of learners on data sets under one protocol."""

    model_config = ConfigDict(
        json_schema_extra={"anyOf": [_having("against"), _having(*_REQUIRED)]}
    )

    name: Name | None = Field(None, description="The suite's name. Default: the file's.")
    notes: Annotated[list[str], OneOrMore] = Field([], description="Paragraphs for the report.")
    seed: Annotated[StrictInt, Field(ge=0)] = Field(0, description="Decides all that is random.")
    plugins: Annotated[list[str], OneOrMore] = Field(
        [], description="Python files to load as plugins, relative to the suite."
    )
    against: Annotated[Name, BeforeValidator(_path_as_text)] | None = Field(
        None,
        description="Stored results to compare with: a shipped reference, or a folder that a run "
        "or `mvbench pack` wrote. The data sets, protocol and splits then come from there.",
    )
    task: Name = Field(
        "classification",
        description="`classification`, `regression` or `clustering`. One task a run.",
    )
    protocol: Protocol = Protocol()
    datasets: Annotated[list[DatasetEntry], Field(min_length=1), OneOrMore] = []
    learners: Annotated[list[LearnerEntry], Field(min_length=1), OneOrMore] = []
    compare: Compare = Compare()
    published: PublishedFigures | None = None
    report: Report = Report()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for key in _REQUIRED:
            if not (self.against or getattr(self, key)):
                raise PydanticCustomError("missing", "Field required", {"key": key})
        return self


def parse(data: Any, source: Source) -> Suite:
    """Check plain data against the schema. The first fault is raised with its place."""
    try:
        return Suite.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        where = fault["loc"]
        if "key" in fault.get("ctx", ()):
            fault["loc"] = where = (*where, fault["ctx"]["key"])
        raise source.error(where, _in_words(fault)) from None


def _in_words(fault: ErrorDetails) -> str:
    match fault["type"]:
        case "unknown_key":
            return f"unknown key '{fault['ctx']['key']}'. {fault['msg']}"
        case "missing":
            return f"the key '{fault['loc'][-1]}' is required."
        case "too_short" | "string_too_short":
            return "this must not be empty."
        case "model_type" | "dict_type":
            wanted = "keys with values ('key: value')"
        case _:
            wanted = fault["msg"].removeprefix("Input should be ").partition(", unable")[0]
    found = "nothing" if fault["input"] is None else repr(fault["input"])[:80]
    return f"expected {wanted}, not {found}. {spelling_hint(fault['input'])}".rstrip()
