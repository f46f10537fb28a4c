"""The svmlight (LIBSVM) format: a label and then `index:value` pairs on each line."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from mvbench import InputError
from mvbench.io import open_text
from mvbench_datasets.user.formats.source import MatrixSource, Source
from mvbench_datasets.user.formats.sparse_rows import SparseRows

_LINE = re.compile(r"[^\s:,;]+(\s+qid:\d+)?(\s+\d+:[-+.\deE]+)+")


def is_svmlight(head: Sequence[str]) -> bool:
    """Whether a file that starts with these lines is in this format."""
    lines = [text for line in head if (text := line.partition("#")[0].strip())]
    paired = [line for line in lines if len(line.split()) > 1]
    return 2 * sum(bool(_LINE.fullmatch(line)) for line in paired) > len(paired)


def read_svmlight(path: Path, encoding: str | None) -> Source:
    """The features, and then the label as the last column. Indices start at 1 unless one is 0."""
    # scikit-learn's reader cannot say on which line a file is broken, nor take text labels.
    rows, codes, from_zero, queries = SparseRows(path.name), [], False, False
    labels: dict[str, int] = {}
    with open_text(path, encoding) as file:
        for line, text in enumerate(file, start=1):
            if not (words := text.partition("#")[0].split()):
                continue
            label = "" if ":" in words[0] else words.pop(0)
            if words and words[0].startswith("qid:"):
                queries, words = True, words[1:]
            pairs = [word.partition(":") for word in words]
            try:
                if "," in label:
                    raise ValueError("a row may have one label only")
                columns = [int(pair[0]) for pair in pairs]
                rows.add(line, columns, [float(pair[2]) for pair in pairs])
            except InputError:
                raise
            except ValueError as error:
                raise InputError(
                    f"{path.name}, row {line}: expected a label and then index:value pairs "
                    f"({error}). Is the file damaged or cut short?"
                ) from None
            from_zero = from_zero or 0 in columns
            codes.append(labels.setdefault(label, len(labels)))
    features = rows.matrix(rows.width)[:, 0 if from_zero else 1 :]
    matrix = sparse.hstack([features, sparse.csr_array(np.array(codes, float)[:, None])])
    last = features.shape[1]
    source = MatrixSource(path.name, matrix, np.array(rows.lines), levels={last: list(labels)})
    source.label = last
    source.notes += ["The qid values were left out."] * queries
    return source
