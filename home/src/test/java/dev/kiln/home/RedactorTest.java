package dev.kiln.home;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedactorTest {
  private static final String KEY = "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzq81MadeUp";

  private final Redactor redactor = new Redactor();

  @Test
  void hidesOverlappingSecretsWhole() {
    redactor.add("ab-cd");
    redactor.add("cd-ef\n");
    assertThat(redactor.redact("1 ab-cd-ef 2 ab-cd")).isEqualTo("1 [REDACTED] 2 [REDACTED]");
  }

  @Test
  void hidesEscapedForms() {
    redactor.add("a/<b>\"");
    assertThat(redactor.redact("a/&lt;b&gt;&quot; a%2F%3Cb%3E%22 a/<b>\\\""))
        .isEqualTo("[REDACTED] [REDACTED] [REDACTED]");
  }

  @ParameterizedTest
  @CsvSource({
    "MY_PASSWORD, swordfish, true",
    "fs.azure.account.key.a.blob.core.windows.net, c2VjcmV0, true",
    "fs.azure.sas.c.a.blob.core.windows.net, sig=abc1, true",
    "fs.azure.account.oauth2.client.secret, swordfish, true",
    "fs.s3a.encryption.key, swordfish, true",
    "fs.s3a.bucket.b.session.token, swordfish, true",
    "spark.sql.catalog.c.credential, id:swordfish, true",
    "spark.sql.catalog.c.adls.connection-string.a, swordfish, true",
    "KILN_SECRET_A__KEY_FILE, /9j4AAQ, true",
    "MAX_TOKENS, 4096, false",
    "CITY, Trondheim, false",
    "fs.azure.account.keyprovider.a, org.example.Keys, false",
    "TOKEN_FILE, /home/ann/project/token, false",
    "fs.s3a.aws.credentials.provider, org.example.Keys, false"
  })
  void takesSecretsFromSettingsByName(String name, String value, boolean hidden) {
    redactor.addSettings(Map.of(name, value));
    assertThat(redactor.redact(value)).isEqualTo(hidden ? Redactor.MARK : value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://h/db?user=u&password=#&ssl=true",
        "jdbc:mysql://u:#@h:3306/db",
        "jdbc:sqlserver://h;user=u;Password=#;x=1",
        "jdbc:oracle:thin:u/#@//h:1521/s",
        "jdbc:h2:mem:a;PWD=#",
        "jdbc:sqlserver://h:1433;user=a@b;Database=my db; password=#",
        "jdbc:spark://h;OAuth2Secret=#;a=1",
        "jdbc:mysql://(host=h,password=#",
        "| jdbc:db2://h:1/d:password=#; |"
      })
  void hidesThePasswordOfAUrl(String url) {
    assertThat(redactor.redact(url.replace("#", "tiger")))
        .isEqualTo(url.replace("#", Redactor.MARK));
    assertThat(streamed(url.replace("#", "tiger").chars().mapToObj(Character::toString).toList()))
        .isEqualTo(url.replace("#", Redactor.MARK));
    redactor.addSettings(Map.of("url", url.replace("#", "tiger")));
    assertThat(redactor.redact("a tiger")).isEqualTo("a [REDACTED]");
  }

  @Test
  void leavesUrlsThatHaveNone() {
    String text =
        "http://h:80/a@b wasbs://c@a.blob.core.windows.net/x 1,https://zoom.example/j?pwd=abc,42 http://localhost:80... jdbc:sqlite:a.db password=mine";
    assertThat(redactor.redact(text)).isEqualTo(text);
  }

  @Test
  void aShortPlainSecretIsHiddenOnlyAsAWord() {
    redactor.add("postgres");
    redactor.add("hunter2");
    assertThat(
            redactor.redact(
                "postgres@jdbc:postgresql user=postgres a\\npostgres mypostgres xhunter2x"))
        .isEqualTo(
            "[REDACTED]@jdbc:postgresql user=[REDACTED] a\\n[REDACTED] mypostgres x[REDACTED]x");
  }

  @Test
  void everyLongPieceIsHidden() {
    redactor.add(KEY);
    for (int start = 0; start < KEY.length(); start++) {
      for (int end = start + 12; end <= KEY.length(); end++) {
        assertThat(redactor.redact("|" + KEY.substring(start, end) + "...|"))
            .isEqualTo("|[REDACTED]...|");
      }
    }
    assertThat(redactor.redact("K7MDENG/ wJalrX")).isEqualTo("[REDACTED] wJalrX");
  }

  @Test
  void thePlainPartsOfASecretGarbleNothing() {
    redactor.add("-----BEGIN-------------\n                production_db");
    String text = "+------------------+\n|production        |";
    assertThat(redactor.redact(text)).isEqualTo(text);
  }

  @Property(seed = "1", tries = 500)
  void aStreamCutAnywhereShowsWhatTheWholeTextWould(
      @ForAll("parts") List<String> parts, @ForAll Random cuts) {
    redactor.add(KEY);
    redactor.add("ab-ab");
    redactor.add("postgres");
    String text = String.join("", parts);
    List<String> writes = new ArrayList<>();
    for (int at = 0; at < text.length(); at += writes.get(writes.size() - 1).length()) {
      writes.add(text.substring(at, Math.min(text.length(), at + 1 + cuts.nextInt(9))));
    }
    assertThat(streamed(writes).replaceAll("(\\[REDACTED])+", "#"))
        .isEqualTo(redactor.redact(text).replace(Redactor.MARK, "#"));
  }

  @Provide
  Arbitrary<List<String>> parts() {
    return Arbitraries.of(
            KEY,
            KEY.substring(3, 17),
            KEY.substring(20, 25),
            "ab",
            "-",
            " postgres",
            "ql",
            "\n",
            " jdbc:x://h?password=",
            "&")
        .list()
        .ofMaxSize(8);
  }

  private String streamed(List<String> writes) {
    StringBuilder shown = new StringBuilder();
    String held = "";
    for (String write : writes) {
      String text = held + write;
      int decided = text.length() - redactor.undecidedSuffix(text, 1);
      shown.append(redactor.redact(text.substring(0, decided)));
      held = text.substring(decided);
    }
    return shown + redactor.redact(held);
  }

  @Test
  void hidesAPasswordWithPunctuationOrCutShort() {
    assertThat(
            redactor.redact(
                "jdbc:mysql://u:c2V,j?@9==@h/db |jdbc:mysql://u:SuperSecret9...| jdbc:a:b;password='x y'"))
        .isEqualTo(
            "jdbc:mysql://u:[REDACTED]@h/db |jdbc:mysql://u:[REDACTED]...| jdbc:a:b;password=[REDACTED]");
  }

  @Test
  void ofAStructuredSecretOnlyTheCredentialsAreHiddenInShortPieces() {
    redactor.add("jdbc:postgresql://db.example.org/shop?password=correct-horse-battery");
    redactor.add("sv=2020&st=2024-01-01T00:00:00Z&sig=" + KEY);
    redactor.add(
        "{\"type\": \"service_account\", \"hook\": \"https://example.org/T0abc123xyz789\"}");
    String ordinary =
        "jdbc:postgresql://localhost www.example.org 2020-01-01T00:00:00Z service_account";
    assertThat(redactor.redact(ordinary)).isEqualTo(ordinary);
    assertThat(
            redactor.redact(
                "ct-horse-batt " + KEY.substring(1, 13) + " abc123xyz ql://db.example.org/shop?pa"))
        .isEqualTo("[REDACTED] [REDACTED] [REDACTED] [REDACTED]");
  }

  @Test
  void aStreamKeepsAWordWhole() {
    redactor.add("postgres");
    assertThat(streamed(List.of("mypostgres", "\n", "postgres", "ql")))
        .isEqualTo("mypostgres\npostgresql");
  }
}
