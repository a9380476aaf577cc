package dev.kiln.magics.fs;

import dev.kiln.dbfs.DbfsAccess;
import dev.kiln.dbfs.DbfsPaths;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.magics.dbutils.FileInfo;
import java.io.IOException;

/** Completes the last name of a DBFS or {@code file:} path. */
public record PathCompleter(DbfsAccess dbfs) {
  public Completions complete(Code typed) {
    int name = typed.text().lastIndexOf('/') + 1;
    try {
      var entries =
          dbfs.files().list(DbfsPaths.parse(name == 0 ? "/" : typed.text().substring(0, name)));
      return Completions.of(
          typed.from(name), entries.stream().map(FileInfo::of).map(FileInfo::name));
    } catch (IOException | IllegalArgumentException e) {
      return Completions.none(typed.end());
    }
  }

  public static int lastWordStart(String text) {
    int start = text.length();
    while (start > 0 && !Character.isWhitespace(text.charAt(start - 1))) {
      start--;
    }
    return start;
  }
}
