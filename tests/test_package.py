"""Kiln as people get it: the package, a fresh clone and the image's scripts, all outside this checkout."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from kiln_client import CHECKOUT, KILN
from servers import serving
from support import eventually, free_port, kiln, need, read_notebook, tables_of, write_notebook

NOBODY = 65534


@pytest.fixture
def outside():
    """A folder that other users can enter, which pytest's own is not."""
    with tempfile.TemporaryDirectory(prefix="kiln-outside-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


def test_the_package_read_only_by_a_link_as_another_user(outside):
    package = next((CHECKOUT / "cli/target").glob("kiln-*.tar.gz"), None) or pytest.fail("Run mvn package first.")
    place, work = outside / "my programs", outside / "wörk"
    place.mkdir()
    work.mkdir(mode=0o700)
    subprocess.run(["tar", "-xzf", package, "-C", place], check=True)
    subprocess.run(["chmod", "-R", "a-w", place], check=True)
    (installation,) = place.iterdir()
    assert {"LICENSE", "THIRD-PARTY.md", "CHANGELOG.md", "docs", "notebooks"} <= {
        each.name for each in installation.iterdir()
    }
    (outside / "kiln").symlink_to(installation.relative_to(outside) / "bin/kiln")
    write_notebook(
        work / "é.ipynb",
        'Files.writeString(Path.of("ü"), "ß");',
        "%sql CREATE TABLE t USING parquet AS SELECT 'é' a; SELECT * FROM t",
    )
    command = [outside / "kiln", "run", "é.ipynb", "--output", "out.ipynb"]
    if os.geteuid() == 0:
        os.chown(work, NOBODY, NOBODY)
        # With a network of its own that has loopback alone.
        offline = 'ip link set lo up && exec setpriv --reuid "$0" --regid "$0" --clear-groups "$@"'
        command = [need("unshare"), "--net", "sh", "-c", offline, str(NOBODY), *command]
    env = {"PATH": f"{Path(shutil.which('java')).parent}:/usr/bin:/bin:/usr/sbin", "HOME": str(work), "LC_ALL": "C"}
    done = subprocess.run(command, cwd=work, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tables_of(read_notebook(work / "out.ipynb").cells[1]), (work / "ü").read_text()) == ([[["é"]]], "ß")


def test_a_fresh_clone(outside, home):
    subprocess.run(["git", "clone", "--quiet", CHECKOUT.as_uri(), outside / "a clone"], check=True)
    (outside / "kiln").symlink_to("a clone/kiln")
    write_notebook(outside / "in.ipynb", "6 * 7")
    command = ["./kiln", "run", "in.ipynb", "--output", "out.ipynb"]
    subprocess.run(command, cwd=outside, env={**os.environ, "KILN_HOME": str(home)}, check=True)
    assert read_notebook(outside / "out.ipynb").cells[0].outputs[0].data["text/plain"] == "42"


def test_every_command_has_help_with_an_example_and_is_completed():
    def explore(*path):
        shown = kiln(*path, "--help").stdout
        assert re.search(r"^Example.*kiln " + " ".join(path), shown, re.M), path
        names = re.findall(r"^  (\w+)", shown.partition("\nCommands:\n")[2], re.M)
        return [path, *(found for name in names for found in explore(*path, name))]

    assert {("doctor",), ("secrets", "put"), ("workshop", "reset")} < set(explore())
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
        port, master = free_port(), free_port()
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
        for command in ("lab", "serve"):
            with serving(start(command), port, outside / "log", env=env | {"KILN_TOKEN": "t"}):
                assert healthy()
            eventually(lambda: not healthy())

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
        cluster, worker = env | {"SPARK_SECRET": "shared", "SPARK_LOCAL_IP": "127.0.0.1"}, free_port()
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
