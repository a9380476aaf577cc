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


def test_code_gets_the_value(kernel):
    assert kernel.value('secret.length() + " " + dbutils.secrets.get("ci", "db-pass").length()') == f"{len(SECRET)} 11"
    assert kernel.value("dbutils.secrets.listScopes().stream().map(scope -> scope.name()).toList()") == "[ci, vault]"
    assert "kiln secrets put vault none" in kernel.error('dbutils.secrets.get("vault", "none")')


@pytest.mark.parametrize(
    "code",
    [
        "secret",
        'var padded = "x".repeat(190) + secret;',
        "for (char c : secret.toCharArray()) { System.out.print(c); Thread.sleep(15); }",
        'display(dataFrame("s STRING", row(secret)));',
        "display(List.of(List.of(secret)));",
        "displayHTML(secret);",
        'throw new IllegalStateException("bad " + secret);',
        "%trace",
        "%vars",
        "!echo $DEMO_API_TOKEN $KILN_SECRET_CI__DB_PASS $USE_TOKEN",
    ],
)
def test_output_never_shows_it(kernel, code):
    outcome = kernel.collect(kernel.send(code))
    everything = json.dumps([message["content"] for message in outcome.messages] + [outcome.reply])
    assert "[REDACTED" in everything
    assert not [part for part in ("hunter", "s3cr3t", "t0ken", "pa55word") if part in everything]


def test_a_long_secret_is_hidden_where_it_is_cut_short(kernel):
    kiln("secrets", "put", "vault", "pem", home=kernel.home, input="private-" * 40)
    shown = kernel.run('var pem = dbutils.secrets.get("vault", "pem"); dataFrame("s STRING", row(pem)).show();')
    assert "private" not in shown.stream("stdout") + kernel.inspect("pem")


def test_a_plain_switch_is_not_taken_for_a_secret(kernel):
    assert kernel.value("false") == "false"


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
