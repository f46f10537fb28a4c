"""Reading users' files: tables, text, downloads, paths, columns by name, and memory limits."""

from mvbench.io.columns import (
    CATEGORICAL,
    COLUMNS,
    NAME_OR_POSITION,
    CategoricalColumn,
    select_columns,
)
from mvbench.io.limits import check_memory
from mvbench.io.names import first_few, match_names
from mvbench.io.paths import locate
from mvbench.io.remote import RemoteFile, sha256_of
from mvbench.io.tables.delimited import parse_delimited
from mvbench.io.tables.numbers import MISSING
from mvbench.io.tables.reading import read_table
from mvbench.io.tables.table import Table, folded, stack_rows
from mvbench.io.text import open_text
