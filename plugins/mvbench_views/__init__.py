"""View generators, which make a data set's views, and conditions, which alter test rows."""

from functools import partial

from mvbench import ConditionSpec, ViewGeneratorSpec, hookimpl
from mvbench_views import conditions
from mvbench_views.columns import Columns
from mvbench_views.missing_views import MissingViews
from mvbench_views.natural import Natural
from mvbench_views.noise import Noise
from mvbench_views.one_hot import OneHot
from mvbench_views.pca_split import PCASplit
from mvbench_views.random_feature import RandomFeature
from mvbench_views.random_maps import RandomFourier, RandomProjection
from mvbench_views.scale import ScaleViews
from mvbench_views.tfidf import Tfidf
from mvbench_views.transform import RegressionTransform, Transform


@hookimpl
def mvbench_view_generators() -> list[ViewGeneratorSpec]:
    return [
        ViewGeneratorSpec("natural", Natural),
        ViewGeneratorSpec("pca-split", PCASplit),
        ViewGeneratorSpec("random-feature", RandomFeature),
        ViewGeneratorSpec("columns", Columns),
        # What reads the labels has a version for each task: whole numbers may be either.
        ViewGeneratorSpec("transform", Transform, task="classification"),
        ViewGeneratorSpec("transform", RegressionTransform, task="regression"),
        ViewGeneratorSpec("transform", Transform, task="clustering"),
        ViewGeneratorSpec("scale", ScaleViews),
        ViewGeneratorSpec("tfidf", Tfidf),
        ViewGeneratorSpec("one-hot", OneHot),
        ViewGeneratorSpec("random-projection", RandomProjection),
        ViewGeneratorSpec("random-fourier", RandomFourier),
        ViewGeneratorSpec("noise", Noise),
        ViewGeneratorSpec("missing-views", MissingViews),
    ]


@hookimpl
def mvbench_conditions() -> list[ConditionSpec]:
    conflict = partial(ConditionSpec, "conflict", sweep={"share": [0.2, 0.4]}, needs_labels=True)
    return [
        ConditionSpec("missing-views", conditions.missing_views, sweep={"rate": [0.1, 0.3, 0.5]}),
        ConditionSpec("noise", conditions.noise, sweep={"sigma": [0.5, 1, 2]}),
        conflict(conditions.conflict, task="classification"),
        conflict(conditions.conflict_of_targets, task="regression"),
        ConditionSpec("drop-view", conditions.drop_view, sweep=lambda X: {"view": X.names}),
    ]
