"""Deep multi-view learners on PyTorch, and their base, which is public.

Nothing here imports PyTorch until a learner is fitted.
"""

from mvbench import Citation, LearnerSpec, hookimpl
from mvbench_deep.base import Batch, DeepClassifier, DeepClusterer, DeepRegressor, cross_entropy
from mvbench_deep.cpm_nets import CPMNets
from mvbench_deep.deep_cca import DeepCCA
from mvbench_deep.ecml import ECML
from mvbench_deep.mflvc import MFLVC
from mvbench_deep.mlp import MLP, MLPRegressor
from mvbench_deep.stage import Stage
from mvbench_deep.tmc import TMC

__all__ = [
    "ECML",
    "MFLVC",
    "MLP",
    "TMC",
    "Batch",
    "CPMNets",
    "DeepCCA",
    "DeepClassifier",
    "DeepClusterer",
    "DeepRegressor",
    "MLPRegressor",
    "Stage",
    "cross_entropy",
]

_MODDROP = Citation(
    ["Neverova, Natalia", "Wolf, Christian", "Taylor, Graham W.", "Nebout, Florian"],
    2016,
    "ModDrop: adaptive multi-modal gesture recognition",
    "IEEE Transactions on Pattern Analysis and Machine Intelligence",
    volume="38",
    pages="1692-1706",
    doi="10.1109/TPAMI.2015.2461544",
)


@hookimpl
def mvbench_learners() -> list[LearnerSpec]:
    return [
        MLP.spec(
            "mlp",
            grid={"fusion": ["intermediate", "early", "late"], "view_dropout": [0.3, 0]},
            citation=_MODDROP,
        ),
        TMC.spec(
            "tmc",
            grid={"learning_rate": [0.0003, 0.003, 0.03]},
            citation=Citation(
                ["Han, Zongbo", "Zhang, Changqing", "Fu, Huazhu", "Zhou, Joey Tianyi"],
                2021,
                "Trusted multi-view classification",
                "International Conference on Learning Representations",
                "inproceedings",
            ),
        ),
        ECML.spec(
            "ecml",
            grid={"learning_rate": [0.003, 0.03]},
            citation=Citation(
                ["Xu, Cai", "Si, Jiajun", "Guan, Ziyu", "Zhao, Wei", "Wu, Yue", "Gao, Xiyue"],
                2024,
                "Reliable conflictive multi-view learning",
                "Proceedings of the AAAI Conference on Artificial Intelligence",
                "inproceedings",
                volume="38",
                pages="16129-16137",
                doi="10.1609/aaai.v38i14.29546",
            ),
        ),
        DeepCCA.spec(
            "deep-cca",
            grid={"components": [16, 64], "c": [0.01, 1]},
            citation=Citation(
                ["Andrew, Galen", "Arora, Raman", "Bilmes, Jeff", "Livescu, Karen"],
                2013,
                "Deep canonical correlation analysis",
                "International Conference on Machine Learning",
                "inproceedings",
                volume="28",
                pages="1247-1255",
            ),
        ),
        CPMNets.spec(
            "cpm-nets",
            grid={"c": [0.1, 1, 10]},
            citation=Citation(
                [
                    "Zhang, Changqing",
                    "Han, Zongbo",
                    "Cui, Yajie",
                    "Fu, Huazhu",
                    "Zhou, Joey Tianyi",
                    "Hu, Qinghua",
                ],
                2019,
                "CPM-Nets: Cross partial multi-view networks",
                "Advances in Neural Information Processing Systems",
                "inproceedings",
                volume="32",
            ),
        ),
        MLPRegressor.spec(
            "mlp",
            grid={
                "fusion": ["intermediate", "early", "late"],
                "view_dropout": [0.3, 0],
                "learning_rate": [0.001, 0.01],
            },
            citation=_MODDROP,
        ),
        MFLVC.spec(
            "mflvc",
            citation=Citation(
                [
                    "Xu, Jie",
                    "Tang, Huayi",
                    "Ren, Yazhou",
                    "Peng, Liang",
                    "Zhu, Xiaofeng",
                    "He, Lifang",
                ],
                2022,
                "Multi-level feature learning for contrastive multi-view clustering",
                "IEEE/CVF Conference on Computer Vision and Pattern Recognition",
                "inproceedings",
                pages="16051-16060",
            ),
        ),
    ]
