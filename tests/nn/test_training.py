from dataclasses import replace

import numpy as np
import pytest
import torch

from fad_bench import Labels, Task, create
from fad_bench.nn.classification import Classification
from fad_bench.nn.network import Network
from fad_bench.nn.training import Objective, train
from tests.support import random_graph

LABELS = Labels(np.arange(40), np.arange(40) % 2)
TASK = Task(graph=random_graph(), train=LABELS[:20], val=LABELS[20:30])


class Spy(Network):
    """Its logits are free, so their gradients show which nodes a loss was taken on."""

    def __init__(self):
        super().__init__()
        self.logits = torch.nn.Parameter(torch.zeros(40, 2))

    def head(self, graph, x):
        self.marked = set(np.flatnonzero(x[:, -2:].any(dim=1)))
        return self.logits


def test_labels_in_the_loss_are_hidden_from_the_inputs():
    spy, scored = Spy(), set()
    objective = Classification(spy, None, torch.ones(40, 1), TASK, balanced=True, label_scale=1.0)
    for _ in range(20):
        (loss,) = objective.losses()
        in_loss = set(np.flatnonzero(torch.autograd.grad(loss, spy.logits)[0].any(dim=1)))
        assert in_loss.isdisjoint(spy.marked)
        assert in_loss | spy.marked == set(TASK.train.nodes)
        scored |= in_loss
    assert scored == set(TASK.train.nodes)
    objective.validate()
    assert spy.marked == set(TASK.train.nodes)


@pytest.mark.parametrize("name", ["gcn", "sage", "gat", "gin", "botrgcn"])
def test_validation_labels_and_the_shared_stem_do_not_change_a_step(name):
    def weights(task):
        method = create(name, label_inputs=False)
        torch.manual_seed(0)
        method.build(task, features := method.features(task.graph))
        objective, optimiser = method.objective_on(task, features), method.optimiser()
        for _ in range(3):
            train(method.network_, objective, optimiser, epochs=1)
            objective.validate()  # restoring the best weights spoils the stem that it kept
        return list(method.network_.parameters())

    torch.testing.assert_close(weights(TASK), weights(replace(TASK, val=Labels())))


def test_training_stops_and_keeps_the_best_epoch():
    network, seen = torch.nn.Linear(1, 1), []

    class Peaked(Objective):
        def losses(self):
            yield network.bias.sum()

        def validate(self):
            seen.append(network.bias.item())
            return -abs(len(seen) - 4)

    optimiser = torch.optim.SGD(network.parameters(), lr=1)
    assert train(network, Peaked(), optimiser, epochs=100, patience=3) == 7
    assert network.bias.item() == seen[3]
