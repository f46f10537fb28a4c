"""The named data sets that are downloaded as MAT files. To add one, add an entry."""

from mvbench_datasets import makers
from mvbench_datasets.github import Repository
from mvbench_datasets.mat import MatDataset

HDTGON = Repository("HdTgon/Multi-view-datasets", "9613644a5bd99a15e2ad0d2f354de774ce13a025")
SUN = Repository("shiliangsun/shiliangsun.github.io", "4e7987c146670392381d6bf46d3bf8c977c1cb0b")
ZHANG = Repository("ChuanbinZhang/Multi-view-datasets", "03ead31e6538322e4e0701c3c28a01595c1a015d")
UEHARA = Repository("UeharaSetsuYu/Multi-view-Datasets", "03e5a826bd0659e1e5dab71864c81b589fe12f05")
GMC = Repository("cshaowang/gmc", "bceab2fe2c3c9aab0d5bf2dcce2ee255a53560c9")

CITATION_COLUMNS = (
    "A citation view has a column for each paper, so training rows show their links to test rows."
)

MAT_DATASETS = (
    MatDataset(
        name="web-page",
        summary="1,051 university web pages, course or other; views of the page and links to it.",
        citation=makers.BLUM_MITCHELL,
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
        citation=makers.SUN_CHAO,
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
    MatDataset(
        name="web-page-words",
        summary="1,051 university web pages, course or other; sparse words of links and page.",
        citation=makers.BLUM_MITCHELL,
        file=ZHANG.file(
            "WebKB.mat", "a1a3e7c50dac79ade224d556e1ff371a190fbb56c174eadfe05bad74bcec52ea"
        ),
        views=("links", "page"),
        sparse=True,
        classes={1: "course", 2: "other"},
        notes=("The words are weighted, not counted. The pages are those of web-page, reordered.",),
    ),
    MatDataset(
        name="3sources",
        summary="169 news stories on six topics; sparse word counts from three newsrooms.",
        citation=makers.GREENE_2009,
        file=ZHANG.file(
            "3Sources.mat", "8a94f0e554c5782bc87561314f1bad8ca206910125734f4dbe2492956528c9ae"
        ),
        views=("bbc", "guardian", "reuters"),
        sparse=True,
    ),
    MatDataset(
        name="bbcsport",
        summary="544 sports articles on five topics; sparse words of two segments of each.",
        citation=makers.GREENE_2006,
        file=ZHANG.file(
            "BBCSport.mat", "98dbf2c405c132cc7e6558fd5da904626e7069915c510392e71baeaf4925d708"
        ),
        views=("segment0", "segment1"),
        sparse=True,
    ),
    MatDataset(
        name="citeseer",
        summary="3,312 papers in six fields; sparse views of citations and words.",
        citation=makers.SEN,
        file=ZHANG.file(
            "CiteSeer.mat", "ca42d050f27aa0ae5d23855e93aa8b3bec4fb73ac6487b56c2ea6042d11cd77b"
        ),
        views=("citations", "words"),
        sparse=True,
        notes=(CITATION_COLUMNS,),
    ),
    MatDataset(
        name="cora",
        summary="2,708 papers in seven fields; sparse words and three views of citations.",
        citation=makers.SEN,
        file=ZHANG.file(
            "Cora.mat", "6c7ad492ef75f94035eec3bb374cd12c1f56e26db6b7ebcbf873e5863686336f"
        ),
        views=("citations", "words", "directed0", "directed1"),
        sparse=True,
        notes=(CITATION_COLUMNS, "The file's two views of directed citations are the same matrix."),
    ),
    MatDataset(
        name="leaves",
        summary="1,600 leaves of 100 species; three descriptors of 64 columns.",
        citation=makers.MALLAH,
        file=ZHANG.file(
            "100Leaves.mat", "4af6d9f6588a720df763580d273dc08014476ac5f64570b0bada8b63b9952f45"
        ),
    ),
    MatDataset(
        name="movies",
        summary="617 films in 17 classes; sparse views of keywords and actors.",
        citation=makers.GRIMAL,
        file=ZHANG.file(
            "Movies.mat", "7922e27da06361c0d74b5dd6477e6485d1f73a96cf0164e280e5b38864ffcbad"
        ),
        views=("keywords", "actors"),
        sparse=True,
    ),
    MatDataset(
        name="msrc",
        summary="210 Microsoft Research Cambridge images in seven classes; five descriptors.",
        citation=makers.ZHANG_COLLECTION,
        file=ZHANG.file(
            "MSRC-v5.mat", "3b3adfad0b4e484cef1c1ecd64ec887ddde9f7655ed638e2fee1f047ae2c9ff0"
        ),
        views=("colour", "hog", "gist", "lbp", "centrist"),
    ),
    MatDataset(
        name="prokaryotic",
        summary="551 prokaryotic species in four classes; views of genes, proteome and text.",
        citation=makers.BRBIC,
        file=ZHANG.file(
            "Prokaryotic.mat", "20471598a8c819fb35e94f102cda4300a3b4f2cd185d3cbe0ea06e0349a7ed7c"
        ),
        views=("genes", "proteome", "text"),
        notes=("The text view holds dense, signed features, not word counts.",),
    ),
    MatDataset(
        name="protein-fold",
        summary="694 proteins in 27 folds; twelve views of 27 columns.",
        citation=makers.DING_DUBCHAK,
        file=ZHANG.file(
            "ProteinFold.mat", "07522212f7fab626684ab07b030b47902a5ae75d1b4215ec947e919dcfe05dcf"
        ),
    ),
    MatDataset(
        name="reuters",
        summary="1,200 news stories on six topics; sparse words in five languages.",
        citation=makers.AMINI,
        file=ZHANG.file(
            "Reuters-1200.mat", "cf549b72a66d7418a639a940899993c052bab9ec868fd493451cf85cd0d81d14"
        ),
        views=("english", "french", "german", "spanish", "italian"),
        sparse=True,
        notes=("The file names no languages: their order is the one that its repository lists.",),
    ),
    MatDataset(
        name="wikipedia",
        summary="2,866 Wikipedia articles in ten categories; views of an image and the text.",
        citation=makers.RASIWASIA,
        file=ZHANG.file(
            "Wikipedia.mat", "6eed8527704611dff921243d86dbec5621312b8c6636086ae3677508b5d3cb03"
        ),
        views=("image", "text"),
        classes=dict(
            enumerate(
                (
                    "art",
                    "biology",
                    "geography",
                    "history",
                    "literature",
                    "media",
                    "music",
                    "royalty",
                    "sport",
                    "warfare",
                ),
                start=1,
            )
        ),
        notes=(
            "The views are named as their makers describe: 128 SIFT codewords of the image and "
            "10 topics of the text. The file itself has these two names the other way round.",
        ),
    ),
    MatDataset(
        name="newsgroups",
        summary="500 newsgroup posts in five groups; three sparse views of word counts.",
        citation=makers.UEHARA_COLLECTION,
        file=UEHARA.file(
            "NGs.mat", "ff9d26b2b19038e4a5742ccb44a7eaff55ce1226f41c90d95d6ac88b47a22ec2"
        ),
        sparse=True,
        labels="Y",
    ),
    MatDataset(
        name="scene15",
        summary="4,485 photographs of 15 kinds of scene; three image descriptors.",
        citation=makers.LAZEBNIK,
        file=UEHARA.file(
            "Scene_15.mat", "ec33b5e1f53eea04ccacc8b7bdfc6091ed490b04214eb41fd83c05a0a173221f"
        ),
        labels="Y",
    ),
    MatDataset(
        name="landuse",
        summary="2,100 aerial images of 21 kinds of land use; three image descriptors.",
        citation=makers.YANG_NEWSAM,
        file=UEHARA.file(
            "LandUse_21.mat", "6441fc42e84a83729e5a6436f4c1544dcc3fe115558458495b165677a732b67f"
        ),
        labels="Y",
    ),
    MatDataset(
        name="cub",
        summary="600 birds of ten species; GoogLeNet features of an image, doc2vec of its text.",
        citation=makers.WAH,
        file=UEHARA.file(
            "cub_googlenet_doc2vec_c10.mat",
            "3ab7dc9917c520e6931fa3338cb9c6e8b2f6a4050ca8a25c97360e87d7bbfc3a",
        ),
        views=("image", "text"),
        labels="gt",
    ),
    MatDataset(
        name="pie",
        summary="680 images of the faces of 68 people; three image descriptors.",
        citation=makers.SIM,
        file=UEHARA.file(
            "PIE_face_10.mat", "7b7f5b73b140c9e00d6d9a4ed78e0292b298bd12fbcfb2c96125795c7f8150f8"
        ),
        labels="gt",
        transposed=True,
    ),
    MatDataset(
        name="ccv",
        summary="6,773 consumer videos in 20 categories; three descriptors of 20 columns.",
        citation=makers.JIANG,
        file=UEHARA.file(
            "CCV.mat", "1a18848a34c5d6d6f054c24cfbda7a9936ff1ca5060e2b9cc7022a9a8c6a415a"
        ),
        labels="Y",
    ),
    MatDataset(
        name="acm",
        summary="3,025 papers in three fields; sparse words, shared authors and shared subjects.",
        citation=makers.WANG_2019,
        file=UEHARA.file(
            "ACM.mat", "026829f1ca80cae76c0298b2cd135dc851b9dfcf927a9550f0db543b9ecfbd89"
        ),
        views=("words", "authors", "subjects", None, None),
        sparse=True,
        notes=(
            "The file names no views: authors and subjects are told apart by their densities. Its "
            "last two link matrices, one of them nearly all ones, are left out.",
            "A link view has a column for each paper, so training rows show their links to test "
            "rows.",
        ),
    ),
    MatDataset(
        name="orl",
        summary="400 images of the faces of 40 people; four image descriptors.",
        citation=makers.SAMARIA_HARTER,
        file=HDTGON.file(
            "ORL.mat", "415af805f0bde6c64bfc7e0db4a4689226cfebb957a246a0a053fc7074e1520f"
        ),
        features=("fea",),
        labels="gt",
    ),
    MatDataset(
        name="bbc",
        summary="685 news articles on five topics; sparse word counts of four segments of each.",
        citation=makers.GREENE_2006,
        file=GMC.file(
            "Dataset/BBC.mat", "330742c260a0d167db08e0ef593bb80ad4876f36a1d3069c516223c596b8a40f"
        ),
        views=("segment0", "segment1", "segment2", "segment3"),
        features=("data",),
        labels="truelabel",
        sparse=True,
        transposed=True,
    ),
)
