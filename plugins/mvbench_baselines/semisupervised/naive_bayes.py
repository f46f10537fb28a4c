"""The default base learner for words, whether they are counted or weighted."""

from typing import Any

import numpy as np
from scipy import sparse

from mvbench import Matrix


def is_like_words(A: Matrix) -> bool:
    """Whether no entry is negative and at least half of them are zero."""
    values = _nonzero(A)
    return bool((values > 0).all()) and len(values) <= A.shape[0] * A.shape[1] / 2


def naive_bayes_for(A: Matrix) -> Any:
    """Multinomial naive Bayes that smooths by adding one occurrence of each word.

    For counts that is 1. For weights such as tf-idf it is the mean weight of a word that occurs:
    adding 1 to rows of unit length would drown the data, and leave only the majority class.
    """
    from sklearn.naive_bayes import MultinomialNB

    values = _nonzero(A)
    return MultinomialNB(alpha=1.0 if (values == values.round()).all() else float(values.mean()))


def _nonzero(A: Matrix) -> np.ndarray:
    values = A.data if sparse.issparse(A) else A
    return values[values != 0]
