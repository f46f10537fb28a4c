"""The supervised baselines, with their default grids.

Ties go to the first point, and so to the strongest regularisation.
"""

from mvbench import Citation, LearnerSpec
from mvbench_baselines.hinge import load_solver
from mvbench_baselines.stack import STACKED_REGRESSIONS
from mvbench_baselines.supervised.alignment_mkl import AlignmentMKL
from mvbench_baselines.supervised.cca import CCA
from mvbench_baselines.supervised.easymkl import EasyMKL
from mvbench_baselines.supervised.fusion import BestView, LateFusion
from mvbench_baselines.supervised.fusion_regressors import BestViewRegressor, LateFusionRegressor
from mvbench_baselines.supervised.kernel_ridge import MeanKernelRidge
from mvbench_baselines.supervised.logistic import Logistic
from mvbench_baselines.supervised.lp_mkl import LpMKL
from mvbench_baselines.supervised.majority import Majority, Mean
from mvbench_baselines.supervised.mvda import MvDA
from mvbench_baselines.supervised.naive_bayes import NaiveBayes
from mvbench_baselines.supervised.ridge import Ridge
from mvbench_baselines.supervised.sklearn_adapter import SklearnClassifier, SklearnRegressor
from mvbench_baselines.supervised.svm import SVM, SVR, MeanKernelSVM

SPECS: list[LearnerSpec] = [
    LearnerSpec.of("majority", Majority, published_name="Majority class", control=True),
    LearnerSpec.of(
        "svm",
        SVM,
        published_name="SVM",
        warm_up=load_solver,
        grid={"c": [0.1, 0.3, 1, 10, 100]},
        citation=Citation(
            ["Cortes, Corinna", "Vapnik, Vladimir"],
            1995,
            "Support-vector networks",
            "Machine Learning",
            volume="20",
            pages="273-297",
            doi="10.1007/BF00994018",
        ),
    ),
    LearnerSpec.of(
        "logistic",
        Logistic,
        published_name="Logistic regression",
        grid={"c": {"log10": [-1, 3]}},
        citation=Citation(
            ["Cox, David R."],
            1958,
            "The regression analysis of binary sequences",
            "Journal of the Royal Statistical Society, Series B",
            volume="20",
            doi="10.1111/j.2517-6161.1958.tb00292.x",
        ),
    ),
    LearnerSpec.of(
        "naive-bayes",
        NaiveBayes,
        published_name="Naive Bayes",
        grid={"smoothing": [1, 0.3, 0.1, 0.01]},
    ),
    LearnerSpec.of(
        "best-view",
        BestView,
        published_name="Best view",
        grid=lambda X: {"c": {"log10": [0, 3]}, "view": list(range(X.n_views))},
        prediction_params=["view"],
    ),
    LearnerSpec.of(
        "late-fusion",
        LateFusion,
        published_name="Late fusion",
        grid={"c": [10, 300], "fusion": ["mean", "stacking", "vote"]},
        citation=Citation(
            ["Kittler, Josef", "Hatef, Mohamad", "Duin, Robert P. W.", "Matas, Jiri"],
            1998,
            "On combining classifiers",
            "IEEE Transactions on Pattern Analysis and Machine Intelligence",
            volume="20",
            pages="226-239",
            doi="10.1109/34.667881",
        ),
    ),
    LearnerSpec.of(
        "mean-kernel-svm",
        MeanKernelSVM,
        published_name="Mean-kernel SVM",
        warm_up=load_solver,
        grid={"c": [0.3, 1, 3, 10, 100]},
        citation=Citation(
            ["Gehler, Peter", "Nowozin, Sebastian"],
            2009,
            "On feature combination for multiclass object classification",
            "IEEE International Conference on Computer Vision",
            "inproceedings",
        ),
    ),
    LearnerSpec.of(
        "easymkl",
        EasyMKL,
        published_name="EasyMKL",
        warm_up=load_solver,
        grid={"ridge": [0.9, 0.5, 0.1, 0.01]},
        citation=Citation(
            ["Aiolli, Fabio", "Donini, Michele"],
            2015,
            "EasyMKL: a scalable multiple kernel learning algorithm",
            "Neurocomputing",
            volume="169",
            doi="10.1016/j.neucom.2014.11.078",
        ),
    ),
    LearnerSpec.of(
        "lp-mkl",
        LpMKL,
        published_name="lp-norm MKL",
        warm_up=load_solver,
        grid={"c": [0.3, 1, 10], "p": [4, 2, 1.333, 1]},
        citation=Citation(
            ["Kloft, Marius", "Brefeld, Ulf", "Sonnenburg, Sören", "Zien, Alexander"],
            2011,
            "lp-norm multiple kernel learning",
            "Journal of Machine Learning Research",
            volume="12",
            pages="953-997",
        ),
    ),
    LearnerSpec.of(
        "alignment-mkl",
        AlignmentMKL,
        published_name="Alignment MKL",
        warm_up=load_solver,
        grid={"c": [0.3, 1, 3, 10, 100]},
        citation=Citation(
            ["Cortes, Corinna", "Mohri, Mehryar", "Rostamizadeh, Afshin"],
            2012,
            "Algorithms for learning kernels based on centered alignment",
            "Journal of Machine Learning Research",
            volume="13",
            pages="795-828",
        ),
    ),
    LearnerSpec.of(
        "mvda",
        MvDA,
        published_name="MvDA",
        grid={"ridge": [10, 1, 0.1, 0.001]},
        citation=Citation(
            ["Kan, Meina", "Shan, Shiguang", "Zhang, Haihong", "Lao, Shihong", "Chen, Xilin"],
            2012,
            "Multi-view discriminant analysis",
            "European Conference on Computer Vision",
            "inproceedings",
        ),
    ),
    LearnerSpec.of(
        "cca",
        CCA,
        published_name="CCA",
        grid={"c": [1, 100], "components": [16, 64], "ridge": [0.1, 0.01]},
        citation=Citation(
            ["Kettenring, Jon R."],
            1971,
            "Canonical analysis of several sets of variables",
            "Biometrika",
            volume="58",
            pages="433-451",
            doi="10.1093/biomet/58.3.433",
        ),
    ),
    LearnerSpec.of(
        "sklearn",
        SklearnClassifier,
        citation=Citation(
            ["Pedregosa, Fabian", "Varoquaux, Gaël", "Gramfort, Alexandre", "others"],
            2011,
            "Scikit-learn: machine learning in Python",
            "Journal of Machine Learning Research",
            volume="12",
            pages="2825-2830",
        ),
    ),
]

_CITATIONS = {spec.name: spec.citation for spec in SPECS}

# After any of the tuned scales, `gamma: scale` is about 1 for each view. The grids also try a
# kernel ten times as wide, which suits a target that is nearly linear.
REGRESSORS: list[LearnerSpec] = [
    LearnerSpec.of("mean", Mean, published_name="Mean", control=True),
    LearnerSpec.of(
        "ridge",
        Ridge,
        published_name="Ridge",
        grid={"scale": ["columns", "rows", "views"]},
        citation=Citation(
            ["Hoerl, Arthur E.", "Kennard, Robert W."],
            1970,
            "Ridge regression: biased estimation for nonorthogonal problems",
            "Technometrics",
            volume="12",
            pages="55-67",
        ),
    ),
    LearnerSpec.of(
        "svm",
        SVR,
        published_name="SVR",
        grid=lambda X: {
            "c": [0.3, 1, 10, 100],
            "epsilon": [0.5, 0.1],
            "gamma": [0.1 / X.n_views, "scale"],
        },
        citation=Citation(
            [
                "Drucker, Harris",
                "Burges, Christopher J. C.",
                "Kaufman, Linda",
                "Smola, Alex",
                "Vapnik, Vladimir",
            ],
            1996,
            "Support vector regression machines",
            "Advances in Neural Information Processing Systems",
            "inproceedings",
            volume="9",
        ),
    ),
    LearnerSpec.of(
        "best-view",
        BestViewRegressor,
        published_name="Best view",
        grid=lambda X: {"view": list(range(X.n_views))},
        prediction_params=["view"],
    ),
    LearnerSpec.of(
        "late-fusion",
        LateFusionRegressor,
        published_name="Late fusion",
        grid={"fusion": ["mean", "stacking"]},
        citation=STACKED_REGRESSIONS,
    ),
    LearnerSpec.of(
        "mean-kernel-ridge",
        MeanKernelRidge,
        published_name="Mean-kernel ridge",
        grid={"ridge": [10, 3, 1, 0.3, 0.1, 0.03, 0.003, 0.0003], "gamma": [0.1, "scale"]},
        citation=Citation(
            ["Saunders, Craig", "Gammerman, Alexander", "Vovk, Volodya"],
            1998,
            "Ridge regression learning algorithm in dual variables",
            "International Conference on Machine Learning",
            "inproceedings",
            pages="515-521",
        ),
    ),
    LearnerSpec.of("sklearn", SklearnRegressor, citation=_CITATIONS["sklearn"]),
]
