"""The `natural` view generator."""

from dataclasses import dataclass

from mvbench import Views
from mvbench.learning import ViewGenerator


@dataclass(kw_only=True, repr=False, eq=False)
class Natural(ViewGenerator):
    """The data set's own views, unchanged."""

    takes_any_views = True

    def _transform(self, X: Views) -> Views:
        return X
