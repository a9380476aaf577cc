package dev.kiln.kernel.bytecode;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.runtime.StaticState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

/**
 * Keeps the values of a class's static fields when it is compiled again because something that it
 * uses has changed.
 */
final class CarriedStatics {
  private final ClassLoader loader;
  private final Function<String, byte[]> classFiles;

  /** For a class that hasn't taken its values over yet, the earlier class that has them. */
  private final Map<String, Class<?>> sources = new HashMap<>();

  CarriedStatics(ClassLoader loader, Function<String, byte[]> classFiles) {
    this.loader = loader;
    this.classFiles = classFiles;
  }

  static void reportInitialization(ClassNode type) {
    if (!CellNames.isHolder(type.name) && !ClassFiles.staticFieldsOf(type).isEmpty()) {
      ClassFiles.beforeEachReturn(
          ClassFiles.initializerOf(type),
          code -> {
            code.push(Type.getObjectType(type.name));
            ClassFiles.call(code, StaticState.class, "initialized");
          });
    }
  }

  /**
   * Has a class take over the fields of an earlier one, at the end of its initializer. Those that
   * nothing has changed are computed anew.
   *
   * @return the fields that start afresh, because their own type has changed
   */
  List<String> carry(ClassNode type, String earlierName) {
    Class<?> source = sourceFor(earlierName);
    if (source == null) {
      return List.of();
    }
    sources.put(type.name, source);
    Set<String> earlierFields =
        ClassFiles.parse(classFiles.apply(Type.getInternalName(source)), ClassReader.SKIP_CODE)
            .fields
            .stream()
            .map(CarriedStatics::declarationOf)
            .collect(toSet());
    List<String> afresh = new ArrayList<>();
    Set<String> changed = StaticState.changedFields(source);
    for (FieldNode field : ClassFiles.staticFieldsOf(type)) {
      Type fieldType = Type.getType(field.desc);
      if (!changed.contains(field.name)) {
        continue;
      }
      if (ClassFiles.has(field.access, Opcodes.ACC_ENUM)
          || !earlierFields.contains(declarationOf(field))) {
        afresh.add(source.getSimpleName() + "." + field.name);
        continue;
      }
      ClassFiles.beforeEachReturn(
          ClassFiles.initializerOf(type),
          code -> {
            code.getStatic(Type.getObjectType(type.name), field.name, fieldType);
            code.valueOf(fieldType);
            code.push(Type.getType(source));
            code.push(field.name);
            ClassFiles.call(code, StaticState.class, "carry");
            code.unbox(fieldType);
            code.putStatic(Type.getObjectType(type.name), field.name, fieldType);
          });
    }
    return afresh;
  }

  private static String declarationOf(FieldNode field) {
    return field.name + " " + requireNonNullElse(field.signature, field.desc);
  }

  private @Nullable Class<?> sourceFor(String earlierName) {
    try {
      Class<?> earlier = loader.loadClass(earlierName.replace('/', '.'));
      return StaticState.isInitialized(earlier) ? earlier : sources.get(earlierName);
    } catch (ClassNotFoundException e) {
      throw new LinkageError("A cell's class is missing", e);
    }
  }

  boolean carries(String name) {
    return sources.containsKey(name);
  }
}
