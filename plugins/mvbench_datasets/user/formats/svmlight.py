"""The svmlight (LIBSVM) format: a label and then `index:value` pairs on each line."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mvbench import InputError
from mvbench_datasets.user.formats.source import MatrixSource, Source
from mvbench_datasets.user.formats.sparse_rows import SparseRows

_LINE = re.compile(
    r"([^\s:,;]+|\d+(,\s?\d+)+|\w+(,\w+)+(?=\s\d+:\S+\s\d+:))(\s+qid:\d+)?(\s+\d+:[-+.\deE]+)+"
)


def is_svmlight(head: Sequence[str]) -> bool:
    """Whether a file that starts with these lines is in this format."""
    lines = [text for line in head if (text := line.partition("#")[0].strip())]
    paired = [line for line in lines if len(line.split()) > 1]
    return 2 * sum(bool(_LINE.fullmatch(line)) for line in paired) > len(paired)


def read_svmlight(name: str, lines: Sequence[str]) -> Source:
    """The features, and then the label as the last column. Indices start at 1 unless one is 0."""
    # scikit-learn's reader cannot say on which line a file is broken, nor take text labels.
    rows, from_zero, queries = SparseRows(name), False, False
    codes: list[int] = []
    labels: dict[str, int] = {}
    stated = None
    for line, text in enumerate(lines, start=1):
        if not (words := text.partition("#")[0].split()):
            continue
        if not codes and stated is None and len(words) in (2, 3) and all(map(str.isdecimal, words)):
            stated = words[0]  # The numbers of rows, features and perhaps classes.
            continue
        label = "" if ":" in words[0] else words.pop(0)
        if "," in label:
            raise InputError(
                f"{name}, row {line}: '{label}' lists several labels. Multi-label svmlight files "
                "are not read: give each row one class."
            )
        if words and words[0].startswith("qid:"):
            queries, words = True, words[1:]
        pairs = [word.partition(":") for word in words]
        try:
            columns = [int(pair[0]) for pair in pairs]
            rows.add(line, columns, [float(pair[2]) for pair in pairs])
        except InputError:
            raise
        except ValueError as error:
            raise InputError(
                f"{name}, row {line}: expected a label and then index:value pairs "
                f"({error}). Is the file damaged or cut short?"
            ) from None
        from_zero = from_zero or 0 in columns
        codes.append(labels.setdefault(label, len(labels)))
    if stated not in (None, str(len(codes))):
        raise InputError(
            f"{name}: the first line states {stated} rows, not {len(codes)}. Is it cut short?"
        )
    features = rows.matrix(rows.width)[:, 0 if from_zero else 1 :]
    matrix = sparse.hstack([features, sparse.csr_array(np.array(codes, float)[:, None])])
    last = features.shape[1]
    source = MatrixSource(name, matrix, np.array(rows.lines), levels={last: list(labels)})
    source.label, source.from_zero = last, from_zero
    if queries:
        source.notes.append("The qid values were left out.")
    if stated:
        source.notes.append("The first line states the sizes, and is not data.")
    return source
