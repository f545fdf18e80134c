from dataclasses import replace

import numpy as np
import pytest
import torch

from fad_bench import Labels, Task, create
from fad_bench.nn import sparse_inputs
from fad_bench.nn.backends import BACKENDS
from fad_bench.nn.sparse_inputs import SparseInputs, is_sparse
from tests.support import random_graph

WORDS = np.random.default_rng(0).normal(size=(40, 600)).astype(np.float32)
WORDS *= np.random.default_rng(1).random(WORDS.shape) < 0.02
WORDS[3] = 0


@pytest.mark.parametrize("backend", ["numba", "torch"])
def test_a_linear_layer_has_the_dense_values_and_gradients(backend):
    dense, linear = torch.from_numpy(WORDS), torch.nn.Linear(600, 7)
    found = []
    for x in (dense, SparseInputs.of(dense, BACKENDS[backend])):
        out = linear(x)
        found.append([out, *torch.autograd.grad(out.square().sum(), list(linear.parameters()))])
        assert type(out) is type(x[:5]) is type(x * 2) is torch.Tensor
    torch.testing.assert_close(*found)


@pytest.mark.parametrize("name", ["gcn", "sage", "gat", "gin", "gsn", "robustgcn", "botrgcn"])
def test_skipping_zeros_changes_no_score(name, monkeypatch):
    labels = Labels(np.arange(40), np.arange(40) % 2)
    task = Task(graph=random_graph(), train=labels[:20], val=labels[20:30])
    task = replace(task, graph=task.graph.with_features(WORDS))

    def scores(expected):
        assert is_sparse(torch.from_numpy(WORDS), len(task.graph.indices)) == expected
        return create(name, standardise=False, epochs=3).fit(task).score(task.graph)

    skipping = scores(True)
    monkeypatch.setattr(sparse_inputs, "SPARSE_COST", np.inf)
    np.testing.assert_allclose(skipping, scores(False), atol=2e-3)
