package dev.kiln.runner;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.kiln.formats.Notebook;
import dev.kiln.formats.NotebookCell;
import dev.kiln.kernel.cell.Cell;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.source.CellSplitter;
import dev.kiln.kernel.source.JavaText;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Fits the notebooks of IJava and JJava to Kiln. Those kernels show a last expression's value even
 * if a semicolon ends it.
 */
public final class IJavaNotebooks {
  /** A statement with no brackets' insides, if it is a call, a creation or a name. */
  private static final Pattern EXPRESSION =
      Pattern.compile(
          "(?!System\\.|display\\()(new\\s+)?(?!(if|for|while|throw|import|assert)\\b)[\\w$\"]++(\\s*+(\\.\\s*+[\\w$]++|\\(\\)|\\[]|<[^=;]*>))*+\\s*;");

  private IJavaNotebooks() {}

  /** Leaves any other notebook as it is. */
  public static void adopt(Notebook notebook) {
    if (notebook.isForOtherJavaKernel()) {
      notebook.setKernel(JsonNodeFactory.instance.objectNode().put("name", "java"));
      notebook.cells().stream()
          .filter(NotebookCell::isCode)
          .forEach(cell -> cell.setSource(showingItsValue(cell.source())));
    }
  }

  static String showingItsValue(String source) {
    List<Code> pieces = CellSplitter.split(new Cell("", source).code());
    if (pieces.isEmpty()) {
      return source;
    }
    Code last = pieces.get(pieces.size() - 1);
    return EXPRESSION.matcher(outsideBrackets(JavaText.masked(last.text()))).matches()
        ? source.substring(0, last.end() - 1) + source.substring(last.end())
        : source;
  }

  private static String outsideBrackets(String masked) {
    StringBuilder outside = new StringBuilder();
    int depth = 0;
    for (int i = 0; i < masked.length(); i++) {
      char c = masked.charAt(i);
      depth -= c == ')' || c == ']' ? 1 : 0;
      outside.append(depth == 0 ? c : "");
      depth += c == '(' || c == '[' ? 1 : 0;
    }
    return outside.toString();
  }
}
