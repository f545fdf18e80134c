"""Three implementations of `Edges`."""

from fad_bench.core.task import BaseTask, backend_for
from fad_bench.nn.backends.on_dgl import DGLEdges
from fad_bench.nn.backends.on_numba import NumbaEdges
from fad_bench.nn.backends.on_torch import TorchEdges
from fad_bench.nn.edges import Edges

BACKENDS: dict[str, type[Edges]] = {"numba": NumbaEdges, "dgl": DGLEdges, "torch": TorchEdges}


def edges_class(task: BaseTask) -> type[Edges]:
    """The back end that a task asks for."""
    return BACKENDS[backend_for(task.backend, task.device)]
