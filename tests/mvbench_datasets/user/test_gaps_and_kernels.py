import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mvbench import InputError
from mvbench_datasets.user.kernels import looks_like_kernel
from mvbench_datasets.user.loading import load_file

N = 12
RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(N, 4)), np.arange(N) % 2


@pytest.fixture(params=["table", "files", "npz"])
def saved(request, tmp_path):
    """Saves two views, and gives their keys and what is added to a position to number its row."""

    def saved(X):
        if request.param == "npz":
            np.savez(tmp_path / "t.npz", a=X[:, :2], b=X[:, 2:], y=Y)
            return {"path": tmp_path / "t.npz"}, 0
        table = pd.DataFrame(X, columns=["a1", "a2", "b1", "b2"]).assign(label=Y)
        table.to_csv(path := tmp_path / "t.csv", index=False)
        if request.param == "table":
            return {"path": path, "views": {"a": "a*", "b": "b*"}}, 2
        views = {name: {"path": path, "columns": f"{name}*"} for name in "ab"}
        return {"views": views, "label": "label"}, 2

    return saved


def holed(*places):
    values = X.copy()
    for place in places:
        values[place] = np.nan
    return values


def test_a_row_that_is_all_missing_is_an_absent_view_once_the_key_says_so(saved):
    keys, _ = saved(holed(np.s_[1, :2], np.s_[[3, 4], 2:]))
    plain, data = load_file(**keys), load_file(**keys, missing_views=True)
    assert plain.views.is_complete and "missing_views: true" in plain.gaps["b"]
    assert np.argwhere(~data.views.present).tolist() == [[1, 0], [3, 1], [4, 1]]
    assert data.views.is_finite and not data.gaps and "infinite" not in " ".join(data.notes)


def test_a_real_gap_beside_absent_rows_is_located(saved):
    keys, first = saved(holed(np.s_[1, :2], np.s_[7, 1], np.s_[5, 3]))
    gaps = load_file(**keys, missing_views=True).gaps
    assert f"row {7 + first}" in gaps["a"] and "missing (1 in" in gaps["a"]
    assert "missing_views" not in gaps["a"] + load_file(**keys).gaps["b"]


def test_a_row_left_with_no_view_is_located(saved):
    keys, first = saved(holed(np.s_[6, :]))
    with pytest.raises(InputError, match=rf"row {6 + first}\b"):
        load_file(**keys, missing_views=True)


def test_missing_rows_add_to_an_indicator_and_leave_no_gap_in_a_kernel(tmp_path):
    lacking = holed(np.s_[2, :])
    np.savez(path := tmp_path / "t.npz", K=lacking @ lacking.T, b=X, y=Y, p=np.arange(N) != 5)
    data = load_file(path=path, kinds={"K": "kernel"}, present={"b": "p"}, missing_views=True)
    assert data.views.names == ["b", "K"] and not data.gaps and data.views.is_finite
    assert np.argwhere(~data.views.present).tolist() == [[2, 1], [5, 0]]


def test_kernels_read_as_features_get_a_warning_in_any_format(tmp_path):
    np.savez(path := tmp_path / "k.npz", K1=X @ X.T, K2=np.exp(X @ X.T / 4), y=Y)
    assert "kinds: kernel" in load_file(path=path).warnings[0]
    assert (
        '{"K1": "features", "K2": "kernel"}'
        in load_file(path=path, kinds={"K1": "features"}).warnings[0]
    )
    for kind in ("kernel", "features"):
        data = load_file(path=path, kinds=kind)
        assert data.views.kinds == [kind] * 2 and not data.warnings
    np.savetxt(tmp_path / "k.csv", X @ X.T, "%.3f", ",")
    np.savetxt(tmp_path / "y.csv", Y)
    assert load_file(views=[tmp_path / "k.csv"], labels=tmp_path / "y.csv").warnings


def test_graphs_distances_and_square_features_are_no_kernels():
    points = RNG.normal(size=(1000, 3))
    ring = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(1000, 1000))
    loops = ring + sparse.eye_array(1000)
    assert looks_like_kernel(points @ points.T) and looks_like_kernel(loops @ loops)
    for other in (ring, loops, abs(points[:, [0]] - points[:, 0]), RNG.random((50, 50))):
        assert not looks_like_kernel(other)
