package dev.kiln.kernel;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.cell.NotebookExit;
import dev.kiln.kernel.cell.Readiness;
import dev.kiln.kernel.definitions.Evaluated;
import dev.kiln.kernel.definitions.Variable;
import dev.kiln.kernel.errors.ErrorReports;
import dev.kiln.kernel.eval.JavaEvaluator;
import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.loading.SharedClassLoader;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.kernel.output.Output;
import dev.kiln.kernel.output.ValueText;
import dev.kiln.kernel.result.CellResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a cell to its magic or to the Java evaluator, and tells how it ended. It knows nothing of
 * sockets. One thread at a time may ask for work; any may {@link #interrupt}.
 */
public final class Kernel implements AutoCloseable {

  /** Answers one kind of question from a front end, with a value for JSON. */
  public interface Answerer {
    Object answer(JsonNode question) throws Exception;
  }

  private static final Logger LOG = LoggerFactory.getLogger(Kernel.class);
  private static final int MAX_CELL_CHARS = 5_000_000;
  private static final int MAX_RESULT_CHARS = 100_000;
  private static final Duration MAX_EDITOR_WAIT = Duration.ofSeconds(30);

  private static final Duration CLEANUP_AFTER_DEADLINE = Duration.ofSeconds(10);

  private final Output output;
  private final Magics magics = new Magics();
  private final JavaEvaluator java;
  private final CellThread thread;
  private final ErrorReports errors;
  private volatile boolean timedOut;
  private Function<@Nullable Object, Optional<MimeBundle>> renderer = value -> Optional.empty();
  private final List<Runnable> cellStartActions = new ArrayList<>();
  private final List<Consumer<CellResult>> cellEndActions = new ArrayList<>();
  private final List<Consumer<Throwable>> failureActions = new ArrayList<>();
  private final Map<String, Answerer> answerers = new HashMap<>();
  private final Map<String, Answerer> anytimeAnswerers = new ConcurrentHashMap<>();

  /**
   * Makes a kernel that knows Java and the magics {@code %help}, {@code %time}, {@code %trace} and
   * {@code %vars}.
   */
  public Kernel(Output output, SharedClassLoader libraries) {
    this(output, libraries.newCellLoader(), null);
  }

  private Kernel(Output output, CellClassLoader loader, @Nullable CellThread parent) {
    this.output = output;
    java = new JavaEvaluator(loader, output::warn);
    thread = new CellThread(loader, output::warn, parent);
    errors = new ErrorReports(java::locate, output::filtered);
    onCellStart(output::claimCurrentThread);
    BuiltInMagics.addTo(this);
  }

  /**
   * The kernel of a child notebook, which the calling thread will run and close. It shares only the
   * libraries with this one. Its output goes on to this one's, and this one's interrupt stops it.
   */
  public Kernel newChild() {
    return new Kernel(output.newChild(), java.classLoader().shared().newCellLoader(), thread);
  }

  /**
   * Whether this is a child that its parent's interrupt, or its caller's, has stopped. It then runs
   * no further cell.
   */
  public boolean isStopped() {
    return thread.callerWasInterrupted() || (thread.isStopped() && !timedOut);
  }

  /** Ends the cell thread and the compiler. It may be called again. */
  @Override
  public void close() {
    try {
      java.close();
      output.close();
    } finally {
      thread.close();
    }
  }

  public Output output() {
    return output;
  }

  public Magics magics() {
    return magics;
  }

  public JavaEvaluator java() {
    return java;
  }

  public ErrorReports errors() {
    return errors;
  }

  /** Sets how the values that are more than text are shown at a cell's end. */
  public void renderWith(Function<@Nullable Object, Optional<MimeBundle>> richForms) {
    renderer = richForms;
  }

  public void onCellStart(Runnable action) {
    cellStartActions.add(action);
  }

  public void onCellEnd(Consumer<CellResult> action) {
    cellEndActions.add(action);
  }

  /** Adds a receiver of what each failing cell has thrown. */
  public void onFailure(Consumer<Throwable> action) {
    failureActions.add(action);
  }

  /** Adds a way to stop a cell's work. It may be called several times, on any thread. */
  public void onInterrupt(Runnable action) {
    thread.onInterrupt(action);
  }

  /** Adds a question that waits its turn among the cells, and is answered on their thread. */
  public void answer(String action, Answerer answerer) {
    answerers.put(action, answerer);
  }

  /** Adds a question that is answered while a cell runs. The answerer must be thread-safe. */
  public void answerAnytime(String action, Answerer answerer) {
    anytimeAnswerers.put(action, answerer);
  }

  /** The {@code answer} to a question that names its {@code action}, or else an {@code error}. */
  public Map<String, Object> ask(JsonNode question) {
    return thread
        .run(interruption -> replyTo(question, answerers), () -> {})
        .orElse(Map.of("error", "Interrupted."));
  }

  /** The same for the questions of {@link #answerAnytime}, on the calling thread. */
  public Map<String, Object> askNow(JsonNode question) {
    Thread.currentThread().setContextClassLoader(java.classLoader().shared());
    return replyTo(question, anytimeAnswerers);
  }

  private Map<String, Object> replyTo(JsonNode question, Map<String, Answerer> known) {
    try {
      String action = question.path("action").asText();
      return Map.of(
          "answer", requireNonNull(known.get(action), "Unknown action " + action).answer(question));
    } catch (Exception | LinkageError | VirtualMachineError e) {
      // Spark wraps the failure of a task in a page of its own words.
      Throwable cause = e instanceof IllegalArgumentException ? e : ExceptionUtils.getRootCause(e);
      return Map.of(
          "error", output.filtered(requireNonNullElse(cause.getMessage(), cause.toString())));
    }
  }

  public void interrupt() {
    thread.interrupt();
  }

  /** For {@link #execute}: interrupts at a deadline, and again if the cell's cleanup hangs. */
  public Runnable interruptAt(Instant deadline) {
    return at(
        deadline,
        isFirst -> {
          // For a child that is cleaning up already, this would be the second interrupt.
          if (!isFirst || !thread.isStopped()) {
            if (isFirst) {
              timedOut = true;
            }
            interrupt();
          }
        });
  }

  private static Runnable at(Instant deadline, Consumer<Boolean> action) {
    AtomicReference<Instant> next = new AtomicReference<>(deadline);
    return () -> {
      if (Instant.now().isAfter(next.get())) {
        action.accept(next.getAndSet(Instant.now().plus(CLEANUP_AFTER_DEADLINE)).equals(deadline));
      }
    };
  }

  /** Runs a cell to its end, calling {@code whileWaiting} every few milliseconds. */
  public CellResult execute(Cell cell, Runnable whileWaiting) {
    CellResult result =
        thread
            .run(interruption -> outcomeOf(cell, interruption), whileWaiting)
            .orElseGet(
                () ->
                    errors.report(
                        cell,
                        new CellFailure(
                            "Interrupted",
                            "The cell is inside library code that ignores interrupts, and is left running"
                                + " there. Variables are kept; restart the kernel to end it.")));
    cellEndActions.forEach(action -> action.accept(result));
    return result;
  }

  public Completions complete(Code typed) {
    return askForEditor(() -> completeHere(typed), Completions.none(typed.end()));
  }

  public Optional<String> inspect(Code typed) {
    return askForEditor(
        () -> {
          Optional<MagicCall> call = MagicCall.parse(typed.cell().code());
          if (call.isEmpty()) {
            return java.assistant().inspect(typed, output::filtered);
          }
          Code body =
              new Code(typed.cell(), Math.min(call.get().body().start(), typed.end()), typed.end());
          return Optional.of(output.filtered(magics.require(call.get().magicName()).inspect(body)));
        },
        Optional.empty());
  }

  public Readiness readiness(Code code) {
    return MagicCall.parse(code).isPresent()
        ? Readiness.COMPLETE
        : askForEditor(() -> java.assistant().readiness(code), Readiness.INVALID);
  }

  /** Runs code, which may open with a magic, as part of the running cell. */
  public Optional<MimeBundle> run(Code code) throws Exception {
    Optional<MimeBundle> result = Optional.empty();
    for (Code part : LineMagics.split(code, magics)) {
      result = runPart(part);
    }
    return result;
  }

  private Optional<MimeBundle> runPart(Code code) throws Exception {
    Optional<String> assignment = LineMagics.assignmentIn(code);
    if (assignment.isPresent()) {
      MagicCall source = MagicCall.parse(code.from(assignment.get().length())).orElseThrow();
      String values =
          magics.require(source.magicName()).runForValue(source.body()).stream()
              .map(text -> '"' + StringEscapeUtils.escapeJava(text) + '"')
              .collect(joining(", "));
      return runPart(
          new Cell(code.cell().label(), assignment.get() + "java.util.List.of(" + values + ");")
              .code());
    }
    Optional<MagicCall> call = MagicCall.parse(code);
    if (call.isPresent()) {
      return magics.require(call.get().magicName()).run(call.get().body());
    }
    return java.evaluate(code)
        .filter(
            evaluated ->
                evaluated instanceof Variable || !output.isLastDisplayId(evaluated.value()))
        .map(this::render);
  }

  Completions completeHere(Code cell) throws Exception {
    List<Code> parts = LineMagics.split(cell, magics);
    Code typed = new Code(cell.cell(), parts.get(parts.size() - 1).start(), cell.end());
    Optional<MagicCall> parsed = MagicCall.parse(typed);
    if (parsed.isEmpty()) {
      return java.assistant().complete(typed);
    }
    MagicCall call = parsed.get();
    if (!call.bang() && call.body().text().isEmpty()) {
      return Completions.of(call.name(), magics.all().stream().map(Magic::name));
    }
    return magics.require(call.magicName()).complete(call.body());
  }

  private CellResult outcomeOf(Cell cell, Interruption interruption) {
    try {
      if (cell.text().length() > MAX_CELL_CHARS) {
        throw new CellFailure(
            "CellTooLong", "A cell can hold 5,000,000 characters. Put data in a file.");
      }
      cellStartActions.forEach(Runnable::run);
      Interruption.check();
      Optional<MimeBundle> result = run(cell.code());
      // Code that swallowed the interrupt has been cut short all the same.
      Interruption.check();
      return result
          .<CellResult>map(bundle -> new CellResult.Value(output.filtered(bundle)))
          .orElseGet(CellResult.Done::new);
    } catch (NotebookExit exit) {
      return new CellResult.Exited(exit.value());
    } catch (Throwable failure) {
      failureActions.forEach(action -> action.accept(failure));
      return interruption.isRequested()
          ? errors.interrupted(cell, failure)
          : errors.report(cell, failure);
    }
  }

  private MimeBundle render(Evaluated evaluated) {
    if (evaluated instanceof Variable variable) {
      return MimeBundle.text(variable.describe(output::filtered));
    }
    return renderer
        .apply(evaluated.value())
        .orElseGet(
            () ->
                MimeBundle.text(
                    ValueText.of(evaluated.value(), MAX_RESULT_CHARS, output::filtered)));
  }

  /** Typing must never hang or fail, whatever the half-written code or a slow store does. */
  private <T> T askForEditor(Callable<T> question, T otherwise) {

    Function<Interruption, T> work =
        interruption -> {
          try {
            return question.call();
          } catch (Exception e) {
            LOG.debug("No help for the editor", e);
            return otherwise;
          }
        };
    return thread
        .run(work, at(Instant.now().plus(MAX_EDITOR_WAIT), isFirst -> thread.interruptOwnWork()))
        .orElse(otherwise);
  }
}
