"""Structured learners that maximise the conditional likelihood."""

import numpy as np

from mvbench import Citation, LearnerSpec, Views
from mvbench_structured.likelihood.crf import CRF


def warm_up() -> None:
    """Compile inference, or load it from numba's cache, by fitting a chain and a cycle."""
    for edges in ([(0, 1), (1, 2)], [(0, 1), (1, 2), (2, 0)]):
        CRF().fit(Views([np.eye(3)], edges=edges), [0, 1, 0])


SPECS = [
    LearnerSpec.of(
        "crf",
        CRF,
        published_name="CRF",
        grid={"c": [0.1, 0.3, 1.0, 3.0]},
        warm_up=warm_up,
        citation=Citation(
            ["Lafferty, John", "McCallum, Andrew", "Pereira, Fernando"],
            2001,
            "Conditional random fields: Probabilistic models for segmenting and labeling "
            "sequence data",
            "International Conference on Machine Learning",
            "inproceedings",
            pages="282-289",
        ),
    )
]
