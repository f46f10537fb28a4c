"""One-hot features are named after the categories in the file."""

import pandas as pd
import pytest

from mvbench_datasets.user.loading import load_file
from mvbench_views.one_hot import OneHot

STAGES = ["IV", "II", "I", "III"] * 3
TABLE = pd.DataFrame({"age": [row / 7 for row in range(12)], "stage": STAGES})
TABLE["label"] = ["a", "a", "b"] * 4
ARFF = "@attribute age real\n@attribute stage {IV,III,II,I}\n@attribute label {a,b}\n@data\n"


def stages_in(views):
    """Each row's one-hot feature that is 1, by name."""
    encoded = OneHot().fit_transform(views).densified()
    table = pd.DataFrame(encoded.arrays[0], columns=encoded.columns[0])
    return table.drop(columns="age").idxmax(axis=1).tolist()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", TABLE.to_csv(index=False)),
        ("t.arff", ARFF + TABLE.to_csv(index=False, header=False)),
        ("t.arff", ARFF + "".join(f"{{0 {a}, 1 {s}, 2 {y}}}\n" for a, s, y in TABLE.to_numpy())),
    ],
    ids=["csv", "arff", "sparse arff"],
)
def test_a_feature_has_its_category_in_its_name(write, name, text):
    data = load_file(path=write(name, text), categorical="stage")
    assert stages_in(data.views) == [f"stage={each}" for each in STAGES]


def test_so_it_has_in_a_test_cohort_and_in_new_rows(write):
    later = ["0", "IV", "Ib"] * 4
    test = write("test.csv", TABLE.assign(stage=later).to_csv(index=False))
    train = write("t.csv", TABLE.to_csv(index=False))
    data = load_file(path=train, test=test, categorical="stage")
    assert stages_in(data.views) == [f"stage={each}" for each in STAGES + later]
    new = data.reader(write("new.csv", "age,stage\n0.5,Ib\n0.7,III\n"))[0]
    assert stages_in(new) == ["stage=Ib", "stage=III"]
