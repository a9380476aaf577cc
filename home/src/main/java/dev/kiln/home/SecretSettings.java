package dev.kiln.home;

import java.util.regex.Pattern;

/** Tells which settings and environment variables hold credentials. */
public final class SecretSettings {
  /**
   * Spark's own pattern for such names, and then those that it misses: Azure's keys and signatures,
   * S3's encryption keys, and the keys of Iceberg's catalogs and stores.
   */
  public static final String NAMES =
      "(?i)secret|password|token|access[._-]?key|account[._-]?key(?!provider)|\\.sas\\.|encryption[._-]key|sse\\.key"
          + "|private[._-]?key|api[._-]?key|connection[._-]?string|credential$|passwd|passphrase|[._-]pwd$|authorization$";

  private static final Pattern NAME = Pattern.compile(NAMES);

  /** Such a setting, as NAME=VALUE, says where a secret is or how to get it. */
  private static final Pattern ABOUT_A_SECRET =
      Pattern.compile(
          "(?i)^(?!KILN_SECRET_)[^=]*([._-](file|path|dir)=/|[._-](type|provider|class|impl|regex|endpoint)=|\\.provider\\.type\\.)");

  /** Switches and counts such as TOKENIZERS_PARALLELISM=false, whose values are everywhere. */
  private static final Pattern SWITCH = Pattern.compile("(?i).{0,3}|true|false|none|\\d{1,5}");

  private SecretSettings() {}

  public static boolean isSecret(String name, String value) {
    return NAME.matcher(name).find()
        && !ABOUT_A_SECRET.matcher(name + "=" + value).find()
        && !SWITCH.matcher(value).matches();
  }

  /**
   * For a part of a URL, a connection string or a key file, where these two can mean nothing else.
   */
  static boolean isSecretPart(String name) {
    return name.equalsIgnoreCase("pwd")
        || name.equals("sig")
        || (NAME.matcher(name).find() && !name.matches("(?i).*(uri|url|endpoint|type)"));
  }
}
