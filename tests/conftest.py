import os
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

if os.environ.get("FAD_BENCH_DATA"):  # some tests change directory
    os.environ["FAD_BENCH_DATA"] = str(Path(os.environ["FAD_BENCH_DATA"]).resolve())


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["FAD_BENCH_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def no_internet(monkeypatch):
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        if host not in ("127.0.0.1", "localhost", "::1", None):
            raise OSError(f"tests may not reach {host}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture(autouse=True)
def own_registry():
    """Forget the methods that a test registers."""
    from fad_bench.core.methods import METHODS

    yield
    for name in set(METHODS.added) - set(METHODS.modules):
        del METHODS.added[name]


@pytest.fixture
def data():
    """The folder of real datasets. A test that needs it skips without it, except in CI."""
    from tests.support import require

    folder = os.environ.get("FAD_BENCH_DATA")
    require(folder and Path(folder).is_dir(), "needs the real datasets: set FAD_BENCH_DATA")
    return Path(folder)
