package dev.kiln.dbfs;

import java.io.File;
import java.net.URI;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/** The paths of {@code %fs} and {@code dbutils.fs}: DBFS unless they have a scheme. */
public final class DbfsPaths {
  public static final String SCHEME = "dbfs";
  public static final String DATASETS = "/databricks-datasets";

  private static final Pattern WITH_SCHEME =
      Pattern.compile("(?i)(dbfs|file):.*|[a-z][a-z0-9+.-]*://.*", Pattern.DOTALL);

  private DbfsPaths() {}

  /** Reads a path as typed. Every character of a name is literal. */
  public static Path parse(String typed) {
    if (typed.isEmpty()) {
      throw new IllegalArgumentException("The path is empty.");
    }
    if (!WITH_SCHEME.matcher(typed).matches()) {
      return of("/" + typed);
    }
    String scheme = typed.substring(0, typed.indexOf(':')).toLowerCase(Locale.ROOT);
    String rest = typed.substring(scheme.length() + 1);
    if (!scheme.equals(SCHEME) && !scheme.equals("file")) {
      return new Path(scheme + ":" + rest);
    }
    if (rest.matches("(?s)//[^/].*") || (scheme.equals("file") && !rest.startsWith("/"))) {
      throw new IllegalArgumentException(
          typed + " needs one slash after the scheme, as in " + scheme + ":/tmp/a.csv");
    }
    return scheme.equals(SCHEME)
        ? of("/" + rest)
        : new Path(scheme, null, rest.replaceAll("/+", "/"));
  }

  static Path of(String absolute) {
    Path path = new Path(SCHEME, null, absolute.replaceAll("/+", "/"));
    String normalized = path.toUri().getPath();
    if (isWithin(normalized, "/..")) {
      throw new IllegalArgumentException(
          "dbfs:" + absolute.replaceAll("/+", "/") + " climbs out of the DBFS root.");
    }
    return normalized.length() > 1 && normalized.endsWith("/")
        ? of(normalized.substring(0, normalized.length() - 1))
        : path;
  }

  /** Hadoop's own {@code new Path(parent, name)} takes a colon in the name for a scheme's. */
  public static Path child(Path parent, String name) {
    URI uri = parent.toUri();
    return new Path(
        uri.getScheme(), uri.getAuthority(), uri.getPath().replaceFirst("/$", "") + "/" + name);
  }

  /** Whether a slash-separated path is the folder itself or lies below it. */
  static boolean isWithin(String path, String folder) {
    return path.equals(folder) || path.startsWith(folder.endsWith("/") ? folder : folder + "/");
  }

  /** What to try when a path that is missing in DBFS exists on the local disk. */
  public static Optional<String> localAlternative(String absolute) {
    if (absolute.startsWith("/dbfs/")) {
      return Optional.of(
          "/dbfs is for the shell and Java's file classes. Here, write "
              + absolute.substring("/dbfs".length()));
    }
    return new File(absolute).exists()
        ? Optional.of("It exists on the local disk: write file:" + absolute)
        : Optional.empty();
  }
}
