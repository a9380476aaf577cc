package dev.kiln.workshop.hub;

import dev.kiln.home.Listening;
import dev.kiln.workshop.seats.SeatSize;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How participants reach a class, and what each may use. These hold for one start.
 *
 * @param megabytes each seat's memory limit
 * @param idleMinutes after which a kernel is ended
 * @param url the address for the sheet, if it isn't the host's
 */
public record HubOptions(
    int megabytes,
    double idleMinutes,
    Listening listening,
    @Nullable Integer wantedPort,
    @Nullable String url,
    @Nullable Path certificate,
    @Nullable Path key) {
  public void check() throws IOException {
    if (megabytes < SeatSize.LEAST_MB || !(idleMinutes > 0)) {
      throw new IllegalArgumentException(
          "--memory must be at least " + SeatSize.LEAST_MB + " MB, and --idle above 0.");
    }
    if ((certificate == null) != (key == null)) {
      throw new IllegalArgumentException("--tls-cert and --tls-key go together.");
    }
    for (Path file : Stream.of(certificate, key).filter(Objects::nonNull).toList()) {
      if (!Files.isRegularFile(file)) {
        throw new FileNotFoundException(file + " does not exist.");
      }
    }
  }

  /** The address that participants are given. */
  String address(int port) throws IOException {
    return url != null ? url.replaceFirst("/+$", "") : listening.address(key != null, port);
  }
}
