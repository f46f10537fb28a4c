"""What learners and view generators are built from: their bases, kernels, graphs and estimators."""

from mvbench.data.duplicates import duplicate_groups
from mvbench.data.labels import number_by_appearance
from mvbench.learning.base import MultiViewEstimator
from mvbench.learning.classifier import MultiViewClassifier, Rule, ViewwiseClassifier
from mvbench.learning.clusterer import MultiViewClusterer, contingency, matched_rows
from mvbench.learning.compiling import compiled
from mvbench.learning.estimators import ESTIMATOR, WrapperMixin, derive_seed, make_estimator
from mvbench.learning.generators import ViewGenerator
from mvbench.learning.grams import Gram, LinearGram, sum_rows
from mvbench.learning.graphs import neighbor_laplacian
from mvbench.learning.kernels import (
    Coef0,
    Degree,
    Gamma,
    Kernel,
    KernelMixin,
    KernelName,
    ViewFunction,
    kernel_settings,
    kernels_for,
    squared_norms,
)
from mvbench.learning.landmarks import Landmarks, Nystrom
from mvbench.learning.regressor import MultiViewRegressor
from mvbench.learning.row_cache import CacheSize, KernelGram, SumGram, cache_bytes
from mvbench.learning.scaling import Scale, scaler_for
from mvbench.learning.training import Abilities, FitCache, Training, class_columns
from mvbench.learning.weights import ClassWeight
