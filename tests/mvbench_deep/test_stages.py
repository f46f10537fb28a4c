"""Stages and clusterers, as one who writes a learner on the public bases meets them."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from mvbench import Views
from mvbench.learning import Abilities
from mvbench_deep import DeepClassifier, DeepClusterer, DeepRegressor, Stage

torch = pytest.importorskip("torch")

# A row's one feature is its position, so a batch shows which rows it holds.
ROWS = Views([np.arange(15.0)[:, None]])
X, UNLABELLED, y = ROWS[:10], ROWS[10:], np.arange(10) % 2


def positions(batch):
    return batch.views[0][:, 0].long().tolist()


class Shift(torch.nn.Module):
    """One weight, from 0. On the loss `fall`, each step of `sgd` adds 1 to it."""

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def forward(self, views, present):
        return (views[0] + self.weight).expand(-1, 2)


def fall(network, batch):
    return -network.weight


def sgd(network, **more):
    return torch.optim.SGD(network.parameters(), lr=1, **more)


class Recorder(list):
    """A loss that keeps its batches."""

    def __call__(self, network, batch):
        self.append(batch)
        return fall(network, batch)


def learner(*stages, base=DeepClassifier, unlabeled=True, **params):
    class Staged(base):
        abilities = Abilities(unlabeled=unlabeled, validation=True)

        def _network(self, training):
            return Shift()

        def _stages(self, training):
            return list(stages)

    return Staged(**{"scale": "none", "batch_size": None, "random_state": 0} | params)


def final_weight(*stages, **params):
    return learner(*stages, **params).fit(X, y).network_.weight.item()


def test_stages_run_in_order_and_each_counts_its_epochs_from_one():
    seen = []

    def named(name):
        def loss(network, batch):
            seen.append((name, batch.epoch))
            return fall(network, batch)

        return [loss]

    model = learner(Stage(2, named("a")), Stage(0, named("b")), Stage(3, named("c"))).fit(X, y)
    assert seen == [("a", 1), ("a", 2), ("c", 1), ("c", 2), ("c", 3)]
    assert len(model.diagnostics_["loss"]) == 5


def test_several_losses_take_one_step_each_in_order():
    def double(network, batch):
        return -network.weight.square() / 2

    assert final_weight(Stage(2, [fall, double], optimiser=sgd)) == ((0 + 1) * 2 + 1) * 2


def test_a_stage_keeps_the_last_optimiser_unless_it_makes_a_fresh_one():
    def heavy(network):
        return sgd(network, momentum=0.5)

    first = Stage(1, [fall], optimiser=heavy)
    assert final_weight(first, Stage(1, [fall])) == 1 + 1.5
    assert final_weight(first, Stage(1, [fall], optimiser=heavy)) == 1 + 1


def test_the_first_optimiser_is_the_learners_adam():
    assert final_weight(Stage(1, [fall]), learning_rate=0.25) == pytest.approx(0.25)


def test_a_scheduler_is_stepped_after_each_epoch():
    def halving(optimiser):
        return torch.optim.lr_scheduler.ExponentialLR(optimiser, 0.5)

    stage = Stage(3, [fall], optimiser=sgd, scheduler=halving)
    assert final_weight(stage, batch_size=5) == 2 * (1 + 0.5 + 0.25)


def test_a_plateau_scheduler_watches_the_loss():
    def on_plateau(optimiser):
        return torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, factor=0.5, patience=0)

    def falling(network, batch):
        return 10 - network.weight

    def flat(network, batch):
        return network.weight.detach() - network.weight

    assert final_weight(Stage(4, [falling], optimiser=sgd, scheduler=on_plateau)) == 4
    assert final_weight(Stage(4, [flat], optimiser=sgd, scheduler=on_plateau)) == 1 + 1 + 0.5 + 0.25


def test_the_index_is_the_position_in_all_views():
    seen = Recorder()
    learner(Stage(1, [seen], rows="all"), batch_size=4).fit(X, y, unlabeled=UNLABELLED)
    assert [batch.index.tolist() for batch in seen] == [positions(batch) for batch in seen]
    order = [row for batch in seen for row in positions(batch)]
    assert order != sorted(order) == list(range(15))


def test_there_is_no_index_when_validating_or_predicting():
    seen, predicted = Recorder(), []
    model = learner(Stage(1, [seen]), patience=1).fit(X, y, validation=(UNLABELLED, y[:5]))
    training, validating = seen
    assert training.index is not None
    assert (positions(validating), validating.index) == ([10, 11, 12, 13, 14], None)

    def logits(network, batch):
        predicted.append((batch.index, batch.labels))
        return network(batch.views, batch.present)

    model._logits = logits
    model.predict(X)
    assert predicted == [(None, None)]


@pytest.mark.parametrize(
    ("rows", "semi_supervised", "labels"),
    [("labelled", True, [*y]), ("all", True, [*y, -1, -1, -1, -1, -1]), ("all", False, [*y])],
)
def test_unlabelled_rows_come_only_when_asked_for_with_label_minus_one(
    rows, semi_supervised, labels
):
    seen = Recorder()
    learner(Stage(1, [seen], rows=rows), unlabeled=semi_supervised).fit(X, y, unlabeled=UNLABELLED)
    assert [batch.labels.tolist() for batch in seen] == [labels]


def test_an_unlabelled_rows_target_is_nan_in_regression():
    seen = Recorder()
    learner(Stage(1, [seen], rows="all"), base=DeepRegressor).fit(X, y / 2, unlabeled=UNLABELLED)
    assert seen[0].labels.isnan().tolist() == [False] * 10 + [True] * 5


def test_every_paired_batch_has_a_partner_though_the_unlabelled_rows_run_out():
    seen = Recorder()
    learner(Stage(1, [seen], rows="paired"), batch_size=3).fit(X, y, unlabeled=UNLABELLED)
    assert sorted(row for batch in seen for row in positions(batch)) == list(range(10))
    partners = [batch.unlabelled for batch in seen]
    assert sorted(row for each in partners for row in positions(each)) == sorted(
        2 * [10, 11, 12, 13, 14]
    )
    assert all(each.index.tolist() == positions(each) for each in partners)
    assert all((each.labels == -1).all() for each in partners)


def test_a_paired_batch_has_no_partner_without_unlabelled_rows():
    seen = Recorder()
    learner(Stage(1, [seen], rows="paired")).fit(X, y)
    assert [batch.unlabelled for batch in seen] == [None]


def test_other_rows_are_refused():
    with pytest.raises(ValueError, match="labelled, all or paired, not 'some'"):
        Stage(1, [fall], rows="some")


def test_a_full_batch_has_all_the_rows_whatever_the_batch_size():
    seen = Recorder()
    learner(Stage(1, [seen]), Stage(1, [seen], full_batch=True), batch_size=4).fit(X, y)
    assert [len(batch.index) for batch in seen] == [4, 4, 2, 10]


def test_before_each_epoch_the_outputs_are_those_of_all_the_rows_in_order():
    seen = {}

    def look(network, epoch, outputs):
        seen[epoch] = outputs(lambda network, batch: batch.views[0][:, 0] + network.weight).tolist()

    def in_training_mode(network, batch):
        assert network.training
        return fall(network, batch)

    stage = Stage(2, [in_training_mode], optimiser=sgd, before_epoch=look)
    learner(stage, batch_size=5).fit(X, y, unlabeled=UNLABELLED)
    assert seen == {1: list(range(15)), 2: list(range(2, 17))}


def test_after_each_step_the_weights_can_be_changed_in_place():
    stage = Stage(1, [fall], optimiser=sgd, after_step=lambda network: network.weight.mul_(2))
    assert final_weight(stage, batch_size=5) == ((0 + 1) * 2 + 1) * 2


def test_patience_acts_within_each_stage():
    def least_at(best, floor):
        def loss(network, batch):
            if network.training:
                return fall(network, batch)
            return floor + (network.weight - best).abs()

        return [loss]

    # The second stage is never as good as the first, and starts from the first's best epoch.
    stages = Stage(20, least_at(3, floor=0), optimiser=sgd), Stage(20, least_at(5, floor=10))
    model = learner(*stages, patience=2).fit(X, y)
    assert model.diagnostics_["validation_loss"] == [2, 1, 0, 1, 2, 11, 10, 11, 12]
    assert model.diagnostics_["best_epoch"] == 7
    assert model.network_.weight.item() == 5


@pytest.mark.parametrize("patience", [None, 1])
def test_a_clusterers_batches_have_no_labels(patience):
    seen = Recorder()
    model = learner(Stage(1, [seen]), base=DeepClusterer, n_clusters=2, patience=patience).fit(X, y)
    assert {batch.labels for batch in seen} == {None}
    assert len(model.labels_) == len(X)


@pytest.mark.parametrize(("rows", "sizes"), [(14, [6, 8]), (15, [6, 6, 3]), (2, [2])])
def test_a_clusterers_tiny_last_batch_joins_the_one_before(rows, sizes):
    seen = Recorder()
    learner(Stage(1, [seen]), base=DeepClusterer, n_clusters=2, batch_size=6).fit(ROWS[:rows])
    assert [len(batch.index) for batch in seen] == sizes


@dataclass(kw_only=True, repr=False, eq=False)
class Autoencoder(DeepClusterer):
    def _network(self, training):
        width = sum(training.views.widths)
        return torch.nn.Sequential(torch.nn.Linear(width, 2), torch.nn.Linear(2, width))

    def _loss(self, network, batch):
        x = torch.cat(batch.views, dim=1)
        return (network(x) - x).square().mean(1)

    def _embedding(self, network, batch):
        return network[0](torch.cat(batch.views, dim=1))


def test_a_minimal_autoencoder_clusters_blobs():
    rng = np.random.default_rng(0)
    blobs = rng.permutation(np.arange(60) % 3)
    views = [rng.normal(size=(60, w)) + 6 * np.eye(3, w)[blobs] for w in (3, 10)]
    model = Autoencoder(n_clusters=3, scale="none", learning_rate=0.05, random_state=0)
    assert adjusted_rand_score(blobs, model.fit_predict(views)) == 1
    assert model.embedding_.shape == (60, 2)
    assert model.diagnostics_["loss"][-1] < model.diagnostics_["loss"][0] / 2
