package dev.kiln.kernel.bytecode;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Small steps that the rewriters of classes share. */
public final class ClassFiles {
  public static final String INITIALIZER = "<clinit>";

  private ClassFiles() {}

  public static ClassNode parse(byte[] classFile, int options) {
    ClassNode type = new ClassNode();
    new ClassReader(classFile).accept(type, options);
    return type;
  }

  public static byte[] write(ClassNode type) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    type.accept(writer);
    return writer.toByteArray();
  }

  public static boolean has(int access, int flags) {
    return (access & flags) != 0;
  }

  /**
   * The static fields that a class's author declared, less the constants that javac copies to their
   * uses.
   */
  public static List<FieldNode> staticFieldsOf(ClassNode type) {
    return type.fields.stream()
        .filter(
            field ->
                has(field.access, Opcodes.ACC_STATIC)
                    && !has(field.access, Opcodes.ACC_SYNTHETIC)
                    && field.value == null)
        .toList();
  }

  /** The class's initializer, which is added if there is none. */
  public static MethodNode initializerOf(ClassNode type) {
    return type.methods.stream()
        .filter(method -> method.name.equals(INITIALIZER))
        .findFirst()
        .orElseGet(
            () -> {
              MethodNode added = new MethodNode(Opcodes.ACC_STATIC, INITIALIZER, "()V", null, null);
              added.visitInsn(Opcodes.RETURN);
              type.methods.add(added);
              return added;
            });
  }

  /** Straight-line code. */
  public static InsnList code(Consumer<GeneratorAdapter> writer) {
    MethodNode scratch = new MethodNode();
    writer.accept(new GeneratorAdapter(scratch, Opcodes.ACC_STATIC, "", "()V"));
    return scratch.instructions;
  }

  public static void beforeEachReturn(MethodNode method, Consumer<GeneratorAdapter> writer) {
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction.getOpcode() >= Opcodes.IRETURN && instruction.getOpcode() <= Opcodes.RETURN) {
        method.instructions.insertBefore(instruction, code(writer));
      }
    }
  }

  /** Writes a call of a class's only public method with this name. */
  public static void call(GeneratorAdapter code, Class<?> owner, String name) {
    var method =
        Arrays.stream(owner.getMethods())
            .filter(each -> each.getName().equals(name))
            .findFirst()
            .orElseThrow();
    code.visitMethodInsn(
        has(method.getModifiers(), Opcodes.ACC_STATIC)
            ? Opcodes.INVOKESTATIC
            : Opcodes.INVOKEVIRTUAL,
        Type.getInternalName(owner),
        name,
        Type.getMethodDescriptor(method),
        false);
  }

  public static boolean isLambda(InvokeDynamicInsnNode site) {
    return site.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory");
  }
}
