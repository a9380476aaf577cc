package dev.kiln.workshop.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.stream.Collectors.toMap;

import dev.kiln.home.AtomicFiles;
import dev.kiln.home.Home;
import dev.kiln.home.Listening;
import dev.kiln.home.Tokens;
import dev.kiln.jupyter.PythonServer;
import dev.kiln.spark.log.KernelLog;
import dev.kiln.workshop.board.Board;
import dev.kiln.workshop.board.HubApi;
import dev.kiln.workshop.seats.SeatSize;
import dev.kiln.workshop.seats.SharedRuntime;
import dev.kiln.workshop.seats.Workshop;
import dev.kiln.workshop.seats.Workshop.Seat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JupyterHub and the board of a workshop whose seats are ready. */
public record Hub(Workshop workshop, SharedRuntime runtime, HubOptions options, int port) {
  /** Runs until it is stopped, and returns the exit status. */
  public int run(Home home, Runnable afterwards) throws IOException, InterruptedException {
    String address = options.address(port);
    Path state = Workshop.stateOf(home, workshop.name());
    Path sheet = state.resolve("sheet.html");
    AtomicFiles.writePrivate(sheet, Sheet.of(workshop, address).getBytes(UTF_8));
    if (!options.listening().isLoopback() && !address.startsWith("https:")) {
      System.err.println(
          "kiln: without --tls-cert, codes and notebooks cross the network unencrypted.");
    }

    KernelLog.sendTo(home.logs().resolve("workshop.log"));
    HubApi api = new HubApi(Listening.freeLoopbackPort(), Tokens.create());
    Map<String, Path> progress = new LinkedHashMap<>();
    workshop.seats().forEach(seat -> progress.put(seat.name(), seat.progress()));
    Board board = new Board(api, workshop.name(), workshop.checks(), progress);
    Runtime.getRuntime().addShutdownHook(new Thread(board::closeClass, "kiln-close-class"));
    PythonServer server =
        new PythonServer(
            runtime.python(),
            "jupyterhub",
            runtime.installation().shared("jupyter/hub_config.py"),
            launch(api, board));
    server
        .environment()
        .merge("PATH", runtime.python() + "/bin", (usual, own) -> own + ":" + usual);
    return server.run(
        state,
        () -> options.listening().answersOn(port) && api.isReady(),
        () -> announce(address, sheet),
        afterwards);
  }

  /** What hub_config.py reads. */
  private Map<String, Object> launch(HubApi api, Board board) throws IOException {
    SeatSize size = new SeatSize(options.megabytes());
    Map<String, Object> eachSeat =
        Map.of(
            "handouts", workshop.handOuts().toString(),
            "spark", size.sparkDefaults(),
            "kernels", size.kernels(),
            "idleSeconds", (int) Math.ceil(options.idleMinutes() * 60));
    return Map.ofEntries(
        entry("host", options.listening().host()),
        entry("port", port),
        entry("hubPort", api.port()),
        entry("proxyPort", Listening.freeLoopbackPort()),
        entry("certificate", absolute(options.certificate())),
        entry("key", absolute(options.key())),
        entry("board", Map.of("url", "http://127.0.0.1:" + board.port(), "token", api.token())),
        entry("codes", workshop.codes()),
        entry("seats", workshop.seats().stream().collect(toMap(Seat::name, Hub::placeOf))),
        entry("memory", size.bytes()),
        entry("environment", runtime.environment(workshop.shared())),
        entry("seat", eachSeat));
  }

  private static Map<String, Object> placeOf(Seat seat) {
    return Map.of("uid", seat.uid(), "progress", seat.progress().toString());
  }

  private static String absolute(@Nullable Path file) {
    return file == null ? "" : file.toAbsolutePath().toString();
  }

  private void announce(String address, Path sheet) {
    System.out.println("The seats, whose files are in " + workshop.root() + ":");
    workshop.seats().forEach(seat -> System.out.println("  " + slip(address, seat.name())));
    System.out.println("The sheet to print is " + sheet);
    System.out.println("The teacher's board is at " + slip(address, Workshop.TEACHER));
  }

  private String slip(String address, String name) {
    return Sheet.linkOf(address, name) + "  " + workshop.codes().get(name);
  }
}
