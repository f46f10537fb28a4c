from dataclasses import replace

import numpy as np
import pytest

import mvbench

CHAINS = mvbench.load_dataset("synthetic-chains", chains=12)


def first_cell(compute, data, learner):
    suite = {
        "protocol": {"split": "given"},
        "datasets": [data],
        "learners": [{"use": learner, "grid": {"c": [0.1, 1]}}],
    }
    _, outcome, predictions = compute(suite)[0]
    assert outcome.status == "ok", outcome.reason
    return predictions


@pytest.mark.parametrize("learner", ["crf", "m3n"])
def test_edges_across_a_split_carry_no_test_label(compute, learner):
    # Every chain is cut in the middle, so an edge joins each training half to a test half.
    folds = np.arange(len(CHAINS)) % 8 // 4
    data = replace(CHAINS, groups=None, folds=folds)
    flipped = replace(data, labels=np.where(folds == 0, 1 - data.labels, data.labels))
    before, after = (first_cell(compute, each, learner) for each in (data, flipped))
    assert (before.arrays["labels"] != after.arrays["labels"]).all()
    assert (before.arrays["predicted"] == after.arrays["predicted"]).all()


def test_a_flat_learner_takes_the_same_data_and_tests_see_its_groups(compute):
    data = replace(CHAINS, folds=CHAINS.groups % 2)
    predictions = first_cell(compute, data, "svm")
    assert (len(predictions.rows), len(set(predictions.groups))) == (48, 6)
