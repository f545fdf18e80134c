"""Graph layers, written once over `Edges`. Each is called as `layer(edges, x)`."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fad_bench.nn.edges import Edges, Norm


def aggregated(edges: Edges, x: Tensor, linear: nn.Linear, norm: Norm) -> Tensor:
    """linear(aggregate(x)), in whichever order moves less data along the arcs."""
    if edges.keeps(x) or linear.in_features <= linear.out_features:
        return linear(edges.aggregate(x, norm))
    out = edges.aggregate(functional.linear(x, linear.weight), norm)
    return out if linear.bias is None else out + linear.bias


def dot_attention(edges: Edges, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """sum_j softmax_j(q_i . k_j / sqrt(width)) v_j, for each head."""
    return edges.sum(values, edges.softmax(edges.dot(queries / keys.shape[2] ** 0.5, keys)))


def check_heads(name: str, hidden: int, heads: int) -> None:
    if hidden % heads:
        raise ValueError(
            f"{name}: hidden is the total width, so heads={heads} must divide {hidden}."
        )


def glorot(n_in: int, n_out: int, *, bias: bool = True) -> nn.Linear:
    linear = nn.Linear(n_in, n_out, bias=bias)
    nn.init.xavier_uniform_(linear.weight)
    if bias:
        nn.init.zeros_(linear.bias)
    return linear


class DenseLayer(nn.Module):
    """W x_i + b, ignoring the graph."""

    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        self.linear = glorot(n_in, n_out)

    def forward(self, edges: Edges, x: Tensor) -> Tensor:
        return self.linear(edges.own(x))


class GCNLayer(nn.Module):
    """D^-1/2 (A + I) D^-1/2 X W + b, with D the degrees of A + I."""

    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        self.linear = glorot(n_in, n_out)

    def forward(self, edges: Edges, x: Tensor) -> Tensor:
        return aggregated(edges.looped, x, self.linear, "symmetric")


class MeanLayer(nn.Module):
    """W mean_j x_j + b, under the arcs' weights. It adds no self-loops."""

    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        self.linear = glorot(n_in, n_out)

    def forward(self, edges: Edges, x: Tensor) -> Tensor:
        return aggregated(edges, x, self.linear, "mean")


class SAGELayer(nn.Module):
    """W_self x_i + W_neighbours mean_j x_j + b."""

    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        self.own = glorot(n_in, n_out)
        self.neighbours = glorot(n_in, n_out, bias=False)

    def forward(self, edges: Edges, x: Tensor) -> Tensor:
        return self.own(edges.own(x)) + aggregated(edges, x, self.neighbours, "mean")


class GINLayer(nn.Module):
    """MLP(x_i + sum_j x_j). Its LayerNorm tames the sums of hubs."""

    def __init__(self, n_in: int, n_out: int, hidden: int) -> None:
        super().__init__()
        self.first = nn.Linear(n_in, hidden)
        self.rest = nn.Sequential(nn.LayerNorm(hidden), nn.ReLU(), nn.Linear(hidden, n_out))

    def forward(self, edges: Edges, x: Tensor) -> Tensor:
        return self.rest(aggregated(edges.looped, x, self.first, "sum"))


class GATLayer(nn.Module):
    """sum_j softmax_j(LeakyReLU(a . W x_i + b . W x_j)) W x_j over i and its neighbours, per head.

    The heads, each of width `n_out` / `heads`, are concatenated.
    """

    def __init__(self, n_in: int, n_out: int, heads: int = 1, slope: float = 0.2) -> None:
        super().__init__()
        self.linear = glorot(n_in, n_out, bias=False)
        self.own = nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, n_out // heads)))
        self.other = nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, n_out // heads)))
        self.bias = nn.Parameter(torch.zeros(n_out))
        self.slope = slope

    def forward(self, edges: Edges, x: Tensor) -> Tensor:
        projected = self.linear(x)
        own, other = (projected @ torch.block_diag(*a).T for a in (self.own, self.other))
        values = projected.unflatten(1, self.own.shape)
        return edges.looped.attend(edges.own(own), other, values, self.slope).flatten(1) + self.bias


class TransformerLayer(nn.Module):
    """W x_i, plus dot-product attention over the neighbours, with its heads concatenated."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.queries, self.keys, self.values, self.skip = (
            nn.Linear(width, width) for _ in range(4)
        )
        self.shape = -1, heads, width // heads

    def forward(self, edges: Edges, x: Tensor) -> Tensor:
        parts = self.queries(edges.own(x)), self.keys(x), self.values(x)
        attended = dot_attention(edges, *(part.view(self.shape) for part in parts))
        return self.skip(edges.own(x)) + attended.flatten(1)
