"""The named data sets that are downloaded as MAT files. To add one, add an entry."""

from mvbench import Citation
from mvbench_datasets.github import Repository
from mvbench_datasets.mat import MatDataset

HDTGON = Repository("HdTgon/Multi-view-datasets", "9613644a5bd99a15e2ad0d2f354de774ce13a025")
SUN = Repository("shiliangsun/shiliangsun.github.io", "4e7987c146670392381d6bf46d3bf8c977c1cb0b")

MAT_DATASETS = (
    MatDataset(
        name="web-page",
        summary="1,051 university web pages, course or other; views of the page and links to it.",
        citation=Citation(
            ["Blum, Avrim", "Mitchell, Tom"],
            1998,
            "Combining labeled and unlabeled data with co-training",
            "Proceedings of the Eleventh Annual Conference on Computational Learning Theory",
            kind="inproceedings",
        ),
        file=HDTGON.file(
            "course3.mat", "613f1914c4304de78742786f64f1adc602858683e7f768754fd85f6f5d592a86"
        ),
        views=("page", "links"),
        features=("fea",),
        labels="gt",
        classes={-1: "course", 1: "other"},
        notes=("The file holds the page view already reduced to 500 principal components.",),
    ),
    MatDataset(
        name="ionosphere-authors",
        summary="Ionosphere in two views: the file that the authors of MVMED released.",
        citation=Citation(
            ["Sun, Shiliang", "Chao, Guoqing"],
            2013,
            "Multi-view maximum entropy discrimination",
            "Proceedings of the 23rd International Joint Conference on Artificial Intelligence",
            kind="inproceedings",
        ),
        file=SUN.file(
            "software/MVMEDcode.zip",
            "249ad97d7cd246c3e61876bef3ec1149872f23b72d7bb1bf514dc1b66ea98c30",
            member="data/ionosphere.mat",
        ),
        views=("X1", "X2"),
        features=("X1", "X2"),
        classes={1: "g", -1: "b"},
        notes=(
            "The views X1 and X2 are as Sun & Chao released them. "
            "The radar returns are those of Sigillito et al. (1989).",
        ),
    ),
)
