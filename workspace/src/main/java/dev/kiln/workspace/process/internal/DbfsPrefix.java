package dev.kiln.workspace.process.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.util.Arrays;

/**
 * Maps {@code /dbfs} to the home's folder. It is loaded into the JDK's own module, so it uses
 * nothing else.
 */
public final class DbfsPrefix {
  private static final String DBFS = "/dbfs";
  private static final byte[] DBFS_BYTES = DBFS.getBytes(UTF_8);
  private static final String FOLDER = System.getenv("DBFS_ROOT");

  private DbfsPrefix() {}

  public static String map(String path) {
    return isInDbfs(path) ? FOLDER.concat(path.substring(DBFS.length())) : path;
  }

  public static File map(File file) {
    return isInDbfs(file.getPath()) ? new File(map(file.getPath())) : file;
  }

  public static byte[] map(byte[] path) {
    return Arrays.equals(
            path, 0, Math.min(path.length, DBFS_BYTES.length), DBFS_BYTES, 0, DBFS_BYTES.length)
        ? map(new String(path, UTF_8)).getBytes(UTF_8)
        : path;
  }

  private static boolean isInDbfs(String path) {
    return path.startsWith(DBFS)
        && (path.length() == DBFS.length() || path.charAt(DBFS.length()) == '/');
  }
}
