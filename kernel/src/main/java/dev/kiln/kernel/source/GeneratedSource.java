package dev.kiln.kernel.source;

import static java.util.Objects.requireNonNull;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.cell.Location;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.SimpleJavaFileObject;

/**
 * A compilation unit that is put together from stretches of cells and from Kiln's own text. It maps
 * its positions back to the cells.
 */
public final class GeneratedSource extends SimpleJavaFileObject {
  private static final Pattern LINE_END = Pattern.compile("\\r\\n?|\\n|\\z");

  private final StringBuilder text = new StringBuilder();
  private final Code subject;

  /** By offset in the text. Kiln's own text counts as the end of the stretch before it. */
  private final NavigableMap<Integer, Code> origins = new TreeMap<>();

  /** {@code subject} is the code that the unit is about. */
  public GeneratedSource(String name, Code subject) {
    super(URI.create("cell:/" + name.replaceAll("[^\\w$]", "_") + ".java"), Kind.SOURCE);
    this.subject = subject;
    origins.put(0, subject.slice(0, 0));
  }

  public Code subject() {
    return subject;
  }

  public GeneratedSource add(String own) {
    text.append(own);
    return this;
  }

  /** Adds text of Kiln's whose errors belong at the start of some code. */
  public GeneratedSource addFor(Code code, String own) {
    return add(code.slice(0, 0)).add(own);
  }

  public GeneratedSource add(Code code) {
    origins.put(text.length(), code);
    return add(code.text());
  }

  /** Adds code, with the edits that fall inside it. */
  public GeneratedSource add(Code code, SourceEdits edits) {
    int done = code.start();
    for (SourceEdits.Edit edit : edits.within(code)) {
      add(new Code(code.cell(), done, edit.start())).add(edit.text());
      done = edit.end();
    }
    return add(new Code(code.cell(), done, code.end()));
  }

  public int length() {
    return text.length();
  }

  public Location placeOf(long offset) {
    Map.Entry<Integer, Code> origin = requireNonNull(origins.floorEntry((int) Math.max(0, offset)));
    return origin.getValue().at((int) offset - origin.getKey());
  }

  /**
   * The place of each line, from line 1 at index 0. A line is known by its end, as Kiln's own text
   * opens it.
   */
  public List<Location> placesOfLines() {
    return LINE_END
        .matcher(text)
        .results()
        .map(end -> placeOf(Math.max(0, end.start() - 1)))
        .toList();
  }

  public CompileError errorOf(Diagnostic<?> diagnostic) {
    return new CompileError(
        placeOf(diagnostic.getPosition()),
        diagnostic.getCode(),
        diagnostic.getMessage(Locale.ROOT));
  }

  @Override
  public CharSequence getCharContent(boolean ignoreEncodingErrors) {
    return text.toString();
  }

  /** A cell has no file name that a public class would have to match. */
  @Override
  public boolean isNameCompatible(String simpleName, Kind kind) {
    return kind == Kind.SOURCE && !simpleName.endsWith("-info");
  }
}
