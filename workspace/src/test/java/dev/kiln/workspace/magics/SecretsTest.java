package dev.kiln.workspace.magics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.home.SecretStore;
import dev.kiln.kernel.testing.Outcome;
import dev.kiln.kernel.testing.Rows;
import dev.kiln.workspace.SparkNotebook;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

class SecretsTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  private static final String SECRET = "hunter<2>&s3cr3t";

  @BeforeAll
  static void readASecret() throws IOException {
    store("db", SECRET);
    NOTEBOOK.run("var secret = dbutils.secrets.get(\"vault\", \"DB\");");
  }

  @Test
  void codeGetsTheValue() {
    assertThat(
            NOTEBOOK.value(
                "secret.length() + \" \" + dbutils.secrets.get(\"ci\", \"db-pass\").length()"))
        .isEqualTo(SECRET.length() + " 11");
    assertThat(
            NOTEBOOK.value(
                "dbutils.secrets.listScopes().stream().map(scope -> scope.name()).toList()"))
        .isEqualTo("[ci, vault]");
    assertThat(NOTEBOOK.error("dbutils.secrets.get(\"vault\", \"none\")"))
        .contains("kiln secrets put vault none");
  }

  @ParameterizedTest
  @Rows(
      """
      secret
      var padded = "x".repeat(190) + secret;
      for (char c : secret.toCharArray()) { System.out.print(c); Thread.sleep(15); }
      display(dataFrame("s STRING", row(secret)));
      display(List.of(List.of(secret)));
      displayHTML(secret);
      throw new IllegalStateException("bad " + secret);
      %trace
      %vars
      !echo $DEMO_API_TOKEN $KILN_SECRET_CI__DB_PASS $USE_TOKEN
      """)
  void outputNeverShowsIt(String cell) {
    assertThat(NOTEBOOK.attempt(cell).toString())
        .contains("[REDACTED")
        .doesNotContain("hunter", "s3cr3t", "t0ken", "pa55word");
  }

  @Test
  void aLongSecretIsHiddenWhereItIsCutShort() throws Exception {
    store("pem", "private-".repeat(40));
    assertThat(
            NOTEBOOK
                    .run(
                        "var pem = dbutils.secrets.get(\"vault\", \"pem\"); dataFrame(\"s STRING\", row(pem)).show();")
                    .stdout()
                + NOTEBOOK.inspect("pem"))
        .contains("[REDACTED")
        .doesNotContain("private");
  }

  @Test
  void aPlainSwitchIsNotTakenForASecret() {
    assertThat(NOTEBOOK.value("false")).isEqualTo("false");
  }

  @Test
  void anyLongPieceIsHiddenAndAShortWordGarblesNothing() throws Exception {
    store("key", "AKIAXQ7ZP4WMADEUPKEY0123456789");
    store("user", "trino");
    NOTEBOOK.run(
        "var key = dbutils.secrets.get(\"vault\", \"key\"); var user = dbutils.secrets.get(\"vault\", \"user\");");
    Outcome shown =
        NOTEBOOK.run(
            "dataFrame(\"s STRING\", row(key)).show(1, 15); key.substring(9, 25) + \" \" + user + \" \" + user + \"db\"");
    assertThat(shown.stdout()).doesNotContain("AKIA");
    assertThat(shown.value()).isEqualTo("[REDACTED] [REDACTED] trinodb");
  }

  @ParameterizedTest
  @Rows(
      """
      fs.azure.account.key.a.blob.core.windows.net ⇒ bWFkZS11cC1rZXk=
      fs.azure.sas.c.a.blob.core.windows.net ⇒ sv=2020&sig=bWFkZS11cC1zYXM
      shop.url ⇒ jdbc:mysql://ann:bWFkZS1wdw@127.0.0.1/shop
      """)
  void setShowsNoCredential(String name, String value) {
    Outcome outcome = NOTEBOOK.run("%sql SET " + name + "=" + value + "; SET " + name + "; SET");
    String got = NOTEBOOK.value("spark.conf().get(\"" + name + "\")");
    assertThat(got).contains("REDACTED");
    assertThat(outcome + got).doesNotContain("bWFkZS");
    NOTEBOOK.run("%sql RESET " + name);
  }

  private static void store(String key, String value) throws IOException {
    new SecretStore(SparkNotebook.HOME, Map.of()).put("Vault", key, value.getBytes(UTF_8));
  }
}
