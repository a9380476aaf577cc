package dev.kiln.magics.fs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.kiln.dbfs.FileOperations;
import dev.kiln.kernel.cell.CellFailure;
import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.output.ValueText;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The Java variables that {@code --with a,b} gives a magic, as text.
 *
 * @param rest what follows the option
 */
public record GivenVariables(List<String> names, Code rest) {
  private static final Pattern OPTION =
      Pattern.compile("[ \\t]*+--with[ =]++(\\w++(?:, *+\\w++)*+)");
  private static final Pattern REFERENCE = Pattern.compile("\\$(?:\\{(\\w+)}|(\\w+))");

  public static GivenVariables in(Code body) {
    Matcher option = OPTION.matcher(body.text());
    return option.lookingAt()
        ? new GivenVariables(List.of(option.group(1).split(", *")), body.from(option.end()))
        : new GivenVariables(List.of(), body);
  }

  /** A collection has a line for each item. */
  public Map<String, String> texts(Map<String, @Nullable Object> variables) {
    Map<String, String> texts = new HashMap<>();
    for (String name : names) {
      Object value = variables.get(name);
      // As an empty text, it could make a path mean the folder above.
      if (value == null) {
        throw new CellFailure(
            "UsageError",
            variables.containsKey(name)
                ? "The variable " + name + " is null."
                : "There is no variable " + name + ".");
      }
      Object items = value.getClass().isArray() ? ValueText.elementsOf(value) : value;
      texts.put(
          name,
          items instanceof Collection<?> all
              ? all.stream().map(String::valueOf).collect(joining("\n"))
              : value.toString());
    }
    return texts;
  }

  /**
   * The rest's words, with values for {@code $name}. A value is never a wildcard, an option or
   * several words.
   */
  public List<Words.Word> words(Map<String, @Nullable Object> variables) {
    Map<String, String> texts = texts(variables);
    return Words.split(names.isEmpty() ? rest.text() : marked()).stream()
        .map(
            word ->
                new Words.Word(
                    filled(word.text(), texts, UnaryOperator.identity()),
                    word.quoted() || word.text().matches("(?s)-?\0.*"),
                    filled(word.pattern(), texts, FileOperations::escape)))
        .toList();
  }

  /**
   * The rest, with each reference as the variable's name between NULs, which no quoting or escaping
   * touches.
   */
  private String marked() {
    return REFERENCE
        .matcher(rest.text())
        .replaceAll(
            found -> {
              String name = requireNonNullElse(found.group(1), found.group(2));
              if (!names.contains(name)) {
                throw new CellFailure(
                    "UsageError", found.group() + " is not among the variables after --with.");
              }
              return "\0" + name + "\0";
            });
  }

  private static String filled(
      String text, Map<String, String> values, UnaryOperator<String> write) {
    return Pattern.compile("\0(\\w+)\0")
        .matcher(text)
        .replaceAll(
            found -> {
              String value = values.getOrDefault(found.group(1), "");
              if (value.isEmpty() && found.group().length() < text.length()) {
                throw new CellFailure(
                    "UsageError",
                    "The variable "
                        + found.group(1)
                        + " is empty, so the path would be another one.");
              }
              return Matcher.quoteReplacement(write.apply(value));
            });
  }
}
