"""Named data sets in MAT files of a known layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy import sparse

from mvbench import Citation, Dataset, DatasetSpec, Views
from mvbench.io import RemoteFile
from mvbench.parameters import TEXT, list_of, one_of


@dataclass(frozen=True, kw_only=True, eq=False)
class MatDataset:
    """Where a data set's MAT file is, and how to read it.

    Attributes
    ----------
    views : a name for each view, in the file's order. None leaves that matrix out. By default
        they are `view0`, `view1`, ...
    features : the variables that hold the views; each is one matrix or a cell array of them.
    labels : the variable that holds the labels, which are whole numbers; or a copy for each view.
    classes : a name for each of those numbers. Without it, the numbers are the labels.
    sparse : whether to hold the views as sparse matrices.
    transposed : whether the file's examples are columns.
    notes : sentences for the reader of a report.
    """

    name: str
    summary: str
    citation: Citation | str
    file: RemoteFile
    views: Sequence[str | None] = ()
    features: Sequence[str] = ("X",)
    labels: str = "y"
    classes: Mapping[int, str] | None = None
    sparse: bool = False
    transposed: bool = False
    notes: tuple[str, ...] = ()

    def spec(self) -> DatasetSpec:
        """This data set as the registry takes it."""
        return DatasetSpec(
            self.name, self.load, summary=self.summary, citation=self.citation, files=[self.file]
        )

    def load(
        self, *, views: Annotated[Sequence[str] | None, list_of(TEXT) | one_of(None)] = None
    ) -> Dataset:
        """Fetch the file and read it.

        Parameters
        ----------
        views : the names of the views to keep. Default: all.
        """
        from scipy.io import loadmat

        variables = loadmat(self.file.fetch(), variable_names=[*self.features, self.labels])
        stored = [matrix for name in self.features for matrix in _matrices(variables[name])]
        matrices = [matrix.T for matrix in stored] if self.transposed else stored
        names = self.views or [f"view{at}" for at in range(len(matrices))]
        arrays = {
            name: sparse.csr_array(matrix) if self.sparse else matrix
            for name, matrix in zip(names, matrices, strict=True)
            if name
        }
        labels = _matrices(variables[self.labels])[0].ravel().astype(np.int64)
        if self.classes:
            labels = np.array([self.classes[number] for number in labels.tolist()])
        checksums = {self.file.name: self.file.sha256}
        kept = Views(arrays).select(views or arrays)
        return Dataset(kept, labels, notes=self.notes, checksums=checksums)


def _matrices(variable: np.ndarray) -> list[np.ndarray]:
    return list(variable.flat) if variable.dtype == object else [variable]
