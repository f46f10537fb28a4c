import bz2
import lzma
import sys

import numpy as np
import pandas as pd
import pytest

from mvbench import InputError
from mvbench_datasets.user.formats import wide
from mvbench_datasets.user.formats.opening import Files, open_source
from mvbench_datasets.user.loading import load_file
from mvbench_datasets.user.tables.joining import Join

X = np.random.default_rng(0).normal(size=(12, 3)).round(3)
Y = [0, 1, 1] * 4
IDS = [f"s{n}" for n in range(12)]
TABLE = pd.DataFrame(X, columns=["a", "b", "c"]).assign(label=Y)
ARFF = "@relation t\n@attribute a real\n@attribute b {0}\n@attribute class {0}\n@data\n"


@pytest.fixture
def file(tmp_path):
    def file(name, content):
        (path := tmp_path / name).write_bytes(getattr(content, "encode", lambda: content)())
        return path

    return file


def assert_is_the_table(data):
    assert np.array_equal(data.views.densified().concatenated(), X)
    assert data.labels.tolist() == Y


def test_the_numbered_header_of_joined_frames_is_no_row(file):
    text = pd.concat([pd.DataFrame(X), pd.Series(Y)], axis=1).to_csv(index=False)
    assert_is_the_table(load_file(path=file("t.csv", text)))


def test_a_last_column_like_the_others_is_the_label_only_by_name(tmp_path):
    counts = np.random.default_rng(0).integers(4, size=(24, 12))
    np.savetxt(path := tmp_path / "t.txt", counts, "%d")
    with pytest.raises(InputError, match=r"looks like the others.*label: 11.*'labels'"):
        load_file(path=path)
    assert load_file(path=path, label=11).labels.tolist() == counts[:, 11].tolist()
    np.savetxt(path, np.column_stack([counts, np.arange(24) % 2]), "%d")
    assert load_file(path=path).views.shape == (24, 12)


def test_edges_may_be_words_with_a_space_between(file):
    nodes = file("n.content", TABLE.set_axis(IDS).to_csv(sep="\t", header=False))
    data = load_file(path=nodes, id=0, edges=file("n.cites", "s0 s1\ns11 s2\ns1 s5\n"))
    assert data.views.edges.tolist() == [[0, 1], [11, 2], [1, 5]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.txt", "1,2 1:0.5 2:1\n3 1:2\n0,2 2:1 5:1\n", "row 1.*Multi-label"),
        ("t.txt", "3 1:2\n0, 2 2:1 5:1\n1, 2 2:1\n", "row 2.*Multi-label"),
        ("t.svm", "3 2 2\n0 1:2\n1 2:1\n", "states 3 rows, not 2"),
        ("t.arff", ARFF.format("{x,y}") + "1,x,y\n2,x,x,{0.5}\n", "row 7: instance weights"),
        ("t.arff", ARFF.format("{x,y}") + "{0 1, 2 y}, {3}\n", "row 6: instance weights"),
        ("t.arff", ARFF.format("{NA,1}") + "1,NA,1\n2,1,1\n3,1,NA\n", "'NA' is not a number"),
        ("t.parquet", "a,b\n", "not a Parquet file"),
    ],
)
def test_what_is_not_read_is_refused_by_name(file, name, content, message):
    with pytest.raises(InputError, match=message):
        load_file(path=file(name, content))


def test_arff_with_spaces_and_svmlight_with_a_line_of_sizes(file):
    head = "".join(f"@attribute {name} real\n" for name in "abc") + "@attribute k {0,1}\n@data\n"
    rows = TABLE.to_csv(sep=" ", header=False, index=False)
    assert_is_the_table(load_file(path=file("t.arff", head + rows)))
    rows = "".join(f"{y} 1:{a} 2:{b} 3:{c}\n" for a, b, c, y in TABLE.itertuples(index=False))
    assert_is_the_table(load_file(path=file("t.svm", "12 3 2\n" + rows)))


@pytest.mark.parametrize("row", ["{},{},{}\n", "{{0 {}, 1 {}, 2 {}}}\n"])
@pytest.mark.parametrize("levels", [("A", "a"), ("EU", "NA")])
def test_declared_levels_are_taken_literally(file, row, levels):
    one, two = levels
    rows = [(1.5, one, one), (2.5, two, one), (0.5, two, two), (3.5, one, two), (2.5, one, "?")]
    text = ARFF.format(f"{{{one},{two}}}") + "".join(row.format(*each) for each in rows)
    data = load_file(path=file("t.arff", text), categorical="b")
    assert (data.labels.tolist(), len(data.unlabeled)) == ([one, one, two, two], 1)
    assert data.views.densified().arrays[0][:, 1].tolist() == [0, 1, 1, 0]


def test_codes_keep_their_case_and_their_last_zero(file):
    table = TABLE.assign(
        snp=["AA", "Aa", "aa", "NA"] * 3,
        colour=["red", "red", "blue", "Red."] * 3,
        family=["1.1"] * 6 + ["1.10"] * 6,
    )
    path = file("t.csv", table.to_csv(index=False))
    given = {"path": path, "categorical": ["snp", "colour"], "groups": "family"}
    bundle = Join(given, Files()).bundle()
    categories = {at: each.tolist() for at, each in bundle.categories["features"].items()}
    assert categories == {3: ["AA", "Aa", "aa"], 4: ["blue", "red"]}
    np.testing.assert_equal(bundle.views.arrays[0][:4, 3:].T, [[0, 1, 2, np.nan], [1, 1, 0, 1]])
    assert bundle.groups.tolist() == table.family.tolist()


@pytest.mark.parametrize("ids", [IDS, list(range(101, 113))])
def test_one_view_may_lie_on_its_side_with_the_short_header_of_r(file, ids):
    genes = TABLE[["a", "b"]].set_axis(ids)[::-1].T
    genes = file("g.txt", genes.to_csv(sep=" ", index_label=False, quoting=2))
    rest = file("r.csv", TABLE[["c", "label"]].set_axis(ids).to_csv(index_label="sample"))
    views = {"rest": rest, "genes": {"path": genes, "orientation": "columns"}}
    data = load_file(views=views, id="sample" if ids is IDS else 0, label="label")
    assert np.array_equal(data.views.concatenated(), X[:, [2, 0, 1]])
    assert data.views.columns[1] == ("a", "b")


@pytest.mark.parametrize(("suffix", "compress"), [("bz2", bz2.compress), ("xz", lzma.compress)])
def test_compressed_tables_are_read(file, suffix, compress):
    content = compress(TABLE.to_csv(index=False).encode())
    assert_is_the_table(load_file(path=file(f"t.csv.{suffix}", content)))


def test_a_column_of_unsaved_formulas_may_be_ignored(tmp_path):
    TABLE.assign(twice="=A2*2").to_excel(path := tmp_path / "t.xlsx", index=False)
    with pytest.raises(InputError, match="column 'twice': a formula"):
        load_file(path=path)
    assert_is_the_table(load_file(path=path, ignore="twice"))


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_a_wide_table_reads_like_any_other(file, monkeypatch, separator):
    monkeypatch.setattr(wide, "_WIDE", 250)
    values = np.random.default_rng(0).normal(size=(12, 300)).round(3)
    values[6, 150] = np.nan
    table = pd.DataFrame(values).add_prefix("f")
    table.insert(140, "code", np.multiply(Y, 7))
    table.insert(160, "n", np.arange(12))
    table.insert(0, "family", ["1.1", "1.10"] * 6)
    table.insert(0, "id", [f"{n:03}" for n in range(12)])
    table["label"] = np.array(["no, never", "yes"])[Y]
    text = table.to_csv(sep=separator, index=False, na_rep="NA")
    total = separator.join(["Total", *["1"] * 304])
    path = file("t.csv", f"A title\n{text}{total}\n")
    assert isinstance(open_source(path), wide.WideSource)
    data = load_file(path=path, id="id", groups="family")
    np.testing.assert_equal(data.views.arrays[0], values)
    found = [each.tolist() for each in (data.ids, data.groups, data.labels)]
    assert found == table[["id", "family", "label"]].T.to_numpy().tolist()
    assert "row 9, column 'f150'" in data.gaps["features"]
    with pytest.raises(InputError, match="row 8, column 'f150': '1_2' is not a number"):
        load_file(path=file("t.csv", text.replace("NA", "1_2")), id="id")


def test_codes_in_the_middle_of_a_wide_table_are_read_as_written(file, monkeypatch):
    monkeypatch.setattr(wide, "_WIDE", 250)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 300)).round(3)).add_prefix("f")
    table.insert(150, "family", ["1.1", "1.10"] * 6)
    table.insert(150, "code", [f"{n * n:03}" for n in range(12)])
    path = file("t.csv", table.assign(label=Y).to_csv(index=False))
    assert isinstance(open_source(path), wide.WideSource)
    data = load_file(path=path, id="code", groups="family")
    assert (data.ids.tolist(), data.groups.tolist()) == (table.code.tolist(), table.family.tolist())
    coded = load_file(path=path, id="code", categorical="family").views.arrays[0][:, 150]
    assert coded.tolist() == [0, 1] * 6


def test_parquet_without_pyarrow_names_the_extra(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"pip install 'mvbench\[formats\]'"):
        load_file(path=file("t.parquet", "PAR1"))


@pytest.mark.parametrize(
    "text", ['1,2-diol\n"heart rate"\ntotal\n', '"1,2-diol",heart rate,total\n']
)
def test_feature_names_come_one_per_line_or_in_a_row(file, text):
    view = file("v.csv", TABLE[["a", "b", "c"]].to_csv(header=False, index=False))
    given = {"views": {"v": view}, "labels": file("y.csv", "".join(f"{y:e}\n" for y in Y))}
    data = load_file(**given, feature_names={"v": file("names.csv", text)})
    assert_is_the_table(data)
    assert data.views.columns == [("1,2-diol", "heart rate", "total")]
    with pytest.raises(InputError, match="lists 2 names for view 'v', which has 3 columns"):
        load_file(**given, feature_names={"v": file("names.csv", "a\nb\n")})


def teas(*labels):
    return "".join(f"{at / 7:.2f},{labels[at % 2]}\n" for at in range(12))


@pytest.mark.parametrize("stray", [b"1.5,th\xe9\n", b"1.5,th\xe9\n" * 3, b"1.5,caf\xc3\xa9\xff\n"])
def test_a_stray_byte_that_would_make_another_class_is_located(file, stray):
    path = file("t.csv", ("x,label\n" + teas("thé", "café")).encode() + stray)
    with pytest.raises(InputError, match=r"row 14, column 'label'.*mixes encodings"):
        load_file(path=path)


@pytest.mark.parametrize("labels", [("IFN-β", "IFN-δ"), ("犬", "猫"), ("Größe", "Grüße")])
def test_classes_may_differ_in_accents_alone(file, labels):
    assert tuple(load_file(path=file("t.csv", "x,label\n" + teas(*labels))).labels[:2]) == labels


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "x,label\n" + teas("thé", "café")),
        ("t.arff", "@attribute x real\n@attribute k {thé,café}\n@data\n" + teas("thé", "café")),
        ("t.svm", "thé 1:2\ncafé 1:3\n" * 3),
    ],
    ids=["csv", "arff", "svmlight"],
)
def test_a_guessed_encoding_is_noted_once_in_any_format(file, name, text):
    data = load_file(path=file(name, text.encode("cp1252")))
    assert data.labels[:2].tolist() == ["thé", "café"]
    assert sum("guess" in note for note in data.notes) == 1


def test_a_guessed_encoding_is_noted_for_lines_of_text_and_lists_of_names(file):
    texts = file("texts.txt", "un thé\nun café\n".encode("cp1252") * 6)
    views = {"words": texts, "v": file("v.csv", TABLE.to_csv(index=False))}
    names = {"v": file("names.txt", "größe\nb\nc\n".encode("cp1252"))}
    data = load_file(views=views, label="label", kinds={"words": "text"}, feature_names=names)
    guessed = [note.partition(":")[0] for note in data.notes if "guess" in note]
    assert sorted(guessed) == ["names.txt", "texts.txt"]


def test_zstandard_needs_no_further_package(file):
    content = TABLE.to_csv(index=False).encode()
    # A frame of one uncompressed block, as RFC 8878 lays it out.
    header = b"\x28\xb5\x2f\xfd\x00\x58" + (len(content) << 3 | 1).to_bytes(3, "little")
    assert_is_the_table(load_file(path=file("t.csv.zst", header + content)))
