"""Symmetric noise on the labels that a learner is fitted and tuned on."""

from dataclasses import replace

import numpy as np

from mvbench.data.dataset import Dataset
from mvbench.evaluation.partition import Partition
from mvbench.learning.estimators import derive_seed


def with_label_noise(dataset: Dataset, rows: Partition, rate: float) -> Dataset:
    """With probability `rate`, a training or validation row gets another of the training classes.

    Every row draws whatever the rate, so a higher rate keeps a lower one's changes.
    """
    if not rate or len(classes := np.unique(dataset.labels[rows.train])) < 2:
        return dataset
    rng = np.random.default_rng(derive_seed(rows.seed, "label noise"))
    chances, picks = rng.random((2, len(dataset)))
    seen = np.union1d(rows.train, rows.validation)
    changed = seen[chances[seen] < rate]
    labels = dataset.labels.copy()
    for label in np.unique(labels[changed]):
        own, others = changed[dataset.labels[changed] == label], classes[classes != label]
        labels[own] = others[(picks[own] * len(others)).astype(int)]
    return replace(dataset, labels=labels)
