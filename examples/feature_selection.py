"""Plot true against learned weights on the synthetic chains, as in Figure 9 of Xing's lecture.

    python examples/feature_selection.py [FIGURE.png]

Each learner's c is chosen by cross-validation over whole chains.
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from sklearn.model_selection import GridSearchCV, GroupKFold

import mvbench
from mvbench_datasets.chains import true_model

LEARNERS = {
    "CRF, l2": ("crf", {}),
    "CRF, l1": ("crf", {"prior": "l1"}),
    "M3N": ("m3n", {"random_state": 0}),
    "l1-M3N": ("m3n", {"prior": "l1", "random_state": 0}),
    "Laplace MaxEnDNet": ("maxendnet", {"prior": "laplace", "random_state": 0}),
}


def main(path: str = "feature-selection.png") -> None:
    data = mvbench.load_dataset("synthetic-chains", chains=100)
    truth, _ = true_model()
    weights = {"True weights": truth}
    for title, (name, params) in LEARNERS.items():
        learner = mvbench.make_learner(name, **params)
        search = GridSearchCV(learner, {"c": [0.01, 0.1, 1.0]}, cv=GroupKFold(3))
        by_class = search.fit(data.views, data.labels, groups=data.groups).best_estimator_.weights_
        weights[title] = by_class[:-1, 1] - by_class[:-1, 0]  # The last row is the bias.

    figure = Figure(figsize=(7, 6.5), layout="constrained")
    panels = figure.subplots(len(weights), sharex=True)
    for axes, (title, values) in zip(panels, weights.items(), strict=True):
        stray = np.abs(values[truth == 0]).sum() / np.abs(values).sum()
        caption = f"{title}: {stray:.0%} of the weight is on irrelevant features"
        print(caption)
        axes.bar(range(len(values)), values, color=np.where(truth != 0, "#0072B2", "#D55E00"))
        axes.set_title(caption, fontsize=9, loc="left")
    panels[-1].set_xlabel("feature (the first 30 matter)")
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
