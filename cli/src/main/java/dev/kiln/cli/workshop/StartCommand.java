package dev.kiln.cli.workshop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.kiln.cli.Listening;
import dev.kiln.cli.Problems;
import dev.kiln.cli.lab.Lab;
import dev.kiln.cli.lab.PythonServer;
import dev.kiln.cli.workshop.Workshop.Seat;
import dev.kiln.home.AtomicFiles;
import dev.kiln.home.FileLocks;
import dev.kiln.home.Home;
import dev.kiln.server.board.Board;
import dev.kiln.server.board.HubApi;
import dev.kiln.spark.session.KernelLog;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kiln workshop start}. */
@Command(
    name = "start",
    description =
        "Starts a class on a folder of notebooks, or goes on with it, and writes a sheet of links and codes. Needs root.",
    footer =
        "%nExample: sudo kiln workshop start course/ --seats 20 --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem")
final class StartCommand implements Callable<Integer> {
  private static final int LEAST_MEMORY_MB = 1280;

  private static final int LEAST_HEAP_MB = 480;

  /** What a kernel holds beside its heap. */
  private static final int BESIDE_HEAP_MB = 350;

  /** What a seat's metastore and Jupyter hold together. */
  private static final int BESIDE_KERNELS_MB = 400;

  @Parameters(paramLabel = "COURSE_DIR", description = "Notebooks, with any data in data/.")
  private Path folder = Path.of("");

  @Option(
      names = "--seats",
      paramLabel = "N",
      description = "How many seats. Default: 10, or as many as before.")
  private @Nullable Integer seats;

  @Option(
      names = "--memory",
      paramLabel = "MB",
      description = "Each seat's memory limit. Default: 3072, which holds two kernels.")
  private int memory = 3072;

  @Option(
      names = "--idle",
      paramLabel = "MINUTES",
      description = "End a kernel that is idle this long. Default: 20.")
  private double idleMinutes = 20;

  @Option(
      names = "--preview",
      description = "Open the hand-outs in JupyterLab for yourself alone. Needs no root.")
  private boolean preview;

  @Option(names = "--no-browser", description = "With --preview, only print the address.")
  private boolean noBrowser;

  @Mixin private Listening listening = new Listening();

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port. Default: the first free one from 8000.")
  private @Nullable Integer wantedPort;

  @Option(
      names = "--url",
      description =
          "The address to print on the sheet, if participants use another than the host's.")
  private @Nullable String url;

  @Option(
      names = "--tls-cert",
      paramLabel = "F",
      description = "A PEM certificate chain, for https.")
  private @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "F", description = "Its private key.")
  private @Nullable Path key;

  @Option(
      names = "--seats-dir",
      paramLabel = "DIR",
      description = "Where a new workshop keeps its seats. Default: /var/lib/kiln.")
  private Path allSeats = SeatUsers.USUAL_PLACE;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Course course = Course.at(folder);
    List<String> checks = course.checks();
    if (preview) {
      return preview(course);
    }
    SeatUsers.requireRoot();
    checkOptions();
    int port = listening.choosePort(wantedPort, 8000);
    Home home = Home.fromEnvironment().open();
    Path state = Files.createDirectories(Workshop.stateOf(home, course.name()));
    try (FileChannel running = FileLocks.open(state.resolve("running.lock"))) {
      if (running.tryLock() == null) {
        throw new IOException("The workshop " + course.name() + " is running already.");
      }
      Workshop workshop = open(home, course, checks);
      try {
        return serve(home, course, workshop, port);
      } catch (IOException | RuntimeException e) {
        removeUsers(workshop);
        throw e;
      }
    }
  }

  private int preview(Course course) throws IOException, InterruptedException {
    Path state =
        Files.createDirectories(Workshop.stateOf(Home.fromEnvironment().open(), course.name()));
    Path seat = Files.createTempDirectory(state, "preview-");
    course.writeHandOuts(seat.resolve("notebooks"), seat.resolve("data"));
    System.out.println("The hand-outs, and a home for them, are in " + seat);
    return Lab.run(
        seat.resolve("notebooks"),
        new Home(seat.resolve("home")).open(),
        listening,
        wantedPort,
        !noBrowser);
  }

  private void checkOptions() throws IOException {
    if (seats != null && (seats < 1 || seats > Workshop.MAX_SEATS)) {
      throw new IllegalArgumentException("--seats is between 1 and " + Workshop.MAX_SEATS + ".");
    }
    if (memory < LEAST_MEMORY_MB || !(idleMinutes > 0)) {
      throw new IllegalArgumentException(
          "--memory must be at least " + LEAST_MEMORY_MB + " MB, and --idle above 0.");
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

  private Workshop open(Home home, Course course, List<String> checks) throws IOException {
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
    if (key != null) {
      workshop.requireOutsideCourse(key);
    }
    workshop.requireOutsideCourse(home.root());
    workshop.requireOutsideCourse(workshop.root());
    Programs.run("install", "-d", "-m", "711", workshop.root());
    workshop.save(home);
    return workshop;
  }

  private int serve(Home home, Course course, Workshop workshop, int port)
      throws IOException, InterruptedException {
    for (Seat seat : workshop.seats()) {
      SeatUsers.create(seat);
    }
    Seat anySeat = workshop.seats().get(0);
    hideSolutions(course, anySeat);
    SharedRuntime runtime = SharedRuntime.prepare(anySeat, workshop.shared());
    course.writeHandOuts(workshop.shared().resolve("handouts"), workshop.shared().resolve("data"));
    Programs.run("chmod", "-R", "u=rwX,go=rX", workshop.shared());

    String address =
        url != null ? url.replaceFirst("/+$", "") : listening.address(key != null, port);
    Path state = Workshop.stateOf(home, workshop.name());
    Path sheet = state.resolve("sheet.html");
    AtomicFiles.writePrivate(sheet, Sheet.of(workshop, address).getBytes(UTF_8));
    if (!listening.isLoopback() && !address.startsWith("https:")) {
      System.err.println(
          "kiln: without --tls-cert, codes and notebooks cross the network unencrypted.");
    }

    KernelLog.sendTo(home.logs().resolve("workshop.log"));
    HubApi hub = new HubApi(Listening.freeLoopbackPort(), Listening.newToken());
    Map<String, Path> progress = new LinkedHashMap<>();
    workshop.seats().forEach(seat -> progress.put(seat.name(), seat.progress()));
    Board board = new Board(hub, workshop.name(), workshop.checks(), progress);
    PythonServer server =
        new PythonServer(
            runtime.python(),
            "jupyterhub",
            runtime.installation().shared("jupyter/hub_config.py"),
            launch(workshop, runtime, hub, board, port));
    server
        .environment()
        .merge("PATH", runtime.python() + "/bin", (usual, own) -> own + ":" + usual);
    return server.run(
        state,
        () -> listening.answersOn(port) && hub.isReady(),
        () -> announce(workshop, address, sheet),
        () -> removeUsers(workshop));
  }

  private Map<String, Object> launch(
      Workshop workshop, SharedRuntime runtime, HubApi hub, Board board, int port)
      throws IOException {
    Map<String, Object> places = new TreeMap<>();
    workshop
        .seats()
        .forEach(
            seat ->
                places.put(
                    seat.name(),
                    Map.of("uid", seat.uid(), "progress", seat.progress().toString())));
    int heap = Math.max(LEAST_HEAP_MB, memory / 4);
    // Short jobs on a crowded machine gain nothing from the optimizing compiler.
    String spark =
        "spark.master local[2]\nspark.driver.memory %dm\nspark.driver.extraJavaOptions -XX:TieredStopAtLevel=1\n"
            .formatted(heap);
    Map<String, Object> launch = new HashMap<>();
    launch.putAll(
        Map.of(
            "host",
            listening.host,
            "port",
            port,
            "hubPort",
            hub.port(),
            "proxyPort",
            Listening.freeLoopbackPort()));
    launch.put("certificate", certificate == null ? "" : certificate.toAbsolutePath().toString());
    launch.put("key", key == null ? "" : key.toAbsolutePath().toString());
    launch.put("board", Map.of("url", "http://127.0.0.1:" + board.port(), "token", hub.token()));
    launch.putAll(
        Map.of("codes", workshop.codes(), "seats", places, "memory", (long) memory << 20));
    launch.put("environment", runtime.environment(workshop.shared()));
    launch.put(
        "seat",
        Map.of(
            "handouts",
            workshop.shared().resolve("handouts").toString(),
            "spark",
            spark,
            "kernels",
            (memory - BESIDE_KERNELS_MB) / (heap + BESIDE_HEAP_MB),
            "idleSeconds",
            (int) Math.ceil(idleMinutes * 60)));
    return launch;
  }

  private static void hideSolutions(Course course, Seat anySeat) throws IOException {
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

  private static void announce(Workshop workshop, String address, Path sheet) {
    for (Seat seat : workshop.seats()) {
      System.out.println(
          "  " + Sheet.linkOf(address, seat.name()) + "  " + workshop.codes().get(seat.name()));
    }
    System.out.println("The sheet to print is " + sheet);
    System.out.println(
        "The teacher's board is at "
            + Sheet.linkOf(address, Workshop.TEACHER)
            + "  "
            + workshop.codes().get(Workshop.TEACHER));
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
