"""Splitters, searches and metrics."""

from functools import partial

from mvbench import MetricSpec, SearchSpec, SplitterSpec, hookimpl
from mvbench_protocols import (
    confusion,
    partitions,
    precision,
    probabilities,
    regression,
    roc,
    two_class,
    uncertainty,
)
from mvbench_protocols.metrics import accuracy, error, right_rows, wrong_rows
from mvbench_protocols.searches import grid_search, random_search
from mvbench_protocols.sizes import as_list
from mvbench_protocols.splitters import given_splits, kfold_splits, random_splits, subsamples

_loss = partial(MetricSpec, higher_is_better=False, needs_probabilities=True, percent=False)
_of_uncertainty = partial(MetricSpec, needs_uncertainty=True)
_regression = partial(MetricSpec, task="regression")
_clustering = partial(MetricSpec, task="clustering")
_error = partial(_regression, higher_is_better=False, percent=False, in_target_units=True)


@hookimpl
def mvbench_splitters() -> list[SplitterSpec]:
    return [
        SplitterSpec(
            "random", random_splits, n_splits=lambda train, repeats: len(as_list(train)) * repeats
        ),
        SplitterSpec("kfold", kfold_splits, n_splits=lambda folds, repeats: folds * repeats),
        SplitterSpec("given", given_splits),
        SplitterSpec(
            "subsample", subsamples, task="clustering", n_splits=lambda share, repeats: repeats
        ),
    ]


@hookimpl
def mvbench_searches() -> list[SearchSpec]:
    return [SearchSpec("grid", grid_search), SearchSpec("random", random_search, ranges=True)]


@hookimpl
def mvbench_metrics() -> list[MetricSpec]:
    return [
        MetricSpec("accuracy", accuracy, row_values=right_rows),
        MetricSpec("error", error, higher_is_better=False, row_values=wrong_rows),
        MetricSpec(
            "balanced-accuracy",
            confusion.balanced_accuracy,
            row_values=confusion.balanced_accuracy_rows,
        ),
        MetricSpec("macro-f1", confusion.macro_f1, row_values=confusion.macro_f1_rows),
        MetricSpec("roc-auc", roc.roc_auc, needs_scores=True, row_values=roc.roc_auc_rows),
        MetricSpec("mcc", confusion.mcc, row_values=confusion.mcc_rows),
        MetricSpec("sensitivity", two_class.sensitivity, row_values=two_class.sensitivity_rows),
        MetricSpec("specificity", two_class.specificity, row_values=two_class.specificity_rows),
        MetricSpec("precision", two_class.precision, row_values=two_class.precision_rows),
        MetricSpec(
            "average-precision",
            precision.average_precision,
            needs_scores=True,
            row_values=precision.average_precision_rows,
        ),
        _loss("log-loss", probabilities.log_loss, row_values=probabilities.log_loss_rows),
        _loss("brier", probabilities.brier, row_values=probabilities.brier_rows),
        _loss("ece", probabilities.ece, row_values=probabilities.ece_rows, percent=True),
        _of_uncertainty(
            "error-auroc", uncertainty.error_auroc, row_values=uncertainty.error_auroc_rows
        ),
        _of_uncertainty(
            "aurc", uncertainty.aurc, higher_is_better=False, row_values=uncertainty.aurc_rows
        ),
        _regression("r2", regression.r2, row_values=regression.r2_rows),
        _error("rmse", regression.rmse, row_values=regression.rmse_rows),
        _error("mae", regression.mae, row_values=regression.absolute_errors),
        _regression("pearson", regression.pearson, row_values=regression.pearson_rows),
        _regression("spearman", regression.spearman, row_values=regression.spearman_rows),
        _clustering("ari", partitions.ari, row_values=partitions.ari_rows),
        _clustering("nmi", partitions.nmi, row_values=partitions.nmi_rows),
        _clustering(
            "accuracy", partitions.matched_accuracy, row_values=partitions.matched_accuracy_rows
        ),
        _clustering("purity", partitions.purity, row_values=partitions.purity_rows),
        _clustering(
            "silhouette",
            partitions.silhouette,
            needs_silhouettes=True,
            row_values=partitions.silhouette_rows,
        ),
    ]
