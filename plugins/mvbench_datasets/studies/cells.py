"""Studies of single cells and of cell lines."""

import numpy as np
from scipy import sparse

from mvbench import Citation
from mvbench_datasets.github import Repository
from mvbench_datasets.studies.readers import frame, read_csv, read_r
from mvbench_datasets.studies.study import Paths, Study, Tables
from mvbench_datasets.user.arrays.values import Named


def _gdsc(paths: Paths) -> Tables:
    table = frame(read_r(paths["exampleGDSC"])["exampleGDSC"]["data"])
    views = {
        "expression": table.iloc[:, 20:363],
        "copy-number": table.iloc[:, 363:789],
        "mutations": table.iloc[:, 789:],
        "tissue": table.iloc[:, 7:20],
    }
    return Tables(views, table.iloc[:, 2])


GDSC = Study(
    name="gdsc",
    summary="a drug's effect on 499 cancer cell lines; three kinds of omics, and the tissue.",
    citation="Garnett & others (2012). Genomics of Drug Sensitivity in Cancer, as prepared for the "
    "R package BayesSUR. https://github.com/mbant/BayesSUR",
    files=Repository("mbant/BayesSUR", "4da5262d01658c4511b78c5dc18fa1630e86098f").files(
        "BayesSUR/data/{}.rda",
        "gdsc_{}.rda",
        {"exampleGDSC": "917e1ba5728798e11968cf4fd213a7a9f0d2bcc4b471d113176dc5187cc288d1"},
    ),
    read=_gdsc,
    continuous=True,
    notes=(
        "The target is the response to PD-0325901. The responses to six other drugs are left out. "
        "Expression was cut to the genes with copy-number or mutation data, and not by response.",
    ),
)


def _patch_seq(paths: Paths) -> Tables:
    cells = read_csv(paths["meta_data"], "Cell", sep="\t")
    cells = cells[~cells["RNA family"].isin(["low quality", "NP"])].dropna(subset="RNA family")
    shapes = read_csv(paths["morph_features"]).drop(columns="normalized layer")
    is_shared = shapes.groupby(shapes.pop("cell class")).count().all()
    counts = read_csv(paths["gene_counts"]).T
    views = {
        "electrophysiology": read_csv(paths["ephys_features"]),
        "morphology": shapes.loc[:, is_shared],
        "morphology-by-class": shapes.loc[:, ~is_shared],
        "depth": read_csv(paths["morph_zprofiles"]),
        "rna": np.log1p(counts.reindex(cells.index.str.replace("_", "")).set_axis(cells.index)),
    }
    return Tables(views, cells["RNA family"], groups=cells["Mouse"])


PATCH_SEQ = Study(
    name="patch-seq",
    summary="1,227 mouse neurons in 8 families; electrophysiology, shape, depth, RNA on request.",
    citation=Citation(
        ["Scala, F.", "Kobak, D.", "Bernabucci, M.", "others"],
        2021,
        "Phenotypic variation of transcriptomic cell types in mouse motor cortex",
        "Nature",
        volume="598",
        pages="144-150",
        doi="10.1038/s41586-020-2907-3",
    ),
    files=Repository("berenslab/mini-atlas", "3bf98a524b8e48aa8647e1b9ae8f2351d9c712c9").files(
        "data/m1_patchseq_{}.csv",
        "patchseq_{}.csv",
        {
            "meta_data": "5c47ec8c5437bba95d4b75dd66896e33aa67dce294621982a466ad23abcf63d4",
            "ephys_features": "32825f3837d7ce1144aa1521b23122a5df0da961a92021e12766e9cbec4998e6",
            "morph_features": "9dfe875dd486428991005e956cfb7e4dc2b0b524af9cd5f61a79ec3af4f26686",
            "morph_zprofiles": "1a2cff9ec6c105a26c74298393c2dfd179af60707ac0fdd52df73bf29b50ffec",
        },
    )
    | Repository("berenslab/sparseBottleneck", "0cef3bf0a5d2a644312b807b08bd4fccdbb04f9a").files(
        "data/scala_2020/{}.csv",
        "patchseq_{}.csv",
        {"gene_counts": "1cbaac7273f868c13e3ab15a12b32c5fd2ad23e88e11e6776d2bc18ce3d65eaa"},
    ),
    read=_patch_seq,
    leaking={
        "rna": "the families are derived from RNA",
        "morphology-by-class": "which of the class-specific shape columns are missing tells "
        "excitatory from inhibitory cells",
    },
    notes=(
        "A mouse's cells are one group. Cells of low quality (97) and of the family NP (5) are "
        "left out. RNA is log(1 + count) of 1,000 variable genes.",
        "The share of cells whose shape was traced varies by family, from 40 to 74%, so the "
        "absence of morphology and depth says a little about the label.",
    ),
)


def _cite_seq(paths: Paths) -> Tables:
    rna, proteins = (read_r(paths[name])["data"] for name in ("RNA", "Protein"))
    views = {
        "rna": Named(rna.values.T, rna.names[::-1]),
        "proteins": np.log1p(frame(proteins.values.T.toarray(), *proteins.names[::-1])),
    }
    types = read_csv(paths["truth_InHouse"])["trueType"]
    return Tables(views, types[~types.isin(["unknown", "CD16+ monocytes"])])


_BREMSC = Repository("tarot0410/BREMSC", "d5b89c26c9b25f3df3ebdcec2372ba108a100638")
CITE_SEQ = Study(
    name="cite-seq",
    summary="1,175 blood cells of five types; sparse RNA and surface proteins. For clustering.",
    citation="Wang & others (2020). BREM-SC. doi:10.1093/nar/gkaa314",
    files=_BREMSC.files(
        "data/RealData/InHouse/{}.rds",
        "citeseq_{}.rds",
        {
            "RNA": "a6ce2f19771369652059352dd114a14964fc43841497b908fd13b083a9ad11a6",
            "Protein": "ac3bb77a71a172dc79361fc2f154c223f13e009544c6bedf2fe2635773606757",
        },
    )
    | _BREMSC.files(
        "data/RealData/InHouse/{}.csv",
        "citeseq_{}.csv",
        {"truth_InHouse": "a12825dc73ba9dbd11bc5a347feb97ebf9ad0179c0299de3c3ca4f90acbd3616"},
    ),
    read=_cite_seq,
    unranked="the proteins predict its labels perfectly, which were likely gated on them",
    notes=(
        "RNA is raw counts of all genes, half of which are 0 in every cell. Proteins are "
        "log(1 + count). 190 cells of unknown type and 7 CD16 monocytes are left out.",
    ),
)


def _snare_seq(paths: Paths) -> Tables:
    cells = read_csv(paths["meta_c1"])
    views = {
        view: Named(sparse.load_npz(paths[name]).T, (cells.index.to_numpy(str), None))
        for view, name in (("rna", "GxC1"), ("chromatin", "RxC1"))
    }
    return Tables(views, cells["cluster (remapped)"], groups=cells["Batch"])


_SCMOMAT = Repository("PeterZZQ/scMoMaT", "dbd954de4b1be415cdea543baf2856df0fda6992")
SNARE_SEQ = Study(
    name="snare-seq",
    summary="10,309 cells of mouse cortex in 15 types; sparse RNA and chromatin. For clustering.",
    citation=Citation(
        ["Chen, S.", "Lake, B. B.", "Zhang, K."],
        2019,
        "High-throughput sequencing of the transcriptome and chromatin accessibility in the same "
        "cell",
        "Nature Biotechnology",
        volume="37",
        pages="1452-1457",
        doi="10.1038/s41587-019-0290-0",
    ),
    files=_SCMOMAT.files(
        "data/real/MOp_5batches/{}.npz",
        "snare_{}.npz",
        {
            "GxC1": "44e48e6243954feafe0541f33b6b116093ca1ed4a25fc2f3ca146d89d1ab1bab",
            "RxC1": "59d6f46dc4e908194bfc859b7773bc666d96ab74d9386b0a8f92d6b29dfcacf7",
        },
    )
    | _SCMOMAT.files(
        "data/real/MOp_5batches/{}.csv",
        "snare_{}.csv",
        {"meta_c1": "05ea13be8042f66ee51516ccf9fd28ca43972498a69748a9e89b5b1ca280b037"},
    ),
    read=_snare_seq,
    unranked="its labels are clusters, likely of the RNA view",
    notes=(
        "The data is as prepared for scMoMaT (Zhang & others, 2022). How its genes and regions "
        "were chosen is not known. Each of the 12 batches is a group.",
    ),
)

STUDIES = (GDSC, PATCH_SEQ, CITE_SEQ, SNARE_SEQ)
