package dev.kiln.kernel.libraries;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Lets a plain lambda choose a library's Java overload, where Scala's would make the call
 * ambiguous. To javac the Scala one ends in varargs, so it is tried last. The loaded code calls it
 * as it is.
 */
public final class ScalaOverloads {
  private static final String MARK = "[Ljava/lang/Void;)";
  private static final Pattern FUNCTION = Pattern.compile("Lscala/Function\\d+;");

  private ScalaOverloads() {}

  /** A class as javac should see it. */
  public static byte[] putLast(byte[] classFile) {
    if (!new String(classFile, ISO_8859_1).contains("Lscala/Function")) {
      return classFile;
    }
    ClassNode type = new ClassNode();
    new ClassReader(classFile).accept(type, ClassReader.SKIP_CODE);
    List<MethodNode> shadowing =
        type.methods.stream()
            .filter(
                method ->
                    FUNCTION.matcher(method.desc).find()
                        && !method.name.startsWith("<")
                        && type.methods.stream().anyMatch(other -> isJavaTwin(other, method)))
            .toList();
    for (MethodNode method : shadowing) {
      method.access |= Opcodes.ACC_VARARGS;
      method.desc = method.desc.replace(")", MARK);
      method.signature = method.signature == null ? null : method.signature.replace(")", MARK);
      method.parameters = null;
      method.visibleParameterAnnotations = null;
      method.invisibleParameterAnnotations = null;
    }
    ClassWriter writer = new ClassWriter(0);
    type.accept(writer);
    return shadowing.isEmpty() ? classFile : writer.toByteArray();
  }

  /** Takes the varargs out of compiled calls again. */
  public static void restoreCalls(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction instanceof MethodInsnNode call
          && call.desc.contains(MARK)
          && FUNCTION.matcher(call.desc).find()) {
        method.instructions.insertBefore(call, new InsnNode(Opcodes.POP));
        call.desc = call.desc.replace(MARK, ")");
      }
    }
  }

  /** Whether a signature, as javac writes it, is that of such an overload. */
  public static boolean isMarked(String signature) {
    return signature.contains("Function") && signature.matches(".*Void(\\[]|\\.\\.\\.).*");
  }

  private static boolean isJavaTwin(MethodNode other, MethodNode scala) {
    if (!other.name.equals(scala.name) || (other.access & Opcodes.ACC_VARARGS) != 0) {
      return false;
    }
    Type[] own = Type.getArgumentTypes(scala.desc);
    Type[] others = Type.getArgumentTypes(other.desc);
    return own.length == others.length
        && IntStream.range(0, own.length)
            .anyMatch(
                i ->
                    FUNCTION.matcher(own[i].getDescriptor()).matches()
                        && others[i].getDescriptor().matches("L(?!scala/).*(Function|Listener).*"));
  }
}
