package dev.kiln.spark.sheets;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * Settles each column's type and spelling. It never guesses: what is in doubt stays text, or fails.
 */
public final class Typing {
  /** A column, with the spelling that its texts must be rewritten from, if any. */
  record Typed(StructField field, @Nullable Spelling spelling) {}

  /** What the rest of the files says about the decimal mark. */
  enum DecimalMark {
    POINT,
    COMMA,
    UNKNOWN,

    /** The files are of several kinds, so one's values prove nothing of another's. */
    MIXED,

    /** As in a workbook. */
    ONLY_POINT
  }

  private final DecimalMark usual;
  private final Consumer<String> notify;

  Typing(DecimalMark usual, Consumer<String> notify) {
    this.usual = usual;
    this.notify = notify;
  }

  /** The type to which Spark's cast takes some texts without loss, such as the names of folders. */
  public static DataType ofPlain(Collection<String> texts) {
    ColumnProfile column = new ColumnProfile("", null);
    Speller speller = new Speller(new ReadOptions(Map.of()));
    texts.stream().filter(text -> !text.isEmpty()).forEach(text -> column.add(text, speller));
    Typed typed = new Typing(DecimalMark.ONLY_POINT, note -> {}).of(column);
    return typed.spelling() == null ? typed.field().dataType() : DataTypes.StringType;
  }

  static DecimalMark markOf(Collection<ColumnProfile> columns, Set<String> separators) {
    if (separators.size() > 1) {
      return DecimalMark.MIXED;
    }
    boolean hasSemicolons = separators.contains(";");
    List<Tally> numbers =
        columns.stream()
            .flatMap(column -> column.likeliest().stream())
            .filter(tally -> tally.kind == Kind.NUMBER && tally.misfits == 0)
            .toList();
    boolean points = numbers.stream().anyMatch(tally -> tally.onlyAmerican > 0);
    boolean commas = numbers.stream().anyMatch(tally -> tally.onlyEuropean > 0);
    if (commas) {
      return hasSemicolons && !points ? DecimalMark.COMMA : DecimalMark.UNKNOWN;
    }
    return points || !hasSemicolons ? DecimalMark.POINT : DecimalMark.UNKNOWN;
  }

  Typed of(ColumnProfile column) {
    Tally tally = column.likeliest().orElse(null);
    if (tally == null || tally.fits == 0) {
      if (column.wanted == null
          && tally != null
          && tally.misfit != null
          && Times.hasShortYear(tally.misfit)) {
        return text(
            column,
            "'"
                + tally.misfit
                + "' may be a date. If so, set dateFormat, such as 'M/d/yy' for years from 2000.");
      }
      return new Typed(
          field(column, requireNonNullElse(column.wanted, DataTypes.StringType)), null);
    }
    Optional<Boolean> european = isEuropean(tally);
    String doubt =
        (tally.ambiguous == null
                ? "its numbers are typed with a decimal comma"
                : "'" + tally.ambiguous + "' can be read in two ways")
            + ". Set "
            + tally.kind.option
            + ".";
    if (column.wanted != null) {
      return typed(
          column,
          column.wanted,
          tally,
          european.orElseThrow(
              () -> new IllegalArgumentException("In the column " + column.name + ", " + doubt)));
    }
    if (tally.misfits > 0) {
      boolean isCode = requireNonNull(tally.misfit).matches("[+0]\\d+");
      return tally.fits < tally.misfits || isCode
          ? new Typed(field(column, DataTypes.StringType), null)
          : text(
              column,
              "'%s' is no %s. If it stands for a missing value, set nullValue to it."
                  .formatted(tally.misfit, tally.kind.noun));
    }
    if (tally.isMixed()) {
      return text(column, "its " + tally.kind.noun + "s are written in different ways.");
    }
    return european
        .map(chosen -> typed(column, tally.type(chosen), tally, chosen))
        .orElseGet(() -> text(column, doubt));
  }

  private Optional<Boolean> isEuropean(Tally tally) {
    if (tally.kind == Kind.NUMBER && usual == DecimalMark.ONLY_POINT) {
      // A workbook's own numbers have a point, whatever is typed as text beside them.
      return Optional.of(false)
          .filter(
              point ->
                  tally.onlyEuropean == 0
                      && (!tally.respelled || tally.onlyAmerican > 0 || tally.ambiguous == null));
    }
    if (usual == DecimalMark.MIXED && tally.ambiguous != null) {
      return Optional.empty();
    }
    if (tally.ambiguous == null
        || (!tally.isMixed() && tally.onlyAmerican + tally.onlyEuropean > 0)) {
      return Optional.of(tally.onlyEuropean > tally.onlyAmerican);
    }
    if (tally.kind != Kind.NUMBER || tally.isMixed()) {
      return Optional.empty();
    }
    // Plain numbers may happen to have three decimals.
    return usual == DecimalMark.COMMA
        ? Optional.of(true)
        : Optional.of(false).filter(point -> usual == DecimalMark.POINT && !tally.respelled);
  }

  private static Typed typed(ColumnProfile column, DataType type, Tally tally, boolean european) {
    boolean rewrites = !type.equals(DataTypes.StringType) && (european || tally.respelled);
    return new Typed(field(column, type), rewrites ? new Spelling(tally.kind, european) : null);
  }

  private Typed text(ColumnProfile column, String reason) {
    notify.accept("The column " + column.name + " stays text: " + reason);
    return new Typed(field(column, DataTypes.StringType), null);
  }

  private static StructField field(ColumnProfile column, DataType type) {
    return DataTypes.createStructField(column.name, type, true);
  }
}
