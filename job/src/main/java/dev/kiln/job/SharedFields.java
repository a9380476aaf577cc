package dev.kiln.job;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;
import org.apache.spark.SparkContext;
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

  private static final Set<Class<?>> INITIALIZED = ConcurrentHashMap.newKeySet();

  /**
   * Ends the initializer of a class with shared fields. Reading them earlier would run it before
   * its time.
   */
  public static void areReadyIn(Class<?> type) {
    INITIALIZED.add(type);
  }

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      private @Nullable SparkContext spark;

      @Override
      public Map<String, String> init(SparkContext context, PluginContext plugin) {
        spark = context;
        return Map.of();
      }

      /** In one stream, so that objects which the fields share stay shared. */
      @Override
      public Object receive(Object stage) throws IOException, ReflectiveOperationException {
        SparkContext context = requireNonNull(spark);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
          for (Field field : fieldsOf(context.conf().get(CLASSES))) {
            boolean isReady = INITIALIZED.contains(field.getDeclaringClass());
            Object value = isReady ? field.get(null) : null;
            boolean canGo = isReady && isSerializable(value);
            out.writeBoolean(canGo);
            out.writeObject(canGo ? value : null);
            if (isReady && !canGo && field.getAnnotation(Shared.class).required()) {
              context.cancelStage(
                  (Integer) stage,
                  "tasks read the variable " + field.getName() + ", which is not Serializable");
            }
          }
        }
        return bytes.toByteArray();
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      private byte[] installed = new byte[0];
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
            stage = TaskContext.get().stageId();
            byte[] values = (byte[]) remote.ask(stage);
            // What is as it was stays, with what tasks have cached in it.
            if (!Arrays.equals(installed, values)) {
              install(values, remote.conf().get(CLASSES));
              installed = values;
            }
          } catch (Exception | LinkageError e) {
            // Spark would only log this, and the task would compute with nulls and zeros.
            LoggerFactory.getLogger(SharedFields.class)
                .error("The driver's shared fields can't be had", e);
            Runtime.getRuntime().halt(1);
          }
        }
      }
    };
  }

  /** One by one, since the initializer of a later field's class may read an earlier one. */
  private static void install(byte[] values, String classes)
      throws IOException, ReflectiveOperationException {
    try (var in =
        new ClassLoaderObjectInputStream(
            SharedFields.class.getClassLoader(), new ByteArrayInputStream(values))) {
      for (Field field : fieldsOf(classes)) {
        boolean hasCome = in.readBoolean();
        Object value = in.readObject();
        if (hasCome) {
          field.set(null, value);
        }
      }
    }
  }

  private static boolean isSerializable(@Nullable Object value) {
    try (ObjectOutputStream out = new ObjectOutputStream(OutputStream.nullOutputStream())) {
      out.writeObject(value);
      return true;
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }

  private static List<Field> fieldsOf(String classes) throws ClassNotFoundException {
    List<Field> fields = new ArrayList<>();
    for (String name : classes.split(",", -1)) {
      Arrays.stream(
              Class.forName(name, false, SharedFields.class.getClassLoader()).getDeclaredFields())
          .filter(field -> field.isAnnotationPresent(Shared.class) && field.trySetAccessible())
          .forEach(fields::add);
    }
    return fields;
  }
}
