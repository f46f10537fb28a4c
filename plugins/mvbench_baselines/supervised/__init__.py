"""The supervised baselines, with their default grids.

Ties go to the first point, and so to the strongest regularisation.
"""

from mvbench import Citation, LearnerSpec
from mvbench_baselines.hinge import load_solver
from mvbench_baselines.supervised.cca import CCA
from mvbench_baselines.supervised.easymkl import EasyMKL
from mvbench_baselines.supervised.fusion import BestView, LateFusion
from mvbench_baselines.supervised.logistic import Logistic
from mvbench_baselines.supervised.majority import Majority
from mvbench_baselines.supervised.sklearn_adapter import SklearnClassifier
from mvbench_baselines.supervised.svm import SVM, MeanKernelSVM

SPECS: list[LearnerSpec] = [
    LearnerSpec.of("majority", Majority, control=True),
    LearnerSpec.of(
        "svm",
        SVM,
        warm_up=load_solver,
        grid={"c": [0.1, 0.3, 1, 10, 100]},
        citation=Citation(
            ["Cortes, Corinna", "Vapnik, Vladimir"],
            1995,
            "Support-vector networks",
            "Machine Learning",
        ),
    ),
    LearnerSpec.of(
        "logistic",
        Logistic,
        grid={"c": {"log10": [-1, 3]}},
        citation=Citation(
            ["Cox, David R."],
            1958,
            "The regression analysis of binary sequences",
            "Journal of the Royal Statistical Society, Series B",
        ),
    ),
    LearnerSpec.of(
        "best-view",
        BestView,
        grid=lambda X: {"c": {"log10": [0, 3]}, "view": list(range(X.n_views))},
        prediction_params=["view"],
    ),
    LearnerSpec.of(
        "late-fusion",
        LateFusion,
        grid={"c": [10, 300], "fusion": ["mean", "stacking", "vote"]},
        citation=Citation(
            ["Kittler, Josef", "Hatef, Mohamad", "Duin, Robert P. W.", "Matas, Jiri"],
            1998,
            "On combining classifiers",
            "IEEE Transactions on Pattern Analysis and Machine Intelligence",
        ),
    ),
    LearnerSpec.of(
        "mean-kernel-svm",
        MeanKernelSVM,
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
        warm_up=load_solver,
        grid={"ridge": [0.9, 0.5, 0.1, 0.01]},
        citation=Citation(
            ["Aiolli, Fabio", "Donini, Michele"],
            2015,
            "EasyMKL: a scalable multiple kernel learning algorithm",
            "Neurocomputing",
        ),
    ),
    LearnerSpec.of(
        "cca",
        CCA,
        grid={"c": [1, 100], "components": [16, 64], "ridge": [0.1, 0.01]},
        citation=Citation(
            ["Kettenring, Jon R."],
            1971,
            "Canonical analysis of several sets of variables",
            "Biometrika",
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
        ),
    ),
]
