import base64
import os
import subprocess
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from kiln_client import Kernel, make_home
from kiln_ports import reserve_port
from servers import JAVA, in_background


def publish(repository, name, source, dependencies=""):
    folder = repository / "test/kiln" / name / "1.0"
    folder.mkdir(parents=True)
    (folder / f"{name}.java").write_text(f"package lib; public class {name} {{ {source} }}")
    subprocess.run([JAVA + "c", "-cp", repository, "-d", repository, folder / f"{name}.java"], check=True)
    with zipfile.ZipFile(folder / f"{name}-1.0.jar", "w") as jar:
        jar.write(repository / f"lib/{name}.class", f"lib/{name}.class")
    (folder / f"{name}-1.0.pom").write_text(
        f"<project><modelVersion>4.0.0</modelVersion>{coordinates('test.kiln', name, '1.0')}<dependencies>{dependencies}</dependencies></project>"
    )


def coordinates(group, name, version):
    return f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"


def test_libraries_come_through_the_users_maven_settings(home, tmp_path):
    remote, local = tmp_path / "remote", tmp_path / "my-repository"
    publish(remote, "Inner", "public static int n() { return 20; }")
    needs = [("test.kiln", "Inner", "1.0"), ("com.google.code.gson", "gson", "1.0")]
    publish(
        remote,
        "Outer",
        "public static int n() { return Inner.n() + 1; }",
        "".join(f"<dependency>{coordinates(*each)}</dependency>" for each in needs),
    )
    (tmp_path / ".m2").mkdir()
    mirror = f"<mirror><id>mine</id><mirrorOf>*</mirrorOf><url>{remote.as_uri()}</url></mirror>"
    (tmp_path / ".m2/settings.xml").write_text(
        f"<settings><localRepository>{local}</localRepository><mirrors>{mirror}</mirrors></settings>"
    )
    (home / "jars").mkdir()
    with zipfile.ZipFile(home / "jars/in-home.JAR", "w") as jar:
        jar.writestr("from-home.txt", "found")

    env = {"HOME": str(tmp_path), "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))}
    with Kernel(home, tmp_path, env) as kernel:
        assert (
            kernel.value('new String(ClassLoader.getSystemResourceAsStream("from-home.txt").readAllBytes())') == "found"
        )
        assert "offline" in kernel.error("%maven --offline test.kiln:Outer:1.0")
        assert "test.kiln:Absent" in kernel.error("%maven test.kiln:Absent:1.0")
        assert "group:artifact:version" in kernel.error("%maven test.kiln:Outer")

        added = kernel.run("%maven test.kiln:Outer:1.0")
        assert added.stream("stdout") == "Added Outer-1.0.jar, Inner-1.0.jar\n"
        assert "gson stays at 2.11.0, Spark's or the kernel's own version, not the 1.0" in added.stream("stderr")
        assert kernel.value("sc.parallelize(List.of(2)).map(n -> n * lib.Outer.n()).first()") == "42"
        assert (local / "test/kiln/Inner/1.0/Inner-1.0.jar").exists()
        check_the_magics_of_ijava(kernel, remote, tmp_path)

    remote.rename(tmp_path / "gone")
    settings = tmp_path / ".m2/settings.xml"
    settings.write_text(settings.read_text().replace("<settings>", "<settings><offline>true</offline>"))
    with Kernel(make_home(home, {"spark.jars.packages": "test.kiln:Outer:1.0"}), tmp_path, env) as kernel:
        assert kernel.value("lib.Outer.n()") == "21"
        assert kernel.run("%maven --offline test.kiln:Outer:1.0").stream("stdout") == "Nothing new to add.\n"
        assert "offline mode" in kernel.error("%maven test.kiln:Other:1.0")
        check_proxies_and_credentials(kernel, settings, tmp_path / "gone")


def check_the_magics_of_ijava(kernel, remote, folder):
    for number, name in enumerate(["Lined", "Inline", "Filed", "Tested", "Globbed"]):
        publish(remote, name, f"public static int n = {number};")
    assert kernel.value("%maven test.kiln:Inner:1.0\n  test.kiln:Lined:1.0\n\nimport lib.*;\nLined.n") == "0"
    inline = f"<dependency>{coordinates('test.kiln', 'Inline', '${v}')}</dependency><properties><v>1.0</v></properties>"
    assert kernel.run(f"%%loadFromPOM\n{inline}").stream("stdout") == "Added Inline-1.0.jar\n"
    needs = [
        coordinates("test.kiln", "Filed", "1.0"),
        coordinates("test.kiln", "Tested", "1.0") + "<scope>test</scope>",
    ]
    (folder / "pom.xml").write_text(
        f"<project><modelVersion>4.0.0</modelVersion>{coordinates('my', 'app', '1')}<dependencies>"
        + "".join(f"<dependency>{each}</dependency>" for each in needs)
        + "</dependencies></project>"
    )
    assert kernel.run("%loadFromPOM pom.xml").stream("stdout") == "Added Filed-1.0.jar\n"
    assert kernel.value('%jars remote/**/Glob*.jar\n"" + Inline.n + Filed.n + Globbed.n') == "124"


def check_proxies_and_credentials(kernel, settings, remote):
    """One server is both the proxy, which gets whole URLs, and the repository behind it."""
    asked = []

    class Repository(SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if self.headers["Authorization"] != "Basic " + base64.b64encode(b"ann:open sesame").decode():
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="test"')
                self.end_headers()
            else:
                self.path = urlsplit(self.path).path
                super().do_GET()

    publish(remote, "Late", "public static int n() { return 7; }")
    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), partial(Repository, directory=remote))) as proxy:
        address = f"http://127.0.0.1:{reserve_port()}"
        settings.write_text(f"""<settings><localRepository>{remote.parent}/second</localRepository>
            <mirrors><mirror><id>mine</id><mirrorOf>*</mirrorOf><url>{address}</url></mirror></mirrors>
            <servers><server><id>mine</id><username>ann</username><password>open sesame</password></server></servers>
            <proxies><proxy><host>127.0.0.1</host><port>{urlsplit(proxy).port}</port></proxy></proxies></settings>""")
        kernel.run('SparkSession.builder().config("spark.jars.packages", "test.kiln:Late:1.0").getOrCreate();')
    assert kernel.value("sc.parallelize(List.of(6)).map(n -> n * lib.Late.n()).first()") == "42"
    assert f"{address}/test/kiln/Late/1.0/Late-1.0.jar" in asked
