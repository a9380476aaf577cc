package dev.kiln.job;

import dev.kiln.spark.interop.internal.Scala;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.SerializationException;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Gives each executor the driver's {@link Shared} fields, at the start of every stage. */
public final class SharedFields implements SparkPlugin {
  static final String CLASSES = "spark.kiln.job.sharedClasses";

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      @Override
      public Object receive(Object classes) throws ReflectiveOperationException {
        HashMap<String, byte[]> values = new HashMap<>();
        for (Field field : fieldsOf((String) classes)) {
          try {
            values.put(
                field.toString(), SerializationUtils.serialize((Serializable) field.get(null)));
          } catch (SerializationException | ClassCastException e) {
            LoggerFactory.getLogger(SharedFields.class)
                .warn("{} is not Serializable, so each executor has its own", field);
          }
        }
        return values;
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      private final Map<String, byte[]> installed = new HashMap<>();
      private @Nullable PluginContext remote;
      private int stage = -1;

      @Override
      public void init(PluginContext context, Map<String, String> extra) {
        remote = context.executorID().equals("driver") ? null : context;
      }

      @Override
      public synchronized void onTaskStart() {
        if (remote != null && stage < TaskContext.get().stageId()) {
          try {
            install(remote);
            stage = TaskContext.get().stageId();
          } catch (Exception | LinkageError e) {
            // Spark would only log this, and the task would compute with nulls and zeros.
            LoggerFactory.getLogger(SharedFields.class)
                .error("The driver's shared fields can't be had", e);
            Runtime.getRuntime().halt(1);
          }
        }
      }

      /** What is as it was stays, with what tasks have cached in it. */
      private void install(PluginContext context) throws Exception {
        String classes = context.conf().get(CLASSES);
        Map<?, ?> values = (Map<?, ?>) context.ask(classes);
        for (Field field : fieldsOf(classes)) {
          if (values.get(field.toString()) instanceof byte[] value
              && !Arrays.equals(installed.put(field.toString(), value), value)) {
            field.set(
                null,
                SparkEnv.get()
                    .closureSerializer()
                    .newInstance()
                    .deserialize(
                        ByteBuffer.wrap(value),
                        SharedFields.class.getClassLoader(),
                        Scala.tag(Object.class)));
          }
        }
      }
    };
  }

  private static List<Field> fieldsOf(String classes) throws ClassNotFoundException {
    List<Field> fields = new ArrayList<>();
    for (String name : classes.split(",", -1)) {
      Arrays.stream(Class.forName(name).getDeclaredFields())
          .filter(field -> field.isAnnotationPresent(Shared.class) && field.trySetAccessible())
          .forEach(fields::add);
    }
    return fields;
  }
}
