import subprocess
import sys

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mvbench import InputError
from mvbench_datasets.user.arrays import annotated, child
from mvbench_datasets.user.loading import load_file

anndata, mudata = pytest.importorskip("anndata"), pytest.importorskip("mudata")
pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning")

N = 12
RNG = np.random.default_rng(0)
RNA, PROTEIN = RNG.poisson(1, (N, 5)).astype("f4"), RNG.normal(size=(N, 3))
CELLS, TYPES = [f"cell{n}" for n in range(N)], ["B", "T", "NK"] * 4
EVERY = np.arange(N)


@pytest.fixture(autouse=True)
def _no_child_process(monkeypatch):
    monkeypatch.setattr(annotated, "read_in_child", lambda _, __, path: annotated.contents(path))


def modality(X, prefix, rows=EVERY, **obs):
    var = pd.DataFrame(index=[f"{prefix}{n}" for n in range(X.shape[1])])
    return anndata.AnnData(X[rows], pd.DataFrame(obs, index=CELLS).iloc[rows], var)


@pytest.fixture
def h5ad(tmp_path):
    obs = {"cell.type": [*TYPES[:-1], None], "donor": EVERY // 2, "batch": EVERY % 2}
    data = modality(sparse.csr_matrix(RNA), "gene", **obs, depth=RNG.random(N))
    data.obsm["X_pca"], data.layers["doubled"] = PROTEIN, 2 * RNA
    data.write_h5ad(tmp_path / "cells.h5ad")
    return tmp_path / "cells.h5ad"


def test_anndata_gives_x_with_its_names_and_the_columns_of_obs(h5ad):
    data = load_file(path=h5ad, label="cell.type", groups="donor", folds="batch")
    assert data.views.is_sparse and np.array_equal(data.views.arrays[0].toarray(), RNA[:-1])
    assert data.views.columns == [("gene0", "gene1", "gene2", "gene3", "gene4")]
    assert (data.ids.tolist(), data.labels.tolist()) == (CELLS[:-1], TYPES[:-1])
    assert (data.groups == EVERY[:-1] // 2).all() and (data.folds == EVERY[:-1] % 2).all()
    assert len(data.unlabeled) == 1 and "X_pca" in " ".join(data.notes)
    assert repr(load_file(**data.reading)) == repr(data)


def test_views_may_be_layers_and_entries_of_obsm(h5ad):
    data = load_file(path=h5ad, label="batch", views={"pca": "X_pca", "twice": "doubled"})
    assert np.array_equal(data.views.concatenated(), np.hstack([PROTEIN, 2 * RNA]))
    assert data.views.columns[1][0] == "gene0"


def test_a_label_that_is_not_evident_is_asked_for(h5ad):
    listed = r"'label'\. Candidates: cell\.type \(3 classes\), donor \(6 .*batch \(2 classes\)\.$"
    with pytest.raises(InputError, match=listed):
        load_file(path=h5ad)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_modalities_are_aligned_and_absent_where_they_lack_an_observation(tmp_path, form):
    some = np.array([11, 3, 0, 7, 10, 5])
    parts = {
        "rna": modality(RNA, "gene", EVERY[:-1], label=TYPES),
        "adt": modality(form(PROTEIN), "cd", some, label=TYPES),
    }
    mudata.MuData(parts).write(path := tmp_path / "cells.h5mu")
    data = load_file(path=path)
    rows = [CELLS.index(name) for name in data.ids]
    has = np.column_stack([EVERY < 11, np.isin(EVERY, some)])[rows]
    assert data.views.names == ["rna", "adt"] and sorted(rows) == list(EVERY)
    assert np.array_equal(data.views.present, has)
    assert data.views.is_sparse == (form is not np.asarray)
    for read, written, kept in zip(
        data.views.densified().arrays, (RNA, PROTEIN), has.T, strict=True
    ):
        assert np.array_equal(read[kept], written[rows][kept])
    assert data.labels.tolist() == [TYPES[row] for row in rows]
    with pytest.raises(InputError, match="row 'cell11' has none of the views rna"):
        load_file(path=path, views=["rna"])


def test_a_test_cohort_has_its_genes_matched_by_name(tmp_path):
    modality(RNA, "gene", EVERY[:8], label=TYPES).write_h5ad(tmp_path / "a.h5ad")
    modality(RNA, "gene", EVERY[8:], label=TYPES)[:, ::-1].copy().write_h5ad(tmp_path / "b.h5ad")
    data = load_file(path=tmp_path / "a.h5ad", test=tmp_path / "b.h5ad")
    assert np.array_equal(data.views.arrays[0], RNA) and data.ids.tolist() == CELLS


def test_a_missing_library_is_named_with_its_extra(h5ad, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(InputError, match=r"needs anndata: pip install 'mvbench\[formats\]'"):
        load_file(path=h5ad)


def test_damage_and_a_wrong_suffix_are_refused(h5ad):
    other = h5ad.with_suffix(".h5mu")
    other.write_bytes(h5ad.read_bytes())
    with pytest.raises(InputError, match="does not fit its name"):
        load_file(path=other)
    with h5py.File(h5ad, "a") as file:
        file["X/indices"][0] = 99
    with pytest.raises(InputError, match=r"cells\.h5ad: the file is damaged"):
        load_file(path=h5ad, label="batch")


@pytest.mark.slow
def test_the_child_process_gives_data_or_its_refusal(h5ad, monkeypatch):
    monkeypatch.setattr(annotated, "read_in_child", child.read_in_child)
    assert load_file(path=h5ad, label="batch").ids.tolist() == CELLS
    with h5py.File(h5ad, "a") as file:
        file["obsm/far"] = h5py.ExternalLink("other.h5", "a")
    with pytest.raises(InputError, match=r"h5ad: 'obsm/far' links to data kept elsewhere"):
        load_file(path=h5ad, label="batch")


@pytest.mark.slow
def test_other_formats_import_neither_library(save):
    program = (
        "import sys; from mvbench_datasets.user.loading import load_file;"
        "load_file(path=sys.argv[1]); assert not {'anndata', 'mudata'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program, save("npz", X=PROTEIN, y=TYPES)], check=True)


def test_labels_that_are_stored_as_bytes_are_text(tmp_path):
    modality(RNA, "gene", label=pd.Categorical(TYPES)).write_h5ad(path := tmp_path / "t.h5ad")
    with h5py.File(path, "a") as file:
        del file["obs/label/categories"]
        stored = file.create_dataset(
            "obs/label/categories", data=np.array([b"B", b"NK", "Tδ".encode()])
        )
        stored.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
    assert load_file(path=path).labels[:3].tolist() == ["B", "Tδ", "NK"]


def test_a_table_in_obsm_is_a_variable(tmp_path):
    data = modality(RNA, "gene", label=TYPES)
    clinical = pd.DataFrame({"age": EVERY + 0.5, "smoker": EVERY % 2 == 1}, index=CELLS)
    data.obsm["clinical"], data.obsm["worded"] = clinical, clinical.assign(sex="f")
    data.write_h5ad(path := tmp_path / "t.h5ad")
    views = load_file(path=path, views=["clinical"]).views
    assert views.columns == [("age", "smoker")]
    assert np.array_equal(views.arrays[0], np.column_stack([EVERY + 0.5, EVERY % 2]))
    with pytest.raises(InputError, match="'worded' is a table whose column 'sex' is not numbers"):
        load_file(path=path, views=["worded"])


def test_for_clustering_obs_need_hold_no_labels(h5ad):
    data = load_file(path=h5ad, groups="donor", task="clustering")
    assert data.labels is None and data.ids.tolist() == CELLS
    assert repr(load_file(**data.reading, task="clustering")) == repr(data)
