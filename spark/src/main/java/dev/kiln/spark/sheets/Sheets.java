package dev.kiln.spark.sheets;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The rows of surveyed files, by the names of their columns, with values as Spark's casts read
 * them.
 */
public final class Sheets implements RowSource {
  private static final long serialVersionUID = 1L;

  private final ReadOptions options;
  private final Map<String, Sheet> sheets = new HashMap<>();
  private final Map<String, Spelling> spellings = new HashMap<>();
  private final StructType schema;
  private final @Nullable String brokenRow;

  public Sheets(Survey survey, Request request, Consumer<String> notify) {
    options = request.options();
    brokenRow = survey.brokenRow;
    // Most files are alike, and all this travels with each task.
    Map<Sheet, Sheet> distinct = new HashMap<>();
    survey.sheets.forEach(
        (file, sheet) -> sheets.put(file, distinct.computeIfAbsent(sheet, same -> same)));
    survey.notes.forEach(notify);
    Set<String> separators =
        distinct.keySet().stream()
            .flatMap(sheet -> Stream.ofNullable(sheet.dialect()))
            .map(CsvDialect::separator)
            .collect(Collectors.toSet());
    Typing typing =
        new Typing(
            request.format().equals("excel")
                ? Typing.DecimalMark.ONLY_POINT
                : Typing.markOf(survey.columns.values(), separators),
            notify);
    List<Typing.Typed> columns = survey.columns.values().stream().map(typing::of).toList();
    columns.stream()
        .filter(column -> column.spelling() != null)
        .forEach(column -> spellings.put(column.field().name(), column.spelling()));
    schema = DataTypes.createStructType(columns.stream().map(Typing.Typed::field).toList());
  }

  /** The names of a workbook's sheets. */
  public static List<String> namesIn(Bytes bytes, FilePart workbook) throws IOException {
    try (WorkbookRows rows = new WorkbookRows(bytes, workbook, new ReadOptions(Map.of()))) {
      return rows.sheetNames();
    }
  }

  public StructType schema() {
    return schema;
  }

  public Optional<String> brokenRow() {
    return Optional.ofNullable(brokenRow);
  }

  @Override
  public boolean isSplittable(String file) {
    CsvDialect dialect = requireNonNull(sheets.get(file)).dialect();
    return dialect != null && dialect.splittable();
  }

  @Override
  public Rows open(Bytes bytes, FilePart part, List<String> columns) throws IOException {
    Sheet sheet = requireNonNull(sheets.get(part.file()));
    int[] positions = positionsOf(columns, sheet.header());
    @Nullable Spelling[] written = columns.stream().map(spellings::get).toArray(Spelling[]::new);
    Speller speller = new Speller(options);
    Rows rows = sheet.data(bytes, part, options);
    return new Rows() {
      @Override
      public @Nullable String @Nullable [] next() throws IOException {
        var row = rows.next();
        if (row == null) {
          return null;
        }
        @Nullable String[] values = new String[positions.length];
        if (sheet.isBroken(row)) {

          if (columns.contains(CORRUPT)) {
            values[columns.indexOf(CORRUPT)] =
                String.join(
                    requireNonNull(sheet.dialect()).separator(),
                    Arrays.stream(row).map(StringUtils::defaultString).toList());
          }
          return values;
        }
        for (int i = 0; i < values.length; i++) {
          String text = positions[i] < row.length ? row[positions[i]] : null;
          Spelling spelling = written[i];
          values[i] =
              text == null || spelling == null
                  ? text
                  : requireNonNullElse(
                      speller.plain(text, spelling.kind(), spelling.european()), text);
        }
        return values;
      }

      @Override
      public void close() throws IOException {
        rows.close();
      }
    };
  }

  /** A column that the file lacks lies past the end of every row. */
  private static int[] positionsOf(List<String> columns, Header header) {
    Map<String, Integer> named = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    IntStream.range(0, header.names().size())
        .filter(header::isNamed)
        .forEach(i -> named.put(header.nameOf(i), i));
    return columns.stream()
        .mapToInt(
            name -> {
              int numbered =
                  name.matches("_c\\d{1,5}")
                      ? Integer.parseInt(name.substring(2))
                      : Integer.MAX_VALUE;
              return named.getOrDefault(
                  name, header.isNamed(numbered) ? Integer.MAX_VALUE : numbered);
            })
        .toArray();
  }
}
