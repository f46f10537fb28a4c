import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import mvbench
from mvbench import Dataset, InputError

rng = np.random.default_rng(0)
IDS = [f"p{at}" for at in range(40)]
SICK = pd.Series(np.arange(40) % 2 == 0, IDS)
RNA = pd.DataFrame(rng.normal(size=(40, 2)) + SICK.to_numpy()[:, None], IDS, ["TP53", "MYC"])
AGE = pd.DataFrame({"age": rng.normal(size=40)}, IDS)


@pytest.mark.parametrize(
    "labels",
    [SICK, SICK.astype(int), SICK.astype(int).astype(str), SICK.astype(str).astype("category")],
)
def test_a_model_predicts_the_labels_in_the_type_that_they_were_given_in(labels):
    data = Dataset.from_frames({"rna": RNA, "clinic": AGE[::-1]}, labels=labels[:1:-1])
    assert (len(data), len(data.unlabeled)) == (38, 2)
    model = mvbench.fit({"datasets": [data], "learners": [LogisticRegression()]})
    both = RNA.join(AGE)
    expected = LogisticRegression().fit(both[2:], labels[2:]).predict(both)
    assert model.predict(both).tolist() == expected.tolist()


def test_one_frame_is_told_to_come_in_a_dict():
    with pytest.raises(InputError, match="a dict with a DataFrame for each view"):
        Dataset.from_frames(RNA, labels=SICK)
