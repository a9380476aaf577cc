"""`kiln serve`, with a heap of 256 MB."""

import base64
import http.client
import itertools
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import requests

from kiln_client import KILN, make_home
from kiln_ports import reserve_port
from servers import serving
from support import eventually, kiln, need

TOKEN = "s3rve-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
MB = 1 << 20


@pytest.fixture(scope="module")
def served(tmp_path_factory, azurite):
    folder, port = tmp_path_factory.mktemp("served"), reserve_port()
    home = make_home(folder / "home")
    env = {"KILN_HOME": str(home), "KILN_TOKEN": TOKEN, "JAVA_TOOL_OPTIONS": f"-Xmx256m {azurite.hosts_option}"}
    with serving([KILN, "serve", "--port", port], port, folder / "log", env=os.environ | env):
        # The port is also open for a moment while the command checks that it is free.
        eventually(lambda: "Kiln serves DBFS" in (folder / "log").read_text())
        address = f"http://127.0.0.1:{port}"

        def call(name, **fields):
            method, how = ("GET", "params") if name in ("read", "get-status", "list") else ("POST", "json")
            return requests.request(method, f"{address}/api/2.0/dbfs/{name}", headers=BEARER, **{how: fields})

        yield SimpleNamespace(home=home, dbfs=home / "dbfs", port=port, address=address, call=call, env=env)


def b64(data):
    return base64.b64encode(data).decode()


def raw(served, method, target, headers=BEARER):
    """A request whose path no library has tidied."""
    connection = http.client.HTTPConnection("127.0.0.1", served.port, timeout=60)
    connection.request(method, target, headers=headers)
    return connection.getresponse()


def test_all_but_the_health_check_needs_the_token(served):
    assert raw(served, "GET", "/health", {}).status == 200
    assert raw(served, "GET", "/.well-known/databricks-config", {}).status == 404
    password = {"Authorization": "Basic " + b64(f"any:{TOKEN}".encode())}
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic " + b64(b"any:wrong")}):
        for target in (
            "/api/2.0/dbfs/list?path=/",
            "/files/images/logo.png",
            "/other",
            "/health/../files/images/logo.png",
        ):
            assert raw(served, "GET", target, headers).status == 401
    assert raw(served, "GET", "/files/images/logo.png", password).status == 200
    assert raw(served, "GET", "/api/2.0/dbfs/list?path=/", password).status == 401
    assert "is in use" in kiln("serve", "--port", served.port, home=served.home).stderr


def test_files_have_types_and_ranges_and_no_authority(served):
    (served.dbfs / "FileStore/a+b é%.HTML").write_text("0123456789")
    (served.dbfs / "FileStore/empty.svg").touch()
    address = f"{served.address}/files/a+b%20%C3%A9%25.HTML"
    whole = requests.get(address, headers=BEARER)
    assert (whole.text, whole.headers["Content-Type"]) == ("0123456789", "text/html;charset=utf-8")
    assert whole.headers["Content-Security-Policy"].startswith("sandbox")
    assert "allow-same-origin" not in whole.headers["Content-Security-Policy"]
    for wanted, status, text in [("2-4", 206, "234"), ("-2", 206, "89"), ("8-99", 206, "89"), ("10-", 416, "")]:
        part = requests.get(address, headers=BEARER | {"Range": f"bytes={wanted}"})
        assert (part.status_code, part.text) == (status, text)
    assert requests.get(address, headers=BEARER | {"Range": "bytes=2-", "If-Range": '"old"'}).text == whole.text
    assert requests.head(address, headers=BEARER).headers["Content-Length"] == "10"
    assert requests.get(f"{served.address}/files/empty.svg", headers=BEARER).headers["Content-Type"] == "image/svg+xml"


@pytest.mark.parametrize(
    ("name", "fields", "status", "code"),
    [
        ("get-status", {"path": "/absent"}, 404, "RESOURCE_DOES_NOT_EXIST"),
        ("list", {"path": "/absent"}, 404, "RESOURCE_DOES_NOT_EXIST"),
        ("list", {"path": "tmp"}, 400, "INVALID_PARAMETER_VALUE"),
        ("list", {}, 400, "INVALID_PARAMETER_VALUE"),
        ("read", {"path": "/tmp"}, 400, "INVALID_PARAMETER_VALUE"),
        ("read", {"path": "/FileStore/images/logo.png", "offset": -1}, 400, "INVALID_PARAMETER_VALUE"),
        ("read", {"path": "/FileStore/images/logo.png", "length": MB + 1}, 400, "MAX_READ_SIZE_EXCEEDED"),
        ("create", {"path": "/FileStore/images/logo.png"}, 400, "RESOURCE_ALREADY_EXISTS"),
        ("mkdirs", {"path": "/FileStore/images/logo.png/x"}, 400, "RESOURCE_ALREADY_EXISTS"),
        ("put", {"path": "/tmp/big", "contents": b64(bytes(MB + 1))}, 400, "MAX_BLOCK_SIZE_EXCEEDED"),
        ("put", {"path": "/tmp/bad", "contents": "*"}, 400, "MALFORMED_REQUEST"),
        ("put", {"path": "/databricks-datasets/x"}, 403, "PERMISSION_DENIED"),
        ("add-block", {"handle": 1, "data": ""}, 404, "RESOURCE_DOES_NOT_EXIST"),
        ("move", {"source_path": "/user", "destination_path": "/tmp"}, 400, "RESOURCE_ALREADY_EXISTS"),
        ("delete", {"path": "/user"}, 400, "IO_ERROR"),
        ("delete", {"path": "/", "recursive": True}, 403, "PERMISSION_DENIED"),
        ("delete", {"path": "/absent"}, 200, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_refusals_are_those_of_databricks(served, name, fields, status, code):
    answer = served.call(name, **fields)
    assert (answer.status_code, answer.json().get("error_code")) == (status, code)


def test_an_oversized_request_is_refused_before_its_body(served):
    for kind, size in (("application/json", 4 * MB), ("multipart/form-data; boundary=x", 6 << 30)):
        answer = raw(served, "POST", "/api/2.0/dbfs/put", BEARER | {"Content-Type": kind, "Content-Length": str(size)})
        assert b"MAX_BLOCK_SIZE_EXCEEDED" in answer.read()


def test_nothing_leads_out_of_dbfs(served, tmp_path):
    (tmp_path / "secret").write_text("outside")
    (served.dbfs / "tmp/private").write_text("outside")
    (served.dbfs / "FileStore/out").symlink_to(tmp_path)
    (served.dbfs / "FileStore/in").symlink_to(served.dbfs / "FileStore/images")
    paths = ["/FileStore/out/secret", f"file:{tmp_path}/secret", "/../format-version", "dbfs:/tmp/../../format-version"]
    for path in [*paths, "/tmp/\0"]:
        for name in ("read", "get-status", "list", "put", "create", "mkdirs", "delete"):
            assert served.call(name, path=path, overwrite=True).status_code in (400, 403), (name, path)
        assert served.call("move", source_path=path, destination_path="/tmp/got").status_code in (400, 403)
        assert served.call("move", source_path="/tmp/private", destination_path=path + "2").status_code in (400, 403)
    for target in (
        "out/secret",
        "../tmp/private",
        "%2e%2e/tmp/private",
        "..%2ftmp%2fprivate",
        "%252e%252e/tmp/private",
    ):
        assert raw(served, "GET", f"/files/{target}").status in (400, 403, 404)
    listed = {entry["path"] for entry in served.call("list", path="/FileStore").json()["files"]}
    assert ("/FileStore/in" in listed, "/FileStore/out" in listed) == (True, False)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("secret", "outside")]


def test_a_folder_moves_with_the_links_that_are_not_listed(served, tmp_path):
    (served.dbfs / "tmp/linked").mkdir()
    (served.dbfs / "tmp/linked/out").symlink_to(tmp_path)
    assert served.call("move", source_path="/tmp/linked", destination_path="/tmp/relinked").ok
    assert (served.dbfs / "tmp/relinked/out").readlink() == tmp_path


def test_mounts_are_served(served, s3, azurite, tmp_path):
    keys = f"fs.s3a.endpoint={s3.endpoint},fs.s3a.access.key={s3.access_key},fs.s3a.secret.key={s3.secret_key}"
    mounts = [
        {"mountPoint": "/mnt/local", "source": f"file:{tmp_path}", "configs": {}},
        {
            "mountPoint": "/mnt/s3",
            "source": "s3a://demo/served",
            "configs": dict(pair.split("=") for pair in keys.split(",")),
        },
        {
            "mountPoint": "/mnt/azure",
            "source": azurite.source() + "/served",
            "configs": {f"fs.azure.account.key.{azurite.account}": azurite.key},
        },
    ]
    (served.home / "secrets/mounts.json").write_text(json.dumps([mount | {"encryptionType": ""} for mount in mounts]))
    assert served.call("put", path="/tmp/travels", contents=b64(b"far")).ok
    places = ["/tmp", *(mount["mountPoint"] for mount in mounts)]
    for source, target in itertools.pairwise(places):
        assert served.call("move", source_path=f"{source}/travels", destination_path=f"{target}/travels").json() == {}
        assert served.call("read", path=f"{target}/travels").json() == {"bytes_read": 3, "data": b64(b"far")}


def test_fifty_clients_lose_nothing_and_an_upload_appears_whole(served):
    def upload(number):
        block, path = bytes([number]) * MB, f"/tmp/crowd/{number}"
        handle = served.call("create", path=path).json()["handle"]
        for _ in range(3):
            served.call("add-block", handle=handle, data=b64(block)).raise_for_status()
        assert served.call("get-status", path=path).status_code == 404
        served.call("close", handle=handle).raise_for_status()
        assert base64.b64decode(served.call("read", path=path, offset=2 * MB, length=MB).json()["data"]) == block
        return served.call("put", path="/tmp/claimed", contents=b64(bytes([number]))).ok

    with ThreadPoolExecutor(50) as pool:
        winners = [number for number, won in enumerate(pool.map(upload, range(50))) if won]
    assert winners == list((served.dbfs / "tmp/claimed").read_bytes())
    assert [entry["file_size"] for entry in served.call("list", path="/tmp/crowd").json()["files"]] == [3 * MB] * 50


def test_the_databricks_cli_sends_a_file_larger_than_the_heap(served, tmp_path):
    def cli(*arguments):
        # This client drops the port from its host, and finds it only as a proxy's.
        env = {
            "http_proxy": served.address,
            "LANG": "C.UTF-8",
            "DATABRICKS_HOST": served.address,
            "DATABRICKS_TOKEN": TOKEN,
            "HOME": str(tmp_path),
        }
        return subprocess.run(
            [need("databricks"), "fs", *arguments], env=env, cwd=tmp_path, capture_output=True, text=True, check=True
        ).stdout

    (tmp_path / "up/deep").mkdir(parents=True)
    (tmp_path / "up/deep/a é.txt").write_text("text")
    cli("cp", "-r", "up", "dbfs:/tmp/cli")
    cli("mv", "dbfs:/tmp/cli/deep", "dbfs:/tmp/cli/moved")
    assert cli("ls", "dbfs:/tmp/cli").split() == ["moved"]
    cli("cp", "-r", "dbfs:/tmp/cli", "down")
    assert (tmp_path / "down/moved/a é.txt").read_text() == "text"

    # This client sends up to 2 GB in one request.
    size = int(os.environ.get("KILN_UPLOAD_MB", "400")) * MB - 1
    with open(tmp_path / "big", "wb") as big:
        big.seek(size - 3)
        big.write(b"end")
    cli("cp", "big", "dbfs:/FileStore/big")
    with requests.get(f"{served.address}/files/big", headers=BEARER, stream=True) as download:
        sizes, ends = zip(*((len(chunk), chunk[-3:]) for chunk in download.iter_content(MB)), strict=True)
    assert (sum(sizes), ends[-1]) == (size, b"end")
    cli("rm", "dbfs:/FileStore/big")
    assert list((served.home / "run/uploads").iterdir()) == []
