package dev.kiln.languages.python;

import dev.kiln.kernel.Magic;
import dev.kiln.kernel.Magics;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Completions;
import dev.kiln.kernel.output.MimeBundle;
import dev.kiln.languages.Host;
import java.util.List;
import java.util.Optional;

/** {@code %python}, or one of IPython's magics that opens a cell by itself. */
public record PythonMagic(Python python, String name, String usage) implements Magic {
  public static void addTo(Magics magics, Python python) {
    magics.add(
        new PythonMagic(
            python,
            "python",
            "%python CODE, or %py  runs Python, with PySpark on this notebook's session"));
    magics.alias("py", "python");
    magics.add(
        new PythonMagic(
            python, "pip", "%pip install PACKAGES  adds Python packages, for this notebook alone"));
    magics.add(
        new PythonMagic(
            python,
            "restart_python",
            "%restart_python  starts Python afresh, and keeps its packages"));
    List.of(
            "matplotlib",
            "load_ext",
            "autoreload",
            "config",
            "env",
            "timeit",
            "capture",
            "writefile")
        .forEach(name -> magics.alias(name, "pip"));
  }

  @Override
  public Optional<MimeBundle> run(Code body) throws Exception {
    return python.run(codeIn(body));
  }

  @Override
  public Completions complete(Code typed) throws Exception {
    return python.complete(codeIn(typed));
  }

  @Override
  public String inspect(Code typed) throws Exception {
    return python.inspect(codeIn(typed)).orElse(usage);
  }

  /** IPython is given its own magics whole, from the percent signs. */
  private Code codeIn(Code body) {
    if (name.equals("python")) {
      return Host.codeIn(body);
    }
    String text = body.cell().text();
    int start = text.lastIndexOf('%', body.start() - 1);
    return new Code(body.cell(), text.startsWith("%%", start - 1) ? start - 1 : start, body.end());
  }
}
