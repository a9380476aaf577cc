package dev.kiln.kernel.bytecode;

import dev.kiln.kernel.cell.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** Maps stack frames of cell code back to the lines of cells. Thread-safe. */
public final class SourceLines {
  private final Map<String, Map<Integer, Location>> byClass = new ConcurrentHashMap<>();

  public Optional<Location> locate(StackTraceElement frame) {
    return Optional.ofNullable(byClass.get(frame.getClassName()))
        .map(lines -> lines.get(frame.getLineNumber()));
  }

  /**
   * Notes where a class's code stands now.
   *
   * @param loaded the class that runs
   * @param compiled the same code as it has just been compiled, perhaps on other lines
   * @param places of the lines of its source
   */
  void put(ClassNode loaded, ClassNode compiled, List<Location> places) {
    List<Integer> before = lineOfEachInstruction(loaded);
    List<Integer> now = lineOfEachInstruction(compiled);
    Map<Integer, Location> lines = new HashMap<>();
    for (int i = 0; i < now.size(); i++) {
      // An annotation processor's code may claim any line.
      if (now.get(i) > 0 && now.get(i) <= places.size()) {
        lines.putIfAbsent(before.get(i), places.get(now.get(i) - 1));
      }
    }
    byClass.put(loaded.name.replace('/', '.'), lines);
  }

  private static List<Integer> lineOfEachInstruction(ClassNode type) {
    List<Integer> lines = new ArrayList<>();
    for (MethodNode method : type.methods) {
      int line = 0;
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction instanceof LineNumberNode number) {
          line = number.line;
        } else if (instruction.getOpcode() >= 0) {
          lines.add(line);
        }
      }
    }
    return lines;
  }
}
