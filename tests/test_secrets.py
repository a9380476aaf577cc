import json
import urllib.request

import pytest

from support import eventually, kiln

SECRET = "hunter<2>&s3cr3t"


@pytest.fixture(scope="module", autouse=True)
def stored(kernel):
    kernel.await_ready()
    assert kiln("secrets", "put", "Vault", "db", home=kernel.home, input=SECRET + "\r\n").returncode == 0
    kernel.run('var secret = dbutils.secrets.get("vault", "DB");')


def test_logs_and_the_spark_ui_never_show_it(kernel):
    kernel.error('spark.range(1).select(raise_error(lit("marker " + secret))).first()')
    log = next(kernel.home.glob(f"logs/kernel-*-{kernel.pid}.log")).read_text()
    assert "marker [REDACTED]" in log
    assert "s3cr3t" not in log

    kernel.run("import dev.kiln.spark.session.SparkRuntime;")
    address, token = kernel.value('SparkRuntime.uiLink(sc.sc(), "/jobs/?").get()').split("/jobs/")
    application = kernel.value("sc.sc().applicationId()")
    for page in ("/SQL/", f"/api/v1/applications/{application}/sql", f"/api/v1/applications/{application}/stages"):
        url = f"{address}{page}{token}&length=10000"
        text = eventually(lambda url=url: "marker" in (body := urllib.request.urlopen(url).read().decode()) and body)
        assert "s3cr3t" not in text


def test_the_command(home):
    assert kiln("secrets", "put", "a", "k", home=home, input="value").returncode == 0
    assert kiln("secrets", "list", home=home).stdout == "a k\n"
    assert (home / "secrets/scopes/a/k").stat().st_mode & 0o777 == 0o600
    assert "can't name a scope" in kiln("secrets", "put", "..", "k", home=home, input="value").stderr
    assert [kiln("secrets", "delete", "a", "k", home=home).returncode for _ in range(2)] == [0, 1]


def test_no_message_of_the_protocol_shows_it(kernel):
    assert kernel.value("secret.length()") == str(len(SECRET))
    for code in (f'"{SECRET}"', 'System.out.print(secret); displayHTML(secret); throw new Error("bad " + secret);'):
        outcome = kernel.collect(kernel.send(code))
        everything = json.dumps([message["content"] for message in outcome.messages] + [outcome.reply])
        assert ("[REDACTED]" in everything, "s3cr3t" in everything) == (True, False)
