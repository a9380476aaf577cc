package dev.kiln.spark.sheets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.text.DecimalFormatSymbols;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class SheetsTest {
  @Provide
  Arbitrary<List<List<String>>> tables() {
    return Arbitraries.strings()
        .withChars("a,;\t|\"\\ \n#é")
        .ofMaxLength(6)
        .map(text -> "x" + text + "y")
        .list()
        .ofSize(3)
        .list()
        .ofMinSize(1)
        .ofMaxSize(6);
  }

  @Property(seed = "18", tries = 300)
  void anyTextComesBack(
      @ForAll("tables") List<List<String>> table,
      @ForAll @IntRange(max = 3) int separator,
      @ForAll boolean windows)
      throws IOException {
    String mark = ",;\t|".substring(separator, separator + 1);
    byte[] file =
        Stream.concat(Stream.of(List.of("a", "b", "c")), table.stream())
            .map(
                row ->
                    row.stream()
                        .map(
                            text ->
                                text.matches("[\\w #é\\\\]*")
                                    ? text
                                    : '"' + text.replace("\"", "\"\"") + '"')
                        .collect(joining(mark)))
            .collect(joining(windows ? "\r\n" : "\n"))
            .getBytes(UTF_8);
    Bytes bytes = part -> new ByteArrayInputStream(file);
    FilePart whole = FilePart.whole("a.csv", file.length);
    Request request = Request.of("csv", new ReadOptions(Map.of()));
    Survey survey = Survey.of(bytes, whole, request);
    assertThat(survey.problem()).isEmpty();
    List<List<String>> read = new ArrayList<>();
    try (Rows rows =
        new Sheets(survey, request, note -> {}).open(bytes, whole, List.of("a", "b", "c"))) {
      for (String[] row = rows.next(); row != null; row = rows.next()) {
        read.add(Arrays.asList(row));
      }
    }
    assertThat(read).isEqualTo(table);
  }

  @Property(seed = "18", tries = 500)
  void aNumberIsReadAsItsLocaleWritesIt(
      @ForAll long digits,
      @ForAll @IntRange(min = 1, max = 6) int scale,
      @ForAll @IntRange(max = 3) int locale) {
    BigDecimal number = BigDecimal.valueOf(digits, scale);
    Locale place =
        List.of(Locale.US, Locale.GERMANY, Locale.FRANCE, Locale.forLanguageTag("de-CH"))
            .get(locale);
    String written = String.format(place, "%,." + scale + "f", number);
    assertThat(
            Numbers.plain(written, DecimalFormatSymbols.getInstance(place).getDecimalSeparator()))
        .isEqualTo(number.toPlainString());
  }

  @Property(seed = "18", tries = 500)
  void aTimeIsReadInTheUsualSpellings(
      @ForAll @IntRange(max = 60_000_000) int minutes, @ForAll @IntRange(max = 4) int spelling) {
    LocalDateTime time = LocalDateTime.of(1950, 1, 1, 0, 0).plusMinutes(minutes);
    String pattern =
        List.of(
                "d/M/yyyy H:mm",
                "dd.MM.yyyy HH:mm:ss",
                "MMMM d, yyyy, h:mm a",
                "d-MMM-yyyy hh:mma",
                "yyyy/M/d'T'HH:mm")
            .get(spelling);
    assertThat(Times.plain(DateTimeFormatter.ofPattern(pattern, Locale.US).format(time), true))
        .isEqualTo(time.toString().replace('T', ' ') + ":00");
  }
}
