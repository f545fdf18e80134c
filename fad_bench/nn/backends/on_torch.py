"""Plain PyTorch: the back end for GPUs."""

import warnings
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from fad_bench.core.arrays import Array
from fad_bench.nn.edges import Edges


class TorchEdges(Edges):
    def sum(self, values: Tensor, weights: Tensor | None = None) -> Tensor:
        if weights is None:
            total = _Product.apply(values.flatten(1), *self._matrices)
            return total.view(self.n_rows, *values.shape[1:])
        weights = weights.view(*weights.shape, *[1] * (values.dim() - weights.dim()))
        return self._add_by_row(values.index_select(0, self.senders) * weights)

    def dot(self, queries: Tensor, keys: Tensor) -> Tensor:
        return (queries.index_select(0, self.rows) * keys.index_select(0, self.senders)).sum(-1)

    def softmax(self, scores: Tensor) -> Tensor:
        rows = self.rows[:, None].expand_as(scores)
        largest = scores.new_zeros(self.n_rows, scores.shape[1])
        largest.scatter_reduce_(0, rows, scores.detach(), "amax", include_self=False)
        raised = (scores - largest.index_select(0, self.rows)).exp()
        return raised / self._add_by_row(raised).index_select(0, self.rows)

    def _add_by_row(self, per_arc: Tensor) -> Tensor:
        return per_arc.new_zeros(self.n_rows, *per_arc.shape[1:]).index_add(0, self.rows, per_arc)

    @cached_property
    def _matrices(self) -> tuple[Tensor, Tensor]:
        ones = torch.ones(len(self.indices), device=self.device)
        forward = csr_tensor(self.indptr, self.indices, ones, self.n_senders)
        return forward, csr_tensor(*self.transposed[:2], ones, self.n_rows)


def csr_tensor(indptr: Array, indices: Array, values: Tensor, width: int) -> Tensor:
    """A sparse matrix on the device of its values."""
    rows, columns = (values.new_tensor(part, dtype=torch.int64) for part in (indptr, indices))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR is in beta"
        return torch.sparse_csr_tensor(rows, columns, values, (len(indptr) - 1, width))


class _Product(torch.autograd.Function):
    """A sparse product with its transpose at hand, which PyTorch would rebuild on every pass."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, matrix: Tensor, transposed: Tensor) -> Tensor:
        ctx.transposed = transposed
        return matrix @ values

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed @ gradients[0].contiguous(), None, None
