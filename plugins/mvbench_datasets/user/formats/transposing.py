"""Tables that have an example in each column."""

import itertools
import re

import numpy as np

from mvbench import InputError
from mvbench.io import Table, folded
from mvbench_datasets.user.formats.source import TRANSPOSED, Source, TableSource

# The headings of the columns that describe a table's genes, between their names and the samples.
_ANNOTATION = re.compile(
    r"(\D* )?(id|identifier|symbol|name|description|accession|biotype)|gene(id)?"
    r"|chr(om(osome)?)?|cytoband|start|end|strand|length"
)


def transpose(table: Table, header: bool | None) -> Source:
    """The table on its side. A first column that names the features becomes the header."""
    if not len(table):
        raise InputError(f"{table.source} has a header but no rows of data.")
    cells, lines = table.cells.T, np.arange(1, table.width + 1)
    name, notes = table.source + TRANSPOSED, table.notes
    if table.names:  # Parquet keeps them apart from the cells.
        cells = np.column_stack([np.array(table.names, dtype=cells.dtype), cells])
    if header is None:
        words = table.numbers(0)[1] | (table.cells[:, 0] == "")
        names_features = bool(words.all()) or _is_annotation(cells[0, 0])
        header = names_features and cells[0, 0] not in cells[1:, 0].tolist()
    if not header:
        return TableSource(Table(name, None, cells, lines, notes, decimal=table.decimal))
    annotations = list(itertools.takewhile(_is_annotation, cells[1:, 0].tolist()))
    if annotations:
        shown = ", ".join(map(repr, annotations))
        notes += (f"Left out, since they describe the features and are no examples: {shown}.",)
    start = 1 + len(annotations)
    names = tuple(cells[0].tolist())
    cells, lines = cells[start:], lines[start:]
    source = TableSource(Table(name, names, cells, lines, notes, decimal=table.decimal))
    source.annotations = annotations
    return source


def _is_annotation(heading: str) -> bool:
    return _ANNOTATION.fullmatch(folded(heading)) is not None
