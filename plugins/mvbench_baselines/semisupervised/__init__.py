"""Learners that use unlabelled rows: co-training, co-EM and co-regularisation."""

from mvbench import Citation, LearnerSpec
from mvbench_baselines.hinge import load_solver
from mvbench_baselines.semisupervised.co_em import CoEM
from mvbench_baselines.semisupervised.co_training import CoTraining
from mvbench_baselines.semisupervised.coreg_svm import CoRegSVM
from mvbench_baselines.semisupervised.least_squares import CoLapRLS, CoRLS, CoRLSRegressor

_CO_REGULARIZATION = Citation(
    ["Sindhwani, Vikas", "Niyogi, Partha", "Belkin, Mikhail"],
    2005,
    "A co-regularization approach to semi-supervised learning with multiple views",
    "ICML Workshop on Learning with Multiple Views",
    "inproceedings",
    pages="74-79",
)

SPECS: list[LearnerSpec] = [
    LearnerSpec.of(
        "co-training",
        CoTraining,
        published_name="Co-training",
        grid={"rounds": [10, 30, 50]},
        citation=Citation(
            ["Blum, Avrim", "Mitchell, Tom"],
            1998,
            "Combining labeled and unlabeled data with co-training",
            "Conference on Computational Learning Theory",
            "inproceedings",
            pages="92-100",
            doi="10.1145/279943.279962",
        ),
    ),
    LearnerSpec.of(
        "co-em",
        CoEM,
        published_name="Co-EM",
        grid={"unlabeled_weight": [0.01, 0.1, 1.0]},
        citation=Citation(
            ["Nigam, Kamal", "Ghani, Rayid"],
            2000,
            "Analyzing the effectiveness and applicability of co-training",
            "International Conference on Information and Knowledge Management",
            "inproceedings",
            pages="86-93",
            doi="10.1145/354756.354805",
        ),
    ),
    LearnerSpec.of(
        "corls",
        CoRLS,
        published_name="Co-RLS",
        grid={"ridge": {"log10": [-2, 2]}, "agreement": [0.01, 0.1, 1.0]},
        citation=_CO_REGULARIZATION,
    ),
    LearnerSpec.of(
        "colaprls",
        CoLapRLS,
        published_name="Co-LapRLS",
        grid={"ridge": {"log10": [-2, 2]}, "smoothness": [0.01, 0.1, 1.0]},
        citation=_CO_REGULARIZATION,
    ),
    LearnerSpec.of(
        "coreg-svm",
        CoRegSVM,
        published_name="CoReg-SVM",
        warm_up=load_solver,
        grid={"c": {"log10": [-2, 1]}, "agreement": {"log10": [-3, 0]}},
        citation=Citation(
            ["Sindhwani, Vikas", "Rosenberg, David"],
            2008,
            "An RKHS for multi-view learning and manifold co-regularization",
            "International Conference on Machine Learning",
            "inproceedings",
            pages="976-983",
        ),
    ),
]

REGRESSORS: list[LearnerSpec] = [
    LearnerSpec.of(
        "corls",
        CoRLSRegressor,
        published_name="Co-RLS",
        grid={"ridge": [3, 0.3, 0.03, 0.003], "agreement": [0.01, "auto"], "gamma": [0.1, "scale"]},
        citation=Citation(
            ["Brefeld, Ulf", "Gärtner, Thomas", "Scheffer, Tobias", "Wrobel, Stefan"],
            2006,
            "Efficient co-regularised least squares regression",
            "International Conference on Machine Learning",
            "inproceedings",
            pages="137-144",
        ),
    )
]
