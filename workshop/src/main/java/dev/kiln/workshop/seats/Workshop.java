package dev.kiln.workshop.seats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kiln.home.AtomicFiles;
import dev.kiln.home.Home;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a workshop keeps from one start to the next. It lies in the teacher's home. The seats can't,
 * since their users must reach them.
 *
 * @param name the course folder's name
 * @param course that folder
 * @param root the folder that holds the seats
 * @param firstUid the seats' users have the numbers that follow this one
 * @param codes each seat's log-in code, and the teacher's
 * @param checks the names of the course's checks, in order
 */
public record Workshop(
    String name,
    Path course,
    Path root,
    int firstUid,
    SortedMap<String, String> codes,
    List<String> checks) {
  public static final String TEACHER = "teacher";
  public static final int MAX_SEATS = 199;

  /** No two of these are easy to mistake for each other on paper. Twelve make 59 bits. */
  private static final String CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789";

  private static final ObjectMapper JSON = new ObjectMapper();

  /** One participant's place. */
  public record Seat(String name, int uid, Path folder, Path progress) {
    public String user() {
      return "kiln" + uid;
    }
  }

  public static Path stateOf(Home home, String name) {
    return home.root().resolve("workshops").resolve(name);
  }

  public static Optional<Workshop> load(Home home, String name) throws IOException {
    Path file = stateOf(home, name).resolve("workshop.json");
    try {
      return Files.exists(file)
          ? Optional.of(JSON.readValue(file.toFile(), Workshop.class))
          : Optional.empty();
    } catch (JacksonException e) {
      // The parser's own message would quote the codes.
      throw new IOException(file + " is damaged. Restore it from a backup.");
    }
  }

  /** The workshop of the named course, or else the one that was started last. */
  public static Workshop find(Home home, @Nullable String name) throws IOException {
    Path latest = stateOf(home, ".latest");
    Optional<Workshop> found =
        name != null
            ? load(home, name)
            : Files.exists(latest) ? load(home, Files.readString(latest)) : Optional.empty();
    return found.orElseThrow(
        () ->
            new IOException(
                "No workshop"
                    + (name == null ? "" : " of " + name)
                    + " was started from "
                    + home.root()
                    + ". Run this as the user who started it."));
  }

  /** The first user numbers of all of a home's workshops, running or not. */
  public static Set<Integer> uidsInUse(Home home) throws IOException {
    Set<Integer> taken = new HashSet<>();
    for (String name : requireNonNullElse(stateOf(home, "").toFile().list(), new String[0])) {
      load(home, name).ifPresent(workshop -> taken.add(workshop.firstUid));
    }
    return taken;
  }

  /** Fails for a private file that lies in the course, from where every seat would get it. */
  public void requireOutsideCourse(Path file) throws IOException {
    if (file.toFile().getCanonicalFile().toPath().startsWith(course)) {
      throw new IOException(
          file + " is inside the course folder, so it would be handed out. Keep it elsewhere.");
    }
  }

  public void save(Home home) throws IOException {
    Path state = Files.createDirectories(stateOf(home, name));
    AtomicFiles.writePrivate(
        state.resolve("workshop.json"),
        JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(this));
    AtomicFiles.writePrivate(stateOf(home, ".latest"), name.getBytes(UTF_8));
  }

  /** With at least so many seats. Those that exist keep their codes. */
  public Workshop grownTo(int seats, Path currentCourse, List<String> currentChecks) {
    SortedMap<String, String> more = new TreeMap<>(codes);
    more.computeIfAbsent(TEACHER, unused -> newCode());
    IntStream.rangeClosed(1, seats)
        .forEach(number -> more.computeIfAbsent(seat(number).name(), unused -> newCode()));
    return new Workshop(name, currentCourse, root, firstUid, more, currentChecks);
  }

  public List<Seat> seats() {
    return IntStream.range(1, codes.size()).mapToObj(this::seat).toList();
  }

  /** The seat that a teacher means by {@code seat07} or {@code 7}. */
  public Seat seatNamed(String typed) {
    String number = typed.toLowerCase(Locale.ROOT).replaceFirst("^(seat)?0*", "");
    return seats().stream()
        .filter(seat -> number.equals(String.valueOf(seat.uid() - firstUid)))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "There is no seat " + typed + ". The seats are 1 to " + seats().size() + "."));
  }

  /** What all seats may read. */
  public Path shared() {
    return root.resolve("shared");
  }

  /** Holds a folder for each reset. */
  public Path backups() {
    return root.resolve("backups");
  }

  public Path handOuts() {
    return shared().resolve("handouts");
  }

  private Seat seat(int number) {
    String seat = String.format(Locale.ROOT, "seat%02d", number);
    return new Seat(
        seat,
        firstUid + number,
        root.resolve(seat),
        root.resolve("progress").resolve(seat + ".jsonl"));
  }

  private static String newCode() {
    return new SecureRandom()
        .ints(12, 0, CODE_LETTERS.length())
        .mapToObj(index -> CODE_LETTERS.substring(index, index + 1))
        .collect(joining())
        .replaceAll("(.{4})(?=.)", "$1-");
  }
}
