package dev.kiln.spark.encoders.internal;

import static java.util.Objects.requireNonNullElse;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.util.DefaultClassResolver;
import com.esotericsoftware.kryo.util.ObjectMap;
import dev.kiln.kernel.runtime.CellObjectInput;
import dev.kiln.kernel.runtime.StoredNames;
import dev.kiln.spark.interop.internal.PrivateFields;
import dev.kiln.spark.interop.internal.Scala;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.catalyst.encoders.AgnosticEncoders;
import org.apache.spark.sql.catalyst.encoders.Codec;
import org.jspecify.annotations.Nullable;
import scala.Function0;

/**
 * Replacements for the calls that read serialized objects back, from files and from a stream's
 * state. They have Spark's formats, and go by {@link StoredNames}.
 */
public final class StoredObjects {
  private StoredObjects() {}

  public static <T> JavaRDD<T> objectFile(JavaSparkContext context, String path) {
    return objectFile(context, path, context.defaultMinPartitions());
  }

  @SuppressWarnings("unchecked")
  public static <T> JavaRDD<T> objectFile(
      JavaSparkContext context, String path, int minPartitions) {
    JavaCodec codec = new JavaCodec(StoredNames.ofCaller());
    return context
        .sequenceFile(path, NullWritable.class, BytesWritable.class, minPartitions)
        .flatMap(batch -> Arrays.asList((T[]) codec.decode(batch._2().getBytes())).iterator());
  }

  public static <T> Encoder<T> javaSerialization(Class<T> type) {
    return withCodec(Encoders.javaSerialization(type), new JavaCodec(StoredNames.ofCaller()));
  }

  public static <T> Encoder<T> kryo(Class<T> type) {
    return withCodec(Encoders.kryo(type), new KryoCodec(StoredNames.ofCaller()));
  }

  @SuppressWarnings("unchecked")
  private static <T> Encoder<T> withCodec(Encoder<T> ofSpark, Codec<Object, byte[]> codec) {
    var encoder = (AgnosticEncoders.TransformingEncoder<T, byte[]>) ofSpark;
    return Scala.copyWith(encoder, encoder.codecProvider(), new Provider(codec));
  }

  private record Provider(Codec<Object, byte[]> codec)
      implements Function0<Codec<Object, byte[]>>, Serializable {
    @Override
    public Codec<Object, byte[]> apply() {
      return codec;
    }
  }

  /** Public, because generated code calls it. */
  public record JavaCodec(StoredNames names) implements Codec<Object, byte[]> {
    @Override
    public byte[] encode(Object value) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (var out = new ObjectOutputStream(bytes)) {
        out.writeObject(value);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return bytes.toByteArray();
    }

    @Override
    public Object decode(byte[] bytes) {
      try (var in =
          new CellObjectInput(
              new ByteArrayInputStream(bytes),
              names,
              Thread.currentThread().getContextClassLoader())) {
        return in.readObject();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } catch (ClassNotFoundException e) {
        throw new IllegalStateException(
            "The data holds a "
                + StoredNames.declaredNameOf(requireNonNullElse(e.getMessage(), "class"))
                + ". Declare that type first.",
            e);
      }
    }

    @Override
    public String toString() {
      return "Java serialization";
    }
  }

  /** Public, because generated code calls it. */
  public static final class KryoCodec implements Codec<Object, byte[]> {
    private static final long serialVersionUID = 1L;
    private final StoredNames names;
    private transient @Nullable SerializerInstance instance;

    private KryoCodec(StoredNames names) {
      this.names = names;
    }

    @Override
    public synchronized byte[] encode(Object value) {
      return JavaUtils.bufferToArray(instance().serialize(value, Scala.tag(Object.class)));
    }

    @Override
    public synchronized Object decode(byte[] bytes) {
      return instance().deserialize(ByteBuffer.wrap(bytes), Scala.tag(Object.class));
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof KryoCodec codec && names.equals(codec.names);
    }

    @Override
    public int hashCode() {
      return names.hashCode();
    }

    @Override
    public String toString() {
      return "Kryo";
    }

    private SerializerInstance instance() {
      if (instance == null) {
        instance =
            new KryoSerializer(SparkEnv.get().conf()) {
              @Override
              public Kryo newKryo() {
                Kryo kryo = super.newKryo();
                PrivateFields.set(
                    DefaultClassResolver.class,
                    kryo.getClassResolver(),
                    "nameToClass",
                    new CurrentClasses(names, kryo.getClassLoader()));
                return kryo;
              }
            }.newInstance();
      }
      return instance;
    }
  }

  /** Kryo's memory of classes by name, which it asks before any class loader. */
  private static final class CurrentClasses extends ObjectMap<String, Class<?>> {
    private final StoredNames names;
    private final ClassLoader loader;

    CurrentClasses(StoredNames names, ClassLoader loader) {
      this.names = names;
      this.loader = loader;
    }

    @Override
    public @Nullable Class<?> get(String stored) {
      try {
        if (!containsKey(stored)) {
          put(stored, Class.forName(names.currentNameOf(stored), false, loader));
        }
        return super.get(stored);
      } catch (ClassNotFoundException e) {
        // Kryo names it.
        return null;
      }
    }
  }
}
