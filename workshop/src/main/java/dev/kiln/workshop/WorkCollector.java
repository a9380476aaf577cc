package dev.kiln.workshop;

import static java.util.Objects.requireNonNullElse;

import com.univocity.parsers.csv.CsvWriter;
import com.univocity.parsers.csv.CsvWriterSettings;
import dev.kiln.home.FileNames;
import dev.kiln.home.Home;
import dev.kiln.home.Problems;
import dev.kiln.workshop.board.SeatProgress;
import dev.kiln.workshop.course.Course;
import dev.kiln.workshop.seats.Programs;
import dev.kiln.workshop.seats.Workshop;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers every seat's notebooks and small files, and results.csv, into a new folder. */
public final class WorkCollector {
  /** No one types more. */
  private static final int MAX_OTHER_BYTES = 1 << 20;

  private WorkCollector() {}

  /**
   * Returns the exit status. With no destination, the folder is named after the course and the
   * time.
   */
  public static int collect(Workshop workshop, @Nullable Path destination) throws IOException {
    Path folder = requireNonNullElse(destination, Path.of(workshop.name() + "-" + FileNames.now()));
    workshop.requireOutsideCourse(folder);
    if (Files.exists(folder) && !org.apache.commons.io.file.PathUtils.isEmptyDirectory(folder)) {
      throw new IOException(
          folder + " has files in it, so nothing was collected. Name a new folder.");
    }
    // Seats may be running, and must not read each other's work here.
    Programs.run(
        "install", "-d", "-m", "700", "-o", Home.setting("SUDO_UID").orElse("0"), "--", folder);
    Map<String, SeatProgress> results = new LinkedHashMap<>();
    int count = 0;
    int status = 0;
    for (SeatWork work : workOf(workshop)) {
      try {
        count += copyWork(work.files(), folder.resolve(work.name()));
      } catch (IOException | UncheckedIOException e) {
        // As when a participant renames a notebook just now.
        System.err.println(
            "kiln: not all of " + work.name() + " was collected. " + Problems.describe(e));
        status = 1;
      }
      results.put(work.name(), SeatProgress.read(work.progress()));
    }
    writeResults(folder.resolve("results.csv"), workshop.checks(), results);
    System.out.println("Collected " + count + " notebooks and results.csv in " + folder);
    return status;
  }

  /** Each seat, and then what seats had before they were reset. */
  private static List<SeatWork> workOf(Workshop workshop) {
    Stream<SeatWork> seats =
        workshop.seats().stream()
            .map(seat -> new SeatWork(seat.name(), seat.folder(), seat.progress()));
    Stream<SeatWork> backups =
        Stream.ofNullable(workshop.backups().toFile().list())
            .flatMap(Arrays::stream)
            .sorted()
            .map(name -> SeatWork.backedUpIn(workshop.backups().resolve(name)));
    return Stream.concat(seats, backups).toList();
  }

  /** Links are passed over: a participant could aim one at any file that root can read. */
  private static int copyWork(Path seat, Path target) throws IOException {
    Path source = seat.resolve("notebooks");
    if (!Files.exists(source)) {
      return 0;
    }
    try (Stream<Path> files =
        Files.find(
            source,
            20,
            (file, is) ->
                is.isRegularFile() && (Course.isNotebook(file) || is.size() <= MAX_OTHER_BYTES))) {
      List<Path> typed =
          files.filter(file -> !("/" + source.relativize(file)).contains("/.")).toList();
      for (Path file : typed) {
        Path copy = target.resolve(source.relativize(file));
        Files.createDirectories(copy.getParent());
        try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
          Files.copy(in, copy);
        }
      }
      return (int) typed.stream().filter(Course::isNotebook).count();
    }
  }

  private static void writeResults(
      Path file, List<String> declared, Map<String, SeatProgress> results) throws IOException {
    List<String> checks = SeatProgress.allChecks(declared, results.values());
    CsvWriterSettings settings = new CsvWriterSettings();
    settings.setQuoteAllFields(true);
    try (Writer out = Files.newBufferedWriter(file)) {
      CsvWriter csv = new CsvWriter(out, settings);
      writeRow(
          csv,
          List.of("seat", "passed", "error"),
          Stream.concat(checks.stream(), Stream.of("name")));
      results.forEach(
          (seat, progress) ->
              writeRow(
                  csv,
                  List.of(
                      seat,
                      String.valueOf(checks.stream().filter(progress::hasPassed).count()),
                      progress.error()),
                  Stream.concat(
                      checks.stream().map(progress::outcomeOf), Stream.of(progress.name()))));
      csv.flush();
    }
  }

  /** An apostrophe keeps a spreadsheet from taking a participant's text for a formula. */
  private static void writeRow(CsvWriter csv, List<String> first, Stream<String> rest) {
    csv.writeRow(
        Stream.concat(first.stream(), rest)
            .map(text -> text.replaceFirst("^(?=\\s*[=+\\-@])", "'"))
            .toList());
  }
}
