"""What the semi-supervised learners share: two views or more, and rows without labels."""

from dataclasses import dataclass
from typing import ClassVar

from mvbench import Training, Unsuitable, Views
from mvbench.learning import ScaledClassifier


def all_rows(training: Training) -> Views:
    """The labelled rows and then the unlabelled ones, if there are any."""
    if training.unlabeled is None:
        return training.views
    return training.views.followed_by(training.unlabeled)


@dataclass(kw_only=True, repr=False, eq=False)
class SemiSupervisedClassifier(ScaledClassifier):
    """A learner whose views teach one another on unlabelled rows."""

    _semi_supervised: ClassVar[bool] = True

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        if X.n_views < 2:
            raise Unsuitable(
                f"{type(self).__name__} needs at least two views, and these data have one. "
                "Split it with a view generator such as random-feature."
            )
