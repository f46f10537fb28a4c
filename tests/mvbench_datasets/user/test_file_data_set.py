import gzip
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.datasets import dump_svmlight_file

import mvbench
from mvbench import InputError
from mvbench_datasets.user.loading import load_file

LAYOUTS = ["csv", "tsv", "data", "txt", "csv.gz", "xlsx", "arff", "sparse.arff", "svm", "svm.gz"]


def sample(seed=0, rows=40, width=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, width)).round(5) * (rng.random((rows, width)) < 0.8)
    return X + 0.0, rng.permutation(np.arange(rows) % 3)


def frame(**more):
    X, y = sample()
    return pd.DataFrame(X, columns=["a1", "a2", "b1", "b2"]).assign(**{"label": y} | more)


def saved(table, path, **options):
    table.to_csv(path, **{"index": False} | options)
    return path


def write(folder, layout, X, y):
    path, plain = folder / f"t.{layout}", layout.removesuffix(".gz")
    table = pd.DataFrame(X).add_prefix("f").assign(label=y)
    if layout == "xlsx":
        table.to_excel(path, index=False)
    elif plain == "svm":
        dump_svmlight_file(X, y, str(path), zero_based=False)
        if layout != plain:
            path.write_bytes(gzip.compress(path.read_bytes()))
    elif layout.endswith("arff"):
        lines = ["% made up", "@RELATION t", *(f"@attribute 'f {n}' real" for n in range(len(X.T)))]
        lines += ["@attribute kind {0, 1, 2}", "@data"]
        for row in table.itertuples(index=False):
            pairs = ", ".join(f"{at} {value}" for at, value in enumerate(row) if value)
            lines.append(",".join(map(str, row)) if layout == "arff" else f"{{{pairs}}}")
        path.write_text("\n".join(lines))
    else:
        separator = {"tsv": "\t", "txt": " "}.get(plain, ",")
        saved(table, path, sep=separator, header=plain not in ("data", "txt"))
    return path


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_data_reads_back_equal_and_so_does_its_reading(tmp_path, layout, seed):
    X, y = sample(seed, rows=12 + 40 * seed, width=2 + 3 * seed)
    found = load_file(path=write(tmp_path, layout, X, y))
    for data in (found, load_file(**yaml.safe_load(yaml.safe_dump(found.reading)))):
        np.testing.assert_allclose(data.views.densified().concatenated(), X, rtol=1e-14)
        assert data.labels.tolist() == y.tolist()
        assert data.views.is_sparse == layout.startswith(("svm", "sparse"))
        assert len(data.checksums) == 1


@pytest.mark.parametrize("layout", LAYOUTS)
def test_damage_gives_a_message_or_data_and_never_a_traceback(tmp_path, layout):
    path = write(tmp_path, layout, *sample(rows=15))
    whole, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for trial in range(60):
        content = np.frombuffer(whole, np.uint8).copy()
        content[rng.integers(len(whole), size=3)] = rng.integers(256, size=3)
        path.write_bytes(content.tobytes() if trial % 2 else whole[: trial**2 * len(whole) // 3600])
        try:
            load_file(path=path)
        except InputError:
            refused += 1
    assert refused > 15


@pytest.mark.parametrize("seed", range(3))
def test_files_are_matched_by_id_whatever_their_order(tmp_path, seed):
    table = frame(id=[f"s{n}" for n in range(40)], site=np.arange(40) // 4)

    def part(name, columns, state):
        return saved(table[columns].sample(frac=1, random_state=state), tmp_path / f"{name}.csv")

    views = {"a": part("a", ["id", "a1", "a2"], seed), "b": part("b", ["b1", "id"], 7)}
    given = {"views": views, "labels": part("y", ["id", "label"], 8)}
    (edges := tmp_path / "e.csv").write_text("from,to\ns1,s2\ns3,s1\n")
    data = load_file(**given, id="ID", groups=part("g", ["id", "site"], 9), edges=edges)
    expected = table.set_index("id").loc[data.ids]
    assert np.array_equal(data.views.concatenated(), expected[["a1", "a2", "b1"]])
    assert data.labels.tolist() == expected.label.tolist()
    assert data.groups.tolist() == expected.site.tolist()
    assert data.ids[data.views.edges].tolist() == [["s1", "s2"], ["s3", "s1"]]
    with pytest.raises(InputError, match=r'identifiers disagree.*id: "id"'):
        load_file(**given)
    saved(table[["id", "b1"]].drop(5), views["b"])
    with pytest.raises(InputError, match=r"1 of the ids in a.csv are not in b.csv \(first 's5'"):
        load_file(**given, id="id")
    saved(table[["id", "b1"]].replace("s5", "s4"), views["b"])
    with pytest.raises(InputError, match=r"row 7.*'s4' is a duplicate of that in row 6"):
        load_file(**given, id="id")


@pytest.mark.parametrize("header", ["", "kind\n"])
@pytest.mark.parametrize("classes", [["cat", "dog", "none"], ["0", "1", "2"]])
def test_views_of_any_format_join_by_position(tmp_path, header, classes):
    X, y = sample()
    np.save(tmp_path / "transposed.npy", X.T)
    (tmp_path / "y.txt").write_text(header + "\n".join(classes[at] for at in y))
    (tmp_path / "e.txt").write_text("0 1\n5 39\n")
    views = [write(tmp_path, "svm", X, y), tmp_path / "transposed.npy"]
    data = load_file(views=views, labels=tmp_path / "y.txt", edges=tmp_path / "e.txt")
    np.testing.assert_allclose(data.views.densified().concatenated(), np.hstack([X, X]))
    assert list(map(str, data.labels)) == [classes[at] for at in y]
    assert data.views.edges.tolist() == [[0, 1], [5, 39]]


def test_labels_may_be_an_array_and_tables_may_lie_on_their_side(tmp_path):
    X, y = sample()
    np.save(tmp_path / "y.npy", np.eye(3)[y])
    path = saved(frame().drop(columns="label").T, tmp_path / "t.csv", index=True, header=False)
    data = load_file(path=path, labels=tmp_path / "y.npy", orientation="columns")
    assert np.array_equal(data.views.arrays[0], X)
    assert data.labels.tolist() == y.tolist()


def test_indexes_identifiers_and_copies_of_the_label_are_features_only_by_name(tmp_path):
    y = sample()[1]
    table = frame(PatientID=np.arange(40) // 2, seq=np.arange(40) + 7, code=10 - y)
    table = table.assign(is0=y == 0, is1=y == 1, is2=y == 2)
    path = saved(table, tmp_path / "t.csv", index=True)
    for views in (None, {"all": "*"}):
        data = load_file(path=path, views=views)
        assert data.views.columns == [("a1", "a2", "b1", "b2")]
        assert sum(note.startswith("Left out") for note in data.notes) == 7
    data = load_file(path=path, views={"a": ["A*", " SEQ"], "b": ["3-4", "code"]})
    assert data.views.columns == [("a1", "a2", "seq"), ("b1", "b2", "code")]


@pytest.mark.parametrize(
    ("spellings", "classes"),
    [
        (["Café", "cafe\u0301", " CAFÉ", "none", "-", "?", "", "NA"], ["-", "Café", "none"]),
        (["1", "1.0", "+1", "2", "-1", "?", "", "-"], [-1, 1, 2]),
    ],
)
def test_spellings_of_a_class_are_one_and_rows_without_one_are_unlabelled(
    tmp_path, spellings, classes
):
    data = load_file(path=saved(frame(label=spellings * 5), tmp_path / "t.csv"))
    assert np.unique(data.labels).tolist() == classes
    assert np.array_equal(data.unlabeled.arrays[0], sample()[0][np.arange(40) % 8 > 4])
    assert re.search("are one class.*no label: 15 of 40", " ".join(data.notes))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", frame(label=np.linspace(0, 1, 40)).to_csv(), "continuous"),
        ("t.csv", frame(target=np.arange(40) % 2).to_csv(), "'label', 'target'. Name it"),
        ("t.csv", frame().drop(columns="label").to_csv(), "no column looks like a label"),
        ("t.csv", frame(a2=["oops", *[0.5] * 39]).to_csv(), "row 2, column 'a2': 'oops'.*Correct"),
        ("t.pkl", "", "can run code"),
        ("t.svm", "1 1:2\n0 1000000000000:1\n", "row 2.*memory"),
        ("t.svm", "1 1:2\n0 1:1 2:", "row 2.*cut short"),
        ("t.arff", "@attribute a real\n@data\n{1000000000000 1}", "row 3.*outside"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_place_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        load_file(path=tmp_path / name)


@pytest.mark.parametrize("remedy", ["ignore", "categorical"])
@pytest.mark.slow
def test_pasted_remedies_work_in_a_run(tmp_path, remedy):
    table = frame(colour=["red", "blue", "", "red"] * 9 + ["rare"] + ["blue"] * 3)
    table.loc[3, "a2"] = np.nan
    entry = {"use": "file", "params": {"path": str(saved(table, tmp_path / "t.csv"))}}
    protocol = {"split": {"use": "random", "params": {"train": 0.5, "repeats": 1}}}
    learner = {"use": "med", "grid": {"c": [1]}}
    suite = {"name": "t", "protocol": protocol, "datasets": [entry], "learners": [learner]}

    def advice(place, key):
        with pytest.raises(InputError, match=place) as caught:
            mvbench.run(suite, tmp_path / "out", jobs=1)
        return yaml.safe_load(re.search(rf"{key}: \[.*\]", str(caught.value))[0])

    entry["params"] |= advice("row 2, column 'colour'", remedy)
    entry |= advice("t.csv, row [45], column '(a2|colour)'", "views")
    assert set(mvbench.run(suite, tmp_path / "out", jobs=1).scores.status) == {"ok"}


def test_ionosphere_reads_as_uci_describes_it(real_data):
    if not (path := real_data.parent / "samples" / "ionosphere.data").exists():
        pytest.skip("ionosphere.data is not at hand")
    data = mvbench.load_dataset("file", path=path)
    assert (data.views.shape, (data.labels == "g").sum()) == ((351, 34), 225)


def test_gaps_in_an_array_file_come_with_the_remedy(tmp_path):
    X, y = sample()
    X[3, 1] = np.nan
    np.savez(tmp_path / "t.npz", X=X, y=y)
    [message] = load_file(path=tmp_path / "t.npz").gaps.values()
    assert re.search("t.npz.*row 3, column 1.*SimpleImputer", message)


def test_a_first_column_that_could_be_the_label_is_pointed_out(tmp_path):
    table = frame().assign(a1=np.arange(40) % 2)
    data = load_file(path=saved(table, tmp_path / "t.data", header=False))
    assert data.reading["label"] == 4
    assert "set label: 0" in data.notes[0]


def test_the_encoding_holds_for_every_file_that_names_none_of_its_own(tmp_path):
    table = frame(label=["да", "нет"] * 20).rename(columns={"a1": "рост"})
    views = {"a": saved(table[["рост", "a2"]], tmp_path / "a.csv", encoding="cp1251")}
    labels = saved(table[["label"]], tmp_path / "y.csv", encoding="cp1251")
    other = saved(table[["рост", "b1"]], tmp_path / "b.csv", encoding="koi8_r")
    views["b"] = {"path": other, "encoding": "koi8_r", "columns": ["рост"]}
    data = load_file(views=views, labels=labels, encoding="cp1251")
    assert data.labels.tolist() == table.label.tolist()
    assert np.array_equal(data.views.arrays[1][:, 0], table["рост"])
