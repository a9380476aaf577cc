package dev.kiln.spark.tasks.bytecode;

import com.esotericsoftware.kryo.DefaultSerializer;
import dev.kiln.spark.encoders.KryoRecords;
import dev.kiln.spark.shuffle.StableHash;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Makes the types that cells declare fit to be RDD elements and shuffle keys. */
final class TypeRewriter {
  private static final String SERIALIZABLE = "java/io/Serializable";
  private static final String STABLE_HASH = Type.getInternalName(StableHash.class);
  private static final String KRYO_SERIALIZER = Type.getDescriptor(DefaultSerializer.class);

  private TypeRewriter() {}

  static void rewrite(ClassNode type) {
    if (type.superName.equals("java/lang/Record")) {
      makeSerializable(type);
    }
    for (MethodNode method : type.methods) {
      if (method.name.equals("hashCode") && method.desc.equals("()I")) {
        Arrays.stream(method.instructions.toArray())
            .forEach(instruction -> stabilize(method, instruction));
      }
    }
  }

  private static void makeSerializable(ClassNode record) {
    if (!record.interfaces.contains(SERIALIZABLE)) {
      record.interfaces.add(SERIALIZABLE);
    }
    if (Stream.ofNullable(record.visibleAnnotations)
        .flatMap(List::stream)
        .noneMatch(annotation -> annotation.desc.equals(KRYO_SERIALIZER))) {
      record.visitAnnotation(KRYO_SERIALIZER, true).visit("value", Type.getType(KryoRecords.class));
    }
    // For the code that Spark generates for an encoder.
    record.methods.stream()
        .filter(method -> method.name.equals("<init>"))
        .forEach(
            method ->
                method.access =
                    (method.access & ~(Opcodes.ACC_PRIVATE | Opcodes.ACC_PROTECTED))
                        | Opcodes.ACC_PUBLIC);
  }

  private static void stabilize(MethodNode method, AbstractInsnNode instruction) {
    if (instruction instanceof InvokeDynamicInsnNode implicit && implicit.name.equals("hashCode")) {
      implicit.bsm =
          new Handle(
              Opcodes.H_INVOKESTATIC, STABLE_HASH, "bootstrap", implicit.bsm.getDesc(), false);
    } else if (instruction instanceof MethodInsnNode call) {
      boolean inObjects = call.owner.equals("java/util/Objects");
      boolean onValue =
          call.getOpcode() == Opcodes.INVOKEVIRTUAL || call.getOpcode() == Opcodes.INVOKEINTERFACE;
      if (inObjects && call.name.equals("hash")) {
        method.instructions.set(
            call, new MethodInsnNode(Opcodes.INVOKESTATIC, STABLE_HASH, "ofAll", call.desc));
      } else if (call.name.equals("hashCode")
          && (inObjects || (onValue && call.desc.equals("()I")))) {
        method.instructions.set(
            call,
            new MethodInsnNode(Opcodes.INVOKESTATIC, STABLE_HASH, "of", "(Ljava/lang/Object;)I"));
      }
    }
  }
}
