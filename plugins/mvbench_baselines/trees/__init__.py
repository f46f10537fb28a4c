"""The learners that are built of decision trees. To those, `columns` and `views` are one scale."""

from mvbench import Citation, LearnerSpec
from mvbench_baselines.hinge import load_solver
from mvbench_baselines.trees.mumbo import Mumbo
from mvbench_baselines.trees.rfsvm import RFSVM

SPECS: list[LearnerSpec] = [
    LearnerSpec.of(
        "rfsvm",
        RFSVM,
        published_name="RFSVM",
        warm_up=load_solver,
        grid={"c": {"log10": [-2, 3]}, "scale": ["columns", "rows"]},
        citation=Citation(
            ["Cao, Hongliu", "Bernard, Simon", "Sabourin, Robert", "Heutte, Laurent"],
            2019,
            "Random forest dissimilarity based multi-view learning for Radiomics application",
            "Pattern Recognition",
            volume="88",
            pages="185-197",
        ),
    ),
    LearnerSpec.of(
        "mumbo",
        Mumbo,
        published_name="Mumbo",
        grid={"depth": [1, 4, 8], "scale": ["columns", "rows"]},
        citation=Citation(
            ["Koço, Sokol", "Capponi, Cécile"],
            2011,
            "A boosting approach to multiview classification with cooperation",
            "European Conference on Machine Learning and Knowledge Discovery in Databases",
            "inproceedings",
            pages="209-228",
            doi="10.1007/978-3-642-23783-6_14",
        ),
    ),
]
