"""View generators: scikit-learn transformers from Views to Views."""

from mvbench import ViewGeneratorSpec, hookimpl
from mvbench_views.natural import Natural
from mvbench_views.pca_split import PCASplit
from mvbench_views.random_feature import RandomFeature

__all__ = ["Natural", "PCASplit", "RandomFeature"]


@hookimpl
def mvbench_view_generators() -> list[ViewGeneratorSpec]:
    """Offer the built-in view generators."""
    return [
        ViewGeneratorSpec("natural", Natural),
        ViewGeneratorSpec("pca-split", PCASplit),
        ViewGeneratorSpec("random-feature", RandomFeature),
    ]
