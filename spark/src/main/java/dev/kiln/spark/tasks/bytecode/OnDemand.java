package dev.kiln.spark.tasks.bytecode;

import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.bytecode.ClassFiles;
import dev.kiln.kernel.naming.CellNames;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Finds the code that fills a field on demand, which tasks may do since each JVM can do it for
 * itself. There are two forms: {@code if (field == null) field = ...}, or the same with a flag, and
 * a map that is used as a memo.
 */
final class OnDemand {

  /** What gathers results, where a memo would only keep them. */
  private static final Set<String> GATHERS =
      Set.of(
          "merge",
          "compute",
          "getOrDefault",
          "add",
          "addAll",
          "increment",
          "incrementAndGet",
          "getAndIncrement",
          "addAndGet");

  /** Any type but those of plain values. */
  private static final String OBJECT_TO_SET_UP = "\\[.*|L(?!java/(lang|math|time)/).*";

  private final Fields fields;

  /** The code that runs only while its field isn't set. */
  private final Set<AbstractInsnNode> settingUp = new HashSet<>();

  private final Set<AbstractInsnNode> tests = new HashSet<>();
  private final Set<Fields.Declared> lazy = new HashSet<>();
  private final Set<Fields.Declared> memos = new HashSet<>();

  OnDemand(List<ClassNode> batch, Fields fields) {
    this.fields = fields;
    for (ClassNode type : batch) {
      for (MethodNode method : type.methods) {
        if (!method.name.startsWith("<") && !method.name.startsWith(CellNames.STEP)) {
          List<AbstractInsnNode> code = List.of(method.instructions.toArray());
          code.stream().filter(OnDemand::isRead).forEach(read -> findSetUp(type, method, read));
          findMemos(code);
        }
      }
    }
  }

  /** The fields that set-up code assigns. */
  Set<Fields.Declared> lazyFields() {
    return lazy;
  }

  Set<Fields.Declared> memos() {
    return memos;
  }

  boolean isSettingUp(AbstractInsnNode instruction) {
    return settingUp.contains(instruction);
  }

  /** Whether this is the read that asks if its field is set. */
  boolean isTest(AbstractInsnNode read) {
    return tests.contains(read);
  }

  private void findSetUp(ClassNode type, MethodNode method, AbstractInsnNode read) {
    Fields.Declared field =
        fields
            .usedBy(read)
            .filter(found -> !found.isVariable() && !found.is(Opcodes.ACC_FINAL))
            .orElse(null);
    AbstractInsnNode next = read.getNext();
    while (next != null
        && (next.getOpcode() < 0
            || next instanceof VarInsnNode
            || next.getOpcode() == Opcodes.DUP)) {
      next = next.getNext();
    }
    if (field == null || !(next instanceof JumpInsnNode test)) {
      return;
    }
    List<AbstractInsnNode> code = List.of(method.instructions.toArray());
    int at = method.instructions.indexOf(test);
    int target = method.instructions.indexOf(test.label);
    List<AbstractInsnNode> whenUnset =
        switch (target > at ? test.getOpcode() : Opcodes.NOP) {
          case Opcodes.IFNONNULL, Opcodes.IFNE -> code.subList(at + 1, target);
          case Opcodes.IFNULL, Opcodes.IFEQ ->
              leavesBefore(test.label) || test.getOpcode() == Opcodes.IFNULL
                  ? code.subList(target, code.size())
                  : List.of();
          default -> List.of();
        };
    // These gather a result: "if (!found && matches(row)) found = true", and "if (max == null || n
    // > max) max = n".
    boolean isPlainValue = !field.node().desc.matches(OBJECT_TO_SET_UP);
    int firstWrite =
        whenUnset.stream()
            .filter(OnDemand::isWrite)
            .findFirst()
            .map(method.instructions::indexOf)
            .orElse(at);
    boolean hasOtherCondition =
        code.subList(0, firstWrite).stream()
            .anyMatch(
                each ->
                    each instanceof JumpInsnNode jump
                        && !jump.equals(test)
                        && jump.getOpcode() != Opcodes.GOTO
                        && jump.label.equals(test.label));
    boolean mayBeSetAgain = test.getOpcode() == Opcodes.IFNULL && !leavesBefore(test.label);
    boolean takesRow =
        whenUnset.stream()
            .anyMatch(
                each ->
                    isWrite(each)
                        && fields.usedBy(each).equals(Optional.of(field))
                        && isMadeFromRow(each, method));
    boolean gathers =
        isPlainValue
            ? hasOtherCondition || takesRow
            : takesRow && (mayBeSetAgain || method.name.startsWith("lambda$"));
    List<AbstractInsnNode> setUp =
        Stream.concat(
                whenUnset.stream(), whenUnset.stream().flatMap(call -> codeCalledBy(call, type)))
            .toList();
    Set<Fields.Declared> assigned =
        setUp.stream()
            .filter(OnDemand::isWrite)
            .flatMap(write -> fields.usedBy(write).stream())
            .filter(each -> !each.isVariable())
            .collect(toSet());
    if (assigned.contains(field) && !gathers) {
      tests.add(read);
      settingUp.addAll(setUp);
      assigned.stream()
          .filter(
              each ->
                  each.owner().equals(field.owner())
                      && each.is(Opcodes.ACC_STATIC) == field.is(Opcodes.ACC_STATIC))
          .forEach(lazy::add);
    }
  }

  /**
   * Whether the statement that ends in a write uses an argument that may be a row: a method's, or a
   * lambda's last.
   */
  private static boolean isMadeFromRow(AbstractInsnNode write, MethodNode method) {
    int end =
        (Type.getArgumentsAndReturnSizes(method.desc) >> 2)
            - (ClassFiles.has(method.access, Opcodes.ACC_STATIC) ? 1 : 0);
    int first =
        method.name.startsWith("lambda$")
            ? end - 1
            : ClassFiles.has(method.access, Opcodes.ACC_STATIC) ? 0 : 1;
    return Stream.iterate(
            write,
            each -> each != null && !(each instanceof JumpInsnNode),
            AbstractInsnNode::getPrevious)
        .anyMatch(each -> each instanceof VarInsnNode load && load.var >= first && load.var < end);
  }

  private void findMemos(List<AbstractInsnNode> code) {
    Map<String, List<AbstractInsnNode>> calls =
        code.stream()
            .filter(MethodInsnNode.class::isInstance)
            .collect(Collectors.groupingBy(call -> ((MethodInsnNode) call).name));
    List<AbstractInsnNode> puts =
        Stream.of("put", "putIfAbsent")
            .flatMap(name -> calls.getOrDefault(name, List.of()).stream())
            .toList();
    boolean usesFound =
        calls.getOrDefault("get", List.of()).stream()
            .anyMatch(get -> !(get.getNext() instanceof JumpInsnNode));
    // A count is put on every call, and a memo's value only when it is missing.
    boolean fills =
        puts.isEmpty()
            ? calls.containsKey("computeIfAbsent")
            : puts.size() == 1
                && usesFound
                && (calls.containsKey("putIfAbsent") || canBeSkipped(puts.get(0), code));
    if (fills
        && code.stream().anyMatch(each -> isReturn(each) && each.getOpcode() != Opcodes.RETURN)
        && Collections.disjoint(calls.keySet(), GATHERS)) {
      code.stream()
          .filter(OnDemand::isRead)
          .flatMap(read -> fields.usedBy(read).stream())
          .filter(field -> field.node().desc.endsWith("Map;"))
          .forEach(memos::add);
    }
  }

  private static boolean canBeSkipped(AbstractInsnNode instruction, List<AbstractInsnNode> code) {
    int at = code.indexOf(instruction);
    return code.subList(0, at).stream()
        .anyMatch(
            each ->
                isReturn(each)
                    || (each instanceof JumpInsnNode jump && code.indexOf(jump.label) > at));
  }

  private static boolean isReturn(AbstractInsnNode instruction) {
    return instruction.getOpcode() >= Opcodes.IRETURN && instruction.getOpcode() <= Opcodes.RETURN;
  }

  private static Stream<AbstractInsnNode> codeCalledBy(
      AbstractInsnNode instruction, ClassNode type) {
    return instruction instanceof MethodInsnNode call
            && call.owner.equals(type.name)
            && !call.name.startsWith("<")
            && call.desc.endsWith(")V")
        ? type.methods.stream()
            .filter(method -> method.name.equals(call.name) && method.desc.equals(call.desc))
            .flatMap(method -> Arrays.stream(method.instructions.toArray()))
        : Stream.empty();
  }

  private static boolean leavesBefore(LabelNode label) {
    AbstractInsnNode last = label;
    while (last.getOpcode() < 0) {
      last = last.getPrevious();
    }
    return isReturn(last);
  }

  private static boolean isRead(AbstractInsnNode instruction) {
    return instruction.getOpcode() == Opcodes.GETSTATIC
        || instruction.getOpcode() == Opcodes.GETFIELD;
  }

  private static boolean isWrite(AbstractInsnNode instruction) {
    return instruction.getOpcode() == Opcodes.PUTSTATIC
        || instruction.getOpcode() == Opcodes.PUTFIELD;
  }
}
