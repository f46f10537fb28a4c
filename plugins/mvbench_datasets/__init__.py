"""Data sets: named ones, shipped or downloaded and checked, and users' own files."""

from mvbench import DatasetSpec, hookimpl
from mvbench_datasets.ads import ADS
from mvbench_datasets.catalogue import MAT_DATASETS
from mvbench_datasets.shipped import IONOSPHERE, MFEAT
from mvbench_datasets.synthetic import SYNTHETIC
from mvbench_datasets.user.loading import FILE


@hookimpl
def mvbench_datasets() -> list[DatasetSpec]:
    """Offer every named data set, and `file`."""
    return [IONOSPHERE, MFEAT, ADS, *(dataset.spec() for dataset in MAT_DATASETS), SYNTHETIC, FILE]
