package dev.kiln.kernel.bytecode;

import dev.kiln.kernel.runtime.SerializedLambdas;
import java.lang.invoke.LambdaMetafactory;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Writes a class's {@code $deserializeLambda$} anew. That of javac compares names, as text, which
 * loading has changed.
 */
final class LambdaDeserializer {
  private static final String NAME = "$deserializeLambda$";
  private static final Type LAMBDA = Type.getObjectType("java/lang/invoke/SerializedLambda");
  private static final Type OBJECT = Type.getType(Object.class);
  private static final int ACCESS =
      Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;

  private LambdaDeserializer() {}

  static boolean isJavacs(MethodNode method) {
    return method.name.equals(NAME)
        && Arrays.stream(method.instructions.toArray())
            .anyMatch(
                each -> each instanceof MethodInsnNode call && call.name.equals("getImplClass"));
  }

  static void remove(ClassNode type) {
    type.methods.removeIf(method -> method.name.equals(NAME));
  }

  static void add(ClassNode type) {
    List<InvokeDynamicInsnNode> sites =
        type.methods.stream()
            .flatMap(method -> Arrays.stream(method.instructions.toArray()))
            .filter(InvokeDynamicInsnNode.class::isInstance)
            .map(InvokeDynamicInsnNode.class::cast)
            .filter(LambdaDeserializer::isSerializable)
            .toList();
    if (sites.isEmpty()) {
      return;
    }
    MethodNode method =
        new MethodNode(ACCESS, NAME, Type.getMethodDescriptor(OBJECT, LAMBDA), null, null);
    GeneratorAdapter code = new GeneratorAdapter(method, ACCESS, NAME, method.desc);
    for (InvokeDynamicInsnNode site : sites) {
      Label next = new Label();
      Handle body = (Handle) site.bsmArgs[1];
      Type[] captured = Type.getArgumentTypes(site.desc);
      code.loadArg(0);
      code.push(Type.getObjectType(body.getOwner()));
      code.push(
          SerializedLambdas.keyOf(
              Type.getReturnType(site.desc).getInternalName(),
              body.getName(),
              body.getDesc(),
              site.bsmArgs[2].toString(),
              captured.length));
      ClassFiles.call(code, SerializedLambdas.class, "matches");
      code.ifZCmp(GeneratorAdapter.EQ, next);
      for (int i = 0; i < captured.length; i++) {
        code.loadArg(0);
        code.push(i);
        code.visitMethodInsn(
            Opcodes.INVOKEVIRTUAL,
            LAMBDA.getInternalName(),
            "getCapturedArg",
            "(I)Ljava/lang/Object;",
            false);
        code.unbox(captured[i]);
      }
      code.invokeDynamic(site.name, site.desc, site.bsm, site.bsmArgs);
      code.returnValue();
      code.mark(next);
      method.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
    }
    code.throwException(
        Type.getType(IllegalArgumentException.class),
        "This lambda was saved by other code than is loaded now.");
    type.methods.add(method);
  }

  private static boolean isSerializable(InvokeDynamicInsnNode site) {
    return site.bsm.getName().equals("altMetafactory")
        && ClassFiles.has((Integer) site.bsmArgs[3], LambdaMetafactory.FLAG_SERIALIZABLE);
  }
}
