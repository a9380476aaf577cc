package dev.kiln.spark.session;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Keeps the user's locale out of the names that libraries make. In Turkish, Hive would ask its
 * database for the column LOCATİON; in Arabic, Delta would write its versions in other digits. Cell
 * code keeps the locale, as any program would.
 */
public final class LibraryLocale implements ClassFileTransformer {
  private static final List<String> LIBRARIES =
      List.of(
          "org/datanucleus/",
          "org/apache/spark/sql/",
          "org/apache/hadoop/",
          "org/apache/hive/",
          "org/apache/derby/",
          "org/apache/parquet/",
          "org/apache/iceberg/",
          "io/delta/",
          "scala/collection/StringOps");

  /** The methods of {@link String} that use the default locale. Each has a replacement below. */
  private static final Set<String> REPLACED =
      Set.of(
          "toUpperCase()Ljava/lang/String;",
          "toLowerCase()Ljava/lang/String;",
          "format(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;");

  /** This module's jar is a Java agent for that purpose alone, and only under such a locale. */
  public static void premain(String options, Instrumentation instrumentation) {
    instrumentation.addTransformer(new LibraryLocale());
  }

  public static String toUpperCase(String text) {
    return text.toUpperCase(Locale.ROOT);
  }

  public static String toLowerCase(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  public static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }

  @Override
  public byte @Nullable [] transform(
      ClassLoader loader,
      @Nullable String name,
      Class<?> redefined,
      ProtectionDomain domain,
      byte[] classFile) {
    if (name == null || LIBRARIES.stream().noneMatch(name::startsWith)) {
      return null;
    }
    ClassNode type = new ClassNode();
    ClassReader reader = new ClassReader(classFile);
    reader.accept(type, 0);
    boolean changed = false;
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction instanceof MethodInsnNode call
            && call.owner.equals("java/lang/String")
            && REPLACED.contains(call.name + call.desc)) {
          call.desc = call.desc.replace("()", "(Ljava/lang/String;)");
          call.owner = Type.getInternalName(LibraryLocale.class);
          call.setOpcode(Opcodes.INVOKESTATIC);
          changed = true;
        }
      }
    }
    if (!changed) {
      return null;
    }
    ClassWriter writer = new ClassWriter(reader, 0);
    type.accept(writer);
    return writer.toByteArray();
  }
}
