"""Data sets: named ones, shipped or downloaded and checked, and users' own files."""

from dataclasses import replace

from mvbench import DatasetSpec, hookimpl
from mvbench_datasets.ads import ADS
from mvbench_datasets.catalogue import MAT_DATASETS
from mvbench_datasets.chains import SYNTHETIC_CHAINS
from mvbench_datasets.domains import DOMAINS
from mvbench_datasets.ocr import OCR
from mvbench_datasets.rosmap import ROSMAP
from mvbench_datasets.shipped import DIABETES, IONOSPHERE, MFEAT
from mvbench_datasets.studies import STUDIES
from mvbench_datasets.synthetic import SYNTHETIC
from mvbench_datasets.universities import UNIVERSITIES
from mvbench_datasets.user.loading import FILE


@hookimpl
def mvbench_datasets() -> list[DatasetSpec]:
    flat = [IONOSPHERE, MFEAT, ADS, *(dataset.spec() for dataset in MAT_DATASETS), SYNTHETIC]
    studies = [study.spec() for study in STUDIES]
    specs = [*flat, ROSMAP, DIABETES, *studies, OCR, UNIVERSITIES, SYNTHETIC_CHAINS, FILE]
    return [replace(spec, domain=DOMAINS.get(spec.name, "")) for spec in specs]
