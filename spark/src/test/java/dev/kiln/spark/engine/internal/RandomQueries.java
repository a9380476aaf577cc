package dev.kiln.spark.engine.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Seeded queries over a table of awkward values, {@code t}. */
final class RandomQueries {
  /** By type: the values of its columns, of which the first four are mild. */
  private static final Map<String, List<String>> VALUES =
      new TreeMap<>(
          Map.ofEntries(
              values("BOOLEAN", "true; false; false; true"),
              values("TINYINT", "1; -3; 7; 2; 0; 127; -128"),
              values("SMALLINT", "1; -3; 70; 2; 0; 32767; -32768"),
              values("INT", "1; -3; 25; 2; 0; -1; 16777217; 2147483647; -2147483648"),
              values(
                  "BIGINT",
                  "1; -7; 1500; 2; 0; -1; 9007199254740993; 9223372036854775807; -9223372036854775808"),
              values(
                  "FLOAT",
                  "1.5; -2.5; 0.25; 3; 0.0; -0.0; NaN; Infinity; -Infinity; 3.4028235E38; 0.1"),
              values(
                  "DOUBLE",
                  "1.5; -2.5; 0.125; 3; 0.0; -0.0; NaN; Infinity; -Infinity; 1.7976931348623157E308; 4.9E-324; 1.005"),
              values("DECIMAL(8,2)", "1.25; -2.50; 0.05; 3; 0; 999999.99; -999999.99"),
              values(
                  "DECIMAL(38,10)",
                  "1.5; -0.0000000005; 7.3333333333; 2; 0; 9999999999999999999999999999.9999999999; -12345678901234567890.0123456789"),
              values(
                  "STRING",
                  "a; Ab ;  b%c; a_b; ; straße; İi; ΑΣ; 😀x; e\u0301; \uFFFD; \uFF5E; a\\nb; a\\\\b; \\0; \u00A0"),
              values(
                  "DATE",
                  "2024-02-29; 1999-12-31; 1970-01-01; 1969-12-31; 1582-10-10; 0001-01-01; 9999-12-31; -0044-03-15; +300000-01-01"),
              values(
                  "TIMESTAMP",
                  "2024-03-31 02:30:00; 1999-12-31 23:59:59.999999; 1970-01-01 00:00:00; 1969-12-31 23:59:59.5; 1500-03-01 12:00:00; 0001-01-01 00:00:00; 2150-07-01 00:30:00; 9999-12-31 23:59:59; +290000-01-01 00:00:00")));

  private static final List<String> TYPES = List.copyOf(VALUES.keySet());
  private static final List<String> EXACT =
      List.of("TINYINT", "INT", "BIGINT", "DECIMAL(8,2)", "DECIMAL(38,10)");
  private static final int ROWS = 150;

  private static final List<String> OF_ANY =
      forms(
          "if({BOOLEAN}, {T}, {T}); CASE WHEN {BOOLEAN} THEN {T} WHEN {BOOLEAN} THEN {T} END; coalesce({T}, {T})");
  private static final String OF_NUMBERS =
      "({T} + {T}); ({T} - {T}); ({T} * {T}); ({T} % {T}); (- {T}); abs({T}); round({T}, 1); round({T}, -1); cast({EXACT} AS TYPE); try_cast({EXACT} AS TYPE); try_add({T}, {T}); ";
  private static final Map<String, List<String>> FORMS =
      Map.ofEntries(
          Map.entry(
              "BOOLEAN",
              forms(
                  "({A} = {A}); ({A} <=> {A}); ({A} < {A}); ({A} <= {A}); ({A} > {A}); ({A} >= {A}); ({A} IN (LIST2)); ({A} IN (LIST14)); ({A} IS NULL); ({A} IS NOT NULL); ({T} AND {T}); ({T} OR {T}); (NOT {T}); isnan({DOUBLE}); ({STRING} LIKE '_b%'); ({STRING} LIKE 'a%_b'); ({STRING} LIKE '%\\\\%_'); ({STRING} LIKE '__'); startswith({STRING}, {STRING}); endswith({STRING}, {STRING}); contains({STRING}, {STRING})")),
          Map.entry("TINYINT", forms(OF_NUMBERS)),
          Map.entry("SMALLINT", forms(OF_NUMBERS)),
          Map.entry(
              "INT",
              forms(
                  OF_NUMBERS
                      + "length({STRING}); year({DATE}); quarter({DATE}); month({DATE}); day({DATE}); dayofweek({DATE}); hour({TIMESTAMP}); datediff({DATE}, {DATE})")),
          Map.entry("BIGINT", forms(OF_NUMBERS + "floor({DOUBLE}); ceil({DOUBLE})")),
          Map.entry("FLOAT", forms(OF_NUMBERS)),
          Map.entry(
              "DOUBLE", forms(OF_NUMBERS + "({T} / {T}); ({INT} / {BIGINT}); double({FLOAT})")),
          Map.entry(
              "DECIMAL(8,2)",
              forms(OF_NUMBERS + "({T} / {T}); floor({T}); ceil({T}); cast({DOUBLE} AS TYPE)")),
          Map.entry(
              "DECIMAL(38,10)",
              forms(OF_NUMBERS + "({T} / {T}); ({T} * {DECIMAL(8,2)}); floor({T})")),
          Map.entry(
              "STRING",
              forms(
                  "substring({T}, 2, 2); substring({T}, -2); substring({T}, 0, 1); substring({T}, -5, 4); concat({T}, {T}); upper({T}); lower({T}); trim({T}); string({BIGINT})")),
          Map.entry(
              "DATE",
              forms(
                  "date_add({T}, {INT}); date_sub({T}, {INT}); date({TIMESTAMP}); trunc({T}, 'month'); trunc({T}, 'week'); trunc({T}, 'year')")),
          Map.entry(
              "TIMESTAMP",
              forms(
                  "timestamp({DATE}); date_trunc('day', {T}); date_trunc('hour', {T}); date_trunc('month', {T}); timestamp(cast({T} AS TIMESTAMP_NTZ))")));

  private static final List<String> QUERIES =
      List.of(
          "SELECT id, {ANY}, {ANY}, {ANY}, {ANY}, {ANY} FROM t ORDER BY id",
          "SELECT id, {BOOLEAN}, {BOOLEAN}, {BOOLEAN}, {INT}, {STRING} FROM t ORDER BY id",
          "SELECT id, {ANY} AS k FROM t WHERE {BOOLEAN} ORDER BY k DESC NULLS FIRST, id",
          "SELECT <ANY>, count(*), count({ANY}), min({ANY}), max({ANY}), sum({EXACT}), avg(<DECIMAL(8,2)>) FROM t WHERE {BOOLEAN} GROUP BY 1",
          "SELECT id % 9, {ANY}, count(DISTINCT {ANY}), count(DISTINCT <ANY>), sum(<DECIMAL(8,2)>), avg(<INT>) FROM t GROUP BY 1, 2",
          "SELECT sum(f), avg(f), min(f), max(f), avg({DECIMAL(38,10)}), sum({EXACT}) FILTER (WHERE {BOOLEAN}) FROM t GROUP BY ROLLUP (id % 20)",
          "SELECT a.id, b.id FROM (SELECT id, {A} AS k FROM t) a JOIN_TYPE JOIN (SELECT id, {A} AS k FROM t WHERE id < 20) b ON a.k EQUALS b.k",
          "SELECT id FROM t WHERE {A} NOT_OR_NOTHING IN (SELECT {A} FROM t WHERE id < 4) OR id > (SELECT max(id) - 3 FROM t)",
          "SELECT id FROM t WHERE {A} NOT_OR_NOTHING IN (SELECT {A} FROM t WHERE id < 4)",
          "SELECT id FROM t a WHERE NOT_OR_NOTHING EXISTS (SELECT 1 FROM (SELECT id, <A> AS k FROM t) b WHERE b.k EQUALS a.<A> AND b.id > a.id + 99)",
          "SELECT string(max(<ANY>)), array(min(<ANY>)), struct(max(<ANY>)), hash(min(<ANY>)) FROM t GROUP BY id % 50",
          "SELECT id, rank() OVER w, dense_rank() OVER w, count(*) OVER w, sum(<EXACT>) OVER w, max(<EXACT>) OVER w FROM t WINDOW w AS (PARTITION BY <ANY> ORDER BY <ANY>)",
          "SELECT id, row_number() OVER w, lag(<ANY>) OVER w, lead(<ANY>, 2) OVER w, FRAMED FROM t WINDOW w AS (PARTITION BY id % 5 ORDER BY <ANY> DESC, id)",
          "SELECT id FROM (SELECT id, rank() OVER (PARTITION BY <ANY> ORDER BY <ANY>) AS place FROM t) WHERE place < 3",
          "SELECT {A} FROM t WHERE {BOOLEAN} SET_OPERATOR SELECT {A} FROM t WHERE id < 9",
          "SELECT a.part, count(*) FROM t a JOIN t b ON a.part = b.id WHERE b.id = 1 AND b.int0 <> 99 GROUP BY 1 ORDER BY 1 LIMIT 2");

  private static final Pattern HOLE = Pattern.compile("\\{([A-Z][^}]*)}|<([A-Z][^>]*)>");

  private final Random random;
  private final boolean mild;

  /** Mild queries read only the values that seldom overflow. */
  RandomQueries(long seed, boolean mild) {
    random = new SplittableRandom(seed).ints(1).mapToObj(Random::new).findFirst().orElseThrow();
    this.mild = mild;
  }

  /** The query for the table's rows. Its sums of {@code f} are exact in any order. */
  static String rows() {
    List<String> columns =
        new ArrayList<>(
            List.of(
                "id",
                "int(id % 3) AS part",
                "double(elt(int(1 + pmod(hash(id), 23)), 'NaN', 'Infinity', '-Infinity', NULL"
                    + ", '-0.0', '0.5', '-0.0', '0.0', '-3'".repeat(4)
                    + ")) AS f"));
    for (String type : TYPES) {
      for (int i = 0; i < 4; i++) {
        List<String> values = i < 2 ? VALUES.get(type).subList(0, 4) : VALUES.get(type);
        columns.add(
            "cast(elt(int(1 + pmod(hash(id, '%s'), %d)), NULL, '%s') AS %s) AS %1$s"
                .formatted(column(type, i), values.size() + 1, String.join("', '", values), type));
      }
    }
    return "SELECT %s FROM range(0, %d, 1, 2)".formatted(String.join(", ", columns), ROWS);
  }

  String query(int kind) {
    String text =
        QUERIES
            .get(kind % QUERIES.size())
            .replace("JOIN_TYPE", pick(List.of("INNER", "LEFT", "RIGHT", "FULL")))
            .replace("EQUALS", pick(List.of("=", "<=>")))
            .replace("NOT_OR_NOTHING", pick(List.of("NOT", "")))
            .replace("SET_OPERATOR", pick(List.of("UNION", "INTERSECT", "EXCEPT")))
            .replace(
                "FRAMED",
                pick(
                        List.of(
                            "sum(<EXACT>)",
                            "avg(<INT>)",
                            "avg(<DECIMAL(8,2)>)",
                            "min(<ANY>)",
                            "max(<ANY>)",
                            "count(<ANY>)",
                            "sum(f)"))
                    + " OVER (ORDER BY id ROWS BETWEEN "
                    + pick(
                        List.of(
                            "2 PRECEDING AND 1 PRECEDING",
                            "UNBOUNDED PRECEDING AND 1 FOLLOWING",
                            "CURRENT ROW AND UNBOUNDED FOLLOWING"))
                    + ")");
    return fill(text, "", 2);
  }

  /**
   * A hole in braces takes an expression, and one in angles a column. {@code T} is the form's own
   * type, and {@code A} any one type.
   */
  private String fill(String form, String own, int depth) {
    String shared = pick(TYPES);
    String text =
        form.replace("TYPE", own)
            .replace("LIST2", literals(shared, 2))
            .replace("LIST14", literals(shared, 14));
    return HOLE.matcher(text)
        .replaceAll(
            hole -> {
              String name = requireNonNullElse(hole.group(1), hole.group(2));
              String type =
                  switch (name) {
                    case "T" -> own;
                    case "A" -> shared;
                    case "ANY" -> pick(TYPES);
                    case "EXACT" -> pick(EXACT);
                    default -> name;
                  };
              return Matcher.quoteReplacement(
                  expression(type, hole.group(1) == null ? 0 : depth, !own.isEmpty()));
            });
  }

  private String expression(String type, int depth, boolean mayBeLiteral) {
    if (depth == 0 || random.nextInt(mayBeLiteral ? 2 : 6) == 0) {
      return mayBeLiteral && random.nextInt(5) == 0
          ? literals(type, 1)
          : column(type, random.nextInt(mild ? 2 : 4));
    }
    return fill(pick(random.nextInt(8) == 0 ? OF_ANY : FORMS.get(type)), type, depth - 1);
  }

  private String literals(String type, int count) {
    List<String> values = mild && count == 1 ? VALUES.get(type).subList(0, 4) : VALUES.get(type);
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                "cast('%s' AS %s)"
                    .formatted(i < values.size() || !type.equals("INT") ? pick(values) : i, type))
        .collect(joining(", "));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String column(String type, int number) {
    return type.toLowerCase(Locale.ROOT).replaceAll("\\W+", "_") + number;
  }

  private static Map.Entry<String, List<String>> values(String type, String values) {
    return Map.entry(type, List.of(values.split("; ", -1)));
  }

  private static List<String> forms(String forms) {
    return List.of(forms.split("; "));
  }
}
