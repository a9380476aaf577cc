package dev.kiln.spark.session;

import java.util.List;

/** The options that Spark's libraries need on some JDKs, and that others refuse or warn of. */
public final class JdkOptions {
  private JdkOptions() {}

  public static List<String> forThisJdk() {
    int version = Runtime.version().feature();
    return version < 24
        ? List.of("--add-opens=java.base/sun.security.action=ALL-UNNAMED")
        : List.of("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow");
  }
}
