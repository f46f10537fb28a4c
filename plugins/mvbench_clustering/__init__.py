"""Multi-view clusterers, and their baselines."""

from mvbench import Citation, LearnerSpec, hookimpl
from mvbench_clustering.awp import AWP
from mvbench_clustering.baselines import (
    BestView,
    ConcatenatedKMeans,
    ConcatenatedSpectral,
    MeanGraph,
    MeanKernel,
    RandomClusters,
)
from mvbench_clustering.coreg_spectral import CoregSpectral
from mvbench_clustering.cotrain_spectral import CotrainSpectral
from mvbench_clustering.ee_imvc import EEIMVC
from mvbench_clustering.etlmsc import ETLMSC
from mvbench_clustering.gmc import GMC
from mvbench_clustering.lmvsc import LMVSC
from mvbench_clustering.simple_mkkm import SimpleMKKM
from mvbench_clustering.sklearn_adapter import SklearnClusterer
from mvbench_clustering.snf import SNF

_TPAMI = "IEEE Transactions on Pattern Analysis and Machine Intelligence"
_CITATIONS = {
    "coreg-spectral": Citation(
        ["Kumar, Abhishek", "Rai, Piyush", "Daumé, Hal"],
        2011,
        "Co-regularized multi-view spectral clustering",
        "Advances in Neural Information Processing Systems",
        "inproceedings",
        volume="24",
        pages="1413-1421",
    ),
    "cotrain-spectral": Citation(
        ["Kumar, Abhishek", "Daumé, Hal"],
        2011,
        "A co-training approach for multi-view spectral clustering",
        "International Conference on Machine Learning",
        "inproceedings",
        pages="393-400",
    ),
    "awp": Citation(
        ["Nie, Feiping", "Tian, Lai", "Li, Xuelong"],
        2018,
        "Multiview clustering via adaptively weighted Procrustes",
        "ACM SIGKDD International Conference on Knowledge Discovery and Data Mining",
        "inproceedings",
        pages="2022-2030",
        doi="10.1145/3219819.3220049",
    ),
    "gmc": Citation(
        ["Wang, Hao", "Yang, Yan", "Liu, Bing"],
        2020,
        "GMC: graph-based multi-view clustering",
        "IEEE Transactions on Knowledge and Data Engineering",
        volume="32",
        pages="1116-1129",
        doi="10.1109/TKDE.2019.2903810",
    ),
    "snf": Citation(
        ["Wang, Bo", "Mezlini, A. M.", "Demir, F.", "others"],
        2014,
        "Similarity network fusion for aggregating data types on a genomic scale",
        "Nature Methods",
        volume="11",
        pages="333-337",
        doi="10.1038/nmeth.2810",
    ),
    "simple-mkkm": Citation(
        ["Liu, Xinwang"],
        2023,
        "SimpleMKKM: simple multiple kernel k-means",
        _TPAMI,
        volume="45",
        pages="5174-5186",
    ),
    "lmvsc": Citation(
        ["Kang, Zhao", "Zhou, Wangtao", "Zhao, Zhitong", "others"],
        2020,
        "Large-scale multi-view subspace clustering in linear time",
        "AAAI Conference on Artificial Intelligence",
        "inproceedings",
        volume="34",
        pages="4412-4419",
    ),
    "etlmsc": Citation(
        ["Wu, Jianlong", "Lin, Zhouchen", "Zha, Hongbin"],
        2019,
        "Essential tensor learning for multi-view spectral clustering",
        "IEEE Transactions on Image Processing",
        volume="28",
        pages="5910-5922",
        doi="10.1109/TIP.2019.2916740",
    ),
    "ee-imvc": Citation(
        ["Liu, Xinwang", "Li, Miaomiao", "Tang, Chang", "others"],
        2021,
        "Efficient and effective regularized incomplete multi-view clustering",
        _TPAMI,
        volume="43",
        pages="2634-2646",
        doi="10.1109/TPAMI.2020.2974828",
    ),
    "sklearn": Citation(
        ["Pedregosa, Fabian", "Varoquaux, Gaël", "Gramfort, Alexandre", "others"],
        2011,
        "Scikit-learn: machine learning in Python",
        "Journal of Machine Learning Research",
        volume="12",
        pages="2825-2830",
    ),
}
_CLUSTERERS = [
    ("kmeans", ConcatenatedKMeans, "k-means"),
    ("spectral", ConcatenatedSpectral, "Spectral"),
    ("mean-graph", MeanGraph, "Mean graph"),
    ("mean-kernel", MeanKernel, "Mean kernel"),
    ("best-view", BestView, "Best view"),
    ("coreg-spectral", CoregSpectral, "Co-Reg"),
    ("cotrain-spectral", CotrainSpectral, "Co-Train"),
    ("awp", AWP, "AWP"),
    ("gmc", GMC, "GMC"),
    ("snf", SNF, "SNF"),
    ("simple-mkkm", SimpleMKKM, "SimpleMKKM"),
    ("lmvsc", LMVSC, "LMVSC"),
    ("etlmsc", ETLMSC, "ETLMSC"),
    ("ee-imvc", EEIMVC, "EE-IMVC"),
    ("sklearn", SklearnClusterer, ""),
]


def warm_up() -> None:
    """Import scikit-learn's clusterers, which is slow, so that it counts in no fit's time."""
    import sklearn.cluster  # noqa: F401


@hookimpl
def mvbench_learners() -> list[LearnerSpec]:
    """None has a default grid: without labels, one setting serves all data sets."""
    methods = [
        LearnerSpec.of(
            name,
            learner,
            published_name=published_name,
            citation=_CITATIONS.get(name),
            warm_up=warm_up,
        )
        for name, learner, published_name in _CLUSTERERS
    ]
    return [
        LearnerSpec.of("random", RandomClusters, published_name="Random", control=True),
        *methods,
    ]
