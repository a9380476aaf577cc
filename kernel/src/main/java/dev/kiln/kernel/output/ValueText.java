package dev.kiln.kernel.output;

import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes a value as {@code toString} would, but shows arrays' contents and stops at a limit. */
public final class ValueText {
  private static final int MAX_DEPTH = 20;
  private static final int SMALL_COLLECTION = 100;

  private final StringBuilder text = new StringBuilder();
  private final int limit;

  private ValueText(int limit) {
    this.limit = limit;
  }

  /** The value's text, or about {@code limit} characters of it and a note that it was cut. */
  public static String of(@Nullable Object value, int limit, UnaryOperator<String> filter) {
    ValueText writer = new ValueText(limit);
    writer.append(value, 0);
    // Filtering comes first, since a cut could leave part of a secret that no longer matches.
    String text = filter.apply(writer.text.toString());
    if (writer.text.length() <= limit) {
      return text;
    }
    int end = Math.min(limit, text.length());
    return text.substring(0, Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end)
        + "… (truncated"
        + sizeNote(value)
        + ")";
  }

  public static List<@Nullable Object> elementsOf(Object array) {
    return new AbstractList<@Nullable Object>() {
      @Override
      public @Nullable Object get(int index) {
        return Array.get(array, index);
      }

      @Override
      public int size() {
        return Array.getLength(array);
      }
    };
  }

  private static String sizeNote(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return ", " + map.size() + " entries";
    }
    return value instanceof Collection<?> items ? ", " + items.size() + " elements" : "";
  }

  private void append(@Nullable Object value, int depth) {
    if (depth > MAX_DEPTH) {
      text.append('…');
    } else if (value != null && value.getClass().isArray()) {
      appendAll("[", elementsOf(value), "]", item -> append(item, depth + 1));
    } else if (value instanceof Collection<?> items && isWalked(items, items.size())) {
      appendAll("[", items, "]", item -> append(item, depth + 1));
    } else if (value instanceof Map<?, ?> map && isWalked(map, map.size())) {
      appendAll(
          "{",
          map.entrySet(),
          "}",
          entry -> {
            append(entry.getKey(), depth + 1);
            text.append('=');
            append(entry.getValue(), depth + 1);
          });
    } else {
      text.append(value);
    }
  }

  /** A small collection from outside the JDK may have a {@code toString} worth showing. */
  private static boolean isWalked(Object collection, int size) {
    return size > SMALL_COLLECTION || collection.getClass().getName().startsWith("java.");
  }

  private <T> void appendAll(String open, Iterable<T> items, String close, Consumer<T> appendItem) {
    text.append(open);
    String separator = "";
    for (T item : items) {
      if (text.length() > limit) {
        return;
      }
      text.append(separator);
      appendItem.accept(item);
      separator = ", ";
    }
    text.append(close);
  }
}
