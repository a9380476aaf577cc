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


def test_any_long_piece_is_hidden_and_a_short_word_garbles_nothing(kernel):
    scope = kernel.home / "secrets/scopes/vault"
    (scope / "key").write_text("AKIAXQ7ZP4WMADEUPKEY0123456789")
    (scope / "user").write_text("trino")
    kernel.run('var key = dbutils.secrets.get("vault", "key"); var user = dbutils.secrets.get("vault", "user");')
    shown = kernel.run(
        'dataFrame("s STRING", row(key)).show(1, 15); key.substring(9, 25) + " " + user + " " + user + "db"'
    )
    assert ("AKIA" in shown.stream("stdout"), shown.result) == (False, "[REDACTED] [REDACTED] trinodb")


def test_set_shows_no_credential(kernel):
    settings = {
        "fs.azure.account.key.a.blob.core.windows.net": "bWFkZS11cC1rZXk=",
        "fs.azure.sas.c.a.blob.core.windows.net": "sv=2020&sig=bWFkZS11cC1zYXM",
        "shop.url": "jdbc:mysql://ann:bWFkZS1wdw@127.0.0.1/shop",
    }
    for name, value in settings.items():
        outcome = kernel.run(f"%sql SET {name}={value}; SET {name}; SET")
        got = kernel.value(f'spark.conf().get("{name}")')
        assert "REDACTED" in got
        assert "bWFkZS" not in json.dumps(outcome.displays) + got
        kernel.run(f"%sql RESET {name}")
