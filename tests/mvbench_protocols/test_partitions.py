import itertools
from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from mvbench import ParameterError, Rows, Unsuitable
from mvbench_protocols import mvbench_metrics
from mvbench_protocols.splitters import subsamples

SPECS = {spec.name: spec for spec in mvbench_metrics() if spec.task == "clustering"}


def best_of_all_matchings(labels, clusters):
    counts = Counter(zip(labels, clusters, strict=True))
    classes, parts = list(set(labels)), list(set(clusters))
    size = min(len(classes), len(parts))
    matchings = itertools.product(
        itertools.combinations(classes, size), itertools.permutations(parts, size)
    )
    right = (sum(counts[cell] for cell in zip(*both, strict=True)) for both in matchings)
    return max(right) / len(labels)


def counted_purity(labels, clusters):
    commonest = [max(Counter(labels[clusters == each]).values()) for each in set(clusters)]
    return sum(commonest) / len(labels)


PEERS = {
    "ari": adjusted_rand_score,
    "nmi": normalized_mutual_info_score,
    "accuracy": best_of_all_matchings,
    "purity": counted_purity,
}


def related(n_classes, n_clusters):
    rng = np.random.default_rng([n_classes, n_clusters])
    labels = rng.integers(n_classes, size=24)
    return labels, np.where(rng.random(24) < 0.5, labels, rng.integers(99, size=24)) % n_clusters


PARTITIONS = {
    "square": related(4, 4),
    "more clusters": related(2, 5),
    "more classes": related(5, 3),
    "strings": (list("bbacacbba"), [7, 7, -1, 3, 3, 3, -1, 7, -1]),
    "renamed": ([0, 0, 1, 1, 2], [2, 2, 0, 0, 1]),
    "greedy matching fails": ([0, 0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0, 0]),
    "one cluster": ([0, 0, 1, 1, 2], [0] * 5),
    "one class": ([0] * 5, [0, 0, 1, 1, 2]),
    "one class and cluster": ([0] * 5, [0] * 5),
    "one row apart": ([0, 0, 0, 0, 1], [0, 0, 0, 0, 1]),
    "singletons": ([0, 0, 1, 1, 2], range(5)),
    "singletons on both sides": (range(5), range(5)),
    "two rows together": ([0, 0], [0, 0]),
    "two rows apart": ([0, 1], [1, 0]),
    "two rows joined": ([0, 1], [0, 0]),
    "two rows divided": ([0, 0], [0, 1]),
}


@pytest.fixture(params=PARTITIONS)
def both(request):
    return tuple(np.array(each) for each in PARTITIONS[request.param])


@pytest.mark.parametrize("name", PEERS)
def test_a_metric_and_the_mean_of_its_row_values_equal_its_peer(name, both):
    expected, values = PEERS[name](*both), SPECS[name].row_values(*both)
    assert SPECS[name].make(*both) == pytest.approx(expected, abs=1e-12)
    assert values.shape == both[0].shape
    assert values.mean() == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", ["ari", "nmi"])
def test_row_values_are_the_jackknife_up_to_a_constant(name, both):
    peer, n = PEERS[name], len(both[0])
    left_out = np.array([peer(*(np.delete(each, row) for each in both)) for row in range(n)])
    jackknife = n * peer(*both) - (n - 1) * left_out
    assert np.ptp(SPECS[name].row_values(*both) - jackknife) < 1e-9


@pytest.mark.parametrize(
    ("name", "right"), [("accuracy", [0, 0, 0, 1, 1, 1, 1]), ("purity", [1, 1, 1, 1, 1, 0, 0])]
)
def test_accuracy_and_purity_count_each_row_right_or_wrong(name, right):
    labels, clusters = map(np.array, PARTITIONS["greedy matching fails"])
    assert SPECS[name].row_values(labels, clusters).tolist() == right


@pytest.mark.parametrize("name", ["ari", "nmi"])
@pytest.mark.parametrize("n_clusters", [1, 3])
def test_many_rows_neither_overflow_nor_drown_in_round_off(name, n_clusters):
    labels = np.arange(200_000) % n_clusters
    clusters = np.sort(labels) if n_clusters > 1 else labels
    clusters[::2] = labels[::2]
    assert SPECS[name].make(labels, clusters) == pytest.approx(PEERS[name](labels, clusters))


def drawn(rows, seed=0, **params):
    return [split.train.tolist() for split in subsamples(rows, seed, **params)]


@pytest.mark.parametrize(("n", "taken"), [(3, 2), (5, 4), (14, 11), (101, 80)])
def test_a_subsample_scores_the_four_fifths_of_the_rows_that_it_fits(n, taken):
    splits = list(subsamples(Rows(np.zeros(n)), 0))
    assert len(splits) == 20
    for split in splits:
        assert len(split.train) == len(set(split.train) & set(range(n))) == taken
        np.testing.assert_array_equal(split.train, split.test)


@pytest.mark.parametrize(("share", "taken"), [(0.29, 29), (0.999, 99), (1 - 1e-13, 99)])
def test_round_off_neither_loses_a_row_nor_takes_them_all(share, taken):
    assert len(drawn(Rows(np.zeros(100)), share=share)[0]) == taken


def test_a_subsample_takes_a_share_of_the_groups_and_each_whole():
    groups = np.random.default_rng(0).permutation(np.repeat(list("abcdefghijk"), range(1, 12)))
    for rows in drawn(Rows(np.zeros(len(groups)), groups)):
        assert len(set(groups[rows])) == 8
        assert rows == np.flatnonzero(np.isin(groups, groups[rows])).tolist()


@pytest.mark.parametrize("groups", [None, np.arange(40) // 2])
def test_subsamples_do_not_depend_on_labels(groups):
    expected = drawn(Rows(np.zeros(40), groups))
    for labels in (np.arange(40), np.arange(40) % 3, np.repeat(["rare", "common"], [1, 39])):
        assert drawn(Rows(labels, groups)) == expected


def test_each_seed_and_repeat_draws_anew_and_more_repeats_keep_the_first():
    rows = Rows(np.zeros(50))
    assert len({tuple(each) for each in drawn(rows, 0) + drawn(rows, 1)}) == 40
    assert drawn(rows, repeats=3) == drawn(rows)[:3]


@pytest.mark.parametrize(
    ("rows", "share", "message"),
    [
        (Rows(np.zeros(2)), 0.8, "1 of 2 rows"),
        (Rows(np.zeros(50)), 0.01, "0 of 50 rows"),
        (Rows(np.zeros(50), np.arange(50) % 2), 0.8, "1 of 2 groups"),
    ],
)
def test_a_subsample_of_fewer_than_two_is_refused(rows, share, message):
    with pytest.raises(Unsuitable, match=message):
        drawn(rows, share=share)


@pytest.mark.parametrize(
    ("name", "value"), [("share", 0), ("share", 1), ("share", 80), ("repeats", 0), ("repeats", 2.5)]
)
def test_an_impossible_share_or_number_of_repeats_is_refused(name, value):
    with pytest.raises(ParameterError, match=name):
        drawn(Rows(np.zeros(50)), **{name: value})
