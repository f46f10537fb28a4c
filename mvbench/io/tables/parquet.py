"""The rows of a Parquet file."""

from pathlib import Path
from typing import Any

import numpy as np

from mvbench.errors import InputError
from mvbench.io.limits import check_memory
from mvbench.io.tables.table import BYTES_PER_CELL, Table


def read_parquet(path: Path) -> Table:
    """The table as its CSV would give it. An index that pandas stored is the first column."""
    import pandas as pd

    try:
        from pyarrow import parquet
    except ImportError:
        raise InputError(
            f"{path} is a Parquet file, which needs pyarrow: pip install 'mvbench[formats]'"
        ) from None
    try:
        with parquet.ParquetFile(path) as file:
            size = file.metadata.num_rows * file.metadata.num_columns * BYTES_PER_CELL
            check_memory(size, f"{path}, read as a table,")
            frame = file.read().to_pandas(integer_object_nulls=True)
        if any(frame.index.names) or not np.array_equal(frame.index, np.arange(len(frame))):
            names = [name or "" for name in frame.index.names]
            frame = frame.reset_index(names=names, allow_duplicates=True)
        frame = pd.concat([_spread(column) for _, column in frame.items()], axis=1)
        values = np.where(frame.isna(), "", frame.astype(object))
        cells = np.strings.strip(values.astype(np.dtypes.StringDType()))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Damage surfaces as errors of Arrow, Thrift and pandas alike.
        raise InputError(f"{path} is damaged, or is not a Parquet file: {error}") from None
    if not cells.size:
        raise InputError(f"{path.name} has no rows of data.")
    lines = np.arange(1, len(cells) + 1)
    return Table(path.name, tuple(map(str, frame.columns)), cells, lines, decimal=".")


def _spread(column: Any) -> Any:
    """A column of equally long lists, such as embeddings, as the columns NAME_0, NAME_1, ..."""
    import pandas as pd

    lists = column.dropna()
    lengths = {len(each) if isinstance(each, np.ndarray) else 0 for each in lists}
    if len(lengths) != 1 or lengths == {0}:
        return column
    spread = pd.DataFrame(np.stack(list(lists)), lists.index)
    return spread.reindex(column.index).add_prefix(f"{column.name}_")
