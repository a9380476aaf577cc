package dev.kiln.kernel.bytecode;

import dev.kiln.kernel.naming.CellNames;
import java.util.Map;
import java.util.Set;

/**
 * A top-level class and the classes inside it, as they were loaded. Names are internal names.
 *
 * @param sourceName the top-level class's name for the compiler
 * @param name its name in the JVM
 * @param classFiles by name in the JVM, as javac wrote them but for those names
 * @param variables the names of the notebook's variables that its code uses
 */
public record Nest(
    String sourceName, String name, Map<String, byte[]> classFiles, Set<String> variables) {
  String sourceNameOf(String member) {
    return sourceName + member.substring(name.length());
  }

  public boolean isType() {
    return !CellNames.isHolder(name);
  }
}
