from .api import Results, check_learner, load_dataset, load_results, make_learner, run
from .data.columns import CATEGORICAL, COLUMNS, NAME_OR_POSITION, select_columns
from .data.dataset import Dataset
from .data.labels import number_by_appearance
from .data.limits import check_memory
from .data.paths import locate
from .data.remote import RemoteFile, sha256_of
from .data.rows import Rows, Split
from .data.tables.numbers import MISSING
from .data.tables.reading import read_table
from .data.tables.table import Table, folded
from .data.text import open_text
from .data.views import Matrix, Views, as_views
from .errors import DataUnavailable, InputError, ParameterError, Unsuitable, suggest
from .hookspecs import hookimpl
from .learning.base import MultiViewClassifier, Training, ViewwiseClassifier
from .learning.compiling import compiled
from .learning.estimators import ESTIMATOR, derive_seed, make_estimator
from .learning.graphs import neighbor_laplacian
from .learning.kernels import Kernel, KernelMixin, ViewFunction, squared_norms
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
from .specs import Citation, DatasetSpec, LearnerSpec, MetricSpec, SplitterSpec, ViewGeneratorSpec

__all__ = [
    "BOOLEAN",
    "CATEGORICAL",
    "COLUMNS",
    "ESTIMATOR",
    "MISSING",
    "NAME_OR_POSITION",
    "TEXT",
    "Allowed",
    "Citation",
    "Count",
    "DataUnavailable",
    "Dataset",
    "DatasetSpec",
    "Flag",
    "InputError",
    "Kernel",
    "KernelMixin",
    "LearnerSpec",
    "Matrix",
    "MetricSpec",
    "MultiViewClassifier",
    "NonNegative",
    "ParameterError",
    "Positive",
    "RemoteFile",
    "Results",
    "Rows",
    "Seed",
    "Split",
    "SplitterSpec",
    "Table",
    "Training",
    "Unsuitable",
    "ViewFunction",
    "ViewGeneratorSpec",
    "Views",
    "ViewwiseClassifier",
    "as_views",
    "check_learner",
    "check_memory",
    "check_parameters",
    "compiled",
    "derive_seed",
    "folded",
    "for_each_view",
    "hookimpl",
    "integer",
    "list_of",
    "load_dataset",
    "load_results",
    "locate",
    "make_estimator",
    "make_learner",
    "neighbor_laplacian",
    "number",
    "number_by_appearance",
    "one_of",
    "open_text",
    "per_view",
    "read_table",
    "run",
    "select_columns",
    "sha256_of",
    "squared_norms",
    "suggest",
]
