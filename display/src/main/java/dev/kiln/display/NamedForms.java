package dev.kiln.display;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.display.images.FileStoreImages;
import dev.kiln.display.images.Pictures;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import java.awt.image.RenderedImage;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;

/** A value in the MIME types that a cell asks for, as in {@code display(text, "text/markdown")}. */
record NamedForms(Output output, FileStoreImages images) {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  MimeBundle of(@Nullable Object value, List<String> mimeTypes) {
    MimeBundle bundle =
        MimeBundle.text(
            value instanceof RenderedImage || value instanceof byte[]
                ? "<" + mimeTypes.get(0) + ">"
                : String.valueOf(value));
    for (String type : mimeTypes) {
      try {
        bundle = bundle.with(type, formOf(value, type));
      } catch (IOException e) {
        throw new IllegalArgumentException(
            "This value can't be shown as " + type + ": " + e.getMessage(), e);
      }
    }
    return bundle;
  }

  private String formOf(@Nullable Object value, String type) throws IOException {
    if (!type.matches("[a-z]+/[\\w.+-]+")) {
      throw new IOException("that is not a MIME type such as text/html.");
    }
    if (type.endsWith("json")) {
      return JSON.readTree(
              output.filtered(
                  value instanceof CharSequence
                      ? value.toString()
                      : JSON.writeValueAsString(value)))
          .toString();
    }
    if (type.equals(MimeBundle.HTML) || type.equals("text/markdown")) {
      return images.embedIn(String.valueOf(value));
    }
    if (type.startsWith("text/") || type.endsWith("xml") || type.endsWith("script")) {
      return output.filtered(
          value instanceof Path || value instanceof File || value instanceof byte[]
              ? new String(bytesOf(value, type), UTF_8)
              : String.valueOf(value));
    }
    return Pictures.base64(bytesOf(value, type));
  }

  private static byte[] bytesOf(@Nullable Object value, String type) throws IOException {
    if (value instanceof RenderedImage image) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      if (!ImageIO.write(image, type.substring(type.indexOf('/') + 1), bytes)) {
        throw new IOException("Java can't write this image in that format.");
      }
      return bytes.toByteArray();
    }
    if (value instanceof Path || value instanceof File) {
      return Files.readAllBytes(Path.of(value.toString()));
    }
    if (value instanceof InputStream in) {
      return in.readAllBytes();
    }
    if (value instanceof byte[] bytes) {
      return bytes;
    }
    throw new IOException("it must be an image, bytes, a stream or a file.");
  }
}
