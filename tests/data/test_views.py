import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from mvbench import InputError, Views, as_views

A = np.arange(12.0).reshape(4, 3)
B = np.array([[0.0, 1], [2, 0], [0, 0], [3, 4]])


@pytest.fixture
def X():
    return Views({"a": A.copy(), "b": sparse.coo_matrix(B)}, edges=[[0, 1], [1, 3], [3, 0], [2, 2]])


@pytest.mark.parametrize(
    "rows", [2, -1, slice(1, None, 2), [3, 0], [1, 1], [], np.array([True, False, True, False])]
)
def test_indexing_picks_the_rows_that_numpy_would(X, rows):
    chosen = X[rows]
    assert chosen.names == ["a", "b"]
    assert np.array_equal(chosen.arrays[0], np.atleast_2d(A[rows]))
    assert np.array_equal(chosen.arrays[1].toarray(), np.atleast_2d(B[rows]))


def test_indexing_copies(X):
    X[:2].arrays[0][:] = -1
    assert np.array_equal(X.arrays[0], A)


@pytest.mark.parametrize("index", ["a", (slice(None), 0), (slice(None), np.array([0, 1]))])
def test_indexing_by_view_or_column_points_to_select(X, index):
    with pytest.raises(IndexError, match="select"):
        X[index]


def test_indexing_keeps_and_renumbers_the_edges_among_the_rows(X):
    assert X[[3, 1]].edges.tolist() == [[1, 0]]
    assert X[[0]].edges.shape == (0, 2)
    assert X.select(["b"]).edges.tolist() == X.densified().edges.tolist() == X.edges.tolist()


def test_followed_by_stacks_rows_and_shifts_edges(X):
    both = X.followed_by(X[[3, 1]].densified())
    assert np.array_equal(both.concatenated().toarray(), np.hstack([A, B])[[0, 1, 2, 3, 3, 1]])
    assert both.edges.tolist() == [*X.edges.tolist(), [5, 4]]


@pytest.mark.parametrize(
    ("edges", "message"), [([[0, 4]], "row 4"), ([[-1, 0]], "row -1"), ([0, 1], "pairs")]
)
def test_bad_edges_are_refused(edges, message):
    with pytest.raises(InputError, match=message):
        Views([A], edges=edges)


def test_views_are_selected_by_name_or_position(X):
    assert X.select(["b", 0]).widths == [2, 3]
    with pytest.raises(InputError, match="Did you mean 'a'"):
        X.select(["A"])
    with pytest.raises(InputError, match=r"position 2.*0 \(a\), 1 \(b\)"):
        X.select([2])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_uint8_does_not_wrap_round_in_a_gram_matrix(form):
    (view,) = Views([form(np.full((2, 3), 255, dtype=np.uint8))]).arrays
    assert (view @ view.T)[0, 1] == 3 * 255**2


def test_sparse_indices_become_32_bit_and_the_input_keeps_its_own():
    given = sparse.csr_array(B)
    given.indices, given.indptr = given.indices.astype(np.int64), given.indptr.astype(np.int64)
    assert Views([given]).arrays[0].indices.dtype == np.int32
    assert given.indices.dtype == np.int64


def test_scikit_learn_splits_rows_not_views():
    rng = np.random.default_rng(0)
    flat = rng.normal(size=(60, 5))
    y = flat[:, 0] + flat[:, 4] + rng.normal(size=60) > 0
    X = Views([flat[:, :2], flat[:, 2:]])
    model = make_pipeline(FunctionTransformer(Views.concatenated), RidgeClassifier())
    assert np.array_equal(cross_val_score(model, X, y), cross_val_score(RidgeClassifier(), flat, y))

    ours = GridSearchCV(model, {"ridgeclassifier__alpha": [1, 1e4]}).fit(X, y)
    plain = GridSearchCV(RidgeClassifier(), {"alpha": [1, 1e4]}).fit(flat, y)
    assert np.array_equal(*(each.cv_results_["mean_test_score"] for each in (ours, plain)))

    train, _, flat_train, _ = train_test_split(X, flat, random_state=0)
    assert np.array_equal(train.concatenated(), flat_train)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([A, B[:3]],), "'view0' has 4 rows.*'view1' has 3 rows"),
        ((A,), r"Views\(\[X\]\)"),
        (([],), "at least one view"),
        (([A, B], ["x", "x"]), "distinct names"),
        (([A[0]],), r"shape \(3,\)"),
        (([A[:, :0]],), "at least one column"),
        (([[["x"]]],), "not a matrix of numbers"),
        (([A * 1j],), "complex"),
        (([A], None, None, [["x"]]), "1 column names.*3 columns"),
        (([A, B], None, None, [None]), "2 views"),
    ],
)
def test_bad_views_get_a_message(arguments, message):
    with pytest.raises(InputError, match=message):
        Views(*arguments)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinite")])
def test_the_first_value_that_is_not_finite_is_located(form, value, word):
    bad = B.copy()
    bad[3] = value  # After an empty row, which repeats an entry of indptr.
    X = Views({"good": A, "bad": form(bad)})
    with pytest.raises(InputError, match=f"'bad'.*{word}.*row 3, column 0.*2 not finite"):
        X.check_finite()
    with pytest.raises(InputError, match="row 13,"):
        X.check_finite(np.arange(10, 14))


def test_a_data_frame_gives_its_column_names():
    X = as_views(pd.DataFrame({"height": [1, 2], "width": [3, np.nan]}))
    assert X[[1]].columns == [("height", "width")]
    with pytest.raises(InputError, match="row 1, column 'width'"):
        X.check_finite()
