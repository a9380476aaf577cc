package dev.kiln.spark.tasks;

/** A task used a variable or a static field in a way that can't give the right answer. */
public final class VariableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  VariableException(String message) {
    super(message);
  }

  static VariableException changedInTask(String label, String how) {
    return new VariableException(
        label
            + " can't be "
            + how
            + " inside a Spark task: on a cluster the notebook would never see it. Use an accumulator, such as"
            + " sc.sc().longAccumulator(), or return the value. What each JVM should keep for itself goes in a static transient field of a class.");
  }

  /** For a name of Kiln's own, such as {@code spark}. */
  public static VariableException usedInTask(String label) {
    return new VariableException(driverOnly(label));
  }

  static String driverOnly(String label) {
    return label
        + " can't be used inside a Spark task: it works only on the driver. Join with the data, or collect what you need into a variable first.";
  }
}
