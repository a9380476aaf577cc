package dev.kiln.kernel.bytecode;

import dev.kiln.kernel.loading.SharedClassLoader;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.SerialVersionUIDAdder;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

/**
 * Fixes the version of a serializable class from its source. The JVM would compute it from the name
 * and members that loading has changed.
 */
final class SerialVersions {
  private static final String FIELD = "serialVersionUID";

  private final SharedClassLoader libraries;

  SerialVersions(SharedClassLoader libraries) {
    this.libraries = libraries;
  }

  /** {@code asCompiled} gives a class's bytes as javac wrote them. */
  void apply(List<ClassNode> batch, Function<ClassNode, byte[]> asCompiled) {
    Map<String, ClassNode> byName =
        batch.stream().collect(Collectors.toMap(type -> type.name, type -> type));
    for (ClassNode type : batch) {
      if (isSerializable(type.name, byName)
          && !ClassFiles.has(
              type.access, Opcodes.ACC_INTERFACE | Opcodes.ACC_ENUM | Opcodes.ACC_RECORD)
          && type.fields.stream().noneMatch(field -> field.name.equals(FIELD))) {
        new ClassReader(asCompiled.apply(type))
            .accept(
                new SerialVersionUIDAdder(Opcodes.ASM9, null) {
                  @Override
                  protected void addSVUID(long version) {
                    type.fields.add(
                        new FieldNode(
                            Opcodes.ACC_PRIVATE
                                | Opcodes.ACC_STATIC
                                | Opcodes.ACC_FINAL
                                | Opcodes.ACC_SYNTHETIC,
                            FIELD,
                            "J",
                            null,
                            version));
                  }
                },
                ClassReader.SKIP_CODE);
      }
    }
  }

  private boolean isSerializable(String name, Map<String, ClassNode> batch) {
    ClassNode type = batch.get(name);
    if (type != null) {
      return Stream.concat(Stream.of(type.superName), type.interfaces.stream())
          .anyMatch(parent -> isSerializable(parent, batch));
    }
    try {
      return Serializable.class.isAssignableFrom(libraries.loadClass(name.replace('/', '.')));
    } catch (ClassNotFoundException | LinkageError e) {
      // The class fails by itself when it is used.
      return false;
    }
  }
}
