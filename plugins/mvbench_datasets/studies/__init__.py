"""Named data sets that are read from the tables their makers released. To add one, add an entry."""

from mvbench_datasets.studies import cells, clinical, measurements, sensors

STUDIES = (*clinical.STUDIES, *cells.STUDIES, *measurements.STUDIES, *sensors.STUDIES)
