package dev.kiln.display.images;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kiln.kernel.output.MimeBundle;
import java.awt.image.RenderedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;

/** Images as notebook outputs. */
public final class Pictures {
  static final int MAX_BYTES = 20 << 20;

  private static final String SVG = "image/svg+xml";
  private static final Set<String> SHOWN_EVERYWHERE =
      Set.of("image/png", "image/jpeg", "image/gif");

  private Pictures() {}

  /** The picture that a value is: an image, the bytes of an image file, or such a local file. */
  public static Optional<MimeBundle> of(@Nullable Object value) throws IOException {
    if (value instanceof RenderedImage image) {
      ByteArrayOutputStream png = new ByteArrayOutputStream();
      if (!ImageIO.write(image, "png", png)) {
        throw new IOException("This kind of image can't be written as PNG.");
      }
      return Optional.of(bundle("image/png", png.toByteArray()));
    }
    if (value instanceof byte[] bytes) {
      return Optional.ofNullable(
              URLConnection.guessContentTypeFromStream(new ByteArrayInputStream(bytes)))
          .filter(SHOWN_EVERYWHERE::contains)
          .map(type -> bundle(type, bytes));
    }
    Path file = value instanceof File old ? old.toPath() : value instanceof Path path ? path : null;
    Optional<String> type =
        Optional.ofNullable(file)
            .flatMap(path -> typeOf(path.toString()))
            .filter(name -> name.equals(SVG) || SHOWN_EVERYWHERE.contains(name));
    if (file == null || type.isEmpty()) {
      return Optional.empty();
    }
    try (InputStream in = Files.newInputStream(file)) {
      return Optional.of(bundle(type.get(), in.readNBytes(MAX_BYTES + 1)));
    }
  }

  static Optional<String> typeOf(String fileName) {
    String extension = fileName.substring(fileName.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
    return Optional.ofNullable(URLConnection.guessContentTypeFromName("image." + extension))
        .filter(type -> type.startsWith("image/"));
  }

  public static String base64(byte[] image) {
    if (image.length > MAX_BYTES) {
      throw new IllegalArgumentException("An image can be 20 MB at most.");
    }
    return Base64.getEncoder().encodeToString(image);
  }

  private static MimeBundle bundle(String type, byte[] image) {
    String encoded = base64(image);
    return MimeBundle.text("<" + type + ", " + image.length + " bytes>")
        .with(type, type.equals(SVG) ? new String(image, UTF_8) : encoded);
  }
}
