"""The data sets inside this package, which need no download. NOTICE credits their makers."""

from pathlib import Path
from typing import Annotated

import numpy as np

from mvbench import Citation, Dataset, DatasetSpec, InputError, Views
from mvbench.io import sha256_of
from mvbench.parameters import TEXT, one_of

FILES = Path(__file__).parent / "files"
MFEAT_VIEWS = ("fou", "fac", "kar", "pix", "zer", "mor")


def load_ionosphere() -> Dataset:
    """Read Ionosphere: one view of 34 columns, and the labels "g" (good) and "b" (bad)."""
    path = FILES / "ionosphere.csv.gz"
    table = np.loadtxt(path, delimiter=",", dtype=str, encoding="ascii")
    return Dataset(
        Views({"radar": table[:, :-1].astype(np.float64)}),
        table[:, -1].astype("U1"),
        checksums={path.name: sha256_of(path)},
    )


def load_mfeat() -> Dataset:
    """Read Multiple Features: six views, and the labels 0 to 9."""
    paths = {view: FILES / f"mfeat-{view}.csv.gz" for view in MFEAT_VIEWS}
    tables = {
        view: np.loadtxt(path, delimiter=",", skiprows=1, encoding="ascii")
        for view, path in paths.items()
    }
    return Dataset(
        Views({view: table[:, :-1] for view, table in tables.items()}),
        tables["fou"][:, -1].astype(np.int64),
        notes=("The views come on very different scales.",),
        checksums={path.name: sha256_of(path) for path in paths.values()},
    )


def load_diabetes(*, task: Annotated[str | None, TEXT | one_of(None)] = None) -> Dataset:
    """Read scikit-learn's copy, unscaled. The target is the disease's progression after a year.

    Parameters
    ----------
    task : a run passes its own, and `clustering` is refused.
    """
    from sklearn import datasets

    if task == "clustering":  # The target is in whole numbers, which would pass for 214 classes.
        raise InputError(
            "'diabetes' has a continuous target, which clustering cannot use. Set 'task' to "
            "regression."
        )
    found = datasets.load_diabetes(scaled=False)
    table, names = found.data, found.feature_names
    views = {"clinical": table[:, :4], "blood": table[:, 4:]}
    return Dataset(Views(views, columns=[names[:4], names[4:]]), found.target)


IONOSPHERE = DatasetSpec(
    "ionosphere",
    load_ionosphere,
    summary="351 radar returns from the ionosphere, good or bad; one view of 34 columns.",
    citation=Citation(
        ["Sigillito, V. G.", "Wing, S. P.", "Hutton, L. V.", "Baker, K. B."],
        1989,
        "Classification of radar returns from the ionosphere using neural networks",
        "Johns Hopkins APL Technical Digest",
        volume="10",
        pages="262-266",
    ),
)

MFEAT = DatasetSpec(
    "mfeat",
    load_mfeat,
    summary="2,000 handwritten digits in ten classes; six views of shape and pixel features.",
    citation=Citation(
        ["Duin, Robert P. W."],
        1998,
        "Multiple Features",
        "UCI Machine Learning Repository",
        kind="misc",
    ),
)

DIABETES = DatasetSpec(
    "diabetes",
    load_diabetes,
    summary="442 patients' diabetes progression, for regression; clinical and blood views.",
    citation=Citation(
        ["Efron, Bradley", "Hastie, Trevor", "Johnstone, Iain", "Tibshirani, Robert"],
        2004,
        "Least angle regression",
        "The Annals of Statistics",
        volume="32",
        pages="407-499",
    ),
)
