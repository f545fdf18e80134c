"""Fused Numba kernels: the default back end on a CPU."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fad_bench.core.arrays import Array, Floats, frozen
from fad_bench.kernels.aggregation import dot_rows, sum_rows
from fad_bench.kernels.attention import MAX_LOGIT, attend, softmax_rows
from fad_bench.kernels.dropout import drop
from fad_bench.nn.edges import Edges


class NumbaEdges(Edges):
    def sum(self, values: Tensor, weights: Tensor | None = None) -> Tensor:
        if weights is not None and weights.dim() == 1:
            weights = weights[:, None]
        total = _Sum.apply(values.flatten(1), weights, self)
        return total.view(self.n_rows, *values.shape[1:])

    def dot(self, queries: Tensor, keys: Tensor) -> Tensor:
        return _Dot.apply(queries, keys, self)

    def softmax(self, scores: Tensor) -> Tensor:
        return _Softmax.apply(scores, self)

    def attend(self, own: Tensor, other: Tensor, values: Tensor, slope: float) -> Tensor:
        in_range = all(np.abs(_array(part)).max(initial=0) < MAX_LOGIT for part in (own, other))
        if self.weights is None and in_range:
            return _Attend.apply(own, other, values, slope, self)
        return super().attend(own, other, values, slope)

    def dropout(self, values: Tensor, rate: float, training: bool) -> Tensor:
        if not (training and 0 < rate < 1):
            return super().dropout(values, rate, training)
        return _Dropout.apply(values, rate, int(torch.randint(2**31, ())))

    @cached_property
    def by_row(self) -> tuple[Array, Array]:
        return frozen(self.indptr.view(np.uint64)), frozen(self.indices.view(np.uint32))

    @cached_property
    def by_sender(self) -> tuple[Array, Array]:
        indptr, indices, _ = self.transposed
        return frozen(indptr.view(np.uint64)), frozen(indices.view(np.uint32))

    def gather(self, values: Tensor, weights: Tensor | None) -> Tensor:
        per_arc = None if weights is None else _array(weights)
        return torch.from_numpy(sum_rows(*self.by_row, _array(values.flatten(1)), per_arc))

    def scatter(self, values: Tensor, weights: Tensor | None) -> Tensor:
        """The transpose of `gather`."""
        per_arc = None if weights is None else _array(weights).take(self.transposed[2], axis=0)
        return torch.from_numpy(sum_rows(*self.by_sender, _array(values.flatten(1)), per_arc))

    def products(self, left: Tensor, right: Tensor) -> Tensor:
        out = torch.empty(len(self.indices), left.shape[1])
        dot_rows(*self.by_row, _array(left), _array(right), out.numpy())
        return out


def _array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, weights: Tensor | None, edges: NumbaEdges) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(values if ctx.needs_input_grad[1] else None, weights)
        return edges.gather(values, weights)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        (gradient,), (values, weights) = gradients, ctx.saved_tensors
        of_values = ctx.edges.scatter(gradient, weights) if ctx.needs_input_grad[0] else None
        if values is None:
            return of_values, None, None
        by_head = (part.unflatten(1, (weights.shape[1], -1)) for part in (gradient, values))
        return of_values, ctx.edges.products(*by_head), None


class _Dot(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, queries: Tensor, keys: Tensor, edges: NumbaEdges) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(queries, keys)
        return edges.products(queries, keys)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        (gradient,), (queries, keys) = gradients, ctx.saved_tensors
        of_queries = ctx.edges.gather(keys, gradient).view(queries.shape)
        return of_queries, ctx.edges.scatter(queries, gradient).view(keys.shape), None


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, scores: Tensor, edges: NumbaEdges) -> Tensor:
        out = torch.empty(scores.shape)
        softmax_rows(edges.by_row[0], _array(scores), out.numpy())
        ctx.edges = edges
        ctx.save_for_backward(out)
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        (out,), edges = ctx.saved_tensors, ctx.edges
        weighted = out * gradients[0]
        totals = edges.gather(torch.ones(edges.n_senders, out.shape[1]), weighted)
        return weighted - out * totals.index_select(0, edges.rows), None


class _Attend(torch.autograd.Function):
    """With g the output's gradient, an arc's score has the gradient alpha (g . value - g . out).

    That is linear in the sums that `attend` keeps for each side of LeakyReLU's kink.
    """

    @staticmethod
    def forward(
        ctx: Any, own: Tensor, other: Tensor, values: Tensor, slope: float, edges: NumbaEdges
    ) -> Tensor:
        ctx.factors = factors = _factors(own, slope), _factors(other, slope)
        sums, totals = _attend(edges.by_row, *factors, values, normalise=True)
        out = sums[0] + sums[1]
        ctx.edges, ctx.slope, ctx.totals = edges, slope, totals
        ctx.save_for_backward(values, out, sums[1])
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        (gradient,), (values, out, below) = gradients, ctx.saved_tensors
        own, other = ctx.factors
        total = ctx.totals[0] + ctx.totals[1]
        total[total == 0] = 1  # a row with no arcs
        centre = (gradient * out).sum(-1)
        share_below = torch.from_numpy(ctx.totals[1] / total).float()
        of_own = (ctx.slope - 1) * ((gradient * below).sum(-1) - centre * share_below)

        receiving = own / total[..., None]
        receiving[..., 2] = centre.numpy()
        sums, totals = _attend(ctx.edges.by_sender, other, receiving, gradient, normalise=False)
        sloped = torch.add(sums[0], sums[1], alpha=ctx.slope)
        of_centres = torch.from_numpy(totals[0] + ctx.slope * totals[1]).float()
        return of_own, (values * sloped).sum(-1) - of_centres, sums[0] + sums[1], None, None


def _factors(logits: Tensor, slope: float) -> Floats:
    exponents = torch.tensor([1.0, slope, 0.0], dtype=torch.float64)
    return (logits.detach()[..., None] * exponents).exp_().numpy()


def _attend(
    csr: tuple[Array, Array], own: Floats, other: Floats, values: Tensor, *, normalise: bool
) -> tuple[Tensor, Floats]:
    sums, totals = torch.empty(2, len(own), *values.shape[1:]), np.empty((2, *own.shape[:2]))
    attend(*csr, own, other, _array(values), normalise, sums.numpy(), totals)
    return sums, totals


class _Dropout(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, rate: float, key: int) -> Tensor:
        ctx.mask = rate, key
        return _dropped(values, rate, key)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _dropped(gradients[0], *ctx.mask), None, None


def _dropped(values: Tensor, rate: float, key: int) -> Tensor:
    out = torch.empty(values.shape)
    drop(_array(values).reshape(-1), rate, key, out.numpy().reshape(-1))
    return out
