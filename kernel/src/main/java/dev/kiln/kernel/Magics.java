package dev.kiln.kernel;

import dev.kiln.kernel.cell.CellFailure;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** The magics that a kernel knows. */
public final class Magics {

  private final Map<String, Magic> byName = new TreeMap<>();
  private final Map<String, String> aliases = new HashMap<>();

  public void add(Magic magic) {
    byName.put(magic.name().toLowerCase(Locale.ROOT), magic);
  }

  /** Adds another name for a magic, which {@code %help} leaves out. */
  public void alias(String alias, String name) {
    aliases.put(alias.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT));
  }

  public Collection<Magic> all() {
    return Collections.unmodifiableCollection(byName.values());
  }

  Optional<Magic> find(String name) {
    return Optional.ofNullable(byName.get(aliases.getOrDefault(name, name)));
  }

  Magic require(String name) {
    return find(name).orElseThrow(() -> new CellFailure("UnknownMagic", explainUnknown(name)));
  }

  private String explainUnknown(String name) {
    if (name.equals("r")) {
      return "Kiln has no R. Rewrite this cell in Java, %python, %scala or %sql.";
    }
    ToIntFunction<String> distance =
        known -> LevenshteinDistance.getDefaultInstance().apply(name, known);
    ToLongFunction<String> strayLetters =
        known -> name.chars().filter(c -> known.indexOf(c) < 0).count();
    return "There is no magic %"
        + name
        + byName.keySet().stream()
            .filter(known -> distance.applyAsInt(known) <= 2)
            .min(Comparator.comparingInt(distance).thenComparingLong(strayLetters))
            .map(known -> ". Did you mean %" + known + "?")
            .orElse(". %help lists them.");
  }
}
