from .api import Results, check_learner, fit, load_dataset, load_results, make_learner, run
from .data.dataset import Dataset
from .data.rows import Rows, Split
from .data.views import Matrix, Views, as_views
from .errors import DataUnavailable, InputError, ParameterError, Unsuitable, suggest
from .hookspecs import hookimpl
from .io import (
    CATEGORICAL,
    COLUMNS,
    MISSING,
    NAME_OR_POSITION,
    RemoteFile,
    Table,
    check_memory,
    folded,
    locate,
    open_text,
    read_table,
    select_columns,
    sha256_of,
)
from .learning import (
    ESTIMATOR,
    Kernel,
    KernelMixin,
    MultiViewClassifier,
    Training,
    ViewFunction,
    ViewGenerator,
    ViewwiseClassifier,
    compiled,
    derive_seed,
    make_estimator,
    neighbor_laplacian,
    number_by_appearance,
    squared_norms,
)
from .model.fitted import Model
from .parameters import (
    BOOLEAN,
    TEXT,
    Allowed,
    Count,
    Flag,
    NonNegative,
    Positive,
    Seed,
    check_parameters,
    for_each_view,
    integer,
    list_of,
    number,
    one_of,
    per_view,
)
from .specs import (
    ConditionSpec,
    DatasetSpec,
    LearnerSpec,
    MetricSpec,
    SearchSpec,
    SplitterSpec,
    ViewGeneratorSpec,
)
from .store.records import Citation

__all__ = [
    "BOOLEAN", "CATEGORICAL", "COLUMNS", "ESTIMATOR", "MISSING", "NAME_OR_POSITION", "TEXT",
    "Allowed", "Citation", "ConditionSpec", "Count", "DataUnavailable", "Dataset", "DatasetSpec",
    "Flag", "InputError", "Kernel", "KernelMixin", "LearnerSpec", "Matrix", "MetricSpec",
    "Model", "MultiViewClassifier", "NonNegative", "ParameterError", "Positive", "RemoteFile",
    "Results",
    "Rows", "SearchSpec", "Seed", "Split", "SplitterSpec", "Table", "Training", "Unsuitable",
    "ViewFunction", "ViewGenerator", "ViewGeneratorSpec", "Views", "ViewwiseClassifier", "as_views",
    "check_learner", "check_memory", "check_parameters", "compiled", "derive_seed", "fit", "folded",
    "for_each_view", "hookimpl", "integer", "list_of", "load_dataset", "load_results", "locate",
    "make_estimator", "make_learner", "neighbor_laplacian", "number", "number_by_appearance",
    "one_of", "open_text", "per_view", "read_table", "run", "select_columns", "sha256_of",
    "squared_norms", "suggest",
]  # fmt: skip
