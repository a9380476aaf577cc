package dev.kiln.kernel.bytecode;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.runtime.Cleanup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Finds a method's {@code finally} blocks and uses of {@code close()}, and has them tell {@link
 * Cleanup} when they begin and end.
 *
 * <p>javac writes a {@code finally} block several times: in a handler of all exceptions, and at
 * each way out of the code that this handler covers. The handler's copy is found first, and the
 * others by their likeness to it.
 */
final class CleanupBlocks {
  private static final AtomicInteger BLOCK_NUMBERS = new AtomicInteger();

  /**
   * One copy of some cleanup.
   *
   * @param exits the instructions that can be the first to run after it
   * @param loopHeads those exits that it jumps back to
   */
  private record Block(
      int number,
      List<AbstractInsnNode> code,
      Set<AbstractInsnNode> exits,
      Set<AbstractInsnNode> loopHeads) {}

  private final MethodNode method;

  /** The method's instructions, without its labels, frames and line numbers. */
  private final List<AbstractInsnNode> code = new ArrayList<>();

  /** For each node, the position in {@link #code} of the first instruction at or after it. */
  private final Map<AbstractInsnNode, Integer> positions = new HashMap<>();

  private final Map<Integer, Block> blocksByStart = new TreeMap<>();

  /** Reads a method as javac wrote it. */
  CleanupBlocks(MethodNode method) {
    this.method = method;
    for (AbstractInsnNode node : method.instructions) {
      positions.put(node, code.size());
      if (node.getOpcode() >= 0) {
        code.add(node);
      }
    }
    method.tryCatchBlocks.stream()
        .filter(range -> range.type == null)
        .map(range -> range.handler)
        .distinct()
        .forEach(this::findFinally);
    for (int at = 0; at < code.size(); at++) {
      if (code.get(at) instanceof MethodInsnNode call && isClose(call.name, call.desc)) {
        add(at, at + 1);
      }
    }
  }

  /** Adds the calls. Checkpoints must be in the method already. */
  void mark() {
    for (Block block : blocksByStart.values()) {
      block.exits().forEach(exit -> insertBefore(exit, call("leave", block.number())));
      // The checkpoint before such a jump is inside the block, and so would never stop the loop.
      block.loopHeads().forEach(head -> insertBefore(head, Checkpoints.poll()));
    }
    for (Block block : blocksByStart.values()) {
      LabelNode start = new LabelNode();
      InsnList entry = call("enter", block.number());
      entry.add(start);
      insertBefore(block.code().get(0), entry);
      leaveOnThrow(block.number(), start, block.code().get(block.code().size() - 1));
    }
    // A library may be the one that calls it.
    if (isClose(method.name, method.desc)) {
      int number = BLOCK_NUMBERS.incrementAndGet();
      LabelNode start = new LabelNode();
      method.instructions.insert(start);
      method.instructions.insert(call("enter", number));
      returnsIn(code).forEach(exit -> insertBefore(exit, call("leave", number)));
      leaveOnThrow(number, start, method.instructions.getLast());
    }
  }

  /**
   * For an exception that the method doesn't catch. Its own handlers come first, and are exits.
   * Blocks are taken in the order of their starts, so of two that nest, the outer one's handler is
   * used.
   */
  private void leaveOnThrow(int block, LabelNode start, AbstractInsnNode last) {
    LabelNode end = new LabelNode();
    LabelNode handler = new LabelNode();
    method.instructions.insert(last, end);
    method.instructions.add(handler);
    method.instructions.add(
        new FrameNode(Opcodes.F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"}));
    method.instructions.add(call("leave", block));
    method.instructions.add(new InsnNode(Opcodes.ATHROW));
    method.tryCatchBlocks.add(new TryCatchBlockNode(start, end, handler, null));
  }

  private void findFinally(LabelNode handler) {
    int start = positionOf(handler) + 1;
    if (!(code.get(start - 1) instanceof VarInsnNode store)
        || store.getOpcode() != Opcodes.ASTORE
        || start >= code.size()) {
      return;
    }
    int end = start;
    while (end < code.size()
        && !(code.get(end) instanceof VarInsnNode use && use.var == store.var)) {
      end++;
    }
    if (end + 1 >= code.size() || code.get(end + 1).getOpcode() != Opcodes.ATHROW) {
      add(start, endOfAbruptBlock(start));
      return;
    }
    boolean onlyUnlocks =
        end == start + 2 && code.get(start + 1).getOpcode() == Opcodes.MONITOREXIT;
    if (end == start || onlyUnlocks) {
      return;
    }
    add(start, end);
    List<String> shape = shapeOf(start, end);
    for (TryCatchBlockNode range : method.tryCatchBlocks) {
      // The handler doesn't cover an empty catch block, whose copy follows the exception's store.
      int copy =
          range.handler.equals(handler) ? positionOf(range.end) : positionOf(range.handler) + 1;
      if (shapeOf(copy, copy + shape.size()).equals(shape)) {
        add(copy, copy + shape.size());
      }
    }
  }

  /**
   * A block that ends by a return, a throw or a jump of its own never rethrows, which would mark
   * its end.
   */
  private int endOfAbruptBlock(int start) {
    int reached = start;
    int at = start;
    for (; at < code.size() - 1; at++) {
      int opcode = code.get(at).getOpcode();
      if (opcode != Opcodes.GOTO) {
        reached =
            Checkpoints.targets(code.get(at)).mapToInt(this::positionOf).reduce(reached, Math::max);
      }
      if (at >= reached
          && (opcode == Opcodes.GOTO
              || opcode == Opcodes.ATHROW
              || !returnsIn(List.of(code.get(at))).isEmpty())) {
        break;
      }
    }
    return at + 1;
  }

  private void add(int start, int end) {
    List<AbstractInsnNode> inside = code.subList(start, end);
    List<Integer> next = new ArrayList<>(List.of(end));
    inside.stream().flatMap(Checkpoints::targets).map(this::positionOf).forEach(next::add);
    Set<AbstractInsnNode> loopHeads =
        next.stream().filter(at -> at < start).map(code::get).collect(toSet());
    method.tryCatchBlocks.stream()
        .filter(range -> positionOf(range.start) < end && positionOf(range.end) > start)
        .forEach(range -> next.add(positionOf(range.handler)));
    Set<AbstractInsnNode> exits = new HashSet<>(returnsIn(inside));
    next.stream()
        .filter(at -> (at < start || at >= end) && at < code.size())
        .map(code::get)
        .forEach(exits::add);
    // A short block can look like the start of a longer one.
    blocksByStart.merge(
        start,
        new Block(BLOCK_NUMBERS.incrementAndGet(), inside, exits, loopHeads),
        (known, found) -> known.code().size() >= found.code().size() ? known : found);
  }

  /** What copies have in common. Their variables' slots and their labels differ. */
  private List<String> shapeOf(int start, int end) {
    return code.subList(Math.min(start, code.size()), Math.min(end, code.size())).stream()
        .map(
            each ->
                each.getOpcode()
                    + (each instanceof MethodInsnNode call ? call.owner + call.name : ""))
        .toList();
  }

  private int positionOf(LabelNode label) {
    return requireNonNull(positions.get(label));
  }

  /** Frames name an object under construction by the label of its NEW, which must stay on it. */
  private void insertBefore(AbstractInsnNode instruction, InsnList calls) {
    if (instruction.getOpcode() == Opcodes.NEW) {
      Set<Object> earlier = new HashSet<>();
      for (var node = instruction.getPrevious();
          node != null && node.getOpcode() < 0;
          node = node.getPrevious()) {
        earlier.add(node);
      }
      LabelNode label = new LabelNode();
      calls.add(label);
      for (AbstractInsnNode node : method.instructions) {
        if (node instanceof FrameNode frame) {
          Stream.of(frame.local, frame.stack)
              .filter(Objects::nonNull)
              .forEach(types -> types.replaceAll(type -> earlier.contains(type) ? label : type));
        }
      }
    }
    method.instructions.insertBefore(instruction, calls);
  }

  private static Set<AbstractInsnNode> returnsIn(List<AbstractInsnNode> instructions) {
    return instructions.stream()
        .filter(each -> each.getOpcode() >= Opcodes.IRETURN && each.getOpcode() <= Opcodes.RETURN)
        .collect(toSet());
  }

  private static boolean isClose(String name, String descriptor) {
    return name.equals("close") && descriptor.endsWith(")V");
  }

  private static InsnList call(String name, int block) {
    InsnList call = new InsnList();
    call.add(new LdcInsnNode(block));
    call.add(
        new MethodInsnNode(
            Opcodes.INVOKESTATIC, Type.getInternalName(Cleanup.class), name, "(I)V"));
    return call;
  }
}
