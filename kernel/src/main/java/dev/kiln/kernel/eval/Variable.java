package dev.kiln.kernel.eval;

import dev.kiln.kernel.bytecode.CellNames;
import dev.kiln.kernel.bytecode.VariableSlots;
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
      throw new LinkageError("JShell's variables are public", e);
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

  void release() {
    try {
      if (!field.getType().isPrimitive()) {
        field.set(null, null);
      }
    } catch (IllegalAccessException e) {
      throw new LinkageError("JShell's variables are public", e);
    }
  }

  VariableSlots.Slot slot() {
    return new VariableSlots.Slot(field.getDeclaringClass().getName().replace('.', '/'), name());
  }

  /** A declaration that, compiled and not run, brings this variable back with its value. */
  String declaration() {
    return TypeNames.exact(field.getGenericType()) + " " + name() + ";";
  }
}
