package dev.kiln.kernel.bytecode;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Gives each variable one field for as long as its name and type stay the same. JShell makes a new,
 * empty field whenever it recompiles a declaration; here all code is pointed at the first one.
 */
public final class VariableSlots {
  /**
   * A variable's field.
   *
   * @param holder the internal name of its class
   */
  public record Slot(String holder, String name) {}

  private record Declaration(String name, String genericType) {}

  private final Map<Declaration, Slot> byDeclaration = new HashMap<>();
  private final Map<Slot, Slot> shared = new HashMap<>();

  /** The field that really holds the variable which {@code wrapper} declares. */
  public Optional<Slot> slotOf(String wrapper, String name) {
    return Optional.ofNullable(shared.get(new Slot(wrapper, name)));
  }

  void declare(ClassNode type) {
    if (CellNames.isWrapper(type.name)) {
      for (FieldNode field : type.fields) {
        if (!CellNames.isTemporary(field.name) && (field.access & Opcodes.ACC_SYNTHETIC) == 0) {
          Slot own = new Slot(type.name, field.name);
          Declaration declaration =
              new Declaration(field.name, requireNonNullElse(field.signature, field.desc));
          shared.put(own, byDeclaration.computeIfAbsent(declaration, unused -> own));
        }
      }
    }
  }

  void redirect(ClassNode type) {
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction instanceof FieldInsnNode access) {
          slotOf(access.owner, access.name).ifPresent(slot -> access.owner = slot.holder());
        }
      }
    }
  }
}
