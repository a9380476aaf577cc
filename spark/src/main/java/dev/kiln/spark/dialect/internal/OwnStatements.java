package dev.kiln.spark.dialect.internal;

import dev.kiln.spark.delta.internal.DeepClone;
import dev.kiln.spark.delta.internal.DeltaStatistics;
import dev.kiln.spark.ingest.internal.CopyInto;
import dev.kiln.spark.ingest.internal.FileSet;
import dev.kiln.spark.interop.internal.Plans;
import dev.kiln.spark.interop.internal.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.analysis.RelationTimeTravel;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.plans.logical.CloneTableStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Option;

/** Reads the statements that are in no grammar, with Spark's rules for their parts. */
final class OwnStatements {
  private final SqlBaseParser parser;
  private final DatabricksAstBuilder builder;

  OwnStatements(SqlBaseParser parser, DatabricksAstBuilder builder) {
    this.parser = parser;
    this.builder = builder;
  }

  /** Empty if the text is none of them. */
  Optional<LogicalPlan> read() {
    Optional<LogicalPlan> plan;
    if (take("COPY", "INTO")) {
      plan = Optional.of(copyInto());
    } else if (take("ANALYZE", "TABLE")) {
      plan = analyzeDelta();
    } else {
      plan = deepClone();
    }
    if (plan.isPresent()) {
      take(";");
      expect("<EOF>");
    }
    return plan;
  }

  private LogicalPlan copyInto() {
    List<String> table = name();
    List<String> columns =
        isNext("(") ? Scala.list(builder.visitIdentifierList(parser.identifierList())) : List.of();
    expect("FROM");
    LogicalPlan query = null;
    String path;
    if (take("(")) {
      path = replacePathByTable();
      query = builder.visitQuery(parser.query());
      expect(")");
    } else {
      path = string();
    }
    refuse("WITH", "Mount the store, with its credentials, and name the mount.");
    expect("FILEFORMAT");
    take("=");
    String format = isString(1) ? string() : next().getText();
    refuse("VALIDATE", "A load that fails changes nothing.");
    List<String> paths = pathsBelow(path);
    Map<String, String> formatOptions = take("FORMAT_OPTIONS") ? properties() : Map.of();
    Map<String, String> copyOptions = take("COPY_OPTIONS") ? properties() : Map.of();
    return new CopyInto(
            table, columns, query, new FileSet(path, paths, format, formatOptions), copyOptions)
        .toCommand();
  }

  /** In {@code (SELECT ... FROM '/path')}. */
  private String replacePathByTable() {
    for (int ahead = 1, depth = 0; depth >= 0 && !word(ahead).equals("<EOF>"); ahead++) {
      depth += word(ahead).equals("(") ? 1 : word(ahead).equals(")") ? -1 : 0;
      if (depth == 0 && word(ahead).equals("FROM") && isString(ahead + 1)) {
        CommonToken path = (CommonToken) parser.getTokenStream().LT(ahead + 1);
        String text = valueOf(path);
        path.setType(SqlBaseParser.IDENTIFIER);
        path.setText(CopyInto.FILES_TABLE);
        return text;
      }
    }
    throw missing("SELECT ... FROM '/path'");
  }

  private List<String> pathsBelow(String folder) {
    if (take("PATTERN")) {
      take("=");
      return List.of(folder + "/" + string());
    }
    if (!take("FILES")) {
      return List.of(folder);
    }
    take("=");
    expect("(");
    List<String> files = new ArrayList<>();
    do {
      files.add(folder + "/" + string().replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0"));
    } while (take(","));
    expect(")");
    return files;
  }

  private Optional<LogicalPlan> analyzeDelta() {
    List<String> table = name();
    return take("COMPUTE", "DELTA", "STATISTICS")
        ? Optional.of(DeltaStatistics.recomputing(table))
        : Optional.empty();
  }

  private Optional<LogicalPlan> deepClone() {
    boolean create = take("CREATE");
    boolean replace = create ? take("OR", "REPLACE") : take("REPLACE");
    if (!(create || replace) || !take("TABLE") || !hasAhead("CLONE")) {
      return Optional.empty();
    }
    boolean ifNotExists = !replace && take("IF", "NOT", "EXISTS");
    List<String> target = name();
    if (!take("DEEP", "CLONE") && !take("CLONE")) {
      return Optional.empty();
    }
    LogicalPlan source = asOf(Plans.relation(name()));
    Map<String, String> properties = take("TBLPROPERTIES") ? properties() : Map.of();
    String location = take("LOCATION") ? string() : null;
    return Optional.of(
        DeepClone.of(
            new CloneTableStatement(
                source,
                Plans.relation(target),
                ifNotExists,
                replace,
                create,
                Scala.map(properties),
                Option.apply(location))));
  }

  private LogicalPlan asOf(LogicalPlan table) {
    if (take("VERSION", "AS", "OF")) {
      return new RelationTimeTravel(table, Option.empty(), builder.visitVersion(parser.version()));
    }
    return take("TIMESTAMP", "AS", "OF")
        ? new RelationTimeTravel(
            table, Option.apply(builder.expression(parser.valueExpression())), Option.empty())
        : table;
  }

  private List<String> name() {
    return Scala.list(builder.visitMultipartIdentifier(parser.multipartIdentifier()));
  }

  private Map<String, String> properties() {
    return Scala.map(builder.visitPropertyKeyValues(parser.propertyList()));
  }

  private String string() {
    if (!isString(1)) {
      throw missing("a string");
    }
    return valueOf(next());
  }

  private static String valueOf(Token string) {
    return org.apache.spark.sql.catalyst.parser.ParserUtils.unescapeSQLString(
        string.getText(), false);
  }

  private boolean isString(int ahead) {
    int type = parser.getTokenStream().LA(ahead);
    return type == SqlBaseParser.STRING_LITERAL || type == SqlBaseParser.DOUBLEQUOTED_STRING;
  }

  private String word(int ahead) {
    return parser.getTokenStream().LT(ahead).getText().toUpperCase(Locale.ROOT);
  }

  private boolean hasAhead(String word) {
    return IntStream.iterate(1, ahead -> !word(ahead).equals("<EOF>"), ahead -> ahead + 1)
        .anyMatch(ahead -> word(ahead).equals(word));
  }

  private boolean isNext(String... words) {
    return IntStream.range(0, words.length).allMatch(i -> word(i + 1).equals(words[i]));
  }

  private boolean take(String... words) {
    boolean found = isNext(words);
    for (int i = 0; found && i < words.length; i++) {
      next();
    }
    return found;
  }

  private void expect(String word) {
    if (!take(word)) {
      throw missing(word.equals("<EOF>") ? "the end of the statement" : word);
    }
  }

  private void refuse(String clause, String remedy) {
    if (isNext(clause)) {
      throw new UnsupportedOperationException(
          "Kiln's COPY INTO has no " + clause + " clause. " + remedy);
    }
  }

  /** Spark's listener throws its own kind of error, with the place. */
  private RuntimeException missing(String expected) {
    String message = "'" + parser.getCurrentToken().getText() + "': expected " + expected;
    parser.notifyErrorListeners(parser.getCurrentToken(), message, null);
    return new IllegalArgumentException(message);
  }

  /** The parser's own {@code consume} works only inside a rule. */
  private Token next() {
    Token token = parser.getCurrentToken();
    if (token.getType() != Token.EOF) {
      parser.getTokenStream().consume();
    }
    return token;
  }
}
