"""What learners are built from: base classes, kernels, graphs, estimators, compiled loops."""

from mvbench.data.layout import Layout
from mvbench.learning.scaled import ScaledClassifier
from mvbench.learning.scaling import DEFAULT_SCALES, Scale

__all__ = ["DEFAULT_SCALES", "Layout", "Scale", "ScaledClassifier"]
