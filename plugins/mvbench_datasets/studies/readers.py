"""Reading the studies' files into DataFrames. pandas is imported late, to keep start-up short."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mvbench import Unsuitable
from mvbench_datasets.user.arrays import r_data
from mvbench_datasets.user.arrays.values import Named


def read_csv(path: Path, index: str | int | None = 0, **options: Any) -> Any:
    """A table, indexed by the text of its column `index`. A .tsv file has tabs."""
    import pandas as pd

    options.setdefault("sep", "\t" if path.suffix == ".tsv" else ",")
    if index is None:
        return pd.read_csv(path, **options)
    table = pd.read_csv(path, converters={index: str}, **options)
    return table.set_index(table.columns[index] if isinstance(index, int) else index)


def read_r(path: Path) -> dict[str, Any]:
    """The objects in an R file. Its checksum is known, so no child process is needed."""
    try:
        r_data.require_rdata()
    except Unsuitable as error:
        raise Unsuitable(f"{path.name}: {error}") from None
    return r_data.contents(path)


def frame(values: Any, index: Any = None, columns: Any = None) -> Any:
    """A DataFrame of an array, or of an R matrix under its dimnames."""
    import pandas as pd

    if isinstance(values, Named):
        return pd.DataFrame(values.values, index=values.names[0], columns=values.names[-1])
    return pd.DataFrame(values, index=index, columns=columns)


def stack(tables: Iterable[Any], renumber: bool = False) -> Any:
    """Tables one below the other, with their columns matched by name."""
    import pandas as pd

    return pd.concat(list(tables), ignore_index=renumber)


def starting(table: Any, prefix: str) -> Any:
    """The columns whose names begin with `prefix`."""
    return table.loc[:, table.columns.str.startswith(prefix)]
