package dev.kiln.display.images;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.kiln.dbfs.DbfsAccess;
import dev.kiln.dbfs.DbfsPaths;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;

/**
 * Puts the images at {@code /files/...} into the markup itself. That address belongs to Jupyter,
 * and an export or another front end has no server to ask.
 */
public final class FileStoreImages {
  /** After src=, url( or a Markdown image's text: the address in group 2, 3 or 4. */
  private static final Pattern REFERENCE =
      Pattern.compile(
          "(?i)(\\bsrc\\s*+=\\s*+|\\burl\\(\\s*+|!\\[[^\\]\\[]*+]\\(\\s*+)(?:\"/?files/([^\"]++)\"|'/?files/([^']++)'|/?files/([^\\s\"'>)]++))");

  private final DbfsAccess dbfs;
  private final Consumer<String> warn;

  public FileStoreImages(DbfsAccess dbfs, Consumer<String> warn) {
    this.dbfs = dbfs;
    this.warn = warn;
  }

  public String embedIn(String markup) {
    return REFERENCE
        .matcher(markup)
        .replaceAll(reference -> Matcher.quoteReplacement(embed(reference)));
  }

  private String embed(MatchResult reference) {
    String quote = reference.group(2) != null ? "\"" : reference.group(3) != null ? "'" : "";
    String address =
        requireNonNullElse(
            reference.group(2), requireNonNullElse(reference.group(3), "" + reference.group(4)));
    String name = StringEscapeUtils.unescapeHtml4(address).replaceFirst("[?#].*", "");
    String path =
        "/FileStore/"
            + URLDecoder.decode(
                name.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
    Optional<String> type = Pictures.typeOf(path);
    if (type.isEmpty() || Arrays.asList(path.split("/")).contains("..")) {
      return reference.group();
    }
    try (InputStream in = dbfs.files().open(DbfsPaths.parse(path))) {
      return reference.group(1)
          + quote
          + "data:"
          + type.get()
          + ";base64,"
          + Pictures.base64(in.readNBytes(Pictures.MAX_BYTES + 1))
          + quote;
    } catch (IOException e) {
      warn.accept("An image can't be shown: " + e.getMessage());
      return reference.group();
    }
  }
}
