package dev.kiln.magics.sql;

import dev.kiln.display.Display;
import dev.kiln.kernel.Magic;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.eval.JavaEvaluator;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.magics.dbutils.Widgets;
import dev.kiln.spark.session.NotebookSession;
import java.io.IOException;
import java.util.Optional;

/** {@code %sql}: runs statements in turn, and stops at the first that fails. */
public record SqlMagic(
    NotebookSession spark,
    Widgets widgets,
    JavaEvaluator java,
    Display display,
    SqlCompleter completer)
    implements Magic {
  @Override
  public String name() {
    return "sql";
  }

  @Override
  public String usage() {
    return "%sql STATEMENTS  runs Spark SQL and shows each result; the last is _sqldf; :name is a widget or a variable";
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws IOException, InterruptedException {
    SqlScript script =
        new SqlScript(
            spark.awaitFor(body.callSite()),
            widgets,
            java.values(),
            result -> {
              spark.setLastResult(result);
              display.show(result, Display.DEFAULT_ROWS);
            });
    return script.run(body) ? Optional.of(MimeBundle.text("OK")) : Optional.empty();
  }

  @Override
  public Completions complete(Code typed) {
    return completer.complete(typed);
  }
}
