package dev.kiln.magics.shell;

import static java.util.stream.Collectors.joining;

import dev.kiln.dbfs.DbfsFolder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes {@code /dbfs} work in a script where there is no such folder, by rewriting the paths. */
final class DbfsRewriter {
  /**
   * Not the middle of a longer path, a URL or a variable's expansion; but it may follow -o or :-.
   */
  private static final String START =
      "(?:(?<![\\w./~})\\]*?+@%-])(?<!\\S[\"'])|(?<=[=(:,<>\\[{;|&][\"'])|(?<=\\s-[a-zA-Z])|(?<=:-)|(?<=file://))";

  private static final String END = "(?![\\w.+@%-])";

  private DbfsRewriter() {}

  /**
   * Rewrites a script.
   *
   * @param root where DBFS is, with no character in it that a shell treats specially
   * @param outOfReach the mount points that are object stores
   */
  static String rewrite(String script, String root, List<String> outOfReach) {
    String stores = outOfReach.stream().map(point -> "|" + Pattern.quote(point)).collect(joining());
    Pattern path = Pattern.compile(START + "/dbfs(?:((?!)" + stores + ")" + END + "|" + END + ")");
    return path.matcher(script)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1) == null ? root : DbfsFolder.OUT_OF_REACH + found.group(1)));
  }
}
