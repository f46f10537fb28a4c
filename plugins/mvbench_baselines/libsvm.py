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


def one_vs_rest(
    data: Matrix,
    signs: np.ndarray,
    *,
    weights: np.ndarray | None = None,
    biased: bool = True,
    **settings: Any,
) -> Machines:
    """An `SVC(**settings)` for each row of `signs`. Unbiased ones are linear or precomputed."""
    from sklearn.svm import SVC

    if not biased:
        # Beside each row stands its mirror image with the other label, and the two share its
        # weight. By symmetry, a bias of zero is then optimal.
        n, stack = signs.shape[1], sparse.vstack if sparse.issparse(data) else np.vstack
        is_gram = settings["kernel"] == "precomputed"
        both = np.kron([[1, -1], [-1, 1]], data) if is_gram else stack([data, -data])
        halves = np.tile(np.ones(n) if weights is None else weights, 2) / 2
        found = one_vs_rest(both, np.hstack([signs, -signs]), weights=halves, **settings)
        g = found.coefficients
        return found._replace(coefficients=g[:n] - g[n:], bias=np.zeros(len(signs)))
    models = [SVC(**settings).fit(data, y, sample_weight=weights) for y in signs]
    g = np.zeros(signs.T.shape)
    for problem, model in enumerate(models):
        dual = model.dual_coef_
        g[model.support_, problem] = (dual.toarray() if sparse.issparse(dual) else dual)[0]
    bias = np.array([model.intercept_[0] for model in models])
    n_iter = max(int(model.n_iter_[0]) for model in models)
    return Machines(g, bias, n_iter, not any(model.fit_status_ for model in models))
