package dev.kiln.spark.encoders;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;

/** Kryo's serializer for the records of cells. Its own sets fields, which a record forbids. */
public final class KryoRecords extends Serializer<Record> {
  private final RecordComponent[] components;
  private final Constructor<?> canonical;

  public KryoRecords(Class<?> type) throws NoSuchMethodException {
    components = type.getRecordComponents();
    canonical =
        type.getConstructor(
            Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
  }

  @Override
  public void write(Kryo kryo, Output output, Record value) {
    try {
      for (RecordComponent component : components) {
        kryo.writeClassAndObject(output, component.getAccessor().invoke(value));
      }
    } catch (ReflectiveOperationException e) {
      throw new KryoException(e);
    }
  }

  @Override
  public Record read(Kryo kryo, Input input, Class<Record> type) {
    try {
      return (Record)
          canonical.newInstance(
              Arrays.stream(components).map(component -> kryo.readClassAndObject(input)).toArray());
    } catch (ReflectiveOperationException e) {
      throw new KryoException(e);
    }
  }
}
