"""Synthetic chains drawn from a known CRF, for studying which features a learner selects."""

import itertools

import numpy as np

from mvbench import Dataset, DatasetSpec, Views
from mvbench.parameters import Count, Seed

LENGTH, FEATURES, GROUPS, GROUP_SIZE = 8, 100, 10, 3
_SPREAD = 0.3  # Of a feature around its group's value, which makes their correlation 0.92.


def true_model(random_state: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's weight for label 1 over label 0, and the 2 x 2 transition table."""
    rng = np.random.default_rng([random_state or 0, 0])
    weights = np.zeros(FEATURES)
    weights[: GROUPS * GROUP_SIZE] = np.repeat(rng.normal(scale=0.5, size=GROUPS), GROUP_SIZE)
    return weights, rng.normal(size=(2, 2))


def make_chains(chains: Count = 250, random_state: Seed = None) -> Dataset:
    """Synthetic chains of 8 binary labels from a known CRF, in which 30 of 100 features matter.

    The first 30 features are 10 correlated groups of 3. Outside a run, no `random_state` means 0.
    """
    weights, transitions = true_model(random_state)
    rng = np.random.default_rng([random_state or 0, 1])
    rows, relevant = chains * LENGTH, GROUPS * GROUP_SIZE
    X = rng.normal(size=(rows, FEATURES))
    shared = np.repeat(rng.normal(size=(rows, GROUPS)), GROUP_SIZE, axis=1)
    X[:, :relevant] = (shared + _SPREAD * X[:, :relevant]) / np.hypot(1, _SPREAD)
    # An exact draw: the best of all labellings once each score has Gumbel noise.
    labellings = np.array(list(itertools.product((0, 1), repeat=LENGTH)))
    scores = (X @ weights).reshape(chains, LENGTH) @ labellings.T
    scores += transitions[labellings[:, :-1], labellings[:, 1:]].sum(axis=1)
    labels = labellings[(scores + rng.gumbel(size=scores.shape)).argmax(axis=1)].ravel()
    inner = np.flatnonzero(np.arange(1, rows + 1) % LENGTH)
    views = Views([X], ["features"], edges=np.column_stack([inner, inner + 1]))
    return Dataset(views, labels, groups=np.arange(rows) // LENGTH)


SYNTHETIC_CHAINS = DatasetSpec("synthetic-chains", make_chains)
