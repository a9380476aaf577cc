package dev.kiln.dbfs;

import dev.kiln.home.Redactor;
import java.io.Serializable;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/**
 * A store that appears as a folder of DBFS.
 *
 * @param source its address, never with credentials in it
 * @param configs Hadoop settings for the store, credentials among them
 */
public record Mount(
    String mountPoint, String source, String encryptionType, Map<String, String> configs)
    implements Serializable {
  static final String FOLDER = "/mnt";

  private static final Set<String> SCHEMES =
      Set.of("s3a", "wasb", "wasbs", "abfs", "abfss", "file");
  private static final Pattern S3_WITH_KEYS = Pattern.compile("s3a://([^:/@]+):(.+)@([^@]+)");

  /** Checks what a user passed to {@code mount}, and moves credentials out of the source. */
  public static Mount of(
      String source, String mountPoint, String encryptionType, Map<String, String> extraConfigs) {
    Map<String, String> configs = new TreeMap<>(extraConfigs);
    String address =
        source.startsWith("/") ? "file:" + source : source.replaceFirst("^s3n?://", "s3a://");
    Matcher withKeys = S3_WITH_KEYS.matcher(address);
    if (withKeys.matches()) {
      Redactor.PROCESS.add(withKeys.group(2));
      configs.put("fs.s3a.access.key", withKeys.group(1));
      configs.put(
          "fs.s3a.secret.key",
          withKeys
              .group(2)
              .replaceAll("(?i)%2F", "/")
              .replaceAll("(?i)%2B", "+")
              .replaceAll("(?i)%3D", "="));
      address = "s3a://" + withKeys.group(3);
    }
    Redactor.PROCESS.addSettings(configs);
    if (!SCHEMES.contains(address.split(":", 2)[0])) {
      throw new IllegalArgumentException(
          "A mount's source begins with s3a://, wasbs://, abfss:// or file:/, unlike " + address);
    }
    return new Mount(pointOf(mountPoint), address, encryptionType, configs);
  }

  static String pointOf(String typed) {
    Path path = DbfsPaths.parse(typed);
    String point = path.toUri().getPath();
    if (!path.toUri().getScheme().equals(DbfsPaths.SCHEME) || !point.startsWith(FOLDER + "/")) {
      throw new IllegalArgumentException("A mount point lies under /mnt, unlike " + typed);
    }
    return point;
  }

  boolean isLocal() {
    return source.startsWith("file:");
  }

  /** The place in the store of {@code below}, which is empty or begins with a slash. */
  Path resolve(String below) {
    URI root = DbfsPaths.parse(source).toUri();
    String path = root.getPath().replaceFirst("/$", "") + below;
    return new Path(root.getScheme(), root.getAuthority(), path.isEmpty() ? "/" : path);
  }

  @Override
  public String toString() {
    return source + " at " + mountPoint;
  }
}
