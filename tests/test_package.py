"""Kiln as people get it: the package, a fresh clone and the image's scripts, all outside this checkout."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import manual
from jupyter_web import WebSession
from kiln_client import CHECKOUT, KILN
from kiln_ports import reserve_port
from servers import serving
from support import eventually, kiln, need, read_notebook, tables_of, write_notebook

NOBODY = 65534


@contextlib.contextmanager
def open_folder():
    """A folder that other users can enter, which pytest's own is not."""
    with tempfile.TemporaryDirectory(prefix="kiln-outside-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture
def outside():
    with open_folder() as folder:
        yield folder


@pytest.fixture(scope="module")
def user():
    """Someone who isn't root, with the package unpacked as the manual says, then made read-only."""
    package = next((CHECKOUT / "cli/target").glob("kiln-*.tar.gz"), None) or pytest.fail("Run mvn package first.")
    with open_folder() as folder:
        home = folder / "my wörk"
        for each in ("opt", ".local/bin"):
            (home / each).mkdir(parents=True)
        (home / package.name).symlink_to(package)
        *unpack, _ = manual.blocks("install.md", "sh")[0].splitlines()
        subprocess.run(["bash", "-ec", "\n".join(unpack)], cwd=home, env={"HOME": home, "PATH": os.defpath}, check=True)
        subprocess.run(["chmod", "-R", "a-w", home / "opt"], check=True)
        become = []
        if os.geteuid() == 0:
            subprocess.run(["chown", "-hR", str(NOBODY), home], check=True)
            become = [need("setpriv"), f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        path = f"{home}/.local/bin:{Path(shutil.which('java')).parent}:/usr/bin:/bin:/usr/sbin"
        yield SimpleNamespace(home=home, become=become, env={"PATH": path, "HOME": str(home), "LC_ALL": "C"})


def test_the_package_runs_a_notebook_with_no_network(user):
    (installation,) = (user.home / "opt").iterdir()
    assert {"LICENSE", "THIRD-PARTY.md", "CHANGELOG.md", "docs"} <= {each.name for each in installation.iterdir()}
    write_notebook(
        user.home / "é.ipynb",
        'Files.writeString(Path.of("ü"), "ß");',
        "%sql CREATE TABLE t USING parquet AS SELECT 'é' a; SELECT * FROM t",
    )
    # A network of its own, with loopback alone.
    offline = [need("unshare"), "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"] if user.become else []
    command = [*offline, *user.become, "kiln", "run", "é.ipynb", "--output", "out.ipynb"]
    done = subprocess.run(command, cwd=user.home, env=user.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert tables_of(read_notebook(user.home / "out.ipynb").cells[1]) == [[["é"]]]
    assert (user.home / "ü").read_text() == "ß"


def test_the_package_installs_its_kernel_and_opens_the_lab(user):
    # A cache that has JupyterLab and can't be written spares a download and a second class archive.
    shared = Path(kiln("setup", "--no-python").stdout.strip().split(" ready in ")[1])
    cache = user.home / "cache"
    cache.mkdir()
    for lab in shared.glob("lab-*"):
        (cache / lab.name).symlink_to(lab)
    cache.chmod(0o555)
    env, port = user.env | {"KILN_CACHE": str(cache), "KILN_TOKEN": "t", "KILN_STANDBY": "0"}, reserve_port()

    subprocess.run([*user.become, "kiln", "install"], cwd=user.home, env=env, check=True)
    spec = json.loads((user.home / ".local/share/jupyter/kernels/kiln/kernel.json").read_text())
    assert Path(spec["argv"][0]).samefile(user.home / ".local/bin/kiln")

    command = [*user.become, "kiln", "lab", "lessons", "--no-browser", "--port", port]
    with serving(command, port, user.home / "log", cwd=user.home, env=env):
        page = WebSession.of_lab(f"http://127.0.0.1:{port}/lab?token=t")
        page.open("top-n.ipynb")
        assert page.run('Path.of("é").toAbsolutePath()').result == str(user.home / "lessons/é")


@pytest.mark.slow
def test_a_fresh_clone(outside, home):
    subprocess.run(["git", "clone", "--quiet", CHECKOUT.as_uri(), outside / "a clone"], check=True)
    (outside / "kiln").symlink_to("a clone/kiln")
    write_notebook(outside / "in.ipynb", "6 * 7")
    command = ["./kiln", "run", "in.ipynb", "--output", "out.ipynb"]
    subprocess.run(command, cwd=outside, env={**os.environ, "KILN_HOME": str(home)}, check=True)
    assert read_notebook(outside / "out.ipynb").cells[0].outputs[0].data["text/plain"] == "42"


def test_the_version_and_shell_completion():
    assert re.fullmatch(r"kiln \d+\.\d+\.\d+\n", kiln("--version").stdout)
    ask = 'eval "$("$0" completion)"; COMP_WORDS=(kiln workshop st) COMP_CWORD=2 COMP_LINE="kiln workshop st"; _complete_kiln; echo $COMPREPLY'
    assert subprocess.run(["bash", "-c", ask, KILN], capture_output=True, text=True).stdout == "start\n"


def test_the_notices_name_every_library():
    groups = re.findall(r"`([\w.-]+)`", (CHECKOUT / "THIRD-PARTY.md").read_text())
    jars = [jar.name for jar in (KILN.parent.parent / "jars").iterdir()]
    assert [jar for jar in jars if not jar.startswith(("dev.kiln.", *(f"{group}." for group in groups)))] == []


@pytest.mark.parametrize("name", ["compose.yaml", "compose.team.yaml"])
def test_a_compose_file_is_valid_and_wants_its_secrets(name):
    command = [need("docker-compose"), "--file", CHECKOUT / "docker" / name, "config", "--format", "json"]
    secrets = dict.fromkeys(["KILN_TOKEN", "SPARK_SECRET", "POSTGRES_PASSWORD", "S3_SECRET_KEY"], "x")
    services = json.loads(subprocess.run(command, env=secrets, capture_output=True, check=True).stdout)["services"]
    assert [port["host_ip"] for service in services.values() for port in service.get("ports", [])] == ["127.0.0.1"]
    assert subprocess.run(command, env={}, capture_output=True).returncode != 0


@pytest.mark.skipif(os.geteuid() != 0, reason="the image is built by root")
@pytest.mark.slow
def test_the_images_scripts(outside):
    """They run on a throwaway layer over this machine's root, as they would on the base image's."""
    enter = """
        mount -t tmpfs none "$0" && cd "$0" && mkdir upper work root &&
        mount -t overlay none -o lowerdir=/,upperdir=upper,workdir=work root &&
        for each in /proc /dev "$KILN_CACHE"; do mkdir -p "root$each" && mount --rbind "$each" "root$each"; done &&
        for each in "$@"; do mkdir -p "root$each" && mount --bind "$each" "root$each"; done &&
        up=$1 && while up=$(dirname "$up") && [ "$up" != / ]; do chmod a+x "root$up"; done && echo ready && cat"""
    layer, docker = outside / "layer", CHECKOUT / "docker"
    layer.mkdir()
    with subprocess.Popen(
        [need("unshare"), "--mount", "sh", "-c", enter, layer, KILN.parent.parent, docker],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system allows no overlay mounts")
        inside = ["nsenter", f"--target={holder.pid}", "--mount", "chroot", layer / "root"]
        port, master = reserve_port(), reserve_port()
        env = {
            **os.environ,
            "KILN_HOME": "/data/home",
            "KILN_HOST": "127.0.0.1",
            "KILN_PORT": str(port),
            "KILN_STANDBY": "0",
        }
        subprocess.run([*inside, docker / "setup", KILN.parent.parent], env=env, check=True)

        def start(*arguments):
            return [*inside, "env", "--chdir=/data/notebooks", docker / "entrypoint", *map(str, arguments)]

        def healthy():
            return subprocess.run([*inside, docker / "healthcheck"], env=env).returncode == 0

        assert "set KILN_TOKEN" in subprocess.run(start("lab"), env=env, capture_output=True, text=True).stderr
        assert not healthy()
        for command in (["lab"], ["serve"], ["workshop", "start", "/data/notebooks/workshop", "--seats", 1]):
            with serving(start(*command), port, outside / "log", env=env | {"KILN_TOKEN": "t"}):
                eventually(healthy)
            eventually(lambda: not healthy())
        subprocess.run(start("workshop", "collect", "/data/collected"), env=env, check=True)

        # The team's settings, with this test's addresses and without its database.
        team = re.findall(r"^ +(spark\.(?!hadoop).*)", (docker / "compose.team.yaml").read_text(), re.M)
        settings = "\n".join(team).replace("master:7077", f"127.0.0.1:{master}").replace("${SPARK_SECRET:?}", "shared")
        subprocess.run([*inside, "tee", "/data/home/conf/spark-defaults.conf"], input=settings, text=True, check=True)
        cells = [
            '%sh echo 7 > /tmp/script; echo "cp /tmp/script /db""fs/tmp/n" | sh; id -un',
            'check("on a worker", sc.textFile("/tmp/n").map(line -> line + System.getProperty("user.name")).first(), "7kiln");',
        ]
        notebook = write_notebook(outside / "in.ipynb", *cells).read_text()
        subprocess.run([*inside, "tee", "/data/notebooks/in.ipynb"], input=notebook, text=True, check=True)
        cluster, worker = env | {"SPARK_SECRET": "shared", "SPARK_LOCAL_IP": "127.0.0.1"}, reserve_port()
        local = ["--host", "127.0.0.1", "--webui-port", 0, "--port"]
        with (
            serving(start("spark-master", *local, master), master, outside / "master.log", env=cluster),
            serving(
                start("spark-worker", *local, worker, f"spark://127.0.0.1:{master}"),
                worker,
                outside / "worker.log",
                env=cluster,
            ),
        ):
            subprocess.run(start("run", "in.ipynb", "--timeout", 200), env=env, check=True)
