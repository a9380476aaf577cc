package dev.kiln.languages.scala;

import static java.util.stream.Collectors.joining;

import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.cell.Interruption;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.languages.Host;
import dev.kiln.languages.scala.internal.ScalaInterpreter;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** {@code %scala}. The compiler is loaded at the first such cell. */
public final class ScalaMagic implements Magic {
  private static final int MAX_ECHO_CHARS = 800;

  /** As spark-shell has them. A task that takes a cell's variables along must not take these. */
  private static final String READY_NAMES =
      """
      @transient val $kiln = new dev.kiln.languages.scala.ReadyNames(dev.kiln.languages.scala.ScalaMagic.starting())
      import $kiln._
      import $kiln.spark.implicits._
      import $kiln.spark.sql
      import org.apache.spark.sql.functions._
      import scala.collection.parallel.CollectionConverters._
      """;

  private static final ThreadLocal<Host> STARTING = new ThreadLocal<>();

  private final Host host;
  private @Nullable ScalaInterpreter interpreter;
  private @Nullable SparkSession bound;

  public ScalaMagic(Host host) {
    this.host = host;
  }

  /** For the code that makes the ready names. */
  public static Host starting() {
    return STARTING.get();
  }

  @Override
  public String name() {
    return "scala";
  }

  @Override
  public String usage() {
    return "%scala CODE  runs Scala on this notebook's session";
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws Exception {
    if (interpreter == null) {
      host.kernel()
          .java()
          .instrumenter()
          .redirects()
          .add(scala.sys.package$.class, ScalaExit.class);
      interpreter = Interruption.shielded(() -> new ScalaInterpreter(host.kernel().java()));
    }
    SparkSession session = host.spark().awaitFor(body.callSite());
    interpreter.addLibraries(host.libraries().get());
    if (!session.equals(bound)) {
      STARTING.set(host);
      try {
        interpreter.run(new Cell("Kiln's names", READY_NAMES).code());
      } finally {
        STARTING.remove();
      }
      bound = session;
    }
    // Cut after the secrets are hidden, or half of one would show.
    String echo = host.output().filtered(interpreter.run(Host.codeIn(body))).strip();
    return Optional.of(echo)
        .filter(text -> !text.isEmpty())
        .map(
            text ->
                MimeBundle.text(
                    Arrays.stream(text.split("\n(?=(val|var|def|class|object|trait|import|type) )"))
                        .map(
                            each ->
                                org.apache.commons.lang3.StringUtils.abbreviate(
                                    each, MAX_ECHO_CHARS))
                        .collect(joining("\n"))));
  }

  @Override
  public Completions complete(Code typed) {
    return interpreter == null
        ? Completions.none(typed.end())
        : interpreter.complete(Host.codeIn(typed));
  }
}
