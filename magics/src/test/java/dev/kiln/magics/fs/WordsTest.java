package dev.kiln.magics.fs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class WordsTest {
  @Property(seed = "1", tries = 300)
  void quotedWordsComeBackAsTheyWere(@ForAll("words") List<String> words) {
    String command =
        words.stream()
            .map(word -> "'" + word.replace("'", "'\"'\"'") + "'")
            .collect(joining(" \r\n"));
    assertThat(Words.split(command)).map(Words.Word::text).isEqualTo(words);
  }

  @Test
  void backslashesAndHashesAreOrdinary() {
    assertThat(Words.split("ls a\\b #c")).map(Words.Word::text).containsExactly("ls", "a\\b", "#c");
    assertThatThrownBy(() -> Words.split("ls it's")).hasMessageContaining("not closed");
  }

  @Provide
  Arbitrary<List<String>> words() {
    return Arbitraries.strings().withChars("a '\"\\#\n").ofMaxLength(6).list().ofMaxSize(5);
  }

  @Test
  void onlyWhatStandsOutsideQuotesIsAWildcard() {
    assertThat(Words.split("\"r[1]\" 'a b{'/*.csv c\\?"))
        .map(Words.Word::pattern)
        .containsExactly("r\\[1\\]", "a b\\{/*.csv", "c\\\\?");
  }
}
