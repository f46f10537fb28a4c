"""The supervised baselines, with their default grids.

Ties go to the first point, and so to the strongest regularisation.
"""

from mvbench import Citation, LearnerSpec
from mvbench.learning import DEFAULT_SCALES
from mvbench_baselines.supervised.cca import CCA
from mvbench_baselines.supervised.easymkl import EasyMKL
from mvbench_baselines.supervised.foreign import SklearnClassifier
from mvbench_baselines.supervised.fusion import BestView, LateFusion
from mvbench_baselines.supervised.logistic import Logistic
from mvbench_baselines.supervised.majority import Majority
from mvbench_baselines.supervised.svm import SVM, MeanKernelSVM

__all__ = [
    "CCA",
    "SPECS",
    "SVM",
    "BestView",
    "EasyMKL",
    "LateFusion",
    "Logistic",
    "Majority",
    "MeanKernelSVM",
    "SklearnClassifier",
]

SPECS: list[LearnerSpec] = [
    LearnerSpec("majority", Majority, sparse=True, control=True),
    LearnerSpec(
        "svm",
        SVM,
        grid={"c": [0.1, 0.3, 1, 10, 100], "scale": DEFAULT_SCALES},
        sparse=True,
        citation=Citation(
            ["Cortes, Corinna", "Vapnik, Vladimir"],
            1995,
            "Support-vector networks",
            "Machine Learning",
        ),
    ),
    LearnerSpec(
        "logistic",
        Logistic,
        grid={"c": {"log10": [-1, 3]}, "scale": DEFAULT_SCALES},
        sparse=True,
        citation=Citation(
            ["Cox, David R."],
            1958,
            "The regression analysis of binary sequences",
            "Journal of the Royal Statistical Society, Series B",
        ),
    ),
    LearnerSpec(
        "best-view",
        BestView,
        grid=lambda X: {
            "c": {"log10": [0, 3]},
            "scale": DEFAULT_SCALES,
            "view": list(range(X.n_views)),
        },
        prediction_params=["view"],
        sparse=True,
    ),
    LearnerSpec(
        "late-fusion",
        LateFusion,
        grid={"c": [10, 300], "fusion": ["mean", "stacking", "vote"], "scale": DEFAULT_SCALES},
        min_views=2,
        sparse=True,
        citation=Citation(
            ["Kittler, Josef", "Hatef, Mohamad", "Duin, Robert P. W.", "Matas, Jiri"],
            1998,
            "On combining classifiers",
            "IEEE Transactions on Pattern Analysis and Machine Intelligence",
        ),
    ),
    LearnerSpec(
        "mean-kernel-svm",
        MeanKernelSVM,
        grid={"c": [0.3, 1, 3, 10, 100], "scale": DEFAULT_SCALES},
        sparse=True,
        citation=Citation(
            ["Gehler, Peter", "Nowozin, Sebastian"],
            2009,
            "On feature combination for multiclass object classification",
            "IEEE International Conference on Computer Vision",
            "inproceedings",
        ),
    ),
    LearnerSpec(
        "easymkl",
        EasyMKL,
        grid={"ridge": [0.9, 0.5, 0.1, 0.01], "scale": DEFAULT_SCALES},
        sparse=True,
        citation=Citation(
            ["Aiolli, Fabio", "Donini, Michele"],
            2015,
            "EasyMKL: a scalable multiple kernel learning algorithm",
            "Neurocomputing",
        ),
    ),
    LearnerSpec(
        "cca",
        CCA,
        grid={
            "c": [1, 100],
            "components": [16, 64],
            "ridge": [0.1, 0.01],
            "scale": DEFAULT_SCALES,
        },
        min_views=2,
        sparse=True,
        citation=Citation(
            ["Kettenring, Jon R."],
            1971,
            "Canonical analysis of several sets of variables",
            "Biometrika",
        ),
    ),
    LearnerSpec(
        "sklearn",
        SklearnClassifier,
        sparse=True,
        missing=SklearnClassifier.takes_nan,
        citation=Citation(
            ["Pedregosa, Fabian", "Varoquaux, Gaël", "Gramfort, Alexandre", "others"],
            2011,
            "Scikit-learn: machine learning in Python",
            "Journal of Machine Learning Research",
        ),
    ),
]
