import pytest
import torch

from fad_bench.nn.backends import BACKENDS
from tests.support import require_dgl


@pytest.fixture(params=BACKENDS)
def backend(request):
    """Each back end's class of `Edges`."""
    if request.param == "dgl":
        require_dgl()
    torch.manual_seed(0)
    return BACKENDS[request.param]
