"""The learners of multi-omics studies, which select features or views."""

from mvbench import Citation, LearnerSpec
from mvbench_baselines.hinge import load_solver
from mvbench_baselines.omics.cooperative import Cooperative, CooperativeRegressor
from mvbench_baselines.omics.diablo import DIABLO
from mvbench_baselines.omics.multiblock_pls import MultiblockPLS
from mvbench_baselines.omics.staplr import StaPLR

SPECS: list[LearnerSpec] = [
    LearnerSpec.of(
        "cooperative",
        Cooperative,
        published_name="Cooperative learning",
        warm_up=load_solver,
        grid={"agreement": [0, 0.1, 0.5, 1], "lasso": [0.3, 0.1, 0.03, 0.01]},
        citation=Citation(
            [
                "Ding, Daisy Yi",
                "Li, Shuangning",
                "Narasimhan, Balasubramanian",
                "Tibshirani, Robert",
            ],
            2022,
            "Cooperative learning for multiview analysis",
            "Proceedings of the National Academy of Sciences",
            volume="119",
            pages="e2202113119",
            doi="10.1073/pnas.2202113119",
        ),
    ),
    LearnerSpec.of(
        "staplr",
        StaPLR,
        published_name="StaPLR",
        warm_up=load_solver,
        grid={"scale": ["columns", "rows", "views"]},
        citation=Citation(
            ["van Loon, Wouter", "Fokkema, Marjolein", "Szabo, Botond", "de Rooij, Mark"],
            2020,
            "Stacked penalized logistic regression for selecting views in multi-view learning",
            "Information Fusion",
            volume="61",
            pages="113-123",
            doi="10.1016/j.inffus.2020.03.007",
        ),
    ),
    LearnerSpec.of(
        "diablo",
        DIABLO,
        published_name="DIABLO",
        grid={"agreement": [0.1, 1], "keep": [10, 50, None], "fusion": ["mean", "vote"]},
        prediction_params=["fusion"],
        citation=Citation(
            [
                "Singh, Amrit",
                "Shannon, Casey P.",
                "Gautier, Benoît",
                "Rohart, Florian",
                "Vacher, Michaël",
                "Tebbutt, Scott J.",
                "Lê Cao, Kim-Anh",
            ],
            2019,
            "DIABLO: an integrative approach for identifying key molecular drivers "
            "from multi-omics assays",
            "Bioinformatics",
            volume="35",
            pages="3055-3062",
            doi="10.1093/bioinformatics/bty1054",
        ),
    ),
]

_CITATIONS = {spec.name: spec.citation for spec in SPECS}

REGRESSORS: list[LearnerSpec] = [
    LearnerSpec.of(
        "cooperative",
        CooperativeRegressor,
        published_name="Cooperative learning",
        warm_up=load_solver,
        grid={"agreement": [0, 0.25, 1], "lasso": [0.3, 0.1, 0.03, 0.01, 0.001]},
        citation=_CITATIONS["cooperative"],
    ),
    LearnerSpec.of(
        "multiblock-pls",
        MultiblockPLS,
        published_name="MB-PLS",
        grid={"components": [1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 30]},
        citation=Citation(
            ["Westerhuis, Johan A.", "Kourti, Theodora", "MacGregor, John F."],
            1998,
            "Analysis of multiblock and hierarchical PCA and PLS models",
            "Journal of Chemometrics",
            volume="12",
            pages="301-321",
        ),
    ),
]
