package dev.kiln.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.kiln.dbfs.FileOperations;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.eclipse.jetty.http.ByteRange;
import org.eclipse.jetty.http.MimeTypes;

/** Streams files: {@code dbfs:/FileStore/x} at {@code /files/x}, and any as a download. */
record FileStore(FileOperations files) {
  static final String PREFIX = "/files/";

  /** Where Databricks' Files API has it. */
  private static final String DOWNLOAD = "/api/2.0/fs/files/";

  /** A page gets an origin of its own, so its scripts have none of the viewer's authority. */
  private static final String SANDBOX = "sandbox allow-scripts allow-popups allow-downloads";

  void addTo(RoutesConfig routes) {
    routes.get(PREFIX + "*", request -> serve(request, inFileStore(request), true));
    routes.head(PREFIX + "*", request -> serve(request, inFileStore(request), false));
    routes.get(
        DOWNLOAD + "*",
        request ->
            serve(
                request.header("Content-Disposition", "attachment"),
                Arguments.inDbfs("The address", "/" + after(DOWNLOAD, request)),
                true));
  }

  private static String after(String prefix, Context request) {
    return URLDecoder.decode(request.path().substring(prefix.length()).replace("+", "%2B"), UTF_8);
  }

  private static Path inFileStore(Context request) {
    Path path = Arguments.inDbfs("The address", "/FileStore/" + after(PREFIX, request));
    if (!path.toUri().getPath().startsWith("/FileStore/")) {
      throw ApiError.missing("Only files in /FileStore are served.");
    }
    return path;
  }

  private void serve(Context request, Path path, boolean withBody) throws IOException {
    FileStatus file =
        files
            .status(path)
            .filter(FileStatus::isFile)
            .orElseThrow(() -> ApiError.missing(path + " is not a file."));
    long size = file.getLen();
    String version = "\"" + size + "-" + file.getModificationTime() + "\"";
    request.header("Content-Security-Policy", SANDBOX).header("Accept-Ranges", "bytes");
    request.header("Cache-Control", "private, no-cache").header("ETag", version);

    ByteRange range = new ByteRange(0, size - 1);
    String wanted = request.header("Range");
    // A download that resumes must not join parts of two versions.
    if (wanted != null
        && wanted.startsWith("bytes=")
        && version.equals(requireNonNullElse(request.header("If-Range"), version))) {
      List<ByteRange> ranges = ByteRange.parse(List.of(wanted), size);
      if (ranges.isEmpty()) {
        request.status(416).header("Content-Range", ByteRange.toNonSatisfiableHeaderValue(size));
        return;
      }
      if (ranges.size() == 1) {
        range = ranges.get(0);
        request.status(206).header("Content-Range", range.toHeaderValue(size));
      }
    }
    request.contentType(typeOf(path.getName()));
    request.res().setContentLengthLong(range.getLength());
    if (withBody && size > 0) {
      try (FSDataInputStream in = files.open(path)) {
        in.seek(range.first());
        org.apache.hadoop.io.IOUtils.copyBytes(
            in, request.res().getOutputStream(), range.getLength(), false);
      }
    }
  }

  private static String typeOf(String name) {
    String type =
        requireNonNullElse(MimeTypes.DEFAULTS.getMimeByExtension(name), "application/octet-stream");
    return type.startsWith("text/") ? type + ";charset=utf-8" : type;
  }
}
