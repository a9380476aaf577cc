package dev.kiln.home;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class RedactorTest {
  @Test
  void hidesOverlappingSecretsWhole() {
    Redactor redactor = new Redactor();
    redactor.add("abcd");
    redactor.add("cdef\n");
    assertThat(redactor.redact("1 abcdef 2 abcd")).isEqualTo("1 [REDACTED] 2 [REDACTED]");
  }

  @Test
  void hidesEscapedForms() {
    Redactor redactor = new Redactor();
    redactor.add("a/<b>\"");
    assertThat(redactor.redact("a/&lt;b&gt;&quot; a%2F%3Cb%3E%22 a/<b>\\\""))
        .isEqualTo("[REDACTED] [REDACTED] [REDACTED]");
  }

  @Test
  void takesSecretsFromSettingsByName() {
    Redactor redactor = new Redactor();
    redactor.addSettings(
        Map.of("MY_PASSWORD", "swordfish", "MAX_TOKENS", "4096", "CITY", "Trondheim"));
    assertThat(redactor.redact("swordfish 4096 Trondheim")).isEqualTo("[REDACTED] 4096 Trondheim");
  }

  @Property(seed = "1", tries = 300)
  void aStreamCutAnywhereShowsNoSecret(@ForAll("pieces") List<String> pieces) {
    Redactor redactor = new Redactor();
    redactor.add("abab");
    StringBuilder shown = new StringBuilder();
    String held = "";
    for (String piece : pieces) {
      String text = redactor.redact(held + piece);
      int decided = text.length() - redactor.undecidedSuffix(text);
      shown.append(text, 0, decided);
      held = text.substring(decided);
    }
    assertThat(shown + held).doesNotContain("abab");
    assertThat((shown + held).contains(Redactor.MARK))
        .isEqualTo(String.join("", pieces).contains("abab"));
  }

  @Provide
  Arbitrary<List<String>> pieces() {
    return Arbitraries.strings().withChars("abx").ofMaxLength(4).list().ofMaxSize(12);
  }
}
