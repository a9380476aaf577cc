"""Real servers for the tests, all on loopback and with their telemetry off."""

import base64
import contextlib
import json
import os
import select
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from pyarrow import fs

from kiln_client import CHECKOUT, QUICK_JVM
from kiln_ports import reserve_port
from support import TOOLS, eventually, is_listening, need

JARS = CHECKOUT / "cli/target/kiln/jars"
JAVA = str(Path(os.environ["JAVA_HOME"], "bin/java")) if os.environ.get("JAVA_HOME") else "java"


@contextlib.contextmanager
def serving(command, port, log, **options):
    with open(log, "w") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
    try:
        eventually(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, Path(log).read_text()[-2000:]
        yield process
    finally:
        process.terminate()
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            process.kill()


@dataclass
class S3:
    endpoint: str
    access_key: str = "kiln-test-access"
    secret_key: str = "s3/secret+key0123456789"

    def configs(self, secret_key=None):
        keys = f'"fs.s3a.access.key", "{self.access_key}", "fs.s3a.secret.key", "{secret_key or self.secret_key}"'
        return f'Map.of("fs.s3a.endpoint", "{self.endpoint}", {keys})'

    def client(self):
        return fs.S3FileSystem(
            access_key=self.access_key,
            secret_key=self.secret_key,
            endpoint_override=self.endpoint,
            region="us-east-1",
            allow_bucket_creation=True,
        )


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("s3"), reserve_port()
    store = S3(f"http://127.0.0.1:{port}")
    identity = {"name": "kiln", "credentials": [{"accessKey": store.access_key, "secretKey": store.secret_key}]}
    (folder / "s3.json").write_text(json.dumps({"identities": [{**identity, "actions": ["Admin", "Read", "Write"]}]}))
    command = [need("weed"), "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-master.telemetry=false", f"-s3.config={folder}/s3.json", f"-s3.port={port}", "-s3.port.iceberg=0"]
    command += ["-master.volumeSizeLimitMB=100", "-volume.max=100", f"-s3.port.grpc={reserve_port()}"]
    for part in ("master", "volume", "filer"):
        command += [f"-{part}.port={reserve_port()}", f"-{part}.port.grpc={reserve_port()}"]
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    with serving(command, port, folder / "log", cwd=folder):
        store.client().create_dir("demo")
        yield store


@dataclass
class Azurite:
    account: str
    hosts_option: str
    key: str = base64.b64encode(b"azure-account-key-for-tests").decode()

    def source(self, container="demo"):
        return f"wasb://{container}@{self.account}"

    def configs(self, key=None):
        return f'Map.of("fs.azure.account.key.{self.account}", "{key or self.key}")'


@pytest.fixture(scope="session")
def azurite(tmp_path_factory):
    """Azure names the account in the host, so a JVM finds this one through a hosts file of its own."""
    folder, port = tmp_path_factory.mktemp("azurite"), reserve_port()
    (folder / "hosts").write_text(f"127.0.0.1 localhost {os.uname().nodename} kiln.blob.localhost\n")
    store = Azurite(f"kiln.blob.localhost:{port}", f"-Djdk.net.hosts.file={folder}/hosts")
    command = [need(TOOLS / "npm/node_modules/.bin/azurite-blob"), "--blobHost", "127.0.0.1", "--blobPort", port]
    command += ["--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--loose", "--silent"]
    with serving(
        command, port, folder / "log", cwd=folder, env={**os.environ, "AZURITE_ACCOUNTS": f"kiln:{store.key}"}
    ):
        create = CHECKOUT / "tests/java/CreateContainer.java"
        subprocess.run(
            [JAVA, *QUICK_JVM.split(), "-cp", f"{JARS}/*", create, f"http://127.0.0.1:{port}/kiln/demo", store.key],
            check=True,
        )
        yield store


@contextlib.contextmanager
def postgres(password):
    """Yields the JDBC URL of an empty database. PostgreSQL refuses to run as root."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = Path(need(shutil.which("initdb") or (debian[-1] if debian else "initdb")))
    with tempfile.TemporaryDirectory(prefix="kiln-postgres-") as name:
        folder, port = Path(name), reserve_port()
        # In a user namespace, root can be an ordinary user and still read its own cache.
        as_user = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
        programs = initdb.parent
        (folder / "password").write_text(password)
        setup = [
            programs / "initdb",
            "-D",
            folder / "data",
            "-U",
            "hive",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        subprocess.run([*as_user, *setup, f"--pwfile={folder}/password"], check=True, capture_output=True, cwd=folder)
        command = [
            *as_user,
            programs / "postgres",
            "-D",
            folder / "data",
            "-p",
            port,
            "-h",
            "127.0.0.1",
            "-k",
            folder,
            "-F",
        ]
        with serving(command, port, folder / "log", cwd=folder):
            eventually(lambda: "ready to accept" in (folder / "log").read_text())
            yield f"jdbc:postgresql://127.0.0.1:{port}/postgres"


@contextlib.contextmanager
def thrift_metastore(folder):
    """Yields the URI of Hive's own metastore server, with its warehouse in the folder."""
    port = reserve_port()
    shutil.copytree(CHECKOUT / "cli/target/kiln/share/metastore", folder / "database")
    command = [JAVA, *QUICK_JVM.split(), "-cp", f"{JARS}/*", CHECKOUT / "tests/java/ThriftMetastore.java", port, folder]
    with serving(command, port, folder / "log", cwd=folder):
        yield f"thrift://127.0.0.1:{port}"


@contextlib.contextmanager
def standalone_cluster(folder, wrap_worker=lambda command: command):
    """Yields the address of a master with two workers that have Spark's own jars and none of Kiln's."""
    (folder / "jars").mkdir(parents=True)
    (folder / "RELEASE").touch()
    foreign = (
        "dev.kiln.",
        "io.delta.",
        "io.unitycatalog.",
        "org.apache.iceberg.",
        "software.amazon.",
        "org.ow2.asm.",
        "org.apache.datafusion.",
    )
    for jar in JARS.iterdir():
        if not jar.name.startswith(foreign):
            (folder / "jars" / jar.name).symlink_to(jar)
    env = {**os.environ, "SPARK_HOME": str(folder), "SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1"}
    java = [JAVA, *QUICK_JVM.split(), "-Xmx256m", "-Dspark.master.rest.enabled=false", "-cp", f"{folder}/jars/*"]

    def daemon(name, *arguments, wrap=lambda command: command):
        port = reserve_port()
        command = [
            *java,
            f"org.apache.spark.deploy.{name}",
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "--webui-port",
            0,
            *arguments,
        ]
        stack.enter_context(serving(wrap(command), port, folder / f"{port}.log", env=env))
        return port

    with contextlib.ExitStack() as stack:
        master = f"spark://127.0.0.1:{daemon('master.Master')}"
        for number in range(2):
            daemon("worker.Worker", "-c", 1, "-m", "2g", "-d", folder / f"work{number}", master, wrap=wrap_worker)
        yield master


@contextlib.contextmanager
def recording_proxy(endpoint):
    """Yields an address that leads to the endpoint, and the list of what clients have sent to it."""
    sent = []

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(endpoint).port)) as server:
                peers = {self.request: server, server: self.request}
                while (ready := select.select(list(peers), [], [], 30)[0]) and (data := ready[0].recv(1 << 16)):
                    if ready[0] is self.request:
                        sent.append(data)
                    peers[ready[0]].sendall(data)

    with in_background(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)) as address:
        yield address, sent


@contextlib.contextmanager
def in_background(server):
    """Runs one of Python's own servers, and yields its address."""
    server.daemon_threads = True
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
