"""Check the named studies' loaders against values that were computed from their raw files.

    python benchmarks/reference_values.py [NAME ...]

Each view is scored alone, and then all together, with plain scikit-learn on one shuffled 5-fold
split: by group where there are groups, and otherwise stratified for classes. Regression is ridge,
scored by R², and classification is logistic with balanced classes, scored by balanced accuracy.
Predictions are pooled over the folds. The exit status is 1 if a value is off by more than 0.03.
"""

import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold
from sklearn.preprocessing import StandardScaler

import mvbench
from mvbench_datasets.studies import STUDIES

TOLERANCE = 0.03
# A value for each view, and then that of all together.
EXPECTED = {
    "labor": [0.42, 0.63, 0.65],
    "infant-age": [0.72, 0.76, 0.79],
    "gdsc": [0.33, 0.05, 0.12, 0.18, 0.32],
    "brain-age": [0.05, 0.46, 0.58, 0.62],
    "mice": [0.09, 0.39, 0.53, 0.34],
    "tablets": [0.94, 0.93, 0.94],
    "corn": [0.96, 0.74, 0.74, 0.81],
    "soil-ph": [0.49, 0.13, -0.02, 0.15, 0.20, 0.57],
    "soil-carbon": [0.72, 0.70, 0.16, 0.76],
    "beijing-air": [0.67, 0.69, 0.80, 0.21, 0.83],
    "readability": [0.51, 0.48, 0.19, 0.61],
    "tcga-breast": [0.85, 0.74, 0.79, 0.83],
    "cll": [0.91, 0.72, 0.91],
    "ibd": [0.68, 0.65, 0.71],
    "patch-seq": [0.81, 0.49, 0.29, 0.91, 0.92],
    "cite-seq": [0.91, 1.00, 1.00],
    "snare-seq": [0.73, 0.46, 0.71],
    "extrasensory": [0.44, 0.37, 0.29, 0.38, 0.31, 0.35, 0.48, 0.53],
    "pendigits": [0.94, 0.96, 0.98],
    "hancock": [0.50, 0.50, 0.42, 0.39, 0.58],
}
# These values include views that are left out by default. "+" joins two views into one.
VIEWS = {
    "tcga-breast": ["mrna", "methylation", "mirna"],
    "patch-seq": ["electrophysiology", "morphology+morphology-by-class", "depth", "rna"],
}


def prepare(array: Any, present: np.ndarray, train: np.ndarray) -> Any:
    """One view's features for all rows, fitted on the training rows."""
    if sparse.issparse(array):
        return TfidfTransformer(sublinear_tf=True).fit(array[train]).transform(array)
    if array.ndim == 1:
        return TfidfVectorizer(sublinear_tf=True, min_df=3).fit(array[train]).transform(array)
    values = np.where(present[:, None], array, np.nan)
    with np.errstate(invalid="ignore"):  # A column may have no value in the training rows.
        return np.nan_to_num(StandardScaler().fit(values[train]).transform(values)).clip(-5, 5)


def join(blocks: list[Any]) -> Any:
    """Views side by side. Beside a sparse one, a dense one is divided by the root of its width."""
    if not any(map(sparse.issparse, blocks)):
        return np.hstack(blocks)
    scaled = [each if sparse.issparse(each) else each / each.shape[1] ** 0.5 for each in blocks]
    return sparse.hstack(list(map(sparse.csr_matrix, scaled)), format="csr")


def model(continuous: bool, is_sparse: bool) -> Any:
    """The unfitted reference model."""
    if continuous:
        return Ridge(1.0) if is_sparse else RidgeCV(np.logspace(-3, 5, 9))
    return LogisticRegression(C=1.0 if is_sparse else 0.1, class_weight="balanced", max_iter=100)


def scores(name: str, continuous: bool) -> Iterator[tuple[str, float]]:
    """The score of each view, and of all."""
    wanted = "+".join(VIEWS[name]).split("+") if name in VIEWS else None
    task = "regression" if continuous else "classification"
    data = mvbench.load_dataset(name, task=task, views=wanted)
    views, y = data.views, data.labels
    choices = {each: each.split("+") for each in VIEWS.get(name, views.names)} | {
        "all": views.names
    }
    splitter = GroupKFold if data.groups is not None else KFold if continuous else StratifiedKFold
    predicted = {choice: np.empty_like(y) for choice in choices}
    for train, test in splitter(5, shuffle=True, random_state=0).split(y, y, data.groups):
        blocks = {
            view: prepare(array, present, train)
            for view, array, present in zip(views.names, views.arrays, views.present.T, strict=True)
        }
        for choice, members in choices.items():
            X = join([blocks[view] for view in members])
            fitted = model(continuous, sparse.issparse(X)).fit(X[train], y[train])
            predicted[choice][test] = fitted.predict(X[test])
    metric = r2_score if continuous else balanced_accuracy_score
    for choice, values in predicted.items():
        yield choice, float(metric(y, values))


def main(names: list[str]) -> int:
    """Print each value beside the expected one."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    continuous = {study.name: study.continuous for study in STUDIES}
    misses = 0
    print(f"{'data set':14}{'view':32}{'found':>7}{'expected':>10}")
    for name in names or EXPECTED:
        found = scores(name, continuous[name])
        for (view, value), expected in zip(found, EXPECTED[name], strict=True):
            is_off = abs(value - expected) > TOLERANCE
            misses += is_off
            mark = "  off" if is_off else ""
            print(f"{name:14}{view:32}{value:7.3f}{expected:10.2f}{mark}", flush=True)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
