package dev.kiln.spark.engine;

import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Comet within the memory that the user gave a JVM: it gets a share of the heap's limit, and
 * only while the heap isn't using that share. Users who set up off-heap memory get what they set.
 */
public final class NativeMemory implements SparkPlugin {
  private static final String OFF_HEAP = "spark.memory.offHeap.enabled";
  private static final String OFF_HEAP_SIZE = "spark.memory.offHeap.size";
  private static final String SHARES_HEAP = "spark.kiln.comet.sharesHeap";
  private static final double SHARE = 0.4;

  /** Comet doesn't count all that it allocates. */
  private static final double COUNTED_SHARE = 0.3;

  /** Under this, the rest of the share is too little for what Comet doesn't count. */
  private static final long LEAST_HEAP = 900L << 20;

  static void configure(SparkConf conf, long heap) {
    if (!conf.getBoolean(OFF_HEAP, false)) {
      conf.set(OFF_HEAP_SIZE, String.valueOf((long) (COUNTED_SHARE * heap)));
      conf.set(SHARES_HEAP, "true");
    }
  }

  static boolean isEnough(SparkConf conf, long heap) {
    return conf.getBoolean(OFF_HEAP, false) || heap >= LEAST_HEAP;
  }

  /** Whether this JVM's heap leaves Comet its share, if need be after giving garbage back. */
  public static boolean makeRoom(SparkConf conf) {
    if (!conf.getBoolean(SHARES_HEAP, false) || hasRoom()) {
      return true;
    }
    System.gc();
    return hasRoom();
  }

  private static boolean hasRoom() {
    return Runtime.getRuntime().totalMemory() <= (1 - SHARE) * Runtime.getRuntime().maxMemory();
  }

  @Override
  public @Nullable DriverPlugin driverPlugin() {
    return null;
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      /**
       * Comet counts its memory and spills only with this setting. Spark has read it by now, so its
       * own operators stay on the heap.
       */
      @Override
      public void init(PluginContext context, Map<String, String> extra) {
        context.conf().set(OFF_HEAP, "true");
      }
    };
  }
}
