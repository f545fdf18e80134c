"""Layers over `Relations`. Each is called as `layer(relations, x)`."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fad_bench.nn.layers import dot_attention, glorot
from fad_bench.nn.relations import Relations


class RGCNLayer(nn.Module):
    """W_0 x_i + sum_r W_r mean_{j in N_r(i)} x_j + b."""

    def __init__(self, n_in: int, n_out: int, n_kinds: int) -> None:
        super().__init__()
        self.own = glorot(n_in, n_out)
        self.neighbours = glorot(n_kinds * n_in, n_out, bias=False)

    def forward(self, graph: Relations, x: Tensor) -> Tensor:
        split, n_in, own = graph.split, x.shape[1], self.own(graph.own(x))
        if split.keeps(x) or n_in <= own.shape[1]:
            means = graph.by_kind(split.aggregate(x, "mean")).flatten(1)
            return torch.addmm(own, means, self.neighbours.weight.T)
        # Narrow the messages first, so that less travels along the arcs.
        weight = self.neighbours.weight.unflatten(1, (-1, n_in)).transpose(0, 1).flatten(0, 1)
        messages = functional.linear(x, weight).view(-1, own.shape[1])
        return own + graph.by_kind(graph.paired.aggregate(messages, "mean")).sum(dim=1)


class TypedLinear(nn.Module):
    """A linear map for each node type."""

    def __init__(self, n_in: int, n_out: int, n_types: int) -> None:
        super().__init__()
        self.maps = nn.ModuleList(glorot(n_in, n_out, bias=False) for _ in range(n_types))

    def forward(self, x: Tensor, types: Tensor) -> Tensor:
        if len(self.maps) == 1:
            return self.maps[0](x)
        members = [torch.nonzero(types == kind)[:, 0] for kind in range(len(self.maps))]
        parts = [f(x.index_select(0, rows)) for f, rows in zip(self.maps, members, strict=True)]
        joined = torch.cat(parts)
        return torch.empty_like(joined).index_copy_(0, torch.cat(members), joined)


class HGTLayer(nn.Module):
    """Attention whose keys, queries and values depend on node types and on the arc's kind.

    q . (k W_r) equals (q W_r^T) . k, and W_r can follow the sum of messages. So each kind's
    matrices are applied once per receiver, never per arc.
    """

    def __init__(self, width: int, heads: int, n_kinds: int, n_types: int) -> None:
        super().__init__()
        self.keys, self.queries, self.values, self.out = (
            TypedLinear(width, width, n_types) for _ in range(4)
        )
        self.heads, size = heads, width // heads
        bound = (3 / size) ** 0.5
        self.attention, self.message = (
            nn.Parameter(torch.empty(n_kinds, heads, size, size).uniform_(-bound, bound))
            for _ in range(2)
        )
        self.prior = nn.Parameter(torch.ones(n_kinds, heads))
        self.skip = nn.Parameter(torch.ones(n_types))

    def forward(self, graph: Relations, x: Tensor) -> Tensor:
        own, own_types = graph.own(x), graph.own(graph.types)
        shape = -1, *self.attention.shape[1:3]
        scaled = self.attention * (self.prior / shape[2] ** 0.5)[..., None, None]
        queries = self.queries(own, own_types) @ _over_heads(scaled).T
        scores = graph.split.dot(queries.view(shape), self.keys(x, graph.types).view(shape))
        values = self.values(x, graph.types).view(shape)
        sums = graph.split.sum(values, graph.merged.softmax(scores))
        messages = graph.by_kind(sums).flatten(1) @ _over_heads(self.message)
        gate = self.skip.sigmoid().index_select(0, own_types)[:, None]
        return torch.lerp(own, self.out(functional.gelu(messages), own_types), gate)


def _over_heads(matrices: Tensor) -> Tensor:
    """From (kinds, heads, size, size) to each kind's block-diagonal matrix, one under another."""
    return torch.cat([torch.block_diag(*heads) for heads in matrices])


class SemanticAttention(nn.Module):
    """Merges (nodes, kinds, width) by one set of learned weights that all nodes share."""

    def __init__(self, width: int, heads: int = 1) -> None:
        super().__init__()
        self.project = nn.Linear(width, heads * width)
        self.query = nn.Parameter(torch.randn(heads, width) / width**0.5)

    def weights(self, views: Tensor) -> Tensor:
        summary = self.project(views).tanh().mean(dim=0).unflatten(1, self.query.shape)
        return (summary * self.query).sum(dim=2).softmax(dim=0).mean(dim=1)

    def forward(self, views: Tensor) -> Tensor:
        return (views * self.weights(views)[:, None]).sum(dim=1)


class RGTLayer(nn.Module):
    """A graph transformer per kind, a gate against the input, then attention over the kinds."""

    def __init__(self, width: int, heads: int, n_kinds: int) -> None:
        super().__init__()
        self.queries, self.keys, self.values = (
            nn.Linear(width, n_kinds * heads * width) for _ in range(3)
        )
        self.skip = nn.Linear(width, n_kinds * width)
        self.gate_new, self.gate_old = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.semantic = SemanticAttention(width, heads)
        self.shape = -1, heads, width

    def forward(self, graph: Relations, x: Tensor) -> Tensor:
        parts = (project(x).view(self.shape) for project in (self.queries, self.keys, self.values))
        attended = graph.by_kind(dot_attention(graph.paired, *parts).mean(dim=1))
        new = attended + self.skip(x).view_as(attended)
        gate = (self.gate_new(new) + self.gate_old(x)[:, None]).sigmoid()
        return self.semantic(torch.lerp(x[:, None], new.tanh(), gate))
