package dev.kiln.magics.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.spark.sql.internal.SqlText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlParsingTest {
  private static final List<String> STATEMENTS =
      List.of(
          "SELECT '🙂;', \"b;\", `c;``d`",
          "SELECT 'it\\'s; --', r'\\'",
          "SELECT /*+ COALESCE(1) */ 1 /* a /* b; */ c; */ -- d;\n + 2",
          "SELECT begin, end FROM t",
          "BEGIN SELECT CASE WHEN a THEN 1 END; BEGIN SELECT 2; END; END",
          "begin IF a THEN SELECT 1; END IF; end",
          "SET a.b = ${c}");

  @Property(seed = "1", tries = 150)
  void findsTheStatementsThatACellWasMadeOf(
      @ForAll("statements") List<String> statements, @ForAll("gap") String gap) {
    assertThat(SqlStatement.split(gap + String.join(gap, statements) + gap))
        .map(SqlStatement::text)
        .isEqualTo(statements);
  }

  @Test
  void anUnclosedCommentIsLeftForSparkToReport() {
    assertThat(SqlStatement.split("SELECT 1; /* SELECT 2;"))
        .map(SqlStatement::text)
        .containsExactly("SELECT 1", "/* SELECT 2;");
  }

  @Property(seed = "1", tries = 500)
  void aValueInALiteralStaysThatLiteralsText(@ForAll("value") String value) {
    for (String written : List.of("'${v}'", "\"$v\"", "getArgument('v')")) {
      String sql = substitute(written, value);
      assertThat(sql).doesNotContain("${");
      assertThat(SqlText.tokens(sql)).map(SqlText::valueOf).containsExactly(value);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "FROM ${v}_old| db.t| FROM db.t_old",
        "'C:\\\\${v}'| d| 'C:\\\\d'",
        "'\\${v}'| d| '\\u0024{v}'",
        "1-${v}| -2| 1- -2",
        "`/a/${v}`| b`c| `/a/b``c`",
        "a /* ${none} */ + $v| 1.5| a /* ${none} */ + 1.5",
        "'$.a $1 $other'| x| '$.a $1 $other'"
      })
  void substitutes(String sql, String value, String expected) {
    assertThat(substitute(sql, value)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "${v}| 1 OR true",
        "${v}| ~~",
        "${v}| a;b",
        "r'${v}'| a'b",
        "`${v}`| ${w}",
        "'${none}'| x"
      })
  void refuses(String sql, String value) {
    assertThatThrownBy(() -> substitute(sql, value)).isInstanceOf(CellFailure.class);
  }

  @Test
  void aSettingThatIsOneLiteralStandsAsIt() {
    Map<String, String> set = Map.of("a.b", "'x y'", "a.c", "'x' OR 'y'");
    Substitution substitution =
        new Substitution(Map.of("v", "'x'"), key -> Optional.ofNullable(set.get(key)));
    assertThat(substitution.apply(SqlStatement.split("SELECT ${a.b}").get(0)))
        .isEqualTo("SELECT 'x y'");
    for (String sql : List.of("${a.c}", "${v}")) {
      assertThatThrownBy(() -> substitution.apply(SqlStatement.split(sql).get(0)))
          .isInstanceOf(CellFailure.class);
    }
  }

  @Provide
  Arbitrary<List<String>> statements() {
    return Arbitraries.of(STATEMENTS).list().ofMaxSize(4);
  }

  @Provide
  Arbitrary<String> gap() {
    return Arbitraries.of(";", ";;\r\n", " -- it's;\n; /* ; */");
  }

  @Provide
  Arbitrary<String> value() {
    return Arbitraries.strings().withChars("'\"\\${}vu0%_\n;-é").ofMaxLength(10);
  }

  private static String substitute(String sql, String value) {
    return new Substitution(Map.of("v", value), key -> Optional.empty())
        .apply(SqlStatement.split(sql).get(0));
  }
}
