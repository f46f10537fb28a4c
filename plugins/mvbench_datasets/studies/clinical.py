"""Studies of patients and animals: omics, scans and tissue."""

from typing import Any

import numpy as np

from mvbench import Citation
from mvbench_datasets.github import Repository
from mvbench_datasets.studies.readers import frame, read_csv, read_r, stack
from mvbench_datasets.studies.study import Paths, Study, Tables


def _labor(paths: Paths) -> Tables:
    views = {"cytometry": read_csv(paths["CyTOF"]), "proteins": read_csv(paths["Proteomics"])}
    return Tables(views, read_csv(paths["DOS"])["DOS"], groups=read_csv(paths["ID"])["Id"])


LABOR = Study(
    name="labor",
    summary="days to labour for 150 blood samples of 53 women; mass cytometry and proteins.",
    citation="The onset-of-labor data, as released with Stabl (Hedou, Maric, Bellan & "
    "others, 2023). doi:10.21203/rs.3.rs-2609859/v1",
    files=Repository("gregbellan/Stabl", "8362feba6c0b66c7bf6827204e5295a5652841fa").files(
        "Sample Data/Onset of Labor/Training/{}.csv",
        "labor_{}.csv",
        {
            "CyTOF": "c17d4d2ad44a2a8b1da887a58b0cf190c1f74c23755f0f80c6231945f97f47f6",
            "DOS": "11889faf2d1c3846025f57fa89e3a92f036aeff7162596a4d69f7eccf72695ec",
            "ID": "7f8bd968a8d85f93d7f2cd9e9401face2190e3bbb0ed2fb7c76d2a7502b76ae8",
            "Proteomics": "5037b8e2ff3c28c4d562bb32e6d04977c1532f73d659bdccaefa18271785dfba",
        },
    ),
    read=_labor,
    continuous=True,
    notes=(
        "A woman gave up to three samples, which are one group. 17 cytometry columns are constant. "
        "The study's third view, of metabolites, is not here.",
    ),
)


def _infant_age(paths: Paths) -> Tables:
    samples = read_csv(paths["metadata"], "Sample")
    views = {
        "genera": np.log(read_csv(paths["genera"]) + 1e-5),
        "metabolites": np.log1p(read_csv(paths["mtb"])),
    }
    return Tables(views, samples["Age"].astype(float), groups=samples["Subject"])


INFANT_AGE = Study(
    name="infant-age",
    summary="age in months for 277 stool samples of 80 infants; genera and metabolites.",
    citation=Citation(
        ["He", "others"],
        2019,
        "Fecal microbiome and metabolome of infants fed bovine MFGM supplemented formula or "
        "standard formula with breast-fed infants as reference: a randomized controlled trial",
        doi="10.1038/s41598-019-47953-4",
    ),
    files=Repository(
        "borenstein-lab/microbiome-metabolome-curated-data",
        "89a519d8c832008fbc6e650453e83e2f04858d02",
    ).files(
        "data/processed_data/HE_INFANTS_MFGM_2019/{}.tsv",
        "infants_{}.tsv",
        {
            "genera": "64bc3218bd7ede95e7c31dcc3ce7550d3d623cd8c05cb86fdf930b6badf2e690",
            "metadata": "099f4fa62a80aa0722cffa6b3829e79ae0dae91ab1be3c40c93d50aac471877a",
            "mtb": "14e143dfe0abc80db2e691223f6dbd814ef2643fbc61ff8b4fb312fb5ff46935",
        },
    ),
    read=_infant_age,
    continuous=True,
    notes=(
        "There are only four ages: 2, 4, 6 and 12 months. An infant's samples are one group. The "
        "samples' names give the age away, and are no feature.",
        "Genera are log(share + 0.00001), and metabolites log(1 + x). One metabolite is constant.",
    ),
)


def _brain_age(paths: Paths) -> Tables:
    scans, people = read_csv(paths["anatomy"]), read_csv(paths["participants"])
    views = {
        "area": scans.iloc[:, :70],
        "thickness": scans.iloc[:, 70:140],
        "volumes": scans.iloc[:, 140:],
    }
    return Tables(views, people["age"], groups=people["site"])


BRAIN_AGE = Study(
    name="brain-age",
    summary="age of 1,150 people at 34 sites; cortical area, thickness and brain volumes.",
    citation=Citation(
        ["Traut, N.", "Heuer, K.", "Lemaître, G.", "others"],
        2022,
        "Insights from an autism imaging biomarker challenge: promises and threats to biomarker "
        "discovery",
        "NeuroImage",
        volume="255",
        pages="119171",
    ),
    files=Repository("ramp-kits/autism", "e85f1f97106127efd528aafdb781a4c0e880edcd").files(
        "data/{}.csv",
        "impac_{}.csv",
        {
            "anatomy": "2c68c0268f2ef639189646174f11a7809cf961086d05574f7cde36f9214224d2",
            "participants": "4dcc2f94aa3179bd80ee8aa713d59fafcceab72ffbf2faf1d59ee9200aa6111a",
        },
    ),
    read=_brain_age,
    continuous=True,
    notes=(
        "The site alone explains 62% of the variance of age, so each site is a group. All three "
        "views come from one scan. The 119 scans that fail the makers' quality check are kept, and "
        "four volumes are constant.",
    ),
)


def _mice(paths: Paths) -> Tables:
    objects = read_r(paths["mice"])
    mice = objects["mice.pheno"].set_index("SUBJECT.NAME")
    views = {
        "snps": frame(objects["mice.X"]),
        "blood": mice.loc[:, "Biochem.Albumin":"Biochem.Urea"].drop(columns="Biochem.Potassium"),
        "sex-and-housing": mice[["CageDensity", "Litter"]].assign(male=mice["GENDER"] == "M"),
    }
    return Tables(views, mice["Obesity.EndNormalBW"], groups=mice["cage"])


MICE = Study(
    name="mice",
    summary="body weight of 1,814 mice in 523 cages; SNPs, blood chemistry, sex and housing.",
    citation="Valdar & others (2006), as shipped in the R package BGLR. https://github.com/gdlc/BGLR-R",
    files=Repository("gdlc/BGLR-R", "f66f9bc07a735803ddfb9625f6eea0fe46c3df57").files(
        "data/{}.RData",
        "{}_BGLR.RData",
        {"mice": "5aec95f7736460cbc98f90fbf02dc12693786d24353bea054768c0da8ae9e3a5"},
    ),
    read=_mice,
    continuous=True,
    notes=(
        "A cage is a group, but relatives may sit in different cages. Left out are a copy of the "
        "weight, body length and BMI, and potassium, which 1,661 mice lack.",
    ),
)


def _tcga_breast(paths: Paths) -> Tables:
    matrices = read_r(paths["BRCA_data"])["Data"]
    # The first 15 characters of a barcode name the sample, and the rest the assay.
    views = {
        view: frame(matrices[name]).T.rename(index=lambda code: code[:15].replace(".", "-"))
        for view, name in (
            ("mrna", "Expression"),
            ("methylation", "Methylation"),
            ("mirna", "miRNA"),
        )
    }
    subtypes = read_csv(paths["sample_freeze"], "SAMPLE_BARCODE")["SUBTYPE"].reindex(
        views["mrna"].index
    )
    return Tables(views, subtypes[subtypes.isin(["LumA", "LumB", "Basal", "Her2"])])


TCGA_BREAST = Study(
    name="tcga-breast",
    summary="327 breast tumours of four subtypes; methylation and miRNA, and mRNA on request.",
    citation="The Cancer Genome Atlas Network (2012), as prepared by Lock & Dunson (2013) and "
    "shipped in the R package r.jive. Subtypes: https://github.com/greenelab/pancancer",
    files=Repository("cran/r.jive", "4cdcef90c7064fbbd087adc345c5090be2efbbd5").files(
        "data/{}.rda",
        "jive_{}.rda",
        {"BRCA_data": "c4b6896dc776f57df5349737133c304eb1f81b81bf995efe87709d64f3e6f79e"},
    )
    | Repository("greenelab/pancancer", "d1b3de7fa387d0a44d0a4468b0ac30918ed66886").files(
        "data/{}.tsv",
        "tcga_{}.tsv",
        {"sample_freeze": "0feb23089de8523dc50d4253492d692d2998d2c1d542e85836677f47b10576d2"},
    ),
    read=_tcga_breast,
    leaking={"mrna": "the PAM50 subtypes are computed from mRNA"},
    notes=(
        "The subtypes come from the Pan-Cancer Atlas's list of samples, joined by barcode. Of 348 "
        "tumours, 13 without a subtype and 8 normal-like ones are left out.",
    ),
)


def _cll(paths: Paths) -> Tables:
    study = read_r(paths["lpdAll"])["lpdAll"]
    features, patients = study["featureData"]["data"], study["phenoData"]["data"]
    values = frame(study["assayData"]["exprs"]).T.loc[patients["Diagnosis"] == "CLL"]
    is_dose = (features["type"] == "viab") & features["subtype"].isin(list("12345"))
    views = {"drugs": values.loc[:, is_dose], "genetics": values.loc[:, features["type"] == "gen"]}
    return Tables(views, values["IGHV Uppsala U/M"].dropna().map({0: "unmutated", 1: "mutated"}))


CLL = Study(
    name="cll",
    summary="172 people with leukaemia, IGHV mutated or not; drug responses and genetic changes.",
    citation=Citation(
        ["Dietrich, Sascha", "Oleś, Małgorzata", "Lu, Junyan", "others"],
        2018,
        "Drug-perturbation-based stratification of blood cancer",
        "Journal of Clinical Investigation",
        volume="128",
        pages="427-445",
        doi="10.1172/JCI93801",
    ),
    files=Repository(
        "MalgorzataOles/BloodCancerMultiOmics2017", "4ccc18e8f80b6f1c3e158e141b96cd9db944e592"
    ).files(
        "data/{}.RData",
        "cll_{}.RData",
        {"lpdAll": "c4d3d869f9757b46269321405f073d1a462040c8d56a97cf11b625096a8b8a7f"},
    ),
    read=_cll,
    notes=(
        "The responses are to 64 drugs at five doses. 39% of the genetic values are missing, in "
        "blocks. The methylation cluster, which nearly gives the label, is left out. The study's "
        "RNA and methylation views are not here.",
    ),
)


def _ibd(paths: Paths) -> Tables:
    def both_cohorts(part: str) -> Any:
        cohorts = [read_r(paths[f"{prefix}Curated{part}"]) for prefix in ("", "Validation_")]
        return [table.set_index("X") for objects in cohorts for table in objects.values()]

    first, second = both_cohorts("Metadata")
    people = stack([first.assign(fold="train"), second.assign(fold="test")])
    views = {
        # A species that a cohort's table does not list was found in none of its samples.
        "species": np.log(stack(both_cohorts("SpeciesProfile")).fillna(0) + 0.001),
        "metabolites": np.log1p(stack(both_cohorts("Metabolome"))),
    }
    return Tables(views, people["diseaseCat"], folds=people["fold"])


IBD = Study(
    name="ibd",
    summary="220 people with Crohn's disease, colitis or neither; stool species and metabolites.",
    citation="Franzosa & others (2019), as prepared for IntegratedLearner. "
    "https://github.com/himelmallick/IntegratedLearner",
    files=Repository(
        "himelmallick/IntegratedLearner", "980079ff19864d7ddc606be4f5a024dc16d4728f"
    ).files(
        "data/FranzosaE_2019_{}.RData",
        "franzosa_{}.RData",
        {
            "CuratedMetabolome": "ef3459c656c84978f94951ca26d0bc236cb3ceb5e0f2e58cc8255e9bf7babadd",
            "CuratedMetadata": "f7d42a4ba4485479c13af02aa7f5455307fde4bdb0ea6279728d9c8ac20c38d9",
            "CuratedSpeciesProfile": (
                "0f8e7c2c9380582c85f5c2e480b9a967d9690e8e21ca245631f61d4a46144356"
            ),
            "Validation_CuratedMetabolome": (
                "7a12613fcecbb18ee42334b57aae358f59c6ab6e088c3340f96450a9b16d389f"
            ),
            "Validation_CuratedMetadata": (
                "e31b9369e58ce330eb1fe43c904a9ed2586f468a4638c9246a9734e0ec5b733a"
            ),
            "Validation_CuratedSpeciesProfile": (
                "57b1d045f67c061d0ba430cec957040a046d2c9c5500c6670bb65a38d1e7dc0d"
            ),
        },
    ),
    read=_ibd,
    notes=(
        "The fold train is the US cohort (155), and test the Dutch one (65). The 201 species that "
        "only the first lists are 0 in the second, and so mark the cohort.",
        "Species are log(percent + 0.001), and metabolites log(1 + x). How the 346 metabolites "
        "were chosen is not stated.",
    ),
)


def _hancock(paths: Paths) -> Tables:
    views = {}
    for stain in ("HE", "CD3", "CD8", "PDL1"):
        with np.load(paths[stain]) as vectors:
            views[stain.lower()] = frame([each.ravel() for each in vectors.values()], list(vectors))
    sites = read_csv(paths["pathological"])["primary_tumor_site"]
    return Tables(views, sites[sites > 0])


_HANCOCK = Repository(
    "ankilab/HANCOCK_MultimodalDataset", "521b99b03a94008b28df5c3df4aa5f82aa14b25a"
)
HANCOCK = Study(
    name="hancock",
    summary="758 head and neck tumours at four sites; deep texture features of four tissue stains.",
    citation="Dörrich & others (2024). HANCOCK. https://github.com/ankilab/HANCOCK_MultimodalDataset",
    files=_HANCOCK.files(
        "features/{}.csv",
        "hancock_{}.csv",
        {"pathological": "543c1630feccdbf4bf98a6d9fba43c54dc94023ef58bbaedc2cbc95b59bc9137"},
    )
    | _HANCOCK.files(
        "features/tma_tile_dtr_256_{}.npz",
        "hancock_tma_{}.npz",
        {
            "HE": "eb618943c06bff997eafa099b7c231ec52abffee7795adbd25cad244a43a4253",
            "CD3": "5bce7f344f33709f176b1ebac5f26d11659df33dd5b083670e7fcee8024b44c2",
            "CD8": "e5dfe66485da34ad4f0b5d93afbc38583a34167ba0d5d8bd4f0b1f29292976aa",
            "PDL1": "2cd8f09c71e12372f0456d5bb75d74914ccfd10996aaa9195a5e057ecd6588be",
        },
    ),
    read=_hancock,
    notes=(
        "The classes are the makers' codes 1 to 4 for the tumour's site, and the two patients with "
        "code 0 are left out. Up to three rows of a stain repeat another.",
    ),
)

STUDIES = (LABOR, INFANT_AGE, BRAIN_AGE, MICE, TCGA_BREAST, CLL, IBD, HANCOCK)
