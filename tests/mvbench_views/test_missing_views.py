import numpy as np
import pytest

from mvbench import ParameterError, Unsuitable, Views
from mvbench_views import Columns, MissingViews, Transform

X = Views(np.random.default_rng(0).normal(size=(3, 300, 2)), names="abc")


def mask(rows=X, **params):
    return MissingViews(random_state=0, **params).fit_transform(rows).present


@pytest.mark.parametrize("rate", [0, 0.1, 0.5, 2 / 3])
def test_the_cell_rate_is_met_exactly_and_evenly_and_every_row_keeps_a_view(rate):
    present = mask(rate=rate)
    assert (~present).sum() == round(rate * 900)
    assert present.any(axis=1).all()
    assert (~present).mean(axis=0) == pytest.approx([rate] * 3, abs=0.08)


@pytest.mark.parametrize("rate", [0.3, 1])
def test_the_row_rate_is_the_share_of_incomplete_rows(rate):
    counts = mask(rate=rate, per="row").sum(axis=1)
    assert (counts < 3).sum() == round(rate * 300)
    assert set(counts[counts < 3]) == {1, 2}


@pytest.mark.parametrize("per", ["cell", "row"])
def test_only_the_chosen_views_go(per):
    assert (~mask(rate=0.5, views=["c"], per=per)).sum(axis=0).tolist() == [0, 0, 150]


def test_a_row_that_has_one_view_keeps_it():
    lone = X.replace(present=np.eye(3, dtype=bool)[np.arange(300) % 3])
    assert np.array_equal(mask(lone, rate=0.5), lone.present)


def test_lone_rows_meet_the_rate_on_average():
    generator = MissingViews(rate=0.1, random_state=0).fit(X)
    present = np.vstack([generator.transform(X[row]).present for row in range(300)])
    assert (~present).mean() == pytest.approx(0.1, abs=0.03)


def test_impossible_rates_are_refused():
    with pytest.raises(ParameterError, match=r"at most 0\.667 can go"):
        mask(rate=0.7)
    with pytest.raises(Unsuitable, match="two views"):
        mask(X.select([0]))


def test_a_transformer_learns_from_present_rows_and_a_wholly_absent_view_keeps_its_width():
    train = X.replace(present=mask(rate=0.4))
    scaler = Transform("sklearn.preprocessing.StandardScaler")
    made = scaler.fit_transform(train)
    rows = train.present_rows(1)
    assert made.present_rows(1) == pytest.approx((rows - rows.mean(axis=0)) / rows.std(axis=0))
    cohort = scaler.transform(X[:4].replace(present=[[1, 0, 1]] * 4))
    assert (cohort.widths, cohort.present.sum(axis=0).tolist()) == ([2, 2, 2], [4, 0, 4])


def test_chosen_columns_are_absent_where_their_view_was():
    present = mask(rate=0.3)
    views = {"c": {"from": "a", "columns": 0}, "rest": "2-5"}
    made = Columns(views=views).fit_transform(X.replace(present=present))
    assert np.array_equal(made.present.T, [present[:, 0], present[:, 1:].any(axis=1)])
