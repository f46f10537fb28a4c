import numpy as np
import pytest
from sklearn.metrics import accuracy_score, zero_one_loss

from mvbench_protocols import mvbench_metrics

METRICS = {spec.name: spec for spec in mvbench_metrics() if spec.task == "classification"}


@pytest.mark.parametrize("classes", [[-1, 1], ["a", "b", "c"]])
@pytest.mark.parametrize(
    ("name", "oracle", "higher"),
    [("accuracy", accuracy_score, True), ("error", zero_one_loss, False)],
)
def test_metrics_and_their_row_values_agree_with_scikit_learn(name, oracle, higher, classes):
    labels, predictions = np.random.default_rng(0).choice(classes, size=(2, 21))
    spec = METRICS[name]
    assert spec.higher_is_better is higher
    assert spec.make(labels, predictions) == pytest.approx(oracle(labels, predictions))
    each_row = [oracle([a], [b]) for a, b in zip(labels, predictions, strict=True)]
    assert spec.row_values(labels, predictions).tolist() == each_row


def test_a_column_of_predictions_is_refused():
    with pytest.raises(ValueError, match=r"\(3,\).*\(3, 1\)"):
        METRICS["accuracy"].make(np.arange(3), np.arange(3)[:, None])
