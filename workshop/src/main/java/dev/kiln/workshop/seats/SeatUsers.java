package dev.kiln.workshop.seats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kiln.workshop.seats.Workshop.Seat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The system users behind the seats, which exist while a workshop runs. Root never writes inside a
 * seat's folder, where a participant could have put a link.
 */
public final class SeatUsers {
  public static final Path USUAL_PLACE = Path.of("/var/lib/kiln");
  private static final int FIRST_BLOCK = 40_000;
  private static final int LAST_BLOCK = 59_800;

  private SeatUsers() {}

  public static void requireRoot() throws IOException {
    if (!System.getProperty("os.name").equals("Linux")
        || new com.sun.security.auth.module.UnixSystem().getUid() != 0) {
      throw new IOException(
          "Participants run any code they like, so each seat must be a system user of its own, and that takes root on Linux."
              + " Use sudo, or Kiln's Docker image (docs/docker.md). To try the course alone, add --preview.");
    }
  }

  /** The start of a range of user numbers that no user and no other workshop has. */
  public static int freeUids(Path allSeats, Set<Integer> taken) throws IOException {
    for (int first = FIRST_BLOCK; first <= LAST_BLOCK; first += Workshop.MAX_SEATS + 1) {
      Stream<String> uids =
          IntStream.rangeClosed(first + 1, first + Workshop.MAX_SEATS).mapToObj(String::valueOf);
      if (accounts(uids).isEmpty()
          && !taken.contains(first)
          && !Files.exists(allSeats.resolve(String.valueOf(first)))
          && !Files.exists(USUAL_PLACE.resolve(String.valueOf(first)))) {
        return first;
      }
    }
    throw new IOException("No user numbers are free. Delete old workshops from " + allSeats);
  }

  public static void create(Seat seat) throws IOException {
    if (!Programs.succeeds("getent", "group", seat.user())) {
      Programs.run("groupadd", "--gid", seat.uid(), seat.user());
    }
    if (!Programs.succeeds("getent", "passwd", seat.user())) {
      Programs.run(
          "useradd",
          "--uid",
          seat.uid(),
          "--gid",
          seat.uid(),
          "--home-dir",
          seat.folder(),
          "--no-create-home",
          "--no-log-init",
          "--shell",
          "/usr/sbin/nologin",
          "--key",
          "SUB_UID_COUNT=0",
          "--key",
          "SUB_GID_COUNT=0",
          seat.user());
    } else if (!isOurs(seat)) {
      throw new IOException(
          "The user " + seat.user() + " belongs to another workshop. Stop that one first.");
    }
    makeFolder(seat);
  }

  /** The progress file lies in root's folder, so the seat can write to it but not replace it. */
  public static void makeFolder(Seat seat) throws IOException {
    Programs.run("install", "-d", "-m", "700", "-o", seat.uid(), "-g", seat.uid(), seat.folder());
    Programs.run("install", "-d", "-m", "711", requireNonNull(seat.progress().getParent()));
    if (!Files.exists(seat.progress())) {
      Programs.run("install", "-m", "660", "-g", seat.uid(), "/dev/null", seat.progress());
    }
    // Its server reads the notices there, which Kiln 0.1.0 didn't allow.
    Programs.run("chmod", "660", seat.progress());
  }

  /** Whether a file passes one of test(1)'s checks, such as {@code -r}, for a seat. */
  public static boolean can(Seat seat, String check, Path file) throws IOException {
    return as(seat, "test", check, file);
  }

  /**
   * Ends all that a seat runs. Sent by its own user to all at once, no process escapes by forking.
   */
  public static void endProcesses(Seat seat) throws IOException {
    if (isOurs(seat)) {
      as(seat, "sh", "-c", "kill -KILL -1");
    }
  }

  /** Leaves the seat's files as they are. */
  public static void remove(Seat seat) throws IOException {
    if (isOurs(seat)) {
      endProcesses(seat);
      Programs.run("userdel", "--force", seat.user());
    }
  }

  private static boolean isOurs(Seat seat) throws IOException {
    return accounts(Stream.of(seat.user())).contains(":" + seat.folder() + ":");
  }

  /** The system's lines for those of some users, by name or number, that exist. */
  private static String accounts(Stream<String> users) throws IOException {
    Process lookUp =
        new ProcessBuilder(Stream.concat(Stream.of("getent", "passwd"), users).toList()).start();
    return new String(lookUp.getInputStream().readAllBytes(), UTF_8);
  }

  private static boolean as(Seat seat, Object... command) throws IOException {
    Stream<Object> become =
        Stream.of("setpriv", "--reuid", seat.user(), "--regid", seat.uid(), "--clear-groups");
    return Programs.succeeds(Stream.concat(become, Arrays.stream(command)).toArray());
  }
}
