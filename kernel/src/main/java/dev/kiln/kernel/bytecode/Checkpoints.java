package dev.kiln.kernel.bytecode;

import dev.kiln.kernel.runtime.Checkpoint;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/** Puts a {@link Checkpoint} at the start of a method and before each backward jump. */
final class Checkpoints {
  private Checkpoints() {}

  static void insert(MethodNode method) {
    // A class whose initializer was stopped could never be used again.
    boolean initializer = method.name.equals("<clinit>");
    if (method.instructions.size() == 0) {
      return;
    }
    CleanupBlocks cleanup = new CleanupBlocks(method);
    Set<LabelNode> passed = new HashSet<>();
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction instanceof LabelNode label) {
        passed.add(label);
      } else if (targets(instruction).anyMatch(passed::contains)) {
        method.instructions.insertBefore(instruction, poll());
      }
    }
    if (!initializer) {
      method.instructions.insert(poll());
    }
    cleanup.mark();
  }

  static Stream<LabelNode> targets(AbstractInsnNode instruction) {
    if (instruction instanceof JumpInsnNode jump) {
      return Stream.of(jump.label);
    }
    if (instruction instanceof TableSwitchInsnNode table) {
      return Stream.concat(Stream.of(table.dflt), table.labels.stream());
    }
    if (instruction instanceof LookupSwitchInsnNode lookup) {
      return Stream.concat(Stream.of(lookup.dflt), lookup.labels.stream());
    }
    return Stream.empty();
  }

  static InsnList poll() {
    InsnList poll = new InsnList();
    poll.add(
        new MethodInsnNode(
            Opcodes.INVOKESTATIC, Type.getInternalName(Checkpoint.class), "poll", "()V"));
    return poll;
  }
}
