"""Whom to cite for the catalogue's data sets."""

from mvbench import Citation

BLUM_MITCHELL = Citation(
    ["Blum, Avrim", "Mitchell, Tom"],
    1998,
    "Combining labeled and unlabeled data with co-training",
    "Proceedings of the Eleventh Annual Conference on Computational Learning Theory",
    kind="inproceedings",
)
SUN_CHAO = Citation(
    ["Sun, Shiliang", "Chao, Guoqing"],
    2013,
    "Multi-view maximum entropy discrimination",
    "Proceedings of the 23rd International Joint Conference on Artificial Intelligence",
    kind="inproceedings",
)
GREENE_2006 = Citation(
    ["Greene, Derek", "Cunningham, Pádraig"],
    2006,
    "Practical solutions to the problem of diagonal dominance in kernel document clustering",
    "Proceedings of the 23rd International Conference on Machine Learning",
    kind="inproceedings",
)
GREENE_2009 = Citation(
    ["Greene, Derek", "Cunningham, Pádraig"],
    2009,
    "A matrix factorization approach for integrating multiple data views",
    "Machine Learning and Knowledge Discovery in Databases",
    kind="inproceedings",
)
SEN = Citation(
    [
        "Sen, Prithviraj",
        "Namata, Galileo",
        "Bilgic, Mustafa",
        "Getoor, Lise",
        "Gallagher, Brian",
        "Eliassi-Rad, Tina",
    ],
    2008,
    "Collective classification in network data",
    "AI Magazine",
)
MALLAH = Citation(
    ["Mallah, Charles", "Cope, James", "Orwell, James"],
    2013,
    "Plant leaf classification using probabilistic integration "
    "of shape, texture and margin features",
    "Signal Processing, Pattern Recognition and Applications",
    kind="inproceedings",
)
BRBIC = Citation(
    [
        "Brbić, Maria",
        "Piškorec, Matija",
        "Vidulin, Vedrana",
        "Kriško, Anita",
        "Šmuc, Tomislav",
        "Supek, Fran",
    ],
    2016,
    "The landscape of microbial phenotypic traits and associated genes",
    "Nucleic Acids Research",
)
AMINI = Citation(
    ["Amini, Massih-Reza", "Usunier, Nicolas", "Goutte, Cyril"],
    2009,
    "Learning from multiple partially observed views: "
    "an application to multilingual text categorization",
    "Advances in Neural Information Processing Systems",
    kind="inproceedings",
)
RASIWASIA = Citation(
    [
        "Rasiwasia, Nikhil",
        "Costa Pereira, Jose",
        "Coviello, Emanuele",
        "Doyle, Gabriel",
        "Lanckriet, Gert R. G.",
        "Levy, Roger",
        "Vasconcelos, Nuno",
    ],
    2010,
    "A new approach to cross-modal multimedia retrieval",
    "Proceedings of the 18th ACM International Conference on Multimedia",
    kind="inproceedings",
)
LAZEBNIK = Citation(
    ["Lazebnik, Svetlana", "Schmid, Cordelia", "Ponce, Jean"],
    2006,
    "Beyond bags of features: spatial pyramid matching for recognizing natural scene categories",
    "IEEE Conference on Computer Vision and Pattern Recognition",
    kind="inproceedings",
)
YANG_NEWSAM = Citation(
    ["Yang, Yi", "Newsam, Shawn"],
    2010,
    "Bag-of-visual-words and spatial extensions for land-use classification",
    "ACM SIGSPATIAL International Conference on Advances in Geographic Information Systems",
    kind="inproceedings",
)
GRIMAL = Citation(
    ["Grimal, C."],
    2010,
    "The multi-view movie data set",
    "https://lig-membres.imag.fr/grimal/data.html",
    kind="misc",
)
DING_DUBCHAK = Citation(
    ["Ding, C. H. Q.", "Dubchak, I."],
    2001,
    "Multi-class protein fold recognition using support vector machines and neural networks",
    "Bioinformatics",
)
WAH = Citation(
    ["Wah, Catherine", "Branson, Steve", "Welinder, Peter", "Perona, Pietro", "Belongie, Serge"],
    2011,
    "The Caltech-UCSD Birds-200-2011 dataset",
    "California Institute of Technology, CNS-TR-2011-001",
    kind="misc",
)
SIM = Citation(
    ["Sim, Terence", "Baker, Simon", "Bsat, Maan"],
    2003,
    "The CMU pose, illumination, and expression database",
    "IEEE Transactions on Pattern Analysis and Machine Intelligence",
)
JIANG = Citation(
    ["Jiang, Yu-Gang", "Ye, Guangnan", "Chang, Shih-Fu", "Ellis, Daniel", "Loui, Alexander C."],
    2011,
    "Consumer video understanding: "
    "a benchmark database and an evaluation of human and machine performance",
    "Proceedings of the 1st ACM International Conference on Multimedia Retrieval",
    kind="inproceedings",
)
WANG_2019 = Citation(
    ["Wang, Xiao", "Ji, Houye", "Shi, Chuan", "Wang, Bai", "others"],
    2019,
    "Heterogeneous graph attention network",
    "The World Wide Web Conference",
    kind="inproceedings",
)
SAMARIA_HARTER = Citation(
    ["Samaria, F. S.", "Harter, A. C."],
    1994,
    "Parameterisation of a stochastic model for human face identification",
    "Proceedings of the 2nd IEEE Workshop on Applications of Computer Vision",
    kind="inproceedings",
)

# Where a file's makers are not established, the collection that holds it is cited.
ZHANG_COLLECTION = "Multi-view datasets. https://github.com/ChuanbinZhang/Multi-view-datasets"
UEHARA_COLLECTION = "Multi-view datasets. https://github.com/UeharaSetsuYu/Multi-view-Datasets"
