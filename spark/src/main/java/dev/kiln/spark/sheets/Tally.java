package dev.kiln.spark.sheets;

import java.io.Serializable;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** How a column's texts fare as values of one kind, in the American and the European convention. */
final class Tally implements Serializable {
  private static final long serialVersionUID = 1L;

  final Kind kind;
  long fits;
  long misfits;
  long onlyAmerican;
  long onlyEuropean;

  /** Whether any value must be rewritten for Spark's cast. */
  boolean respelled;

  /** The first text that neither convention reads. */
  @Nullable String misfit;

  /** The first text that they read differently. */
  @Nullable String ambiguous;

  private final Extent american = new Extent();
  private final Extent european = new Extent();

  Tally(Kind kind) {
    this.kind = kind;
  }

  void add(String text, Speller speller) {
    String first = speller.plain(text, kind, false);
    String second = speller.mayDiffer(text, kind) ? speller.plain(text, kind, true) : first;
    if (first == null && second == null) {
      misfits++;
      misfit = misfit == null ? StringUtils.abbreviate(text, 60) : misfit;
      return;
    }
    fits++;
    respelled |= !text.equals(first);
    if (first != null) {
      american.add(kind, first);
    }
    if (second != null) {
      european.add(kind, second);
    }
    if (first == null) {
      onlyEuropean++;
    } else if (second == null) {
      onlyAmerican++;
    } else if (ambiguous == null && !first.equals(second)) {
      ambiguous = text;
    }
  }

  void add(Tally later) {
    fits += later.fits;
    misfits += later.misfits;
    onlyAmerican += later.onlyAmerican;
    onlyEuropean += later.onlyEuropean;
    respelled |= later.respelled;
    misfit = misfit == null ? later.misfit : misfit;
    ambiguous = ambiguous == null ? later.ambiguous : ambiguous;
    american.add(later.american);
    european.add(later.european);
  }

  DataType type(boolean isEuropean) {
    return (isEuropean ? european : american).type(kind);
  }

  boolean isMixed() {
    return onlyAmerican > 0 && onlyEuropean > 0;
  }
}
