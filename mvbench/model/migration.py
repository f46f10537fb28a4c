"""Opening models that earlier releases saved. All that has moved or been renamed since is here."""

import io
import pickle
from typing import Any

from mvbench.evaluation.tuning import Tuned
from mvbench.learning.base import MultiViewEstimator
from mvbench.tasks import CLASSIFICATION

# A class or function by its module and name in a saved model, and its module now.
_MOVED = {
    ("mvbench.evaluation.calibration", "_sigmoids"): "mvbench.tasks.classes.calibration",
    ("mvbench.evaluation.calibration", "_softmax"): "mvbench.tasks.classes.calibration",
    ("mvbench.store.records", "Citation"): "mvbench.records",
    ("mvbench.store.records", "Variant"): "mvbench.records",
    ("mvbench.learning.base", "MultiViewClassifier"): "mvbench.learning.classifier",
    ("mvbench.learning.base", "ViewwiseClassifier"): "mvbench.learning.classifier",
}
_RENAMED_IN_LEARNERS = {
    "_MultiViewClassifier__adapter": "_MultiViewEstimator__adapter",
    "_MultiViewClassifier__scalers": "_MultiViewEstimator__scalers",
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        top = name.partition(".")[0]
        return super().find_class(_MOVED.get((module, top), module), name)

    def persistent_load(self, name: str) -> str:
        """`saving.pickled` stores a file's name in place of its path."""
        return name


def unpickled(content: bytes) -> Any:
    """What `saving.pickled` was given, in this release or an earlier one."""
    unpickler = _Unpickler(io.BytesIO(content))
    value = unpickler.load()
    for each in unpickler.memo.copy().values():  # Every object in the pickle.
        if isinstance(each, Tuned):
            vars(each).setdefault("task", CLASSIFICATION)
        elif isinstance(each, MultiViewEstimator):
            for old in _RENAMED_IN_LEARNERS.keys() & vars(each).keys():
                setattr(each, _RENAMED_IN_LEARNERS[old], each.__dict__.pop(old))
    return value
