package dev.kiln.magics.shell;

import dev.kiln.dbfs.DbfsFolder;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Location;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Makes {@code /dbfs} work in a script where the system allows no such folder. A word that is
 * surely a path is rewritten, one that is surely text is left, and any other is refused.
 */
final class DbfsRewriter {
  /**
   * Not the middle of a longer path, a URL or a variable's expansion; but it may follow -o or :-.
   */
  private static final Pattern DBFS =
      Pattern.compile(
          "(?:(?<![\\w./~})\\]*?+@%-])(?<!\\S[\"'])|(?<=[=(:,<>\\[{;|&][\"'])|(?<=\\s-[a-zA-Z])|(?<=:-)|(?<=file://))/dbfs(?![\\w.+@%-])");

  /** Commands whose arguments are files, unless an option says otherwise. */
  private static final Set<String> ON_FILES =
      Set.of(
          ("ls cat cp mv ln rm rmdir mkdir touch cd pushd head tail wc tee du df stat file chmod chown diff cmp sort uniq cut nl od tree rsync"
                  + " gzip gunzip zcat bzip2 bunzip2 xz unxz zip unzip tar split md5sum sha1sum sha256sum source .")
              .split(" ", -1));

  /** Options of those and other commands, by whether the next word is a file. */
  private static final Pattern BEFORE_FILE =
      Pattern.compile(
          "(test|\\[\\[?) -[defrswx]|curl (-\\w*o|--output|--output-dir|-T)|wget -\\w*[OP]|find find|bash bash|sh sh");

  private static final Pattern BEFORE_TEXT =
      Pattern.compile("\\S+ --[\\w-]*(ex|in)clude|(ls|diff|tree) -[IxP]|(zip|unzip) -[xiP]");

  /** What stands before the pattern or program of these, where the word after that is a file. */
  private static final Pattern BEFORE_PATTERN =
      Pattern.compile("grep (grep|-[ceEFhilnoqrvw]+)|sed (sed|-[eEn]+)|awk (awk|-F.+)");

  private DbfsRewriter() {}

  /**
   * Rewrites a script.
   *
   * @param root where DBFS is, with no character in it that a shell treats specially
   * @param outOfReach the mount points that are object stores
   */
  static String rewrite(String script, String root, List<String> outOfReach) {
    NavigableSet<Integer> undecided =
        DBFS.matcher(script)
            .results()
            .map(MatchResult::start)
            .collect(Collectors.toCollection(TreeSet::new));
    NavigableSet<Integer> paths = new TreeSet<>();
    for (ShellWords.Word word : ShellWords.of(script)) {
      int start =
          word.start()
              + (script.startsWith("\"", word.start()) || script.startsWith("'", word.start())
                  ? 1
                  : 0);
      if (isText(word, script)) {
        undecided.subSet(word.start(), word.end()).clear();
      } else if (start < word.end() && isPath(word) && undecided.remove(start)) {
        paths.add(start);
      }
    }
    if (!undecided.isEmpty()) {
      throw new CellFailure(
          "ShellError",
          "Nothing was run: /dbfs in line %d could be a path or just text, and a script has no real /dbfs where namespaces are forbidden or turned off, or if it uses sudo, mount or ln. For the path, write $DBFS_ROOT. For the text, write /d\"\"bfs outside single quotes."
              .formatted(new Location(new Cell("", script), undecided.first()).line()));
    }
    return DBFS.matcher(script)
        .replaceAll(
            found -> {
              boolean inStore =
                  outOfReach.stream().anyMatch(point -> isAt(script, found.end(), point));
              return Matcher.quoteReplacement(
                  !paths.contains(found.start())
                      ? found.group()
                      : inStore ? DbfsFolder.OUT_OF_REACH : root);
            });
  }

  private static boolean isPath(ShellWords.Word word) {
    String option = word.command() + " " + word.previous();
    return switch (word.role()) {
      case COMMAND, REDIRECTED_FILE -> true;
      case ARGUMENT ->
          BEFORE_FILE.matcher(option).matches()
              || (ON_FILES.contains(word.command()) && !BEFORE_TEXT.matcher(option).matches())
              || (BEFORE_PATTERN.matcher(word.command() + " " + word.beforePrevious()).matches()
                  && word.previous().matches("(?s)['\"].*"));
      default -> false;
    };
  }

  /** A comment, or a here-document that is only written out and runs no command. */
  private static boolean isText(ShellWords.Word word, String script) {
    return word.role() == ShellWords.Role.COMMENT
        || (word.role() == ShellWords.Role.HERE_DOCUMENT
            && Set.of("cat", "tee").contains(word.command())
            && (word.previous().matches(".*['\"\\\\].*")
                || !script.substring(word.start(), word.end()).matches("(?s).*(\\$\\(|`).*")));
  }

  private static boolean isAt(String script, int position, String mountPoint) {
    return Pattern.compile(Pattern.quote(mountPoint) + "(?![\\w.+@%-])")
        .matcher(script)
        .region(position, script.length())
        .lookingAt();
  }
}
