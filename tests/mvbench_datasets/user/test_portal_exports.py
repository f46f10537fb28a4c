"""Tables as cBioPortal, Xena and featureCounts export them."""

import numpy as np
import pandas as pd
import pytest

from mvbench import InputError
from mvbench_datasets.user.loading import load_file

IDS = [f"ID_{n:02}" for n in range(12)]
X = np.random.default_rng(0).normal(size=(12, 3)).round(3)
STATUS = ["case", "control"] * 6
COMMENTS = (
    "#Sample Identifier\tStatus\n#Identifier of a sample\tIts status\n#STRING\tSTRING\n#1\t1\n"
)


@pytest.fixture
def read(tmp_path):
    def read(annotations=None, comments="", ids=IDS, status=STATUS, symbols=True, **keys):
        columns = {"Hugo_Symbol": ["GA", "GB", "GC"], **(annotations or {})}
        genes = pd.DataFrame(columns | dict(zip(IDS, X, strict=True)))
        genes = genes if symbols else genes.drop(columns="Hugo_Symbol")
        (tmp_path / "rna.txt").write_text(comments + genes.to_csv(sep="\t", index=False))
        clinical = pd.DataFrame({"SAMPLE_ID": ids, "STATUS": status})[::-1]
        (tmp_path / "clinical.txt").write_text(comments + clinical.to_csv(sep="\t", index=False))
        views = {"rna": {"path": tmp_path / "rna.txt", "orientation": "columns"}}
        return load_file(views=views, labels=tmp_path / "clinical.txt", id="SAMPLE_ID", **keys)

    return read


def test_comments_above_the_header_are_left_out_of_every_file(read):
    data = read(comments=COMMENTS)
    assert (data.ids.tolist(), data.labels.tolist()) == (IDS, STATUS)
    assert np.array_equal(data.views.arrays[0], X)


@pytest.mark.parametrize("gap", ["[Not Available]", "[Not Applicable]", "[Unknown]"])
def test_a_bracketed_gap_is_no_class_and_no_text(read, tmp_path, gap):
    data = read(status=[gap, gap, *STATUS[2:]])
    assert (data.labels.tolist(), len(data.unlabeled)) == (STATUS[2:], 2)
    pd.DataFrame({"age": [gap, *X[1:, 0]], "label": STATUS}).to_csv(tmp_path / "t.csv")
    ages = load_file(path=tmp_path / "t.csv").views.arrays[0][:, 0]
    np.testing.assert_equal(ages, [np.nan, *X[1:, 0]])


@pytest.mark.parametrize(
    "annotations",
    [
        {"Entrez_Gene_Id": [5101, 77, 90210]},
        {"Description": ["a kinase", "a channel", "unknown"]},
        {"Chr": ["chr1", "chr1", "chrX"], "Start": [5, 90, 7], "End": [80, 95, 70]},
    ],
    ids=lambda each: next(iter(each)),
)
def test_columns_that_describe_the_genes_are_no_samples(read, annotations):
    data = read(annotations)
    assert np.array_equal(data.views.arrays[0], X) and data.unlabeled is None
    assert data.views.columns == [("GA", "GB", "GC")]
    assert f"'{next(iter(annotations))}'" in " ".join(data.notes)
    assert np.array_equal(read(annotations, ignore=list(annotations)).views.arrays[0], X)


def test_genes_may_be_named_by_numbers_alone(read):
    data = read({"Entrez_Gene_Id": [5101, 77, 90210]}, symbols=False)
    assert np.array_equal(data.views.arrays[0], X) and data.unlabeled is None
    assert data.views.columns == [("5101", "77", "90210")]


def test_views_and_labels_may_each_have_ids_that_the_other_lacks(read):
    data = read(ids=[*IDS[:-1], "ID_77"])
    assert (data.ids.tolist(), data.labels.tolist()) == (IDS[:-1], STATUS[:-1])
    assert np.array_equal(data.unlabeled.arrays[0], X[-1:])
    assert "'ID_77'" in " ".join(data.notes)
    with pytest.raises(InputError, match=r"none of the ids in clinical\.txt"):
        read(ids=[f"other{n}" for n in range(12)])
