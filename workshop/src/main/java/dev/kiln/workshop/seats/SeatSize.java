package dev.kiln.workshop.seats;

/** How a seat's memory is shared out. */
public record SeatSize(int megabytes) {
  public static final int LEAST_MB = 1280;

  private static final int LEAST_HEAP_MB = 480;

  /** What a kernel holds beside its heap. */
  private static final int BESIDE_HEAP_MB = 350;

  /** What a seat's metastore and Jupyter hold together. */
  private static final int BESIDE_KERNELS_MB = 400;

  public long bytes() {
    return (long) megabytes << 20;
  }

  public int kernels() {
    return (megabytes - BESIDE_KERNELS_MB) / (heapMegabytes() + BESIDE_HEAP_MB);
  }

  /**
   * Short jobs on a crowded machine gain nothing from the optimizing compiler. Without it the JVM
   * keeps 48 MB of compiled code, and a first Delta table takes 33.
   */
  public String sparkDefaults() {
    return "spark.master local[2]\n"
        + ("spark.driver.memory " + heapMegabytes() + "m\n")
        + "spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m\n";
  }

  private int heapMegabytes() {
    return Math.max(LEAST_HEAP_MB, megabytes / 4);
  }
}
