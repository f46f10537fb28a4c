"""Named data sets: some shipped in this package, the others downloaded and checked."""

from mvbench import DatasetSpec, hookimpl
from mvbench_datasets.ads import ADS
from mvbench_datasets.catalogue import MAT_DATASETS
from mvbench_datasets.shipped import IONOSPHERE, MFEAT
from mvbench_datasets.synthetic import SYNTHETIC


@hookimpl
def mvbench_datasets() -> list[DatasetSpec]:
    """Offer every named data set."""
    return [IONOSPHERE, MFEAT, ADS, *(dataset.spec() for dataset in MAT_DATASETS), SYNTHETIC]
