package dev.kiln.spark.sheets;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** What one pass over CSV files or workbooks finds: each one's table, and each column's values. */
public final class Survey implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_NOTES = 3;
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?(totals?|sum):?");

  final Map<String, Sheet> sheets = new HashMap<>();

  /** By name in lower case, in the order met. */
  final Map<String, ColumnProfile> columns = new LinkedHashMap<>();

  final Set<String> notes = new LinkedHashSet<>();

  /** Describes the first row that has too many values. */
  @Nullable String brokenRow;

  /** It travels as a value, since Spark would try a failed task again, and bury the message. */
  private @Nullable String problem;

  /** A part that can't be read may only have been cut inside quotes. Then survey the whole file. */
  public static Survey of(Bytes bytes, FilePart part, Request request) throws IOException {
    Survey survey = new Survey();
    try {
      CsvDialect dialect =
          request.format().equals("excel") ? null : CsvDialect.of(bytes, part, request.options());
      if (!part.isWhole() && (dialect == null || !dialect.splittable())) {
        throw part.problem("can't be split.");
      }
      try {
        survey.read(bytes, part, dialect, request);
      } catch (CsvRows.BadQuotes first) {
        if (dialect == null || !part.isWhole() || request.options().get("escape").isPresent()) {
          throw first;
        }
        try {
          survey = new Survey();
          survey.read(bytes, part, dialect.withOtherEscape(request.options()), request);
        } catch (CsvRows.BadQuotes e) {
          throw first;
        }
      }
    } catch (RuntimeException e) {
      // A damaged workbook can make its library throw anything.
      String message = String.valueOf(e.getMessage());
      survey.problem =
          message.startsWith(part.file()) ? message : part.file() + " can't be read: " + message;
    }
    return survey;
  }

  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** Takes in the survey of later rows. */
  public void add(Survey later) {
    sheets.putAll(later.sheets);
    later.columns.forEach(
        (key, column) -> {
          ColumnProfile own = columns.putIfAbsent(key, column);
          if (own != null) {
            own.add(column);
          }
        });
    later.notes.forEach(this::note);
    brokenRow = brokenRow == null ? later.brokenRow : brokenRow;
    problem = problem == null ? later.problem : problem;
  }

  private void read(Bytes bytes, FilePart part, @Nullable CsvDialect dialect, Request request)
      throws IOException {
    Sheet sheet = Sheet.of(bytes, part, dialect, request, this::note);
    Header header = sheet.header();
    Speller speller = new Speller(request.options());
    Map<String, DataType> types = request.types();
    DataType otherwise = request.infersTypes() ? null : DataTypes.StringType;
    List<ColumnProfile> found = new ArrayList<>();
    BitSet filled = new BitSet();
    IntConsumer widenTo =
        width -> {
          while (found.size() < width) {
            String name = header.nameOf(found.size());
            found.add(new ColumnProfile(name, types.getOrDefault(name, otherwise)));
          }
        };
    widenTo.accept(header.names().size());
    boolean hasLineBreaks = false;
    @Nullable String[] last = {};
    try (Rows rows = sheet.data(bytes, part, request.options())) {
      for (var row = rows.next(); row != null; row = rows.next()) {
        last = row;
        boolean broken = sheet.isBroken(row);
        if (broken && brokenRow == null) {
          brokenRow =
              "%s has a row with more values than its %d columns: %s."
                  .formatted(part.file(), header.names().size(), Header.quoted(row));
        }
        widenTo.accept(broken ? 0 : row.length);
        for (int i = 0; i < row.length; i++) {
          String text = row[i];
          hasLineBreaks |= text != null && text.indexOf('\n') >= 0;
          if (text != null && !broken) {
            filled.set(i);
            found.get(i).add(text, speller);
          }
        }
        if (hasLineBreaks && !part.isWhole()) {
          throw part.problem("has line breaks in values.");
        }
      }
    }
    if (part.end() >= part.size()
        && Arrays.stream(last)
            .filter(Objects::nonNull)
            .limit(1)
            .anyMatch(TOTAL.asMatchPredicate())) {
      note(
          part.file()
              + " ends in a row of totals, which a sum would count too: "
              + Header.quoted(last)
              + ". Leave it out with WHERE.");
    }
    // Only a file that was surveyed in parts is known to be safe to cut.
    sheets.put(
        part.file(),
        new Sheet(dialect != null && part.isWhole() ? dialect.unsplit() : dialect, header));
    // A column that has neither name nor values is a margin. Without a header, they go by position.
    IntStream.range(0, found.size())
        .filter(
            i -> filled.get(i) || header.isNamed(i) || (header.rows() == 0 && i < filled.length()))
        .forEach(i -> columns.put(found.get(i).name.toLowerCase(Locale.ROOT), found.get(i)));
  }

  private void note(String note) {
    if (notes.size() < MAX_NOTES) {
      notes.add(note);
    }
  }
}
