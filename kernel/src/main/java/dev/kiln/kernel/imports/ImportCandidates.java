package dev.kiln.kernel.imports;

import dev.kiln.kernel.libraries.ClassPath;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;

/** The public types that a cell could import, the likeliest first. */
public record ImportCandidates(ClassPath libraries) {
  /** Copies inside other libraries, and what is meant for no user. */
  private static final Pattern UNWANTED =
      Pattern.compile(
          "(^|\\.)(shaded?|relocated|thirdparty|sparkproject|jarjar|repackaged|internal|impl|sun|kiln|META-INF)[.\\-]");

  /**
   * Spark's own API, then the JDK's, then all others, and last the inner workings of Spark and its
   * kin.
   */
  private static final Pattern OF_SPARK =
      Pattern.compile(
          "org\\.apache\\.spark\\.(?!.*\\b(catalyst|execution|classic|connect|delta|hive|comet|mllib|deploy|status|network|unsafe|util)\\.).*");

  private static final Pattern BEHIND_SPARK =
      Pattern.compile(
          "(org\\.(apache(?!\\.commons\\.(?!lang\\.))|sqlite|datanucleus|codehaus|glassfish|eclipse)|scala|breeze|spire|software|io\\.netty|com\\.(ibm|microsoft))\\..*");

  public List<String> find(Predicate<String> simpleName, int most) {
    return libraries.find(simpleName).stream()
        .filter(name -> name.contains(".") && !UNWANTED.matcher(name).find())
        .sorted(
            Comparator.comparingInt(ImportCandidates::rankOf)
                .thenComparingInt(name -> name.length() - name.lastIndexOf('.'))
                .thenComparingInt(String::length))
        .filter(
            name ->
                libraries
                    .outline(name)
                    .filter(type -> (type.access & Opcodes.ACC_PUBLIC) != 0)
                    .isPresent())
        .limit(most)
        .toList();
  }

  private static int rankOf(String name) {
    return OF_SPARK.matcher(name).matches()
        ? 0
        : name.startsWith("java.") ? 1 : BEHIND_SPARK.matcher(name).matches() ? 3 : 2;
  }
}
