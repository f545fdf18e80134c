"""One Metattack gradient, against automatic differentiation through a dense adjacency matrix."""

import numpy as np
import torch
from torch.nn import functional

from benchmarks.timing import best_times, header, row
from fad_bench import load_dataset
from fad_bench.synthetic.adversarial.meta_gradient import MetaGradient

STEPS = 100


def dense_gradient(adjacency, x, train, initial, classes, steps):
    """The definition, with the propagated features formed once rather than in every step."""
    adjacency = torch.tensor(adjacency.toarray(), dtype=torch.float32, requires_grad=True)
    looped = adjacency + torch.eye(len(adjacency))
    scale = looped.sum(dim=1) ** -0.5
    hop = scale[:, None] * looped * scale
    inputs, nodes = hop @ (hop @ torch.tensor(x)), torch.tensor(train.nodes)
    known, truth = inputs[nodes], torch.tensor(train.classes)
    weights, velocities = [w.clone().requires_grad_() for w in initial], [0, 0]
    for _ in range(steps):
        loss = functional.cross_entropy(known @ weights[0] @ weights[1], truth)
        gradients = torch.autograd.grad(loss, weights, create_graph=True)
        velocities = [0.9 * v + g for v, g in zip(velocities, gradients, strict=True)]
        weights = [w - 0.1 * v for w, v in zip(weights, velocities, strict=True)]
    losses = functional.cross_entropy(inputs @ weights[0] @ weights[1], classes, reduction="none")
    (gradient,) = torch.autograd.grad(losses.sum() - losses[nodes].sum(), adjacency)
    return gradient + gradient.T


def compare(name, repeats=3):
    data = load_dataset(name)
    adjacency, x = data.graph.adjacency(), data.graph.features
    train = data.known(data.official[0][0])
    meta = MetaGradient(x, train, data.n_classes, STEPS, "cpu")
    initial = meta.initial_weights(np.random.default_rng(0))
    classes = meta.predictions(adjacency, initial)
    ours, theirs = best_times(
        lambda: meta.gradient(adjacency, initial, classes),
        lambda: dense_gradient(adjacency, x, train, initial, classes, STEPS),
        repeats=repeats,
    )
    row(f"Metattack gradient, {name}", "Dense PyTorch", ours, theirs, 5)


def main():
    compare("cora-lcc")
    compare("citeseer-lcc")


if __name__ == "__main__":
    header()
    main()
