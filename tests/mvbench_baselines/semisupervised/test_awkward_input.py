import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from mvbench import Unsuitable, Views
from mvbench_baselines.semisupervised import CoEM, CoLapRLS, CoRegSVM, CoRLS, CoTraining

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(
    params=[CoTraining(random_state=0), CoEM(rounds=2), CoRLS(), CoLapRLS(), CoRegSVM()],
    ids=lambda model: type(model).__name__,
)
def model(request):
    return clone(request.param)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_order_in_which_labels_sort_changes_nothing(model, blobs, n_classes):
    X, y, U, new = blobs(n_classes=n_classes)
    names = np.array(["nonad", "b", "ad", "a"])
    expected = names[model.fit(X, y, U).predict(new)]
    assert model.fit(X, names[y], U).predict(new).tolist() == expected.tolist()


@pytest.mark.parametrize("learner", [CoTraining, CoEM])
def test_a_tie_goes_to_the_class_that_appeared_first(learner):
    for labels in (["a", "b"], ["b", "a"]):
        model = learner().fit([np.eye(2)] * 2, labels)
        empty = [np.zeros((1, 2))] * 2
        assert model.predict(empty)[0] == labels[0]
        assert model.classes_[model.predict_proba(empty).argmax()] == labels[0]


def test_sparse_views_score_as_dense_ones_do(model, blobs):
    X, y, U, new = blobs(width=40)
    expected = model.fit(X, y, U).decision_function(new)
    X, U, new = (Views(map(sparse.csr_array, each.arrays)) for each in (X, U, new))
    assert_allclose(model.fit(X, y, U).decision_function(new), expected, atol=1e-4)


@pytest.mark.parametrize("unlabeled", [True, False])
def test_degenerate_views_and_a_class_of_one_row_are_learnt(model, unlabeled):
    y = np.array([0, 1] * 10 + [2, 1])
    signal = np.column_stack([255 * np.eye(3)[y], np.full(22, 7)]).astype(np.uint8)
    signal[-1] = signal[0]
    X = Views([signal, signal[:, ::-1], np.zeros((22, 2)), np.zeros((22, 60))])
    model.fit(X, y, X if unlabeled else None)
    assert np.isfinite(model.decision_function(X)).all()
    assert model.predict(X)[:20].tolist() == y[:20].tolist()


def test_one_view_is_declined(model, blobs):
    with pytest.raises(Unsuitable, match="two views"):
        model.fit(*blobs(1)[:3])


@pytest.mark.parametrize(
    ("learner", "grid"),
    [
        (CoTraining(random_state=0), {"rounds": [2, 0, 30], "claims": [1, 2]}),
        (CoRLS(), {"ridge": [1, [0.1, 2]], "agreement": [0, 1], "kernel": ["rbf", "linear"]}),
        (CoLapRLS(), {"ridge": [1, 0.1], "smoothness": [0, 1], "neighbors": [2, 5]}),
        (CoRegSVM(), {"c": [1, 0.1], "agreement": [0, "auto"], "ridge": [1, 3]}),
    ],
)
def test_a_whole_grid_is_fitted_as_its_points_would_be(blobs, learner, grid):
    X, y, U, new = blobs(n_classes=3)
    points = list(ParameterGrid(grid))
    for point, found in zip(points, learner.fit_grid(X, y, points, U), strict=True):
        alone = clone(learner).set_params(**point).fit(X, y, U)
        assert_allclose(found.decision_function(new), alone.decision_function(new))
