import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import mvbench
from mvbench import Rows, Unsuitable
from mvbench_datasets.chains import true_model
from mvbench_protocols.splitters import given_splits


def test_ocr_has_its_words_folds_and_next_letter_edges(real_data):
    data = mvbench.load_dataset("ocr")
    tails, heads = data.views.edges.T
    assert data.views.shape == (52_152, 128)
    assert len(tails) == 52_152 - 6_877
    assert (data.groups[tails] == data.groups[heads]).all()
    words = np.split(data.labels, np.flatnonzero(np.diff(data.groups)) + 1)
    assert len(set(map("".join, words))) == 55
    splits = list(given_splits(Rows.of(data), 0, train_on="one"))
    assert sorted(np.concatenate([split.train for split in splits])) == list(range(52_152))
    assert [split.train_size for split in splits] == ["0.1"] * 10


def test_universities_links_stay_in_a_fold_and_bring_their_pages_words(real_data):
    data = mvbench.load_dataset("universities")
    tails, heads = data.views.edges.T
    assert (len(data), data.views.widths, len(tails)) == (877, [1703, 1703], 1608 - 92)
    assert (data.folds[tails] == data.folds[heads]).all()
    hub = np.bincount(heads).argmax()
    assert data.ids[hub].count("/") == 2  # A department's front page, which most pages link to.
    page, links = data.views.densified().arrays
    assert (links[hub] == page[tails[heads == hub]].max(axis=0)).all()


def test_synthetic_chains_follow_their_crf():
    data = mvbench.load_dataset("synthetic-chains", chains=4000)
    weights, T = true_model()
    # Given its two neighbours, an inner label is logistic in the features and the neighbours.
    inner = np.flatnonzero((np.arange(len(data)) + 1) % 8 > 1)
    y = data.labels
    design = np.c_[data.views.arrays[0][inner] @ weights, y[inner - 1], y[inner + 1]]
    coupling = T[0, 0] + T[1, 1] - T[0, 1] - T[1, 0]
    found = LogisticRegression(C=1e6).fit(design, y[inner]).coef_[0]
    assert found == pytest.approx([1, coupling, coupling], abs=0.15)
    assert np.count_nonzero(weights) == 30


def test_given_folds_are_held_out_in_turn_and_must_keep_groups_whole():
    labels, folds = np.arange(8) % 2, np.array(list("bbbbaaaa"))
    tests = [split.test.tolist() for split in given_splits(Rows(labels, folds=folds), 0)]
    assert tests == [[4, 5, 6, 7], [0, 1, 2, 3]]
    with pytest.raises(Unsuitable, match="no folds"):
        list(given_splits(Rows(labels), 0))
    with pytest.raises(Unsuitable, match="group '1'"):
        list(given_splits(Rows(labels, np.arange(8) // 3, folds), 0))
