"""Deep multi-view learners on PyTorch, and their base, which is public.

Nothing here imports PyTorch until a learner is fitted.
"""

from mvbench import Citation, LearnerSpec, hookimpl
from mvbench_deep.base import Batch, DeepClassifier, DeepClusterer, DeepRegressor, cross_entropy
from mvbench_deep.ccml import CCML
from mvbench_deep.cpm_nets import CPMNets
from mvbench_deep.deep_cca import DeepCCA
from mvbench_deep.ecml import ECML
from mvbench_deep.etf import ETF
from mvbench_deep.fuml import FUML
from mvbench_deep.mflvc import MFLVC
from mvbench_deep.mlp import MLP, MLPRegressor
from mvbench_deep.stage import Stage
from mvbench_deep.tmc import TMC
from mvbench_deep.tmnr import TMNR
from mvbench_deep.tuned import TUNED

__all__ = [
    "CCML",
    "ECML",
    "ETF",
    "FUML",
    "MFLVC",
    "MLP",
    "TMC",
    "TMNR",
    "TUNED",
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

_DEPTH = {"hidden": [0, 128]}
_AAAI = "Proceedings of the AAAI Conference on Artificial Intelligence"
_ICML = "International Conference on Machine Learning"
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
            published_name="MLP",
            grid={"fusion": ["intermediate", "early", "late"], "view_dropout": [0.3, 0]},
            citation=_MODDROP,
        ),
        TMC.spec(
            "tmc",
            published_name="TMC",
            grid=_DEPTH | {"learning_rate": [0.003, 0.03]},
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
            published_name="ECML",
            grid=_DEPTH | {"learning_rate": [0.003, 0.03]},
            citation=Citation(
                ["Xu, Cai", "Si, Jiajun", "Guan, Ziyu", "Zhao, Wei", "Wu, Yue", "Gao, Xiyue"],
                2024,
                "Reliable conflictive multi-view learning",
                _AAAI,
                "inproceedings",
                volume="38",
                pages="16129-16137",
                doi="10.1609/aaai.v38i14.29546",
            ),
        ),
        CCML.spec(
            "ccml",
            published_name="CCML",
            grid=_DEPTH | {"learning_rate": [0.003, 0.03]},
            citation=Citation(
                ["Liu, Ying", "Liu, Lihong", "Xu, Cai", "Song, Xiangyu", "Guan, Ziyu", "Zhao, Wei"],
                2024,
                "Dynamic evidence decoupling for trusted multi-view learning",
                "ACM International Conference on Multimedia",
                "inproceedings",
                pages="7269-7277",
                doi="10.1145/3664647.3681404",
            ),
        ),
        TMNR.spec(
            "tmnr",
            published_name="TMNR",
            grid=_DEPTH | {"learning_rate": [0.001, 0.01]},
            citation=Citation(
                ["Xu, Cai", "Zhang, Yilin", "Guan, Ziyu", "Zhao, Wei"],
                2024,
                "Trusted multi-view learning with label noise",
                "International Joint Conference on Artificial Intelligence",
                "inproceedings",
                pages="5263-5271",
            ),
        ),
        TUNED.spec(
            "tuned",
            published_name="TUNED",
            grid=_DEPTH | {"learning_rate": [0.003, 0.03]},
            citation=Citation(
                [
                    *("Huang, Haojian", "Qin, Chuanyu", "Liu, Zhe", "Ma, Kaijing", "Chen, Jin"),
                    *("Fang, Han", "Ban, Chao", "Sun, Hao", "He, Zhongjiang"),
                ],
                2025,
                "Trusted unified feature-neighborhood dynamics for multi-view classification",
                _AAAI,
                "inproceedings",
            ),
        ),
        ETF.spec(
            "etf",
            published_name="ETF",
            grid=_DEPTH | {"learning_rate": [0.003, 0.01]},
            citation=Citation(
                ["Lu, J.", "Buntine, W.", "Qi, Y.", "Dipnall, J.", "Gabbe, B.", "Du, L."],
                2025,
                "Navigating conflicting views: harnessing trust for learning",
                _ICML,
                "inproceedings",
                volume="267",
                pages="40411-40435",
            ),
        ),
        FUML.spec(
            "fuml",
            published_name="FUML",
            grid={"layers": [2, 1], "hidden": [None, 128]},
            citation=Citation(
                [
                    *("Duan, Siyuan", "Sun, Yuan", "Peng, Dezhong", "Duan, Guiduo", "Peng, Xi"),
                    "Hu, Peng",
                ],
                2025,
                "Deep fuzzy multi-view learning for reliable classification",
                _ICML,
                "inproceedings",
                volume="267",
            ),
        ),
        DeepCCA.spec(
            "deep-cca",
            published_name="DCCA",
            grid={"components": [16, 64], "c": [0.01, 1]},
            citation=Citation(
                ["Andrew, Galen", "Arora, Raman", "Bilmes, Jeff", "Livescu, Karen"],
                2013,
                "Deep canonical correlation analysis",
                _ICML,
                "inproceedings",
                volume="28",
                pages="1247-1255",
            ),
        ),
        CPMNets.spec(
            "cpm-nets",
            published_name="CPM-Nets",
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
            published_name="MLP",
            grid={
                "fusion": ["intermediate", "early", "late"],
                "view_dropout": [0.3, 0],
                "learning_rate": [0.001, 0.01],
            },
            citation=_MODDROP,
        ),
        MFLVC.spec(
            "mflvc",
            published_name="MFLVC",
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
