import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder

from mvbench import Views
from mvbench.io import CATEGORICAL, CategoricalColumn
from mvbench_views import Columns, OneHot


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("columns", [None, "Colour", 0])
def test_one_hot_agrees_with_scikit_learn_on_unseen_and_missing_categories(form, columns):
    train = np.array([[0, 0.5], [2, 0.1], [np.nan, 0.2], [2, 0.3]])
    test = np.array([[1, 0.4], [np.nan, 0.6], [0, 0.7], [9, 0.8]])
    names = [[f"colour{CATEGORICAL}", "size"]]
    fitted = OneHot(columns=columns).fit(Views([form(train)], columns=names))
    made = fitted.transform(Views([form(test)], columns=names))
    peer = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(train[:, :1])
    expected = np.hstack([test[:, 1:], peer.transform(test[:, :1])])
    assert np.array_equal(made.densified().arrays[0], expected)
    assert made.columns == [("size", "colour=0", "colour=2", "colour=nan")]
    assert made.is_sparse == (form is sparse.csr_array)


def test_new_columns_are_named_after_their_categories_also_in_regrouped_views():
    stage = pickle.loads(pickle.dumps(CategoricalColumn("stage", ["I", "II", "III", "IV"])))
    X = Views([[[61, 3], [47, 0], [52, np.nan]]], columns=[("age", stage)])
    made = OneHot().fit_transform(Columns(views={"tumour": "stage"}).fit_transform(X))
    assert made.columns == [("stage=I", "stage=IV", "stage=nan")]
    assert made.arrays[0][0].tolist() == [0, 1, 0]
