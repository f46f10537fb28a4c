"""One-vs-rest support vector machines, by LIBSVM."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mvbench import Matrix


class Machines(NamedTuple):
    """Each problem's expansion as a column, its bias, the most steps, and whether all converged."""

    coefficients: np.ndarray
    bias: np.ndarray
    n_iter: int
    converged: bool


def one_vs_rest(data: Matrix, signs: np.ndarray, **settings: Any) -> Machines:
    """An `SVC(**settings)` for each row of `signs`."""
    from sklearn.svm import SVC

    models = [SVC(**settings).fit(data, y) for y in signs]
    g = np.zeros(signs.T.shape)
    for problem, model in enumerate(models):
        dual = model.dual_coef_
        g[model.support_, problem] = (dual.toarray() if sparse.issparse(dual) else dual)[0]
    bias = np.array([model.intercept_[0] for model in models])
    n_iter = max(int(model.n_iter_[0]) for model in models)
    return Machines(g, bias, n_iter, not any(model.fit_status_ for model in models))
