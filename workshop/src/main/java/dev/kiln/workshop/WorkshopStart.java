package dev.kiln.workshop;

import static java.util.Objects.requireNonNullElse;

import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import dev.kiln.home.Problems;
import dev.kiln.jupyter.Lab;
import dev.kiln.workshop.course.Course;
import dev.kiln.workshop.hub.Hub;
import dev.kiln.workshop.hub.HubOptions;
import dev.kiln.workshop.seats.Programs;
import dev.kiln.workshop.seats.SeatUsers;
import dev.kiln.workshop.seats.SharedRuntime;
import dev.kiln.workshop.seats.Workshop;
import dev.kiln.workshop.seats.Workshop.Seat;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Starts a class on a course, or goes on with it. */
public final class WorkshopStart {
  public static final Path USUAL_SEATS_FOLDER = SeatUsers.USUAL_PLACE;

  private final Course course;
  private final List<String> checks;
  private final HubOptions options;

  /** Reads the course, and fails if a notebook is broken. */
  public WorkshopStart(Path folder, HubOptions options) throws IOException {
    this.course = Course.at(folder);
    this.checks = course.checks();
    this.options = options;
  }

  /**
   * Runs the class until it is stopped, and returns the exit status.
   *
   * @param seats how many at least, or null for the usual or earlier number
   * @param allSeats where a new workshop keeps its seats
   */
  public int run(@Nullable Integer seats, Path allSeats) throws IOException, InterruptedException {
    SeatUsers.requireRoot();
    if (seats != null && (seats < 1 || seats > Workshop.MAX_SEATS)) {
      throw new IllegalArgumentException("--seats is between 1 and " + Workshop.MAX_SEATS + ".");
    }
    options.check();
    Home home = Home.fromEnvironment().open();
    Path state = Files.createDirectories(Workshop.stateOf(home, course.name()));
    try (FileChannel running = FileLocks.open(state.resolve("running.lock"))) {
      if (running.tryLock() == null) {
        throw new IOException("The workshop " + course.name() + " is running already.");
      }
      int port = options.listening().choosePort(options.wantedPort(), 8000);
      Workshop workshop = open(home, seats, allSeats);
      try {
        SharedRuntime runtime = prepareSeats(workshop);
        return new Hub(workshop, runtime, options, port).run(home, () -> removeUsers(workshop));
      } catch (IOException | RuntimeException e) {
        removeUsers(workshop);
        throw e;
      }
    }
  }

  /** Opens the hand-outs in JupyterLab for the teacher alone, and returns the exit status. */
  public int preview(boolean browser) throws IOException, InterruptedException {
    Path state =
        Files.createDirectories(Workshop.stateOf(Home.fromEnvironment().open(), course.name()));
    Path seat = Files.createTempDirectory(state, "preview-");
    tell(course.writeHandOuts(seat.resolve("notebooks"), seat.resolve("data")));
    System.out.println("The hand-outs, and a home for them, are in " + seat);
    return Lab.run(
        seat.resolve("notebooks"),
        new Home(seat.resolve("home")).open(),
        options.listening(),
        options.wantedPort(),
        browser);
  }

  private Workshop open(Home home, @Nullable Integer seats, Path allSeats) throws IOException {
    Workshop workshop = Workshop.load(home, course.name()).orElse(null);
    int least = requireNonNullElse(seats, workshop == null ? 10 : 0);
    if (workshop == null) {
      int firstUid = SeatUsers.freeUids(allSeats, Workshop.uidsInUse(home));
      Path root = allSeats.toAbsolutePath().resolve(String.valueOf(firstUid));
      workshop =
          new Workshop(course.name(), course.folder(), root, firstUid, new TreeMap<>(), checks);
    } else if (!workshop.course().equals(course.folder()) && Files.exists(workshop.course())) {
      throw new IOException(
          "There is a workshop named "
              + course.name()
              + " already, of "
              + workshop.course()
              + ". Give this folder another name.");
    }
    workshop = workshop.grownTo(least, course.folder(), checks);
    if (options.key() != null) {
      workshop.requireOutsideCourse(options.key());
    }
    workshop.requireOutsideCourse(home.root());
    workshop.requireOutsideCourse(workshop.root());
    Programs.run("install", "-d", "-m", "711", workshop.root());
    workshop.save(home);
    return workshop;
  }

  private SharedRuntime prepareSeats(Workshop workshop) throws IOException {
    for (Seat seat : workshop.seats()) {
      SeatUsers.create(seat);
    }
    Seat anySeat = workshop.seats().get(0);
    hideSolutions(anySeat);
    SharedRuntime runtime = SharedRuntime.prepare(anySeat, workshop.shared());
    tell(course.writeHandOuts(workshop.handOuts(), workshop.shared().resolve("data")));
    Programs.run("chmod", "-R", "u=rwX,go=rX", workshop.shared());

    return runtime;
  }

  private static void tell(List<String> handOuts) {
    System.out.println("Hand-outs:");
    handOuts.forEach(line -> System.out.println("  " + line));
  }

  private void hideSolutions(Seat anySeat) throws IOException {
    for (Path secret : course.secrets()) {
      if (SeatUsers.can(anySeat, "-x", secret)) {
        Programs.run("chmod", "o-rwx", secret);
        if (SeatUsers.can(anySeat, "-x", secret)) {
          throw new IOException(
              secret
                  + " holds the solutions, and can't be closed to the seats. Move it to a disk that keeps permissions.");
        }
        System.out.println(secret + " holds the solutions, so it is now closed to other users.");
      }
    }
  }

  private static void removeUsers(Workshop workshop) {
    for (Seat seat : workshop.seats()) {
      try {
        SeatUsers.remove(seat);
      } catch (IOException e) {
        System.err.println("kiln: the user " + seat.user() + " is left. " + Problems.describe(e));
      }
    }
  }
}
