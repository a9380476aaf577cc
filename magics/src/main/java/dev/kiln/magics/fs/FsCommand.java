package dev.kiln.magics.fs;

import dev.kiln.dbfs.DbfsAccess;
import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.magics.dbutils.FileInfo;
import dev.kiln.magics.dbutils.Fs;
import dev.kiln.magics.dbutils.MountInfo;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Runs the words of {@code %fs} or {@code kiln fs} as a call of {@code dbutils.fs}, with wildcards.
 */
public final class FsCommand {
  /** Where a command's result goes. */
  public interface Results {
    <T extends Record> void table(List<T> rows, Class<T> type);

    void text(String text);
  }

  private static final List<String> TRANSFER = List.of("from", "to", "recurse");
  private static final List<String> MOUNT = List.of("source", "mountPoint", "encryptionType");

  static final Map<String, List<String>> PARAMETERS =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("ls", List.of("dir")),
              Map.entry("head", List.of("file", "maxBytes")),
              Map.entry("put", List.of("file", "contents", "overwrite")),
              Map.entry("cp", TRANSFER),
              Map.entry("mv", TRANSFER),
              Map.entry("rm", List.of("dir", "recurse")),
              Map.entry("mkdirs", List.of("dir")),
              Map.entry("mount", MOUNT),
              Map.entry("updateMount", MOUNT),
              Map.entry("unmount", List.of("mountPoint")),
              Map.entry("mounts", List.<String>of()),
              Map.entry("refreshMounts", List.<String>of()),
              Map.entry("help", List.of("method"))));

  private final Fs fs;
  private final DbfsAccess dbfs;

  public FsCommand(Fs fs, DbfsAccess dbfs) {
    this.fs = fs;
    this.dbfs = dbfs;
  }

  public void run(List<Words.Word> words, Results results) throws IOException {
    String method = words.isEmpty() ? "help" : words.get(0).text();
    List<String> parameters = PARAMETERS.get(method);
    if (parameters == null) {
      throw new IllegalArgumentException(
          "There is no file command "
              + method
              + ". These are: "
              + String.join(", ", PARAMETERS.keySet()));
    }
    FsArguments arguments = new FsArguments(method, parameters, words.stream().skip(1).toList());
    switch (method) {
      case "help" -> arguments.optional("method").ifPresentOrElse(fs::help, fs::help);
      case "ls" ->
          results.table(
              arguments.optional("dir").isPresent()
                  ? list(arguments.text("dir"), arguments.pattern("dir"))
                  : fs.ls("/"),
              FileInfo.class);
      case "mounts" -> results.table(fs.mounts(), MountInfo.class);
      case "head" ->
          results.text(
              fs.head(arguments.text("file"), arguments.number("maxBytes", Fs.HEAD_BYTES)));
      default -> results.text(String.valueOf(change(method, arguments)));
    }
  }

  private boolean change(String method, FsArguments arguments) throws IOException {
    String encryption = arguments.optional("encryptionType").orElse("");
    return switch (method) {
      case "put" ->
          fs.put(arguments.text("file"), arguments.text("contents"), arguments.flag("overwrite"));
      case "cp", "mv" ->
          transfer(
              arguments.text("from"),
              arguments.pattern("from"),
              arguments.text("to"),
              arguments.flag("recurse"),
              method.equals("mv"));
      case "rm" ->
          remove(arguments.text("dir"), arguments.pattern("dir"), arguments.flag("recurse"));
      case "mkdirs" -> fs.mkdirs(arguments.text("dir"));
      case "mount" -> fs.mount(arguments.text("source"), arguments.text("mountPoint"), encryption);
      case "updateMount" ->
          fs.updateMount(
              arguments.text("source"), arguments.text("mountPoint"), encryption, null, Map.of());
      case "unmount" -> fs.unmount(arguments.text("mountPoint"));
      default -> fs.refreshMounts();
    };
  }

  private List<FileInfo> list(String typed, String pattern) throws IOException {
    List<Path> matches = matches(typed, pattern);
    if (isLiteral(typed, matches)) {
      return fs.ls(typed);
    }
    List<FileInfo> entries = new ArrayList<>();
    for (Path match : matches) {
      dbfs.files().status(match).map(FileInfo::of).ifPresent(entries::add);
    }
    return entries;
  }

  private boolean transfer(String from, String pattern, String to, boolean recurse, boolean move)
      throws IOException {
    List<Path> matches = matches(from, pattern);
    if (isLiteral(from, matches)) {
      return move ? fs.mv(from, to, recurse) : fs.cp(from, to, recurse);
    }
    // With a wildcard the target is a folder, and each match keeps its name in it.
    Map<String, Path> byName = new LinkedHashMap<>();
    for (Path match : matches) {
      Path clash = byName.put(match.getName(), match);
      if (clash != null) {
        throw new IllegalArgumentException(
            clash + " and " + match + " would land on the same name, so nothing was done.");
      }
    }
    requireRecurseForFolders(matches, recurse);
    for (Path match : matches) {
      String target = DbfsPaths.child(DbfsPaths.parse(to), match.getName()).toString();
      boolean unused =
          move
              ? fs.mv(match.toString(), target, recurse)
              : fs.cp(match.toString(), target, recurse);
    }
    return true;
  }

  private boolean remove(String typed, String pattern, boolean recurse) throws IOException {
    List<Path> matches = dbfs.files().expand(DbfsPaths.parse(pattern));
    if (!isLiteral(typed, matches)) {
      requireRecurseForFolders(matches, recurse);
    }
    if (isLiteral(typed, matches)
        && dbfs.files().status(matches.get(0)).isEmpty()
        && typed.contains("*")) {
      // Left at "false", this would pass for a folder that has been cleared.
      throw new FileNotFoundException(
          "Nothing is named "
              + typed
              + ", so nothing was removed. A wildcard stands outside quotes, and in `kiln fs rm` it needs --glob.");
    }
    for (Path match : matches) {
      dbfs.files().checkRemovable(match);
    }
    boolean removed = false;
    for (Path match : matches) {
      removed |= fs.rm(match.toString(), recurse);
    }
    return removed;
  }

  /** Checked for all matches first, so that a command isn't left half done. */
  private void requireRecurseForFolders(List<Path> matches, boolean recurse) throws IOException {
    for (Path match : matches) {
      if (!recurse && dbfs.files().status(match).filter(FileStatus::isDirectory).isPresent()) {
        throw new IllegalArgumentException(
            match + " matches and is a folder, so nothing was done. Add -r to take folders too.");
      }
    }
  }

  private List<Path> matches(String typed, String pattern) throws IOException {
    List<Path> matches = dbfs.files().expand(DbfsPaths.parse(pattern));
    if (matches.isEmpty()) {
      throw new FileNotFoundException("Nothing matches " + DbfsPaths.parse(typed));
    }
    return matches;
  }

  private static boolean isLiteral(String typed, List<Path> matches) {
    return matches.equals(List.of(DbfsPaths.parse(typed)));
  }
}
