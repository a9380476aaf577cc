package dev.kiln.spark.encoders.internal;

import dev.kiln.spark.interop.internal.Scala;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntFunction;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.JavaTypeInference;
import org.apache.spark.sql.catalyst.encoders.AgnosticEncoder;
import org.apache.spark.sql.catalyst.encoders.AgnosticEncoders;
import org.apache.spark.sql.catalyst.encoders.Codec;
import org.apache.spark.sql.types.Metadata;
import org.jspecify.annotations.Nullable;
import scala.Function0;
import scala.Option;

/** Encoders for Java types, records above all, which Spark's bean inference gets wrong. */
public final class TypeEncoders {
  private interface Parser extends Serializable {
    Object parse(String text);
  }

  /** Types with no SQL counterpart that keeps all of a value. They are stored as ISO text. */
  private static final Map<Class<?>, Parser> AS_TEXT =
      Map.of(
          LocalTime.class, LocalTime::parse,
          OffsetTime.class, OffsetTime::parse,
          OffsetDateTime.class, OffsetDateTime::parse,
          ZonedDateTime.class, ZonedDateTime::parse,
          Year.class, text -> Year.of(Integer.parseInt(text)),
          YearMonth.class, YearMonth::parse,
          MonthDay.class, MonthDay::parse,
          ZoneId.class, ZoneId::of,
          Period.class, Period::parse,
          UUID.class, UUID::fromString);

  private TypeEncoders() {}

  @SuppressWarnings("unchecked")
  public static <T> Encoder<T> of(Type type) {
    return (Encoder<T>) encoder(type, Map.of(), List.of());
  }

  private static AgnosticEncoder<?> encoder(
      Type declared, Map<Type, Type> bound, List<String> path) {
    Type type = resolve(declared, bound);
    Class<?> raw = rawClass(type, path);
    IntFunction<AgnosticEncoder<?>> argument = i -> encoder(argument(type, i, path), bound, path);
    if (raw.isRecord()) {
      return recordEncoder(type, raw, bound, path);
    }
    if (raw.equals(List.class) || raw.equals(Set.class)) {
      AgnosticEncoder<?> element = argument.apply(0);
      return new AgnosticEncoders.IterableEncoder<>(
          Scala.tag(raw), element, element.nullable(), false);
    }
    if (raw.equals(Map.class)) {
      AgnosticEncoder<?> value = argument.apply(1);
      return new AgnosticEncoders.MapEncoder<>(
          Scala.tag(raw), argument.apply(0), value, value.nullable());
    }
    if (raw.isArray() && !raw.equals(byte[].class)) {
      Type component =
          type instanceof GenericArrayType array
              ? array.getGenericComponentType()
              : raw.getComponentType();
      AgnosticEncoder<?> element = encoder(component, bound, path);
      return new AgnosticEncoders.ArrayEncoder<>(element, element.nullable());
    }
    Parser parser = AS_TEXT.get(raw);
    if (parser != null) {
      return asText(raw, parser);
    }
    if (raw.equals(Character.class) || raw.equals(char.class)) {
      throw unsupported(type, path, "Use String.");
    }
    AgnosticEncoder<?> inferred = inferredBySpark(type, raw, path);
    if (inferred instanceof AgnosticEncoders.JavaBeanEncoder<?> bean
        && (bean.fields().isEmpty() || raw.getName().startsWith("java."))) {
      throw unsupported(type, path, "Use a record, a List, Set or Map, or a type that SQL has.");
    }
    return inferred;
  }

  private static AgnosticEncoder<?> inferredBySpark(Type type, Class<?> raw, List<String> path) {
    if (Iterable.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw)) {
      throw unsupported(type, path, "Declare it as a List, Set or Map.");
    }
    if (raw.equals(Row.class)) {
      throw unsupported(type, path, "A Row has no schema until run time: use a record.");
    }
    return JavaTypeInference.encoderFor(type);
  }

  private static AgnosticEncoder<?> recordEncoder(
      Type type, Class<?> record, Map<Type, Type> outer, List<String> path) {
    if (path.stream().filter(step -> step.startsWith(record.getSimpleName() + ".")).count() > 2) {
      throw new IllegalArgumentException(
          record.getSimpleName() + " contains itself, and a row's schema can't.");
    }
    Map<Type, Type> bound = new HashMap<>(outer);
    if (type instanceof ParameterizedType generic) {
      for (int i = 0; i < generic.getActualTypeArguments().length; i++) {
        bound.put(
            record.getTypeParameters()[i], resolve(generic.getActualTypeArguments()[i], outer));
      }
    }
    List<AgnosticEncoders.EncoderField> fields = new ArrayList<>();
    for (RecordComponent component : record.getRecordComponents()) {
      List<String> deeper = new ArrayList<>(path);
      deeper.add(record.getSimpleName() + "." + component.getName());
      AgnosticEncoder<?> encoder = encoder(component.getGenericType(), bound, deeper);
      fields.add(
          new AgnosticEncoders.EncoderField(
              component.getName(),
              encoder,
              encoder.nullable(),
              Metadata.empty(),
              Option.empty(),
              Option.empty()));
    }
    return new AgnosticEncoders.ProductEncoder<>(
        Scala.tag(record), Scala.seq(fields), Option.empty());
  }

  private static AgnosticEncoder<?> asText(Class<?> type, Parser parser) {
    Function0<Codec<? super Object, String>> codec =
        (Function0<Codec<? super Object, String>> & Serializable) () -> new TextCodec(parser);
    return new AgnosticEncoders.TransformingEncoder<Object, String>(
        Scala.tag(type), JavaTypeInference.encoderFor(String.class), codec, true);
  }

  /** Public, because generated code calls it. */
  public static final class TextCodec implements Codec<Object, String> {
    private static final long serialVersionUID = 1L;

    private final Parser parser;

    private TextCodec(Parser parser) {
      this.parser = parser;
    }

    @Override
    public @Nullable String encode(@Nullable Object value) {
      return value == null ? null : value.toString();
    }

    @Override
    public @Nullable Object decode(@Nullable String text) {
      return text == null ? null : parser.parse(text);
    }
  }

  private static Type resolve(Type type, Map<Type, Type> bound) {
    return type instanceof WildcardType wildcard
        ? resolve(wildcard.getUpperBounds()[0], bound)
        : bound.getOrDefault(type, type);
  }

  private static Class<?> rawClass(Type type, List<String> path) {
    if (type instanceof ParameterizedType generic) {
      return (Class<?>) generic.getRawType();
    }
    if (type instanceof GenericArrayType array) {
      return Array.newInstance(rawClass(array.getGenericComponentType(), path), 0).getClass();
    }
    if (type instanceof Class<?> raw && !raw.equals(Object.class)) {
      return raw;
    }
    throw unsupported(
        type, path, "Its exact type must be known: name one, with a cast if need be.");
  }

  private static Type argument(Type type, int index, List<String> path) {
    if (type instanceof ParameterizedType generic) {
      return generic.getActualTypeArguments()[index];
    }
    throw unsupported(
        type,
        path,
        "Its element type is unknown here. For a UDF, write the typed lambda inside the udf(...) call.");
  }

  private static IllegalArgumentException unsupported(Type type, List<String> path, String remedy) {
    String where = path.isEmpty() ? "" : " (in " + path.get(path.size() - 1) + ")";
    return new IllegalArgumentException(
        "A column can't hold " + type.getTypeName() + where + ". " + remedy);
  }
}
