package dev.kiln.spark.sheets;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** What all the texts of a column can be read as. */
final class ColumnProfile implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A column with this many more misfits than fits is surely text, and is tried no further. */
  private static final int PATIENCE = 100;

  final String name;

  /** The type that the user asked for. */
  final @Nullable DataType wanted;

  private final Tally[] tallies;

  ColumnProfile(String name, @Nullable DataType wanted) {
    this.name = name;
    this.wanted = wanted;
    tallies =
        (wanted == null ? Arrays.stream(Kind.values()) : Kind.of(wanted).stream())
            .map(Tally::new)
            .toArray(Tally[]::new);
  }

  void add(String text, Speller speller) {
    for (Tally tally : tallies) {
      if (wanted != null || tally.misfits <= tally.fits + PATIENCE) {
        tally.add(text, speller);
      }
    }
  }

  void add(ColumnProfile later) {
    for (int i = 0; i < tallies.length; i++) {
      tallies[i].add(later.tallies[i]);
    }
  }

  /** The tally of the kind that most values have, or of one that all have. */
  Optional<Tally> likeliest() {
    return Arrays.stream(tallies)
        .max(
            Comparator.comparing((Tally tally) -> tally.misfits == 0)
                .thenComparing(tally -> tally.kind == Kind.TIME && tally.misfits == 0)
                .thenComparing(tally -> tally.fits));
  }
}
