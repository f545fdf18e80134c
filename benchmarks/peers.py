"""The training loop of DGL's tutorials."""

import torch
from torch.nn import functional


def fit_peer(model, logits, task, epochs):
    """`logits` runs the model on the whole graph. Each epoch has a validation pass."""
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    train, val = ((torch.tensor(s.nodes), torch.tensor(s.classes)) for s in (task.train, task.val))
    for _ in range(epochs):
        model.train()
        loss = functional.cross_entropy(logits()[train[0]], train[1])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        model.eval()
        with torch.no_grad():
            functional.cross_entropy(logits()[val[0]], val[1]).item()
