import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import mvbench
from mvbench import InputError
from mvbench.data.labels import as_labels
from mvbench.learning import number_by_appearance


@pytest.mark.parametrize("values", [[0, 1, 0], [-1.0, 1.0, 1.0], ["ad", "nan", "ad"]])
@pytest.mark.parametrize(
    "form", [list, pd.Series, pd.DataFrame, lambda y: [y], lambda y: np.array(y, dtype=object)]
)
def test_labels_come_back_as_a_plain_vector(values, form):
    labels = as_labels(form(values), 3)
    assert labels.tolist() == values
    assert labels.dtype == np.array(values).dtype


@pytest.mark.parametrize(
    "y",
    [
        [0, np.nan, 1],
        ["a", None, "b"],
        ["a", np.nan, "b"],
        pd.Series(["a", None, "b"]),
        pd.Series(["a", None, "b"], dtype="string"),
        pd.Series([1, None, 2], dtype="Int64"),
    ],
)
def test_a_missing_label_is_located(y):
    with pytest.raises(InputError, match=r"row 1 .* has no label"):
        as_labels(y, 3)


@pytest.mark.parametrize(
    ("y", "rows", "message"),
    [
        (["a", "a"], 2, "'a': a single class"),
        ([0, 1], 3, r"3 rows.*\(2,\)"),
        ([], 0, "no labelled"),
    ],
)
def test_unusable_labels_get_a_message(y, rows, message):
    with pytest.raises(InputError, match=message):
        as_labels(y, rows)


def test_values_are_numbered_in_order_of_appearance():
    distinct, codes = number_by_appearance(np.array(list("mzamz")))
    assert (distinct.tolist(), codes.tolist()) == (["m", "z", "a"], [0, 1, 2, 0, 1])


@pytest.mark.parametrize("rows", [8, 60])
def test_a_continuous_target_is_refused_as_by_scikit_learn(rows):
    X, y = np.random.default_rng(0).normal(size=(2, rows, 3))
    for model in (LogisticRegression(), mvbench.make_learner("logistic")):
        with pytest.raises(ValueError, match="Unknown label type: continuous"):
            model.fit(X, y[:, 0])


def test_a_few_recurring_fractions_are_classes_and_infinity_is_none():
    assert as_labels([0.1, 0.5, 2.5] * 2, 6).tolist() == [0.1, 0.5, 2.5] * 2
    with pytest.raises(InputError, match=r"row 2 .* infinite label"):
        as_labels([0, 1, np.inf], 3)
