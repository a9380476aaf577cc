package dev.kiln.workspace.process.internal;

import static java.util.Objects.requireNonNull;

import dev.kiln.kernel.bytecode.ClassFiles;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Gives all Java code in a kernel a {@code /dbfs}. It maps paths where the JDK hands them to the
 * system, so they still read as they were written. It redefines classes and adds no transformer,
 * which JDK 17 can't have beside the class archive.
 */
public final class DbfsAgent {
  private static final String PREFIX = "java/io/KilnDbfsPrefix";

  /** What {@code File} asks of its file system without touching a disk. */
  private static final Set<String> ON_NAMES =
      Set.of("isAbsolute", "resolve", "compare", "hashCode", "isInvalid");

  private DbfsAgent() {}

  public static void premain(String options, Instrumentation jvm)
      throws IOException, ReflectiveOperationException, UnmodifiableClassException {
    // A home below a real /dbfs would map its own paths.
    if (System.getenv("DBFS_ROOT").startsWith("/dbfs/")) {
      return;
    }
    ClassWriter prefix = new ClassWriter(0);
    new ClassReader(bytesOf(DbfsPrefix.class))
        .accept(
            new ClassRemapper(
                prefix,
                new SimpleRemapper(Opcodes.ASM9, Type.getInternalName(DbfsPrefix.class), PREFIX)),
            0);
    MethodHandles.Lookup inJdk = MethodHandles.privateLookupIn(File.class, MethodHandles.lookup());
    inJdk.ensureInitialized(inJdk.defineClass(prefix.toByteArray()));
    List<ClassDefinition> changed = new ArrayList<>();
    for (Class<?> type :
        List.of(
            File.class,
            FileInputStream.class,
            FileOutputStream.class,
            RandomAccessFile.class,
            Class.forName("sun.nio.fs.UnixPath"))) {
      ClassNode node = ClassFiles.parse(bytesOf(type), 0);
      if (node.methods.stream().mapToInt(DbfsAgent::mapPaths).sum() == 0) {
        throw new LinkageError("This JDK's " + type.getName() + " is not as Kiln knows it");
      }
      changed.add(new ClassDefinition(type, ClassFiles.write(node)));
    }
    jvm.redefineClasses(changed.toArray(ClassDefinition[]::new));
  }

  /** Returns how many places it has changed. */
  private static int mapPaths(MethodNode method) {
    int count = 0;
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (method.name.equals("getByteArrayForSysCalls")
          && instruction.getOpcode() == Opcodes.ARETURN) {
        method.instructions.insertBefore(instruction, mapping(Type.getType(byte[].class)));
        count++;
      } else if (instruction instanceof MethodInsnNode call
          && (call.name.equals("open0")
              || call.name.equals("createFileExclusively")
              || (call.owner.equals("java/io/FileSystem")
                  && call.desc.startsWith("(Ljava/io/File;")
                  && !ON_NAMES.contains(call.name)))) {
        method.instructions.insertBefore(call, mappingArguments(call, method.maxLocals));
        count++;
      }
    }
    return count;
  }

  /** Takes a call's arguments off the stack, and puts them back with the paths mapped. */
  private static InsnList mappingArguments(MethodInsnNode call, int firstFreeSlot) {
    Type[] arguments = Type.getArgumentTypes(call.desc);
    InsnList code = new InsnList();
    for (int i = 0; i < arguments.length; i++) {
      code.insert(new VarInsnNode(arguments[i].getOpcode(Opcodes.ISTORE), firstFreeSlot + 2 * i));
      code.add(new VarInsnNode(arguments[i].getOpcode(Opcodes.ILOAD), firstFreeSlot + 2 * i));
      if (arguments[i].getSort() == Type.OBJECT) {
        code.add(mapping(arguments[i]));
      }
    }
    return code;
  }

  private static MethodInsnNode mapping(Type path) {
    return new MethodInsnNode(
        Opcodes.INVOKESTATIC, PREFIX, "map", Type.getMethodDescriptor(path, path));
  }

  private static byte[] bytesOf(Class<?> type) throws IOException {
    try (InputStream in =
        requireNonNull(type.getResourceAsStream(type.getSimpleName() + ".class"))) {
      return in.readAllBytes();
    }
  }
}
