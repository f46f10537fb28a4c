"""Trials with a real continuous target in which two learners are exactly as good.

Rows of a real data set are drawn with their targets. Each of two views is those rows' features with
noise, or a mask, of its own. By symmetry, one learner has the same expected score on either view.
"""

import functools
from dataclasses import dataclass

import numpy as np
import sklearn
from exact_null import Splitter, ridge
from sklearn.datasets import load_diabetes
from sklearn.tree import DecisionTreeRegressor

import mvbench

NOISE, MASKED = 0.5, 0.3  # In standard deviations of a feature, and as a share of the entries.


@dataclass(frozen=True)
class RegressionSetting:
    """A protocol, the data that it meets, and the `unstable` learner that runs beside ridge.

    With `noisier`, ridge also gets a third view with twice the noise, which really is worse.
    """

    protocol: str
    splitter: Splitter
    source: str
    rows: int
    unstable: str = "tree"
    group_size: int = 1
    masked: bool = False
    noisier: bool = False
    fixed_cohort: bool = False


@functools.cache
def population(source: str) -> tuple[np.ndarray, np.ndarray]:
    """The standardised features, with 0 for a missing value, and the targets."""
    if source == "diabetes":
        features, targets = load_diabetes(return_X_y=True)
    else:
        data = mvbench.load_dataset(source, task="regression")
        present = np.repeat(data.views.present, data.views.widths, axis=1)
        features, targets = np.where(present, np.hstack(data.views.arrays), np.nan), data.labels
    features = (features - np.nanmean(features, axis=0)) / np.nanstd(features, axis=0)
    return np.nan_to_num(features), targets.astype(float)


def draw_rows(setting: RegressionSetting, rng: np.random.Generator) -> np.ndarray:
    """Positions in the population. A group is a run of rows: in `beijing-air`, of hours."""
    size = setting.group_size
    runs = rng.choice(len(population(setting.source)[1]) // size, setting.rows // size, False)
    return (size * runs[:, None] + np.arange(size)).ravel()


def draw_noisy_view(
    setting: RegressionSetting, rows: np.ndarray, rng: np.random.Generator, noise: float = NOISE
) -> np.ndarray:
    """A group's rows share their noise or mask, so that its luck is the same in all of them."""
    features = population(setting.source)[0][rows]
    shape = len(rows) // setting.group_size, features.shape[1]
    if setting.masked:
        view = features * np.repeat(rng.random(shape) >= MASKED, setting.group_size, axis=0)
    else:
        view = features + np.repeat(rng.normal(0, noise, shape), setting.group_size, axis=0)
    return view.astype(np.float32)


def tree(X: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """Grown in full, with the square root of the columns tried at each node."""
    with sklearn.config_context(skip_parameter_validation=True):
        model = DecisionTreeRegressor(max_features="sqrt", random_state=seed)
        return model.fit(X, y, check_input=False).tree_.predict(test).ravel()


def least_squares(X: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """Without a penalty. Its errors are huge where there are about as many columns as rows."""
    mean = X.mean(axis=0, dtype=float)
    return (test - mean) @ np.linalg.lstsq(X - mean, y - y.mean(), rcond=None)[0] + y.mean()


REGRESSORS = {"ridge": ridge, "tree": tree, "least squares": least_squares}
