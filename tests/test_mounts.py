import base64
import re
from urllib.parse import quote

import psutil
import pytest

from kiln_client import CHECKOUT, QUICK_JVM, Kernel, make_home
from kiln_ports import reserve_port
from servers import recording_proxy
from support import kiln, read_notebook, tables_of, text_of
from test_tables import race


@pytest.fixture(scope="module")
def pair(tmp_path_factory, s3, azurite):
    """Two kernels of a home with a mount of each kind."""
    root = tmp_path_factory.mktemp("mounts")
    home = make_home(root / "home", {"spark.driver.extraJavaOptions": f"{QUICK_JVM} {azurite.hosts_option}"})
    (root / "folder").mkdir()
    with Kernel(home, root) as first, Kernel(home, root) as second:
        first.run(f'dbutils.fs.mount("s3a://demo/pair", "/mnt/s3", {s3.configs()});')
        first.run(f'dbutils.fs.mount("{azurite.source()}/pair", "/mnt/azure", "", null, {azurite.configs()});')
        first.run(f"%fs mount {root}/folder /mnt/local")
        yield first, second


@pytest.mark.parametrize("mount", ["/mnt/s3", "/mnt/azure", "/mnt/local"])
def test_files_and_tables_on_a_mount(pair, mount):
    first, second = pair
    assert second.run(f"%fs ls {mount}").rows == []
    first.run(f'dbutils.fs.put("{mount}/d/a b.txt", "old"); dbutils.fs.put("{mount}/d/a b.txt", "new", true);')
    assert second.run(f"%fs ls {mount}/d").rows[0][:3] == [f"dbfs:{mount}/d/a b.txt", "a b.txt", "3"]
    assert "into itself" in second.error(f"%fs mv -r {mount}/d {mount}/d/e")
    assert second.value(f'spark.read().text("{mount}/d").first().get(0)') == "new"
    name = mount.removeprefix("/mnt/")
    first.run(f"%sql CREATE TABLE on_{name} USING parquet LOCATION '{mount}/t' AS SELECT 1 n")
    assert second.sql(f"INSERT INTO on_{name} VALUES (2); SELECT sum(n) FROM on_{name}") == [["3"]]


def test_moves_cross_mounts(pair, s3):
    first, _ = pair
    first.run('dbutils.fs.put("/trip/sub/a.txt", "cargo");')
    stops = ["/trip", "/mnt/azure/trip", "/mnt/local/trip", "/mnt/s3/trip"]
    for here, there in zip(stops, stops[1:], strict=False):
        first.run(f"%fs mv -r {here} {there}")
        assert "does not exist" in first.error(f"%fs ls {here}")
    assert s3.client().open_input_file("demo/pair/trip/sub/a.txt").read() == b"cargo"


@pytest.mark.parametrize(("name", "place"), [("raced", "/mnt/s3/delta"), ("iceberg.db.raced", "/mnt/s3/iceberg")])
@pytest.mark.slow
def test_concurrent_writers_lose_nothing_on_a_mount(pair, name, place):
    race(*pair, name, f"LOCATION '{place}'")


def test_a_bad_mount_fails_with_its_cause_and_is_not_kept(pair, s3, azurite):
    first, _ = pair
    closed = s3.configs().replace(s3.endpoint, f"http://127.0.0.1:{reserve_port()}")
    for arguments, cause in [
        (f'"s3a://demo", "/mnt/bad", {s3.configs("wrong-key")}', "403"),
        (f'"s3a://absent", "/mnt/bad", {s3.configs()}', "bucket does not exist"),
        (f'"s3a://demo", "/mnt/bad", {closed}', "Connection refused"),
        (f'"s3a://demo", "/mnt/bad", Map.of("fs.s3a.endpoint", "{s3.endpoint}")', "No credentials are named"),
        (
            f'"{azurite.source()}", "/mnt/bad", {azurite.configs(base64.b64encode(b"wrong key").decode())}',
            "authenticate",
        ),
        (f'"{azurite.source("absent")}", "/mnt/bad", {azurite.configs()}', "Could not mount"),
        ('"file:/no/such/folder", "/mnt/bad"', "no such folder"),
        ('"file:/usr", "/mnt/s3"', "Directory already mounted: /mnt/s3"),
        ('"file:/usr", "/mnt/s3/inner"', "can't nest"),
        ('"file:/usr", "/elsewhere"', "under /mnt"),
    ]:
        assert cause in first.error(f"dbutils.fs.mount({arguments})")
    assert [row[0] for row in first.run("%fs mounts").rows][3:] == ["/mnt/azure", "/mnt/local", "/mnt/s3"]


def test_keys_in_the_address_updates_and_unmounting(pair, s3):
    first, second = pair
    source = f"s3a://{s3.access_key}:{quote(s3.secret_key, safe='')}@demo"
    endpoint = f'Map.of("fs.s3a.endpoint", "{s3.endpoint}")'
    first.run(f'dbutils.fs.mount("{source}/one", "/mnt/keyed", {endpoint}); dbutils.fs.put("/mnt/keyed/a", "1");')
    assert ["/mnt/keyed", "s3a://demo/one", ""] in second.run("%fs mounts").rows
    assert second.value("%fs head /mnt/keyed/a") == "1"
    first.run(f'dbutils.fs.updateMount("{source}/two", "/mnt/keyed", {endpoint}); dbutils.fs.refreshMounts();')
    assert second.run("%fs ls /mnt/keyed").rows == []
    assert first.run("%fs unmount /mnt/keyed").stream("stdout") == "/mnt/keyed has been unmounted.\n"
    assert "Directory not mounted" in second.error("%fs unmount /mnt/keyed")
    assert s3.client().open_input_file("demo/one/a").read() == b"1"


def test_credentials_stay_hidden(pair, s3, azurite):
    shown = pair[1].run('!cat "$KILN_HOME/secrets/mounts.json"').stream("stdout")
    assert "/mnt/s3" in shown
    assert not [secret for secret in (s3.secret_key, s3.access_key, azurite.key) if secret in shown]
    assert (pair[1].home / "secrets/mounts.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "script",
    [
        "echo x > /dbfs/mnt/s3/x",
        "touch x; mv x /dbfs/mnt/s3",
        "mkdir -p $DBFS_ROOT/mnt/s3/x",
        "cd /dbfs/mnt; echo x > s3/x",
        "touch x; mv -f x $DBFS_ROOT/mnt/s3",
    ],
)
def test_a_shell_write_to_an_object_store_fails(pair, script):
    first, _ = pair
    first.error("%sh " + script)
    assert (first.home / "dbfs/mnt/s3").is_symlink()


def test_removing_a_parent_never_empties_a_mount(pair):
    first, _ = pair
    first.run("!echo kept > /dbfs/mnt/local/kept")
    for command in (
        "%fs rm -r /mnt",
        "%fs rm -r /mnt/*",
        "%fs rm -r /mnt/local",
        "%fs mv -r /mnt /gone",
        "!rm -r /dbfs/mnt",
        'spark.range(1).write().mode("overwrite").json("/mnt");',
    ):
        first.error(command)
        assert first.value("%fs head /mnt/local/kept") == "kept\n"


@pytest.mark.slow
def test_the_mounts_notebook_on_executors(tmp_path, s3, azurite):
    options = f"{QUICK_JVM} {azurite.hosts_option}"
    settings = {"spark.driver.extraJavaOptions": options, "spark.executor.extraJavaOptions": options}
    home = make_home(tmp_path / "home", {**settings, "spark.master": "local-cluster[1,2,1024]"})
    env = {
        "DEMO_S3_ENDPOINT": s3.endpoint,
        "DEMO_AZURE_SOURCE": azurite.source(),
        "KILN_SECRET_DEMO__S3_ACCESS_KEY": s3.access_key,
        "KILN_SECRET_DEMO__S3_SECRET_KEY": s3.secret_key,
        "KILN_SECRET_DEMO__AZURE_KEY": azurite.key,
    }
    run = kiln(
        "run", CHECKOUT / "notebooks/mounts.ipynb", "--check", "--output", tmp_path / "out.ipynb", home=home, env=env
    )
    assert run.returncode == 0, run.stdout
    cells = [cell for cell in read_notebook(tmp_path / "out.ipynb").cells if cell.cell_type == "code"]
    assert text_of(cells[1]) == "[REDACTED]"
    assert [row[1] for row in tables_of(cells[3])[0]] == ["part-00000", "part-00001", "part-00002"]
    assert tables_of(cells[6]) == [[["60", "3"]]]


@pytest.mark.slow
def test_commits_to_a_mount_leave_no_threads_or_connections(pair):
    first, _ = pair
    first.run("%sql CREATE TABLE steady (n INT) LOCATION '/mnt/s3/steady'")
    process = psutil.Process(first.pid)

    def after_commits(count):
        first.run(
            f"""for (int n = 0; n < {count}; n++) spark.sql("ALTER TABLE steady SET TBLPROPERTIES (n = " + n + ")");"""
        )
        clients = first.value(
            'Thread.getAllStackTraces().keySet().stream().map(Thread::getName).filter(name -> name.startsWith("s3a-transfer")).map(name -> name.replaceFirst("-t\\\\d+$", "")).distinct().count()'
        )
        return int(clients), len(process.net_connections())

    before, after = after_commits(2), after_commits(8)
    assert 0 < after[0] <= before[0] + 1
    assert after[1] <= before[1] + 3


def test_s3_requests_have_only_what_every_server_takes(pair, s3):
    first, _ = pair
    with recording_proxy(s3.endpoint) as (endpoint, sent):
        first.run(f'dbutils.fs.mount("s3a://demo/plain", "/mnt/plain", {s3.configs().replace(s3.endpoint, endpoint)});')
        try:
            first.run(
                'dbutils.fs.put("/mnt/plain/d/a", "1"); dbutils.fs.put("/mnt/plain/d/b", "2"); dbutils.fs.rm("/mnt/plain/d", true);'
            )
        finally:
            first.run("%fs unmount /mnt/plain")
    requests = b"".join(sent).decode("latin-1").lower()
    assert "content-md5:" in re.search(r"post \S*\?delete.*?\r\n\r\n", requests, re.S)[0]
    assert not re.search("x-amz-(sdk-)?checksum|x-amz-trailer", requests)


def test_azure_itself_refuses_a_second_file_of_one_name(pair):
    code = """var place = new org.apache.hadoop.fs.Path("dbfs:/mnt/azure/once/1.json");
        dev.kiln.dbfs.StoreLocation.forWriting(place, sc.hadoopConfiguration()).writeWhole(false, out -> dbutils.fs.put(place.toString(), "theirs"));"""
    assert pair[0].error(code).startswith("FileAlreadyExistsException")
    assert pair[0].value("%fs head /mnt/azure/once/1.json") == "theirs"


def test_a_stream_keeps_its_checkpoint_in_a_bucket_that_is_not_mounted(pair, s3):
    code = f"""
        {s3.configs()}.forEach((key, value) -> spark.conf().set(key, value));
        spark.conf().set("fs.s3a.path.style.access", "true");
        dbutils.fs.put("/direct/a", "row");
        for (int run = 0; run < 2; run++)
          spark.readStream().text("/direct").writeStream().format("json").option("checkpointLocation", "s3a://demo/direct/progress")
              .trigger(org.apache.spark.sql.streaming.Trigger.AvailableNow()).start("s3a://demo/direct/out").awaitTermination();
        spark.read().json("s3a://demo/direct/out").count()"""
    assert pair[1].value(code) == "1"
