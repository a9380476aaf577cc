package dev.kiln.spark.encoders.internal;

import dev.kiln.kernel.loading.CellClassLoader;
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
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.MethodUtils;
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
    AgnosticEncoder<?> encoder = encoder(type, Map.of(), List.of());
    if (encoder.isStruct() && encoder.schema().isEmpty()) {
      throw noColumns(encoder.clsTag().runtimeClass());
    }
    return (Encoder<T>) encoder;
  }

  /** Spark's own encoder of a bean, but right for a record and for the records inside. */
  @SuppressWarnings("unchecked")
  public static <T> Encoder<T> ofBean(Class<T> type) {
    if (type.isRecord()) {
      return of(type);
    }
    AgnosticEncoder<?> inferred = JavaTypeInference.encoderFor(type);
    if (inferred instanceof AgnosticEncoders.JavaBeanEncoder<?> bean && bean.fields().isEmpty()) {
      throw noColumns(type);
    }
    return (Encoder<T>) withRecords(inferred, List.of());
  }

  /** For a UDF's argument. Spark would read a struct as a whole row, which can't be null. */
  @SuppressWarnings("unchecked")
  public static Encoder<?> takingNull(Encoder<?> encoder) {
    var inner = (AgnosticEncoder<Object>) encoder;
    Function0<Codec<? super Object, Option<Object>>> codec =
        (Function0<Codec<? super Object, Option<Object>>> & Serializable) OptionCodec::new;
    return inner.isStruct()
        ? new AgnosticEncoders.TransformingEncoder<>(
            inner.clsTag(), new AgnosticEncoders.OptionEncoder<>(inner), codec, true)
        : encoder;
  }

  /** Public, because generated code calls it. */
  public record OptionCodec() implements Codec<Object, Option<Object>> {
    @Override
    public Option<Object> encode(@Nullable Object value) {
      return Option.apply(value);
    }

    @Override
    public @Nullable Object decode(Option<Object> value) {
      return value.isEmpty() ? null : value.get();
    }
  }

  /** Whether a class is or holds a record, which Spark would take for a bean with no properties. */
  public static boolean hasRecord(Class<?> type) {
    return hasRecord((AgnosticEncoder<?>) ofBean(type));
  }

  /** Whether an encoder has a record or a bean in it. */
  public static boolean hasJavaStruct(AgnosticEncoder<?> encoder) {
    return hasRecord(encoder)
        || within(encoder).anyMatch(AgnosticEncoders.JavaBeanEncoder.class::isInstance);
  }

  private static boolean hasRecord(AgnosticEncoder<?> encoder) {
    return within(encoder).anyMatch(part -> part.clsTag().runtimeClass().isRecord());
  }

  /** An encoder, and all those inside it. */
  private static Stream<AgnosticEncoder<?>> within(AgnosticEncoder<?> encoder) {
    Stream<AgnosticEncoder<?>> parts = Stream.empty();
    if (encoder instanceof AgnosticEncoders.StructEncoder<?> struct) {
      parts = Scala.list(struct.fields()).stream().map(AgnosticEncoders.EncoderField::enc);
    } else if (encoder instanceof AgnosticEncoders.IterableEncoder<?, ?> items) {
      parts = Stream.of(items.element());
    } else if (encoder instanceof AgnosticEncoders.ArrayEncoder<?> array) {
      parts = Stream.of(array.element());
    } else if (encoder instanceof AgnosticEncoders.MapEncoder<?, ?, ?> map) {
      parts = Stream.of(map.keyEncoder(), map.valueEncoder());
    } else if (encoder instanceof AgnosticEncoders.TransformingEncoder<?, ?> outer
        && outer.transformed() instanceof AgnosticEncoders.OptionEncoder<?> option) {
      parts = Stream.of(option.elementEncoder());
    }
    return Stream.concat(Stream.of(encoder), parts.flatMap(TypeEncoders::within));
  }

  private static AgnosticEncoder<?> withRecords(AgnosticEncoder<?> inferred, List<String> path) {
    if (!(inferred instanceof AgnosticEncoders.JavaBeanEncoder<?> bean)) {
      return inferred;
    }
    Class<?> type = bean.clsTag().runtimeClass();
    List<AgnosticEncoders.EncoderField> fields = new ArrayList<>();
    for (AgnosticEncoders.EncoderField field : Scala.list(bean.fields())) {
      if (hasRecord(field.enc())) {
        Type declared =
            MethodUtils.getMatchingMethod(type, field.readMethod().get()).getGenericReturnType();
        fields.add(
            Scala.copyWith(
                field, field.enc(), encoder(declared, Map.of(), deeper(path, type, field.name()))));
      } else {
        within(field.enc())
            .filter(
                part ->
                    part.isStruct()
                        && part.schema().isEmpty()
                        && part.clsTag().runtimeClass().getClassLoader() instanceof CellClassLoader)
            .findFirst()
            .ifPresent(
                empty -> {
                  throw noColumns(empty.clsTag().runtimeClass());
                });
        fields.add(field);
      }
    }
    return new AgnosticEncoders.JavaBeanEncoder<>(Scala.tag(type), Scala.seq(fields));
  }

  private static List<String> deeper(List<String> path, Class<?> type, String field) {
    if (path.stream().filter(step -> step.startsWith(type.getSimpleName() + ".")).count() > 2) {
      throw new IllegalArgumentException(
          type.getSimpleName() + " contains itself, and a row's schema can't.");
    }
    return Stream.concat(path.stream(), Stream.of(type.getSimpleName() + "." + field)).toList();
  }

  private static IllegalArgumentException noColumns(Class<?> type) {
    return new IllegalArgumentException(
        type.getSimpleName()
            + " would give no columns. Make it a record with components, or give it public getters and setters.");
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
    return withRecords(inferred, path);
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

    Map<Type, Type> bound = new HashMap<>(outer);
    if (type instanceof ParameterizedType generic) {
      for (int i = 0; i < generic.getActualTypeArguments().length; i++) {
        bound.put(
            record.getTypeParameters()[i], resolve(generic.getActualTypeArguments()[i], outer));
      }
    }
    List<AgnosticEncoders.EncoderField> fields = new ArrayList<>();
    for (RecordComponent component : record.getRecordComponents()) {
      AgnosticEncoder<?> encoder =
          encoder(component.getGenericType(), bound, deeper(path, record, component.getName()));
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
