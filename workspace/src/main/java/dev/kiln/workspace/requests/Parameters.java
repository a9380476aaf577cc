package dev.kiln.workspace.requests;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.kiln.display.json.JsonForms;
import dev.kiln.kernel.Kernel;
import dev.kiln.kernel.definitions.Variable;
import dev.kiln.magics.dbutils.WidgetBar;
import dev.kiln.magics.dbutils.Widgets;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The ways in which a front end or a runner gives a notebook its parameters. */
public final class Parameters {
  private static final String VARIABLE_PREFIX = "KILN_PARAM_";

  private Parameters() {}

  public static void addTo(Kernel kernel, Widgets widgets) {
    // For runners that have no other way, such as papermill.
    System.getenv()
        .forEach(
            (name, value) -> {
              if (name.startsWith(VARIABLE_PREFIX)) {
                widgets.pass(Map.of(name.substring(VARIABLE_PREFIX.length()), value));
              }
            });
    kernel.onCellEnd(result -> widgets.cellEnded());
    Map.<String, Consumer<JsonNode>>of(
            "set-widget",
                change ->
                    widgets.set(
                        change.path("name").asText(),
                        change.path("selected").valueStream().map(JsonNode::asText).toList()),
            "remove-widget", change -> widgets.remove(change.path("name").asText()),
            "restore-widgets",
                saved ->
                    widgets.restore(
                        List.of(
                            JsonForms.MAPPER.convertValue(
                                saved.path("inputs"), WidgetBar.Input[].class))))
        .forEach(
            (action, change) ->
                kernel.answer(
                    action,
                    request -> {
                      change.accept(request);
                      return new RawValue(JsonForms.of(widgets.inputs()));
                    }));
    kernel.answer(
        "pass-parameters",
        request -> {
          widgets.pass(textsOf(request.path("values")));
          return true;
        });
    kernel.answer(
        "set-variables",
        request -> assign(kernel.java().lastDeclared(), textsOf(request.path("values"))));
    kernel.answer("widget-names", request -> widgets.namesInUse());
  }

  /** Sets the variables that have a value, keeping their types, and returns the names of all. */
  public static List<String> assign(List<Variable> declared, Map<String, String> values)
      throws IllegalAccessException {
    for (Variable variable : declared) {
      String text = values.get(variable.name());
      if (text != null) {
        Class<?> type = variable.field().getType();
        try {
          variable.field().set(null, parse(text, MethodType.methodType(type).wrap().returnType()));
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
          String all =
              declared.stream()
                  .map(each -> each.field().getType().getSimpleName() + " " + each.name())
                  .collect(joining(", "));
          throw new IllegalArgumentException(
              "The parameter "
                  + variable.name()
                  + " is "
                  + type.getSimpleName()
                  + ", and can't be '"
                  + text
                  + "'. The cell has: "
                  + all);
        }
      }
    }
    return declared.stream().map(Variable::name).toList();
  }

  private static Map<String, String> textsOf(JsonNode values) {
    Map<String, String> texts = new LinkedHashMap<>();
    values.properties().forEach(entry -> texts.put(entry.getKey(), entry.getValue().asText()));
    return texts;
  }

  private static Object parse(String text, Class<?> type) throws ReflectiveOperationException {
    if (type.isInstance(text)) {
      return text;
    }
    // Boolean.valueOf takes any other text for false.
    if ((type.equals(Boolean.class) && !text.matches("(?i)true|false"))
        || (type.equals(Character.class) && text.length() != 1)) {
      throw new IllegalArgumentException(text);
    }
    if (type.equals(Character.class) || type.equals(Path.class)) {
      return type.equals(Path.class) ? Path.of(text) : text.charAt(0);
    }
    for (Method factory : type.getMethods()) {
      if (Set.of("valueOf", "parse", "fromString").contains(factory.getName())
          && factory.getParameterCount() == 1
          && CharSequence.class.isAssignableFrom(factory.getParameterTypes()[0])) {
        return factory.invoke(null, text);
      }
    }
    if (!Number.class.isAssignableFrom(type)) {
      throw new IllegalArgumentException(text);
    }
    return type.getConstructor(String.class).newInstance(text);
  }
}
