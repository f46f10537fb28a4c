"""A vector of a learner's `diagnostics_`, taken together over the splits."""

from collections.abc import Sequence

import pandas as pd

Vector = list[float | None] | dict[str, float | None]
# A name such as `genes: TP53 | class tumour` is that of a feature's value for one class.
_CLASS_SEPARATOR = " | class "


def is_selection(name: str, vectors: Sequence[Vector]) -> bool:
    """Whether each split names only the items that it chose."""
    if not all(isinstance(vector, dict) for vector in vectors):
        return False
    return name == "chosen_features" or len({frozenset(vector) for vector in vectors}) > 1


def item_summary(vectors: Sequence[Vector]) -> pd.DataFrame:
    """Each item's `mean` and `std` over the splits that have it."""
    table = _table(vectors)
    return pd.DataFrame({"mean": table.mean(axis=1), "std": table.std(axis=1)})


def selection_summary(vectors: Sequence[Vector]) -> pd.DataFrame:
    """A row for each feature that any split chose: the most often chosen first, then the largest.

    `chosen` counts those splits. `mean` and `std` are over all splits, with zero where it was not
    chosen. They are for the `class` whose mean is the largest in size, or "" if none is named.
    """
    table = _table(vectors).fillna(0.0)
    features, classes = [], []
    for item in table.index:
        feature, _, label = item.partition(_CLASS_SEPARATOR)
        features.append(feature)
        classes.append(label)
    table.index = pd.Index(features)
    chosen = (table != 0).groupby(level=0).any().sum(axis=1)
    items = pd.DataFrame({"class": classes, "mean": table.mean(axis=1), "std": table.std(axis=1)})
    items = items.sort_values("mean", key=abs, ascending=False, kind="stable")
    items = items[~items.index.duplicated()].assign(chosen=chosen)
    return items[items["chosen"] > 0].sort_values("chosen", ascending=False, kind="stable")


def _table(vectors: Sequence[Vector]) -> pd.DataFrame:
    """A row per item, and a column per split."""
    return pd.concat([pd.Series(vector, dtype=float) for vector in vectors], axis=1, sort=False)
