import re

import pytest
from sklearn.datasets import make_blobs

import mvbench


@pytest.mark.slow
def test_a_report_on_data_without_labels_speaks_of_no_splits_training_or_classes(tmp_path):
    points = make_blobs(40, 4, random_state=0)[0]
    suite = {
        "name": "blobs",
        "task": "clustering",
        "datasets": [mvbench.Dataset([points[:, :2], points[:, 2:]])],
        "protocol": {"split": {"use": "subsample", "params": {"repeats": 2}}},
        "learners": [{"use": "random", "sweep": {"n_clusters": [2, 3]}}],
    }
    mvbench.run(suite, out=tmp_path, jobs=1)
    paths = [tmp_path / "report.md", *tmp_path.glob("tables/*.tex")]
    text = "".join(path.read_text("utf-8") for path in paths)
    assert "subsample size 80%, 2 subsamples" in text
    assert re.findall(r"\bsplits?\b|training|test rows|classes", text) == []
