package dev.kiln.formats;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Reads a {@code .dbc}: a zip with a JSON entry for each notebook, whatever its extension says. */
final class DbcArchive {
  static final int MAX_BYTES = 500 << 20;

  private static final int MAX_ENTRIES = 20_000;

  private DbcArchive() {}

  /** The notebooks by their paths in the archive, without extensions. */
  static List<NotebookFiles.Found> read(Path file) throws IOException {
    try (ZipFile zip = new ZipFile(file.toFile())) {
      List<? extends ZipEntry> entries = zip.stream().limit(MAX_ENTRIES + 1).toList();
      if (entries.size() > MAX_ENTRIES
          || entries.stream().mapToDouble(ZipEntry::getSize).sum() > MAX_BYTES) {
        throw new NotebookException(
            file, "an archive can expand to 500 MB and 20,000 entries at most.");
      }
      for (ZipEntry entry : entries) {
        if (entry
            .getName()
            .matches("(?s)([/\\\\]|[A-Za-z]:[/\\\\]).*|(.*[/\\\\])?\\.\\.([/\\\\].*)?|.*\\x00.*")) {
          throw new NotebookException(
              file, "its entry " + entry.getName() + " would climb out of the folder.");
        }
      }
      List<NotebookFiles.Found> notebooks = new ArrayList<>();
      for (ZipEntry entry : entries) {
        if (entry.getName().matches("(?is).*\\.(python|scala|sql|r)")
            && !entry.getName().startsWith("__MACOSX/")) {
          DatabricksModel.fromModel(
                  Ipynb.readJson(contentOf(zip, entry, file), file + ", entry " + entry.getName()))
              .ifPresent(
                  notebook ->
                      notebooks.add(
                          new NotebookFiles.Found(
                              file, NotebookFiles.withoutExtension(entry.getName()), notebook)));
        }
      }
      return notebooks;
    } catch (ZipException e) {
      throw new NotebookException(
          file, "this is not a zip archive, or it is damaged: " + e.getMessage());
    }
  }

  /** The sizes that were added up are only the archive's word, so each is held to it. */
  private static byte[] contentOf(ZipFile zip, ZipEntry entry, Path file) throws IOException {
    try (InputStream in = zip.getInputStream(entry)) {
      byte[] content = in.readNBytes((int) entry.getSize());
      if (in.read() >= 0) {
        throw new NotebookException(
            file, "its entry " + entry.getName() + " expands past the size that it states.");
      }
      return content;
    }
  }
}
