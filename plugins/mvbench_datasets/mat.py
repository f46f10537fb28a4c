"""Named data sets in MAT files of a known layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mvbench import Citation, Dataset, DatasetSpec, Views
from mvbench.io import RemoteFile


@dataclass(frozen=True, kw_only=True, eq=False)
class MatDataset:
    """Where a data set's MAT file is, and how to read it. Rows are examples.

    Attributes
    ----------
    views : a name for each view, in the file's order.
    features : the variables that hold the views; each is one matrix or a cell array of them.
    labels : the variable that holds the labels, which are whole numbers.
    classes : a name for each of those numbers. Without it, the numbers are the labels.
    sparse : whether to hold the views as sparse matrices.
    notes : sentences for the reader of a report.
    """

    name: str
    summary: str
    citation: Citation | str
    file: RemoteFile
    views: Sequence[str]
    features: Sequence[str] = ("X",)
    labels: str = "y"
    classes: Mapping[int, str] | None = None
    sparse: bool = False
    notes: tuple[str, ...] = ()

    def spec(self) -> DatasetSpec:
        """This data set as the registry takes it."""
        return DatasetSpec(
            self.name, self.load, summary=self.summary, citation=self.citation, files=[self.file]
        )

    def load(self) -> Dataset:
        """Fetch the file and read it."""
        from scipy.io import loadmat

        variables = loadmat(self.file.fetch(), variable_names=[*self.features, self.labels])
        matrices = []
        for value in (variables[name] for name in self.features):
            matrices += list(value.flat) if value.dtype == object else [value]
        views = {
            name: sparse.csr_array(matrix) if self.sparse else matrix
            for name, matrix in zip(self.views, matrices, strict=True)
        }
        labels = variables[self.labels].ravel().astype(np.int64)
        if self.classes:
            labels = np.array([self.classes[number] for number in labels])
        checksums = {self.file.name: self.file.sha256}
        return Dataset(Views(views), labels, notes=self.notes, checksums=checksums)
