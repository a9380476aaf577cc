"""The kernel that `kiln lab` starts ahead, and the sockets of a default `kiln lab`."""

import contextlib

import psutil
import pytest

import sockets
from jupyter_web import WebSession, kiln_lab
from kiln_client import make_home
from support import eventually, write_notebook

FRESH = """List.of(Path.of("").toAbsolutePath(), new File(System.getenv("JPY_SESSION_NAME")).getName(), sc.appName(),
    spark.range(1).rdd().id() < 9, sc.statusTracker().getJobIdsForGroup(null).length, spark.catalog().listTables().isEmpty())"""


def standby_of(lab, known):
    """The newest kernel's JVM that is none of the known ones."""
    for process in psutil.Process(lab.pid).children(recursive=True):
        # The launcher's short-lived JVM can end between the listing and any look at it.
        with contextlib.suppress(psutil.NoSuchProcess):
            is_new_jvm = process.pid not in known and process.status() != "zombie" and process.name() == "java"
            if is_new_jvm and "dev.kiln.workspace.process.KernelMain" in process.cmdline():
                return process.pid


def pid_of(page):
    return int(page.run("ProcessHandle.current().pid()").result)


def assert_guarded(lab, page, home, standby, stranger):
    ports = sockets.ports_of_kernel(page, home, next(home.glob("run/jupyter/kernel-*.json")))
    sockets.assert_closed_to(stranger, page, ports)
    owners = sockets.listening(
        each for each in psutil.Process(lab.pid).children(recursive=True) if each.status() != "zombie"
    )
    # A standby has Spark's three. What is left is Jupyter and the service behind /files.
    others = {port for port, pid in owners.items() if pid != standby} - set(ports.values())
    assert sorted(stranger.value(f'status({port}, "/api/contents")') for port in others) == ["401", "403"]


@pytest.mark.slow
def test_a_standby_is_like_a_fresh_kernel_or_is_not_used(home, tmp_path, kernel):
    folder = tmp_path / "notebooks"
    (folder / "below").mkdir(parents=True)
    write_notebook(folder / "first.ipynb", "%run ./first")
    with kiln_lab(folder, home) as (lab, address):
        page = WebSession.of_lab(address)
        waiting = eventually(lambda: standby_of(lab, set()))
        # The last step of its rehearsal starts the home's service.
        eventually((home / "run/service.properties").exists)
        page.open("first.ipynb")
        assert pid_of(page) == waiting
        assert page.run(FRESH).result == f"[{folder}, first.ipynb, Kiln, true, 0, true]"
        assert "first.ipynb → first.ipynb" in page.run("%run ./first").error
        assert page.run("%sh echo ${JPY_SESSION_NAME##*/}").stream("stdout") == "first.ipynb\n"

        assert page.http.get(f"{page.base}/files/images/logo.png").content.startswith(b"\x89PNG")

        known = {waiting}
        known.add(following := eventually(lambda: standby_of(lab, known)))
        assert_guarded(lab, page, home, following, stranger=kernel)
        make_home(home, {"spark.app.name": "Changed"})
        page.api("POST", f"{page.kernel}/restart")
        assert pid_of(page) not in known
        assert page.run("sc.appName()").result == "Changed"

        known.add(pid_of(page))
        known.add(eventually(lambda: standby_of(lab, known)))
        page.open("below/second.ipynb")
        assert page.run('Path.of("").toAbsolutePath()').result == str(folder / "below")
        known.add(pid_of(page))
        last = psutil.Process(eventually(lambda: standby_of(lab, known)))
        lab.kill()
        eventually(lambda: not last.is_running() or last.status() == "zombie")
