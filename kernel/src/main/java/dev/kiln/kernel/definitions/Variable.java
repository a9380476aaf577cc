package dev.kiln.kernel.definitions;

import dev.kiln.kernel.loading.Slot;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.output.ValueText;
import java.lang.reflect.Field;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A notebook variable, and the static field that holds it. */
public record Variable(Field field) implements Evaluated {
  private static final int MAX_VALUE_CHARS = 200;

  public String name() {
    return field.getName();
  }

  @Override
  public @Nullable Object value() {
    try {
      return field.get(null);
    } catch (IllegalAccessException e) {
      throw new LinkageError("A variable's field is public", e);
    }
  }

  /** {@code name: Type = value}, on one bounded line. */
  public String describe(UnaryOperator<String> filter) {
    String text;
    try {
      text = ValueText.of(value(), MAX_VALUE_CHARS, filter);
    } catch (RuntimeException | StackOverflowError e) {
      text = "(its toString threw " + e.getClass().getSimpleName() + ")";
    }
    return name()
        + ": "
        + TypeNames.simple(field.getGenericType())
        + " = "
        + CellNames.plain(text).replaceAll("\\R", "\\\\n");
  }

  /** Lets go of the value. */
  public void release() {
    try {
      if (!field.getType().isPrimitive()) {
        field.set(null, null);
      }
    } catch (IllegalAccessException e) {
      throw new LinkageError("A variable's field is public", e);
    }
  }

  public Slot slot() {
    return new Slot(field.getDeclaringClass().getName(), name());
  }
}
