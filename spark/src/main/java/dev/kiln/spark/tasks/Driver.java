package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import org.apache.spark.api.plugin.PluginContext;
import org.jspecify.annotations.Nullable;

/** The kernel, as a JVM that runs tasks sees it. */
final class Driver {
  /** What the kernel answers, given the loader of all cell classes. */
  interface Question<A> extends Serializable {
    A answer(ClassLoader cells) throws IOException, ReflectiveOperationException;
  }

  private static @Nullable PluginContext line;
  private static boolean isRemote;

  private Driver() {}

  static void connect(PluginContext context) {
    line = context;
    isRemote = !context.executorID().equals("driver");
  }

  /** Whether this JVM is an executor apart from the kernel. */
  static boolean isRemote() {
    return isRemote;
  }

  @SuppressWarnings("unchecked")
  static <A> A ask(Question<A> question) {
    try {
      return (A) requireNonNull(line).ask(question);
    } catch (Exception e) {
      throw new IllegalStateException("The notebook's kernel didn't answer this executor", e);
    }
  }
}
