"""The rows of a Parquet file, or of a folder of them."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from mvbench.errors import InputError
from mvbench.io.limits import check_memory
from mvbench.io.tables.table import BYTES_PER_CELL, Table

SUFFIXES = (".parquet", ".pq", ".parq")


def read_parquet(path: Path) -> Table:
    """The table as its CSV would give it. An index that pandas stored is the first column."""
    parts = _parts(path) if path.is_dir() else [path]
    try:
        import pyarrow  # noqa: F401
    except ImportError:
        raise InputError(
            f"{path} is a Parquet file, which needs pyarrow: pip install 'mvbench[formats]'"
        ) from None
    try:
        frame = _read(path, parts).to_pandas(integer_object_nulls=True)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Damage surfaces as errors of Arrow, Thrift and pandas alike.
        raise InputError(f"{path} is damaged, or is not a Parquet file: {error}") from None
    if any(frame.index.names) or not np.array_equal(frame.index, np.arange(len(frame))):
        frame = frame.reset_index(names=_headings(frame.index), allow_duplicates=True)
    if not len(frame.columns):
        raise InputError(f"{path.name} is empty.")
    return Table.from_frame(path.name, frame)


def _parts(folder: Path) -> list[Path]:
    """A folder's files, with part 2 before part 10. Spark's _SUCCESS and the like are no parts."""
    parts = [
        each
        for each in folder.rglob("*")
        if each.is_file()
        and not any(name.startswith(("_", ".")) for name in each.relative_to(folder).parts)
    ]
    if not parts or any(each.suffix.lower() not in SUFFIXES for each in parts):
        raise InputError(
            f"{folder} is a folder, and not one of Parquet files alone. Name a file. A data set "
            "also takes one per view, as in views: {text: text.csv, image: image.csv} with "
            "labels: labels.csv."
        )
    return sorted(parts, key=_with_padded_numbers)


def _with_padded_numbers(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix())


def _read(path: Path, parts: list[Path]) -> Any:
    """One Arrow table of all parts, once their footers show that they belong together and fit."""
    from pyarrow import dataset, parquet, unify_schemas

    values, schemas = 0, list(map(parquet.read_schema, parts))
    for part, own in zip(parts, schemas, strict=True):
        if set(own.names) != set(schemas[0].names):
            raise InputError(
                f"{path}: {part.name} has other columns than {parts[0].name}, so they are not "
                "parts of one table. For a file per view, write views: {NAME: FILE, ...}."
            )
        footer = parquet.read_metadata(part)
        for group in map(footer.row_group, range(footer.num_row_groups)):
            values += sum(group.column(at).num_values for at in range(group.num_columns))
    check_memory(values * BYTES_PER_CELL, f"{path}, read as a table,")
    if not path.is_dir():
        with parquet.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read()
    whole = dataset.dataset(
        [part.as_posix() for part in parts],
        format=dataset.ParquetFileFormat(page_checksum_verification=True),
        partitioning="hive",  # A folder named site=a gives its rows that column.
        partition_base_dir=path.as_posix(),
    )
    # A column may be whole numbers or empty in one part, and fractions in another.
    schema = unify_schemas([whole.schema, *schemas], promote_options="permissive")
    return dataset.FileSystemDataset(
        list(whole.get_fragments()), schema, whole.format, whole.filesystem
    ).to_table()


def _headings(index: Any) -> list[str]:
    """An unnamed first level has no heading, as in a CSV. Further ones have Arrow's names."""
    first, *others = index.names
    named = [name or f"__index_level_{level}__" for level, name in enumerate(others, start=1)]
    return [first or "", *named]
