package dev.kiln.spark.tasks.bytecode;

import dev.kiln.kernel.bytecode.ClassFiles;
import dev.kiln.kernel.naming.CellNames;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;

/** The fields of a notebook's classes, as its code names them. */
final class Fields {
  /** A field, by the class that declares it. */
  record Declared(ClassNode owner, FieldNode node) {
    boolean is(int flags) {
      return ClassFiles.has(node.access, flags);
    }

    boolean isVariable() {
      return CellNames.isCellClass(owner.name);
    }

    /** How its author knows it. */
    String label() {
      return isVariable() ? node.name : owner.name.replaceFirst(".*[/$]", "") + "." + node.name;
    }
  }

  /** Without their methods. */
  private final Map<String, ClassNode> classes = new HashMap<>();

  void declare(ClassNode type) {
    ClassNode outline = new ClassNode();
    outline.visit(
        type.version,
        type.access,
        type.name,
        null,
        type.superName,
        type.interfaces.toArray(String[]::new));
    outline.fields.addAll(type.fields);
    classes.put(type.name, outline);
  }

  /** Empty for a library's field. */
  Optional<Declared> usedBy(AbstractInsnNode instruction) {
    return instruction instanceof FieldInsnNode use ? find(use.owner, use.name) : Optional.empty();
  }

  boolean isOrExtends(String name, String parent) {
    ClassNode type = classes.get(name);
    return name.equals(parent) || (type != null && isOrExtends(type.superName, parent));
  }

  private Optional<Declared> find(String owner, String name) {
    ClassNode type = classes.get(owner);
    if (type == null) {
      return Optional.empty();
    }
    return type.fields.stream()
        .filter(field -> field.name.equals(name))
        .findFirst()
        .map(field -> new Declared(type, field))
        .or(
            () ->
                Stream.concat(type.interfaces.stream(), Stream.of(type.superName))
                    .flatMap(parent -> find(parent, name).stream())
                    .findFirst());
  }
}
