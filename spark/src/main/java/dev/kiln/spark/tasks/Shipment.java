package dev.kiln.spark.tasks;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDDLike;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/** The driver's answer to a task that reads a variable. */
sealed interface Shipment extends Serializable {
  /** Up to this size each task gets its own copy, as it would of a captured local variable. */
  int SMALL_BYTES = 256 << 10;

  int MAX_BYTES = 1 << 30;

  /** A value for each task to unpack for itself. */
  @SuppressWarnings("ArrayRecordComponent")
  record Small(String label, byte[] bytes, boolean hasAccumulator) implements Shipment {}

  /** A value that an executor fetches only if it lacks it, and shares among its tasks. */
  record Large(String label, String digest, boolean hasAccumulator) implements Shipment {}

  /** A constant that can't travel, and that each JVM makes for itself. */
  record Own() implements Shipment {}

  record Refused(String reason) implements Shipment {}

  /** A shipment, with the bytes that a large one stands for. */
  @SuppressWarnings("ArrayRecordComponent")
  record Packed(Shipment shipment, byte[] bytes) implements Serializable {}

  static Packed pack(SharedField field, @Nullable Object value) {
    String label = field.label();
    if (value instanceof SparkSession
        || value instanceof SparkContext
        || value instanceof JavaSparkContext
        || value instanceof Dataset
        || value instanceof JavaRDDLike
        || value instanceof RDD) {
      return refused(VariableException.driverOnly(label));
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Packer packer = new Packer(bytes)) {
      packer.writeObject(value);
      packer.flush();
      byte[] packed = bytes.toByteArray();
      return packed.length <= SMALL_BYTES
          ? new Packed(new Small(label, packed, packer.sawAccumulator), packed)
          : new Packed(
              new Large(
                  label,
                  org.apache.commons.codec.digest.DigestUtils.sha256Hex(packed),
                  packer.sawAccumulator),
              packed);
    } catch (NotSerializableException e) {
      return field.isFinal()
          ? new Packed(new Own(), new byte[0])
          : refused(
              label
                  + " can't be sent to a Spark task, because "
                  + requireNonNullElse(e.getMessage(), "part of it")
                      .replaceFirst("\\$\\$Lambda.*", "a lambda")
                      .replaceFirst(".+(a lambda)", "$1")
                  + " is not Serializable. Create it inside the function, keep it in a static final field of a class, or make it Serializable.");
    } catch (IOException | RuntimeException | StackOverflowError | OutOfMemoryError e) {
      return refused(
          label
              + " can't be sent to a Spark task: "
              + e
              + ". Put large data in a Dataset and join with it.");
    }
  }

  static @Nullable Object unpack(byte[] bytes) throws IOException, ClassNotFoundException {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    try (var in =
        new org.apache.commons.io.input.ClassLoaderObjectInputStream(
            loader, new ByteArrayInputStream(bytes))) {
      return in.readObject();
    }
  }

  static Packed refused(String reason) {
    return new Packed(new Refused(reason), new byte[0]);
  }

  /** Serializes, noting accumulators and keeping to the size limit. */
  final class Packer extends ObjectOutputStream {
    private final ByteArrayOutputStream bytes;
    private boolean sawAccumulator;

    Packer(ByteArrayOutputStream bytes) throws IOException {
      super(bytes);
      this.bytes = bytes;
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object part) throws IOException {
      if (bytes.size() > MAX_BYTES) {
        throw new IOException("it is over 1 GB");
      }
      sawAccumulator |= part instanceof AccumulatorV2;
      return part;
    }
  }
}
