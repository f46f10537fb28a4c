"""View generators, fitted on training rows and applied to any."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mvbench.data.kernels import square_kernels
from mvbench.data.views import Views, as_views
from mvbench.errors import InputError, Unsuitable
from mvbench.evaluation.building import build_seeded
from mvbench.evaluation.faults import running
from mvbench.evaluation.recipe import Bound
from mvbench.learning.estimators import derive_seed
from mvbench.learning.generators import adapter_for
from mvbench.specs import ViewGeneratorSpec


@dataclass(frozen=True)
class Generated:
    """Views, and the name of the generator that made their non-finite values, if one did.

    `filled` says that the generators put training means in place of all absent views.
    """

    views: Views
    spoilt_by: str = ""
    filled: bool = False

    def after(self, step: Bound[ViewGeneratorSpec], made: Any) -> "Generated":
        """What `step` made of these views."""
        views = _same_rows(made, self.views)
        if views.is_finite:
            return Generated(views)
        return Generated(views, step.name if self.views.is_finite else self.spoilt_by)

    def following(self, earlier: "Generated") -> "Generated":
        """These views, which were made from `earlier` ones and may have inherited their values."""
        inherited = earlier.spoilt_by and not self.spoilt_by and not self.views.is_finite
        return replace(self, spoilt_by=earlier.spoilt_by) if inherited else self

    def blame(self, chosen: Views) -> None:
        """Raise Unsuitable if a generator made non-finite values in these, of the views."""
        try:
            if self.spoilt_by:
                chosen.check_finite()
        except InputError as error:
            raise Unsuitable(
                f"the view generator '{self.spoilt_by}' made values that the learner cannot take: "
                f"{error}"
            ) from None


class FittedPipeline:
    """Generators fitted in turn on `views`. `train` is what they made of those rows.

    Before any generator, kernel views are cut to the columns of those rows.
    """

    def __init__(
        self, steps: Sequence[Bound[ViewGeneratorSpec]], views: Views, labels: np.ndarray, seed: int
    ) -> None:
        views, self._cut = square_kernels(views)
        self._steps, done = [], Generated(views)
        for position, step in enumerate(steps):
            views = done.views
            with running(step):
                generator = build_seeded(step.spec, step.params, derive_seed(seed, position))
                if adapter := adapter_for(generator):
                    views = adapter.fit_transform(views)
                if hasattr(generator, "fit_transform"):
                    made = generator.fit_transform(views, copy.copy(labels))
                else:
                    generator.fit(views, copy.copy(labels))
                    made = generator.transform(views)
                done = done.after(step, made)
            self._steps.append((step, adapter, generator))
        self.train = done

    def __getstate__(self) -> dict[str, Any]:
        """A saved model does not need the training rows."""
        return {name: value for name, value in vars(self).items() if name != "train"}

    def transform(self, rows: Views, *, new: bool = False) -> Generated:
        """`new` rows are real ones to predict, which no generator may corrupt."""
        done = Generated(self._cut(rows))
        for step, adapter, generator in self._steps:
            with running(step):
                views = adapter.transform(done.views) if adapter else done.views
                if new and hasattr(generator, "transform_new"):
                    done = done.after(step, generator.transform_new(views))
                else:
                    done = done.after(step, generator.transform(views))
        return replace(done, filled=done.views.is_complete and not rows.is_complete)


def _same_rows(made: Any, given: Views) -> Views:
    """A generator's output as Views, with the input's edges and mask if it brought none."""
    views = as_views(made)
    if len(views) != len(given):
        raise ValueError(f"the view generator turned {len(given)} rows into {len(views)}")
    if views.edges is None:
        views.edges = given.edges
    return views.absent_as_in(given)
