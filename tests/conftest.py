import os

import pytest

from kiln_client import Kernel, make_home, register_kernel
from kiln_ports import ReservedPorts
from servers import azurite, s3  # noqa: F401
from support import eventually


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a worker, and so do all that need the cluster."""
    for item in items:
        needs_cluster = item.path.stem in ("test_tasks", "test_differential", "test_comet", "test_languages")
        item.add_marker(pytest.mark.xdist_group("cluster" if needs_cluster else item.path.stem))


@pytest.fixture(scope="session", autouse=True)
def kernelspec(tmp_path_factory):
    if os.geteuid() == 0:
        # Where a workshop's seats can read it, so that one class archive serves all tests.
        os.environ.setdefault("KILN_CACHE", "/var/cache/kiln")
    ReservedPorts.instance()
    register_kernel(tmp_path_factory.mktemp("jupyter"))
    # No test may reach the home of whoever runs it.
    os.environ["KILN_HOME"] = str(make_home(tmp_path_factory.mktemp("default-home")))


@pytest.fixture(scope="session")
def kernel(tmp_path_factory):
    """The kernel that most tests share. Its home has a blank in its path, as people's do."""
    root = tmp_path_factory.mktemp("shared")
    with Kernel(make_home(root / "my home"), root / "notebooks") as shared:
        yield shared


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A kernel with two executor JVMs."""
    root = tmp_path_factory.mktemp("cluster")
    settings = {"spark.master": "local-cluster[2,1,1024]", "spark.scheduler.minRegisteredResourcesRatio": "1"}
    with Kernel(make_home(root / "home", {**settings, "spark.cores.max": "2"}), root) as shared:
        pids = "sc.parallelize(List.of(1, 2), 2).map(n -> { Thread.sleep(500); return ProcessHandle.current().pid(); })"
        eventually(lambda: shared.value(f"{pids}.distinct().count()") == "2")
        yield shared


@pytest.fixture
def home(tmp_path):
    return make_home(tmp_path / "home")
