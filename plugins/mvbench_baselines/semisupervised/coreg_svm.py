"""An SVM on the co-regularisation kernel."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np

from mvbench import Count, Positive, Training, Views, for_each_view, number, per_view
from mvbench_baselines.semisupervised.base import all_rows
from mvbench_baselines.semisupervised.coregularized import (
    Agreement,
    CoRegularizedClassifier,
    agreement_weight,
)
from mvbench_baselines.semisupervised.coupling import solve_coupled


@dataclass(kw_only=True, repr=False, eq=False)
class CoRegSVM(CoRegularizedClassifier):
    """Co-regularised SVM, after Sindhwani & Rosenberg: hinge loss on a sum of agreeing views.

        min  R / 2 + c sum_t max(0, 1 - y_t (sum_v f_v(x_t) + b))
        R = sum_v ridge_v |w_v|^2 + agreement sum_{v<o} sum_{x in U} (f_v(x) - f_o(x))^2

    The least R that gives a sum F is F's squared norm under one kernel, so this is an ordinary SVM
    on that kernel, one-vs-rest. The paper averages the views, which divides the kernel by V^2.

    Parameters
    ----------
    c : the weight of the loss.
    ridge : the weight of a view's norm, or a list with one a view.
    agreement : the weight of disagreement. `auto` is labelled rows / unlabelled rows.
    scale : `none`, or rescale each view first: `rows` to length 1, `views` to a total variance
        of 1, `columns` to that with all its columns' variances equal.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, or a list with one value a view.
    tol, max_iter : when LIBSVM stops. It warns if it reaches `max_iter`.

    References
    ----------
    Sindhwani & Rosenberg (2008). An RKHS for multi-view learning and manifold co-regularization.
    ICML.

    Examples
    --------
    >>> X, U = [[[-2.0], [2.0]], [[-1.0], [3.0]]], [[[-1.0], [1.0]], [[0.0], [2.0]]]
    >>> CoRegSVM().fit(X, ["no", "yes"], unlabeled=U).predict(U).tolist()
    ['no', 'yes']
    """

    c: Positive = 1.0
    ridge: Annotated[Any, per_view(number(above=0))] = 1.0
    agreement: Agreement = "auto"
    tol: Positive = 1e-4
    max_iter: Count = 1_000_000

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        return super().memory_needed(X, n_unlabeled) + 3 * 8.0 * len(X) ** 2

    def _shared_across(self) -> set[str]:
        return {"c", "ridge", "agreement", "tol", "max_iter"}

    def _fit_together(self, models: list[Self], training: Training) -> None:
        rows, n = all_rows(training), len(training.views)
        features = self._features(rows)
        matrices = [each.matrix for each in features]
        # The free bias absorbs a shift, and LIBSVM's single-precision kernel is better without it.
        centres = [P[:n].mean(axis=0) for P in matrices]
        labeled = [(P[:n] - centre).T for P, centre in zip(matrices, centres, strict=True)]
        by_kernel: dict[tuple[float, ...], list[Self]] = {}
        for model in models:
            ridges = for_each_view("ridge", model.ridge, rows.n_views)
            key = (agreement_weight(model.agreement, n, len(rows)), *ridges)
            by_kernel.setdefault(key, []).append(model)
        for (agreement, *_), group in by_kernel.items():
            own = group[0]._ridges(matrices)
            # Column t of a basis holds that view's weights for the function h(x_t, .).
            bases = solve_coupled(own, [P[n:] for P in matrices], agreement, labeled)
            gram = np.vstack(labeled).T @ np.vstack(bases)
            for model in group:
                g, bias = model._svm((gram + gram.T) / 2, training.signs)
                model.functions_ = [
                    each.function(basis @ g, bias / rows.n_views - centre @ basis @ g)
                    for each, basis, centre in zip(features, bases, centres, strict=True)
                ]

    def _svm(self, gram: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The expansion, shape (rows, problems), and the bias of each problem."""
        from sklearn.svm import SVC

        # Dividing the kernel and multiplying c changes no score, and keeps it in single precision.
        scale = float(np.abs(gram).max()) or 1.0
        gram = gram / scale
        svc = SVC(kernel="precomputed", C=self.c * scale, tol=self.tol, max_iter=self.max_iter)
        g, bias = np.zeros(signs.T.shape), np.zeros(len(signs))
        for at, y in enumerate(signs):
            # With the first row always positive, LIBSVM's path does not depend on how labels sort.
            svc.fit(gram, y * y[0])
            g[svc.support_, at] = y[0] * svc.dual_coef_[0] / scale
            bias[at] = y[0] * svc.intercept_[0]
        return g, bias

    def _scores(self, X: Views) -> np.ndarray:
        return self._view_scores(X).sum(axis=1)
