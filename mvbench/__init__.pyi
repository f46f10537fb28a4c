from .api import Results, check_learner, fit, load_dataset, load_results, make_learner, run
from .data.dataset import Dataset
from .data.provenance import Provenance
from .data.rows import Rows, Split
from .data.views import Matrix, Views, as_views
from .errors import DataUnavailable, InputError, ParameterError, Unsuitable, suggest
from .hookspecs import hookimpl
from .io import locate
from .learning import MultiViewClassifier, MultiViewClusterer, MultiViewRegressor, ViewGenerator
from .model.fitted import Model
from .records import Citation
from .specs import (
    ConditionSpec,
    DatasetSpec,
    LearnerSpec,
    MetricSpec,
    SearchSpec,
    SplitterSpec,
    ViewGeneratorSpec,
)

__all__ = [
    "Citation", "ConditionSpec", "DataUnavailable", "Dataset", "DatasetSpec", "InputError",
    "LearnerSpec", "Matrix", "MetricSpec", "Model", "MultiViewClassifier", "MultiViewClusterer",
    "MultiViewRegressor", "ParameterError", "Provenance", "Results", "Rows", "SearchSpec", "Split",
    "SplitterSpec", "Unsuitable", "ViewGenerator", "ViewGeneratorSpec", "Views", "as_views",
    "check_learner", "fit", "hookimpl", "load_dataset", "load_results", "locate", "make_learner",
    "run", "suggest",
]  # fmt: skip
