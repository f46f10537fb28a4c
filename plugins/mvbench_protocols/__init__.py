"""Splitters and metrics."""

from mvbench import MetricSpec, SplitterSpec, hookimpl
from mvbench_protocols import confusion, roc
from mvbench_protocols.metrics import accuracy, error, right_rows, wrong_rows
from mvbench_protocols.splitters import given_splits, kfold_splits, random_splits


@hookimpl
def mvbench_splitters() -> list[SplitterSpec]:
    """Offer the built-in splitters."""
    return [
        SplitterSpec("random", random_splits),
        SplitterSpec("kfold", kfold_splits),
        SplitterSpec("given", given_splits),
    ]


@hookimpl
def mvbench_metrics() -> list[MetricSpec]:
    """Offer the built-in metrics."""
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
    ]
