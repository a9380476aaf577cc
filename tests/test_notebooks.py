import subprocess

import nbclient
import pytest

import workloads
from kiln_client import CHECKOUT, Kernel, make_home
from servers import standalone_cluster
from support import kiln, need, read_notebook

NOTEBOOKS = CHECKOUT / "notebooks"


def under_kiln_run(name, home):
    run = kiln("run", NOTEBOOKS / f"{name}.ipynb", "--check", "--output", home / "out.ipynb", home=home)
    assert run.returncode == 0, run.stdout + run.stderr
    return read_notebook(home / "out.ipynb")


@pytest.mark.parametrize("name", workloads.CHECKS)
def test_under_kiln_run(name, home):
    workloads.check(name, under_kiln_run(name, home))


@pytest.mark.parametrize("name", ["word-count", "top-n"])
def test_under_nbclient(name):
    workloads.check(name, nbclient.execute(read_notebook(NOTEBOOKS / f"{name}.ipynb"), cwd=str(NOTEBOOKS)))


@pytest.mark.slow
def test_on_a_standalone_cluster(tmp_path):
    with standalone_cluster(tmp_path / "spark") as master:
        home = make_home(tmp_path / "home", {"spark.master": master})
        notebook = under_kiln_run("udfs", home)
        assert f"master {master}" in str(notebook)
        workloads.check("udfs", notebook)


@pytest.mark.slow
def test_workers_that_dont_share_dbfs_are_refused(tmp_path):
    """The workers get an empty folder where the driver has its home, as another machine would."""
    unshare = [need("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"]).returncode != 0:
        pytest.skip("this system allows no mount namespaces")
    home = make_home(tmp_path / "home")
    hide = [*unshare, "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', home]
    with standalone_cluster(tmp_path / "spark", lambda command: hide + command) as master:
        make_home(home, {"spark.master": master, "spark.cores.max": "1"})
        with Kernel(home, tmp_path) as kernel:
            error = kernel.error('spark.range(3).write().saveAsTable("lost");')
            assert "doesn't share the driver's DBFS folder" in error
            assert "same path on every worker" in error
