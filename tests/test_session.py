import re
import urllib.error
import urllib.request

import pytest

from kiln_client import Kernel, make_home
from kiln_ports import reserve_port
from support import kiln


def test_the_life_of_a_session(tmp_path):
    home, folder = tmp_path / "home", tmp_path / "notebooks"
    make_home(home, {"spark.master": f"spark://127.0.0.1:{reserve_port()}", "spark.driver.memory": "700m"})
    with Kernel(home, folder) as kernel:
        # Plain Java and files need no Spark, and so work while it can't start.
        assert 600 < int(kernel.value("Runtime.getRuntime().maxMemory() >> 20")) <= 700
        assert kernel.run('display(dbutils.fs.ls("/tmp"));').stream("stdout") == ""
        error = kernel.error("spark.version()")
        assert "can't be reached" in error
        assert "spark-defaults.conf" in error

        (home / "conf/spark-defaults.conf").write_bytes(
            b"\xef\xbb\xbfspark.master  local[1]\r\n\r\n# mine\r\nspark.app.name = Mine \r\n"
        )
        first = kernel.run("sc.appName()")
        banner = re.fullmatch(
            r"Spark 4\.1\.4 is ready as spark and sc \(master local\[1], app id local-\d+\)\. UI: (\S+)\n",
            first.stream("stdout"),
        )
        assert first.result == "Mine"
        assert kernel.run("spark.range(1).count()").stream("stdout") == ""
        assert b"Mine" in urllib.request.urlopen(banner[1]).read()
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(banner[1].split("?")[0])

        in_task = "sc.parallelize(List.of(1)).map(n -> new long[200_000_000].length).first()"
        assert "spark.driver.memory" in kernel.error(in_task)

        kernel.run("int kept = 1; spark.stop();")
        again = kernel.run("spark.range(3).count() + sc.parallelize(List.of(1)).map(n -> kept).first()")
        assert again.result == "4"
        assert "new session" in again.stream("stderr")

    assert list(folder.iterdir()) == []
    assert "Running Spark version 4.1.4" in next(home.glob("logs/kernel-*.log")).read_text()
    assert home.stat().st_mode & 0o777 == 0o700


def test_a_home_of_a_later_format_is_left_alone(tmp_path):
    (tmp_path / "format-version").write_text("99\n")
    refused = kiln("fs", "ls", home=tmp_path)
    assert (refused.returncode, "format version 99" in refused.stderr) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["format-version"]
