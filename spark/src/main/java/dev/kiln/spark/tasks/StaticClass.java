package dev.kiln.spark.tasks;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The static fields of one cell class in this JVM. Thread-safe. */
final class StaticClass {
  private static final AtomicLong ORDER = new AtomicLong();
  private static final Map<Class<?>, Long> INITIALIZED =
      Collections.synchronizedMap(new WeakHashMap<>());
  private static final ClassValue<StaticClass> ALL =
      new ClassValue<>() {
        @Override
        protected StaticClass computeValue(Class<?> type) {
          return new StaticClass(type);
        }
      };

  private final Class<?> type;
  private volatile @Nullable Map<String, StaticField> fields;
  private volatile boolean isCutShort;

  private StaticClass(Class<?> type) {
    this.type = type;
  }

  static StaticClass of(Class<?> type) {
    return ALL.get(type);
  }

  /** The objects that are known by their identity, each with the first final field that got it. */
  static IdentityHashMap<Object, StaticField> constants() {
    List<Class<?>> inOrder;
    synchronized (INITIALIZED) {
      inOrder =
          INITIALIZED.entrySet().stream()
              .sorted(Map.Entry.comparingByValue())
              .<Class<?>>map(Map.Entry::getKey)
              .toList();
    }
    IdentityHashMap<Object, StaticField> constants = new IdentityHashMap<>();
    inOrder.stream()
        .flatMap(type -> of(type).fields())
        .filter(StaticField::isFinal)
        .forEach(
            field -> {
              Object value = field.value();
              if (value != null
                  && (value.getClass().equals(Object.class)
                      || CellObjects.isFromCell(value.getClass()))) {
                constants.putIfAbsent(value, field);
              }
            });
    return constants;
  }

  boolean isInitialized() {
    return fields != null;
  }

  /** Null while the class's initializer is running. */
  @Nullable StaticField field(String name) {
    Map<String, StaticField> known = fields;
    return known == null ? null : known.get(name);
  }

  Stream<StaticField> fields() {
    return Stream.ofNullable(fields).flatMap(known -> known.values().stream());
  }

  void setInitialized() {
    Map<String, StaticField> found = new LinkedHashMap<>();
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers())
          && !Modifier.isTransient(field.getModifiers())
          && !field.isSynthetic()) {
        found.put(field.getName(), new StaticField(field));
      }
    }
    fields = found;
    INITIALIZED.put(type, ORDER.incrementAndGet());
  }

  /** Whether its initializer stopped where it needed the driver. */
  boolean isCutShort() {
    return isCutShort;
  }

  void setCutShort() {
    isCutShort = true;
  }
}
