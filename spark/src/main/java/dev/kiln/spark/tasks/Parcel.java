package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;
import org.apache.commons.io.output.ThresholdingOutputStream;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDDLike;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/**
 * A value on its way to a task.
 *
 * @param bytes empty if only the digest was asked for
 * @param refusal why it can't go, or null
 */
@SuppressWarnings("ArrayRecordComponent")
record Parcel(byte[] bytes, String digest, boolean hasAccumulator, @Nullable String refusal)
    implements Serializable {
  private static final int MAX_BYTES = 1 << 30;
  private static final List<Class<?>> DRIVER_ONLY =
      List.of(
          SparkSession.class,
          SparkContext.class,
          JavaSparkContext.class,
          Dataset.class,
          JavaRDDLike.class,
          RDD.class);

  static boolean isDriverOnly(@Nullable Object value) {
    return DRIVER_ONLY.stream().anyMatch(type -> type.isInstance(value));
  }

  /** {@code replace} gives what to send for each object inside the value. */
  static Parcel of(String label, @Nullable Object value, UnaryOperator<Object> replace) {
    return pack(label, value, replace, new ByteArrayOutputStream());
  }

  static Parcel withoutBytes(String label, @Nullable Object value, UnaryOperator<Object> replace) {
    return pack(label, value, replace, OutputStream.nullOutputStream());
  }

  static Parcel refused(String reason) {
    return new Parcel(new byte[0], "", false, reason);
  }

  /** {@code resolve} gives the object for each one that was sent. */
  @Nullable Object open(ClassLoader loader, UnaryOperator<@Nullable Object> resolve) {
    if (refusal != null) {
      throw new VariableException(refusal);
    }
    try (var in = new Unpacker(loader, bytes, resolve)) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(
          "A value from the notebook could not be read in this task.", e);
    }
  }

  private static Parcel pack(
      String label, @Nullable Object value, UnaryOperator<Object> replace, OutputStream to) {
    if (isDriverOnly(value)) {
      return refused(VariableException.driverOnly(label));
    }
    MessageDigest digest = DigestUtils.getSha256Digest();
    try (Packer packer = new Packer(new DigestOutputStream(limited(to), digest), replace)) {
      packer.writeObject(value);
      packer.flush();
      return new Parcel(
          to instanceof ByteArrayOutputStream kept ? kept.toByteArray() : new byte[0],
          HexFormat.of().formatHex(digest.digest()),
          packer.sawAccumulator,
          null);
    } catch (NotSerializableException e) {
      String part = requireNonNullElse(e.getMessage(), "part of it");
      return refused(
          label
              + " can't be sent to a Spark task, because "
              + (part.contains("$$Lambda") ? "a lambda" : part)
              + " is not Serializable. Create it inside the function, or in the initializer of a class's static field, or make it Serializable.");
    } catch (IOException | RuntimeException | StackOverflowError | OutOfMemoryError e) {
      return refused(
          label
              + " can't be sent to a Spark task: "
              + (e.getClass().equals(IOException.class) ? e.getMessage() : e));
    }
  }

  private static OutputStream limited(OutputStream to) {
    return new ThresholdingOutputStream(
        MAX_BYTES,
        full -> {
          throw new IOException("it is over 1 GB. Put large data in a Dataset, and join with it.");
        },
        unused -> to);
  }

  private static final class Packer extends ObjectOutputStream {
    private final UnaryOperator<Object> replace;
    private boolean sawAccumulator;

    Packer(OutputStream to, UnaryOperator<Object> replace) throws IOException {
      super(to);
      this.replace = replace;
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object part) throws IOException {
      sawAccumulator |= part instanceof AccumulatorV2;
      try {
        return replace.apply(part);
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
    }
  }

  private static final class Unpacker extends ClassLoaderObjectInputStream {
    private final UnaryOperator<@Nullable Object> resolve;

    Unpacker(ClassLoader loader, byte[] bytes, UnaryOperator<@Nullable Object> resolve)
        throws IOException {
      super(loader, new ByteArrayInputStream(bytes));
      this.resolve = resolve;
      enableResolveObject(true);
    }

    @Override
    protected @Nullable Object resolveObject(Object part) {
      return resolve.apply(part);
    }
  }
}
