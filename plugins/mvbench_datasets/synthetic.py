"""A synthetic data set, for studying how dependence between views and noise affect a learner."""

from typing import Annotated

import numpy as np

from mvbench import Dataset, DatasetSpec, ParameterError, Views
from mvbench.parameters import Count, NonNegative, Seed, integer, number


def make_synthetic(
    rows: Count = 400,
    views: Count = 2,
    features: Count = 10,
    classes: Annotated[int, integer(at_least=2)] = 2,
    dependence: Annotated[float, number(at_least=0, at_most=1)] = 0.0,
    noise: NonNegative = 1.0,
    random_state: Seed = None,
) -> Dataset:
    """Synthetic Gaussian classes in several views, with set dependence between views and noise.

    Each view is its own random rotation of

        centre[class] + noise * (sqrt(dependence) * shared + sqrt(1 - dependence) * own)

    where `shared` and `own` are standard normal, and `shared` is the same in all views. The root
    mean square distance between centres is 2, so with two classes the best accuracy from one
    view is Phi(1 / noise).

    Parameters
    ----------
    rows : how many rows, dealt evenly among the classes.
    views : how many views, named `view0`, `view1`, ...
    features : the number of columns in each view.
    classes : how many classes, labelled 0, 1, ...
    dependence : the share of the noise's variance that views have in common. At 0 they are
        independent given the class; at 1 a second view adds nothing.
    noise : the standard deviation of each column within a class.
    random_state : the seed. Left unset, a run derives it from its own seed; elsewhere it is 0.
    """
    if rows < classes:
        raise ParameterError(
            "rows",
            f"{rows} rows cannot fill {classes} classes. Ask for more rows or fewer classes.",
        )
    rng = np.random.default_rng(random_state or 0)
    centres = rng.normal(size=(classes, features))
    centres -= centres.mean(axis=0)
    centres *= np.sqrt(2 * (classes - 1) / np.sum(centres**2))
    labels = rng.permutation(rows) % classes
    common = centres[labels] + noise * np.sqrt(dependence) * rng.normal(size=(rows, features))
    arrays = []
    for _ in range(views):
        own = noise * np.sqrt(1 - dependence) * rng.normal(size=(rows, features))
        rotation, _ = np.linalg.qr(rng.normal(size=(features, features)))
        arrays.append((common + own) @ rotation)
    note = f"The data is synthetic, with dependence {dependence:g} and noise {noise:g}."
    return Dataset(Views(arrays), labels, notes=(note,))


SYNTHETIC = DatasetSpec("synthetic", make_synthetic)
