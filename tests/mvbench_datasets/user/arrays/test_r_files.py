import gzip
import importlib.util
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mvbench import InputError, Unsuitable
from mvbench_datasets.user.arrays import r_data, read_variables
from mvbench_datasets.user.arrays.values import Unreadable
from mvbench_datasets.user.loading import load_file

rdata = pytest.importorskip("rdata")

IDS = [f"s{number}" for number in range(12)]
GENES = ["TP53", "EGFR", "MYC"]
RNA = np.random.default_rng(0).normal(size=(12, 3))
CLASSES = list("aababbbaabba")
PHENO = pd.DataFrame({"status": pd.Categorical(CLASSES), "cage": list("ppqqrrssttuu")}, index=IDS)


@dataclass
class WithAttributes:
    """An R object that rdata's writer has no Python type for."""

    value: object
    attributes: dict


def with_attributes(data, converter):
    from rdata.conversion.to_r import build_r_object

    attributes = converter.convert_to_r_attributes(data.attributes)
    node = converter.convert_to_r_object(data.value)
    return build_r_object(node.info.type, value=node.value, attributes=attributes)


def matrix(values, rows=None, columns=None):
    names = [None if each is None else np.array(each) for each in (rows, columns)]
    shape = np.array(values.shape, np.int32)
    return WithAttributes(values.ravel(order="F"), {"dim": shape, "dimnames": names})


def save_s4(save, name, kind, **slots):
    """rdata writes no S4 object. It is stored like an empty list, as type 25 with no length."""
    path = save(name, WithAttributes([], {**slots, "class": kind}))
    content = gzip.decompress(path.read_bytes())
    path.write_bytes(content.replace(b"\0\0\x02\x13\0\0\0\0", b"\0\0\x03\x19", 1))
    return path


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        from rdata.conversion.to_r import DEFAULT_CLASS_MAP

        write = rdata.write_rds if name.endswith(".rds") else rdata.write_rda
        constructors = {**DEFAULT_CLASS_MAP, WithAttributes: with_attributes}
        write(tmp_path / name, content, constructor_dict=constructors)
        return tmp_path / name

    return save


@pytest.fixture
def child():
    """Has files read in a child process, as they are in use."""


@pytest.fixture(autouse=True)
def in_this_process(request, monkeypatch):
    """Starting a child takes seconds, so only the tests that ask for `child` do it."""
    if "child" not in request.fixturenames:
        monkeypatch.setattr(r_data, "read_in_child", lambda _, __, path: r_data.contents(path))


@pytest.mark.usefixtures("child")
def test_a_workspace_gives_views_labels_groups_and_names(save):
    views = {
        "rna": matrix(RNA.T, GENES, IDS),
        "size": pd.DataFrame(RNA[:, :2] ** 2, IDS, ["w", "h"]),
    }
    path = save("study.RData", {"views": views, "pheno": PHENO})
    data = load_file(path=path, label="pheno.status", groups="pheno.cage")
    assert data.views.names == ["rna", "size"]
    assert np.array_equal(data.views.arrays[0], RNA)
    assert list(map(list, data.views.columns)) == [GENES, ["w", "h"]]
    assert (data.labels.tolist(), data.ids.tolist()) == (CLASSES, IDS)
    assert data.groups.tolist() == PHENO["cage"].tolist()


def test_na_of_every_type_is_missing(save):
    table = pd.DataFrame(
        {
            "integer": pd.array([1, None, 3], "Int32"),
            "logical": pd.array([True, None, False], "boolean"),
            "text": pd.array(["NA", None, "c"], "string"),
            "factor": pd.Categorical(["u", None, "v"]),
        }
    )
    counts = np.ma.masked_equal(np.array([[1, 2], [9, 4]], np.int32), 9)
    leaves = read_variables(save("na.rda", {"t": table, "counts": matrix(counts)})).leaves
    np.testing.assert_array_equal(leaves["t.integer"], [1, np.nan, 3])
    np.testing.assert_array_equal(leaves["t.logical"], [1, np.nan, 0])
    np.testing.assert_array_equal(leaves["counts"], [[1, 2], [np.nan, 4]])
    assert leaves["t.text"].tolist() == ["NA", "", "c"]
    assert leaves["t.factor"].tolist() == ["u", "", "v"]


@pytest.mark.parametrize("kind", ["dgCMatrix", "dgRMatrix", "dgTMatrix"])
def test_sparse_matrices_stay_sparse_and_are_joined_by_name(save, kind):
    counts = np.where(RNA > 0, RNA, 0)
    csc, csr, coo = (
        form(counts.T) for form in (sparse.csc_array, sparse.csr_array, sparse.coo_array)
    )
    slots = {
        "dgCMatrix": {"i": csc.indices, "p": csc.indptr, "x": csc.data},
        "dgRMatrix": {"j": csr.indices, "p": csr.indptr, "x": csr.data},
        "dgTMatrix": {"i": coo.row, "j": coo.col, "x": coo.data},
    }[kind]
    names = [np.array(GENES), np.array(IDS)]
    path = save_s4(save, "rna.rds", kind, **slots, Dim=np.array([3, 12], np.int32), Dimnames=names)
    data = load_file(
        views={"rna": {"path": path, "orientation": "columns"}},
        labels=save("pheno.rds", PHENO[::-1]),
        label="status",
        id="sample",
    )
    assert np.array_equal(data.views.arrays[0].toarray(), counts)
    assert (data.labels.tolist(), list(data.views.columns[0])) == (CLASSES, GENES)


def test_other_orders_are_refused_by_name_and_the_remedy_matches_them(save):
    path = save("study.rda", {"rna": matrix(RNA, IDS, GENES), "pheno": PHENO[::-1]})
    with pytest.raises(
        InputError, match=r"example 1 is 's0' in 'rna', but 's11' in 'pheno\.status'"
    ):
        load_file(path=path, label="pheno.status")
    apart = {
        "views": {"rna": {"path": path, "variable": "rna"}},
        "labels": {"path": path, "variable": "pheno.status"},
    }
    with pytest.raises(InputError, match="identifiers disagree"):
        load_file(**apart)
    data = load_file(**apart, id="sample")
    assert np.array_equal(data.views.arrays[0], RNA)
    assert data.labels.tolist() == CLASSES


def test_names_in_a_column_are_compared_too(save):
    pheno = PHENO[::-1].reset_index(names="sample").set_axis(pd.RangeIndex(1, 13))
    path = save("study.rda", {"rna": matrix(RNA, IDS), "pheno": pheno})
    with pytest.raises(InputError, match=r"'s11' in 'pheno\.sample'"):
        load_file(path=path, label="pheno.status")


def test_labels_without_names_are_said_to_be_matched_by_position(save):
    data = load_file(path=save("study.rds", {"X": matrix(RNA, IDS), "y": np.array(CLASSES)}))
    assert any(note.endswith("having other names or none: y.") for note in data.notes)


def test_a_named_vector_of_labels_is_joined_by_its_names(save):
    labels = WithAttributes(np.array(CLASSES[::-1]), {"names": np.array(IDS[::-1])})
    rna = {"path": save("rna.rds", pd.DataFrame(RNA.T, GENES, IDS)), "orientation": "columns"}
    data = load_file(views={"rna": rna}, labels=save("y.rds", labels), id="sample")
    assert np.array_equal(data.views.arrays[0], RNA)
    assert (data.labels.tolist(), list(data.views.columns[0])) == (CLASSES, GENES)


def test_a_target_among_a_frames_numbers_is_no_feature(save):
    path = save("study.rda", {"d": pd.DataFrame(RNA, IDS, GENES), "other": RNA**2})
    data = load_file(path=path, views=["d", "other"], label="d.EGFR", task="regression")
    assert np.array_equal(data.labels, RNA[:, 1])
    assert np.array_equal(data.views.arrays[0], RNA[:, [0, 2]])
    assert list(data.views.columns[0]) == ["TP53", "MYC"]


def test_one_data_frame_is_read_as_its_csv(save, tmp_path):
    table = pd.DataFrame(RNA, IDS, GENES).join(PHENO)
    table.to_csv(tmp_path / "table.csv")
    keys = {"label": "status", "groups": "cage", "id": "sample", "views": {"a": "1-2", "b": "MYC"}}
    ours, csv = (
        load_file(path=each, **keys) for each in (save("t.rds", table), tmp_path / "table.csv")
    )
    assert np.array_equal(ours.views.concatenated(), RNA)
    assert ours.views.columns == csv.views.columns
    for part in ("labels", "groups", "ids"):
        assert np.array_equal(getattr(ours, part), getattr(csv, part))


def test_what_is_no_data_is_unreadable_and_spoils_nothing(save):
    formula = rdata.conversion.RLanguage(["~", "y", "x"], {})
    path = save("study.rda", {"X": RNA, "y": np.array(CLASSES), "model": formula})
    assert isinstance(read_variables(path).leaves["model"], Unreadable)
    assert np.array_equal(load_file(path=path).views.arrays[0], RNA)


def test_without_rdata_the_message_names_the_extra(save, monkeypatch):
    path = save("t.rds", PHENO)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(Unsuitable, match=r"t\.rds: reading it needs rdata.*formats"):
        load_file(path=path)


@pytest.mark.usefixtures("child")
def test_a_cut_file_is_refused_by_name(save):
    path = save("cut.rds", RNA)
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(InputError, match=r"cut\.rds: the file is damaged"):
        load_file(path=path)


def test_an_expression_set_has_its_slots_as_fields(real_data):
    keys = {"views": {"all": "lpdAll.assayData.exprs"}, "label": "lpdAll.phenoData.data.Diagnosis"}
    data = load_file(path=real_data / "cll_lpdAll.RData", **keys)
    assert (len(data), data.views.widths, np.sum(data.labels == "CLL")) == (249, [539], 184)
    assert (data.ids[0], data.views.columns[0][0]) == ("H005", "D_001_1")


def test_a_model_reads_new_rows_from_an_r_file(save):
    path = save("old.rda", {"X": matrix(RNA, IDS, GENES), "y": np.array(CLASSES)})
    new = save("new.rda", {"X": matrix(RNA[:4, ::-1], IDS[:4], GENES[::-1])})
    views, _, _ = load_file(path=path).reader(new)
    assert np.array_equal(views.arrays[0], RNA[:4])


def test_for_clustering_frames_need_no_labels_and_keep_none_as_a_feature(save):
    rna, size = pd.DataFrame(RNA, IDS, GENES), pd.DataFrame(RNA[:, :2] ** 2, IDS, ["x", "y"])
    data = load_file(path=save("a.RData", {"rna": rna, "size": size}), task="clustering")
    assert data.labels is None and data.ids.tolist() == IDS and list(data.views.widths) == [3, 2]
    path = save("b.RData", {"rna": rna, "size": size.assign(label=[1.0, 2.0] * 6)})
    for label, labels in ((None, [1, 2] * 6), (False, None)):
        data = load_file(path=path, label=label, task="clustering")
        assert np.array_equal(data.labels, labels) and list(data.views.widths) == [3, 2]
