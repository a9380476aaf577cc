package dev.kiln.kernel.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Code;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class CellSplitterTest {

  private static final List<String> PIECES =
      List.of(
          "int a = 1;",
          "var s = \"; // \\\" /*\";",
          "char c = '\\'';",
          "char d = '\"';",
          "if (a > 0) a++;\nelse a--;",
          "try { f(); }\ncatch (Exception e) {}\nfinally {}",
          "do { a++; }\nwhile (a < 3);",
          "record R<T>(List<T> all) implements Comparable<R<T>> {}",
          "<T> T id(T t) { return t; /* ; */ }",
          "var t = \"\"\"\n  a; \" \\\"\"\" }\n" + "x\n".repeat(1500) + "\"\"\";",
          "list.stream()\n  .map(x -> { return x; })\n  .toList();",
          "int[] all = {1, 2};",
          "import java.util.*;");

  @Property(seed = "1", tries = 150)
  void findsThePiecesThatACellWasMadeOf(
      @ForAll("pieces") List<String> pieces, @ForAll("gap") String gap) {
    Code cell = new Cell("", gap + String.join(gap, pieces) + gap).code();
    assertThat(CellSplitter.split(cell)).map(Code::text).isEqualTo(pieces);
  }

  @Property(seed = "1", tries = 500)
  void anyTextIsMaskedInPlaceAndSplitWithoutLoss(@ForAll("noise") String text) {
    String masked = JavaText.masked(text);
    assertThat(masked.replaceAll("[^\n]", "x")).isEqualTo(text.replaceAll("[^\n]", "x"));
    StringBuilder rest = new StringBuilder(masked);
    for (Code piece : CellSplitter.split(new Cell("", text).code())) {
      IntStream.range(piece.start(), piece.end()).forEach(i -> rest.setCharAt(i, ' '));
    }
    assertThat(rest.toString().replace(";", "")).isBlank();
  }

  @Provide
  Arbitrary<List<String>> pieces() {
    return Arbitraries.of(PIECES).list().ofMaxSize(8);
  }

  @Provide
  Arbitrary<String> gap() {
    return Arbitraries.of(" ", "\n", "\r\n\r\n", " // it's; \"\n", " /* ; ' */ ");
  }

  @Provide
  Arbitrary<String> noise() {
    return Arbitraries.strings().withChars("a1;{}()\"'\\/*\n =.").ofMaxLength(25);
  }
}
