"""Conditions: changes that are applied to test rows after a model has been fitted."""

from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np
from scipy import sparse

from mvbench import Matrix, Unsuitable, Views
from mvbench.io import NAME_OR_POSITION
from mvbench.learning import derive_seed
from mvbench.parameters import NonNegative, number, one_of
from mvbench_views.missing_views import MissingViews
from mvbench_views.naming import ViewList, position_of
from mvbench_views.noise import Noise
from mvbench_views.seeding import rounded_count

Share = Annotated[float, number(at_least=0, at_most=1)]
ShareOrNone = Annotated[float | None, number(at_least=0, at_most=1) | one_of(None)]
# Pairs of masks: some rows, and those that they may take a view from.
Donors = Iterator[tuple[np.ndarray, np.ndarray]]


def missing_views(
    test: Views,
    train: Views,
    seed: int,
    /,
    rate: Share = 0.3,
    per: Annotated[str, one_of("cell", "row")] = "cell",
    views: ViewList = None,
) -> Views:
    """Views of test rows are absent at random. Every row keeps one.

    The parameters are those of the view generator `missing-views`.
    """
    return MissingViews(rate=rate, per=per, views=views, random_state=seed).fit_transform(test)


def noise(
    test: Views,
    train: Views,
    seed: int,
    /,
    sigma: NonNegative = 1.0,
    share: Share = 1.0,
    views: ViewList = None,
) -> Views:
    """Gaussian noise on test rows, of `sigma` times each column's spread in the training rows.

    It is applied to a random `share` of the rows, in `views` (default: all views of features). As
    with the view generator `noise`, sparse views stay sparse and categories are left alone.
    """
    features = test.of_kind("features")
    chosen = [position_of(test, view, "views") for view in views] if views else features
    if not chosen or not set(chosen) <= set(features):
        raise Unsuitable("noise needs views of features, not text or kernels.")
    rows = _some_rows(len(test), share, np.random.default_rng(seed))
    arrays = list(test.arrays)
    for at in chosen:
        arrays[at] = _noisy(test, at, rows, _noise_for(train, at, sigma, seed))
    return test.replace(arrays=arrays)


def _noise_for(train: Views, at: int, sigma: float, seed: int) -> Noise:
    source = Noise(view=0, level=sigma, random_state=derive_seed(seed, at))
    return source.fit(Views([train.present_rows(at)], columns=[train.columns[at]]))


def _noisy(test: Views, at: int, rows: np.ndarray, source: Noise) -> Matrix:
    noisy = source.transform(Views([test.blanked().arrays[at]])).arrays[0]
    return _with_rows(test.arrays[at], rows, noisy[rows])


def conflict(
    test: Views,
    train: Views,
    seed: int,
    labels: np.ndarray,
    /,
    share: Share = 0.4,
    views: ViewList = None,
    noisy: ShareOrNone = None,
) -> Views:
    """In a `share` of the test rows, one view is that of a random test row of another class.

    The view is drawn from those among `views` (default: all) that the row has. The label stays.
    Under regression, a row takes it from the lowest or the highest quarter of the targets,
    whichever is further from its own.

    Before that, a share `noisy` of the rows, drawn apart, gets Gaussian noise in a random number of
    its views of features, from none to all but one. Its standard deviation is half of each
    column's range in the training rows. The conflict set of Xu et al. (2024) has `share: 0.4` and
    `noisy: 0.1`, but takes every view from the first row of the next class.
    """

    def other_classes() -> Donors:
        return ((labels == label, labels != label) for label in np.unique(labels))

    test = _with_some_noise(test, train, seed, noisy) if noisy else test
    return _swap_views(test, seed, share, views, other_classes, "two classes")


def conflict_of_targets(
    test: Views,
    train: Views,
    seed: int,
    labels: np.ndarray,
    /,
    share: Share = 0.4,
    views: ViewList = None,
    noisy: ShareOrNone = None,
) -> Views:
    """In a `share` of the test rows, one view is that of a random test row with a distant target.

    That row is in the lowest or the highest quarter of the targets, whichever is further, so the
    two targets differ by half the interquartile range or more. The view is drawn from those among
    `views` (default: all) that the row has. The target stays. `noisy` is as for classes.
    """
    low, high = np.quantile(labels, [0.25, 0.75])
    if low == high:  # Most rows have one target, such as zero.
        low, high = np.quantile(np.unique(labels), [0.25, 0.75])

    def far_quarters() -> Donors:
        if low < high:
            below = labels <= (low + high) / 2
            yield below, labels >= high
            yield ~below, labels <= low

    test = _with_some_noise(test, train, seed, noisy) if noisy else test
    return _swap_views(test, seed, share, views, far_quarters, "different targets")


def _with_some_noise(test: Views, train: Views, seed: int, share: float) -> Views:
    features, rng = test.of_kind("features"), np.random.default_rng(derive_seed(seed, "noisy"))
    if len(features) < 2:
        raise Unsuitable("conflict's 'noisy' needs two views of features or more.")
    turns = rng.random((len(test), len(features))).argsort(axis=1)
    hit = turns < rng.integers(len(features), size=(len(test), 1))
    rows, arrays = _some_rows(len(test), share, rng), list(test.arrays)
    for at, is_hit in zip(features, hit.T, strict=True):
        source = _noise_for(train, at, 1.0, seed)
        varies = source.scales_ > 0  # Categories and constant columns stay as they are.
        source.scales_[varies] = _ranges(train.present_rows(at)[:, varies]) / 2
        arrays[at] = _noisy(test, at, rows[is_hit[rows]], source)
    return test.replace(arrays=arrays)


def _ranges(array: Matrix) -> np.ndarray:
    if sparse.issparse(array):
        return np.asarray((array.nanmax(axis=0) - array.nanmin(axis=0)).toarray().ravel())
    return np.asarray(np.nanmax(array, axis=0) - np.nanmin(array, axis=0))


def _swap_views(
    test: Views,
    seed: int,
    share: float,
    views: ViewList,
    allowed: Callable[[], Donors],
    needed: str,
) -> Views:
    _check_several(test, "conflict")
    chosen = [position_of(test, view, "views") for view in views or test.names]
    rng = np.random.default_rng(seed)
    # Every row draws its view and donor first, so a larger share keeps a smaller one's conflicts.
    places, picks = rng.random(test.present.shape), rng.random(len(test))
    donors = np.full(test.present.shape, -1)
    for at in chosen:
        for takers, givers in allowed():
            rows = takers & test.present[:, at]
            if (others := np.flatnonzero(givers & test.present[:, at])).size:
                donors[rows, at] = others[(picks[rows] * len(others)).astype(int)]
    if (donors < 0).all():
        raise Unsuitable(f"conflict needs test rows of {needed}.")
    taken = ((donors >= 0) * (1 + places)).argmax(axis=1)
    affected, arrays = _some_rows(len(test), share, rng), list(test.arrays)
    for at in chosen:
        hit = affected[(taken[affected] == at) & (donors[affected, at] >= 0)]
        arrays[at] = _with_rows(arrays[at], hit, arrays[at][donors[hit, at]])
    return test.replace(arrays=arrays)


def drop_view(
    test: Views, train: Views, seed: int, /, view: Annotated[int | str, NAME_OR_POSITION] = 0
) -> Views:
    """One view is absent from all test rows, but for those that have no other."""
    _check_several(test, "drop-view")
    at, present = position_of(test, view, "view"), test.present.copy()
    present[:, at] &= present.sum(axis=1) == 1
    return test.replace(present=present).blanked()


def _check_several(test: Views, name: str) -> None:
    if test.n_views == 1:
        raise Unsuitable(f"{name} needs two views or more.")


def _some_rows(rows: int, share: float, rng: np.random.Generator) -> np.ndarray:
    count = rounded_count(share * rows, rows, rng)
    return rng.permutation(rows)[:count]


def _with_rows(array: Matrix, rows: np.ndarray, new: Matrix) -> Matrix:
    order = np.arange(array.shape[0])
    order[rows] = array.shape[0] + np.arange(len(rows))
    if sparse.issparse(array):
        return sparse.vstack([array, new], format="csr")[order]
    return np.concatenate([array, new])[order]
