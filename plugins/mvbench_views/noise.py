"""The `noise` view generator."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from scipy import sparse

from mvbench import Matrix, ParameterError, Views
from mvbench.io import CATEGORICAL, NAME_OR_POSITION
from mvbench.learning import ViewGenerator
from mvbench.parameters import TEXT, Count, NonNegative, Seed, one_of
from mvbench_views.naming import position_of
from mvbench_views.seeding import generator_for


@dataclass(kw_only=True, repr=False, eq=False)
class Noise(ViewGenerator):
    """Add a view of pure noise, or corrupt one view with noise.

    The noise is Gaussian, and scaled by the training rows. A sparse view stays sparse: each column
    gains about as many random entries as it has, sized to give the same variance, and positive if
    the training values are never negative, so that word counts still suit naive Bayes. The
    codes of categorical columns are left alone.

    The draw is seeded by `random_state` and by all the rows of a call together. So training and
    test rows get independent noise, as do duplicate rows, and the same call gives the same result;
    but a row passed among other rows gets other noise.

    Parameters
    ----------
    view : the view to corrupt, by name or position. Default: add a view instead.
    level : the noise's standard deviation, as a multiple of each corrupted column's. For an added
        view, as a multiple of the root mean square of all columns' standard deviations.
    features : the width of the added view.
    name : the name of the added view.
    random_state : the seed of the noise.

    Examples
    --------
    >>> Noise(features=3, random_state=0).fit_transform(np.eye(7))
    Views(7 rows; view0: 7, noise: 3)
    """

    view: Annotated[int | str | None, NAME_OR_POSITION | one_of(None)] = None
    level: NonNegative = 1.0
    features: Count = 20
    name: Annotated[str, TEXT] = "noise"
    random_state: Seed = None

    def _fit(self, X: Views, y: Any) -> None:
        X.check_numeric()
        self.seed_ = int(np.random.default_rng(self.random_state).integers(2**63))
        if self.view is None:
            if self.name in X.names:
                raise ParameterError(
                    "name", f"there is already a view named '{self.name}'. Set 'name' to another."
                )
            variances = [_variances(X.present_rows(at)) for at in range(X.n_views)]
            typical = np.sqrt(np.concatenate(variances).mean()) or 1.0
            self.scales_ = np.full(self.features, self.level * typical)
            return
        self.position_ = position_of(X, self.view, "view")
        array = X.present_rows(self.position_)
        self.scales_ = self.level * np.sqrt(_variances(array))
        names = X.columns[self.position_] or ()
        self.scales_[[at for at, name in enumerate(names) if name.endswith(CATEGORICAL)]] = 0
        self.densities_ = np.asarray((array != 0).sum(axis=0)) / array.shape[0]
        self.signed_ = bool((array < 0).sum())

    def _transform(self, X: Views) -> Views:
        rng = generator_for(self.seed_, X)
        if self.view is None:
            return X.beside(Views({self.name: self._dense_noise(len(X), rng)}))
        arrays, clean = list(X.arrays), X.arrays[self.position_]
        draw = self._sparse_noise if sparse.issparse(clean) else self._dense_noise
        arrays[self.position_] = clean + draw(len(X), rng)
        return X.replace(arrays=arrays)

    def transform_new(self, X: Views) -> Views:
        """A saved model's new rows get no noise: an added view has its mean, which is zero."""
        if self.view is None:
            return X.beside(Views({self.name: np.zeros((len(X), len(self.scales_)))}))
        return X

    def _dense_noise(self, rows: int, rng: np.random.Generator) -> Matrix:
        return self.scales_ * rng.normal(size=(rows, len(self.scales_)))

    def _sparse_noise(self, rows: int, rng: np.random.Generator) -> Matrix:
        # A sum of Poisson(density) terms has variance density * E[term^2], whatever their signs.
        width = len(self.scales_)
        columns = np.repeat(np.arange(width), rng.poisson(rows * self.densities_))
        terms = (
            rng.normal(size=len(columns))
            * self.scales_[columns]
            / np.sqrt(self.densities_[columns])
        )
        places = (rng.integers(rows, size=len(columns)), columns)
        return sparse.csr_array(
            (terms if self.signed_ else np.abs(terms), places), shape=(rows, width)
        )


def _variances(array: Matrix) -> np.ndarray:
    """Each column's variance among its finite values, or 0 where it has none."""
    if sparse.issparse(array):
        from sklearn.utils.sparsefuncs import mean_variance_axis

        return np.nan_to_num(mean_variance_axis(array, axis=0)[1], posinf=0)
    return np.ma.filled(np.ma.masked_invalid(array).var(axis=0), 0)
