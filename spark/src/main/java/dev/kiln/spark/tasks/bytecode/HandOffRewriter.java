package dev.kiln.spark.tasks.bytecode;

import static dev.kiln.kernel.bytecode.ClassFiles.call;

import dev.kiln.kernel.bytecode.CallRedirects;
import dev.kiln.kernel.bytecode.ClassFiles;
import dev.kiln.kernel.loading.CodeGraph;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.spark.tasks.HandOff;
import dev.kiln.spark.tasks.Variables;
import java.lang.invoke.LambdaMetafactory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Sends the functions that cell code gives to Spark through {@link HandOff}, and has lambdas that
 * are made in tasks carry their values on.
 */
final class HandOffRewriter {
  private static final String AGGREGATOR = "org/apache/spark/sql/expressions/Aggregator";
  private static final Pattern TAKERS =
      Pattern.compile(
          "org/apache/spark/(api/java/Java\\w*RDD\\w*|rdd/\\w+|sql/(\\w+/)?(Dataset|KeyValueGroupedDataset|DataStreamWriter))");
  private static final Pattern FUNCTIONS =
      Pattern.compile(
          "org/apache/spark/(api/java/function/\\w+|sql/ForeachWriter|Partitioner)|scala/Function\\d+|java/util/Comparator");

  /** Their functions run on the driver, as any other code of the notebook. */
  private static final Set<String> ON_DRIVER = Set.of("transform", "foreachBatch", "withScope");

  private static final int BRIDGE =
      Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;

  private final Fields classes;
  private final CodeGraph graph;

  HandOffRewriter(Fields classes, CodeGraph graph) {
    this.classes = classes;
    this.graph = graph;
  }

  void rewrite(ClassNode type) {
    Map<Handle, Handle> bridges = new HashMap<>();
    Function<Handle, Optional<Handle>> bridgeTo =
        target ->
            Optional.of(target)
                .filter(this::handsOff)
                .map(
                    unused ->
                        bridges.computeIfAbsent(
                            target, absent -> addBridge(type, target, bridges.size())));
    for (MethodNode method : List.copyOf(type.methods)) {
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (instruction instanceof MethodInsnNode call
            && (call.getOpcode() == Opcodes.INVOKEVIRTUAL
                || call.getOpcode() == Opcodes.INVOKEINTERFACE)) {
          bridgeTo
              .apply(
                  new Handle(
                      call.itf ? Opcodes.H_INVOKEINTERFACE : Opcodes.H_INVOKEVIRTUAL,
                      call.owner,
                      call.name,
                      call.desc,
                      call.itf))
              .ifPresent(
                  bridge ->
                      method.instructions.set(
                          call,
                          new MethodInsnNode(
                              Opcodes.INVOKESTATIC,
                              bridge.getOwner(),
                              bridge.getName(),
                              bridge.getDesc(),
                              bridge.isInterface())));
        } else if (instruction instanceof InvokeDynamicInsnNode site
            && ClassFiles.isLambda(site)
            && site.bsmArgs[1] instanceof Handle body) {
          bridgeTo.apply(body).ifPresent(bridge -> CallRedirects.retarget(site, bridge));
          if (mayRunInTask(method)
              && !hasMarkers(site)
              && !graph.reachWithSubtypes(List.of(CodeGraph.Part.of(body))).variables().isEmpty()) {
            Type face = Type.getReturnType(site.desc);
            method.instructions.insert(
                site,
                ClassFiles.code(
                    out -> {
                      out.push(face);
                      call(out, Variables.class, "carry");
                      out.checkCast(face);
                    }));
          }
        }
      }
    }
  }

  private boolean handsOff(Handle target) {
    boolean isVirtual =
        target.getTag() == Opcodes.H_INVOKEVIRTUAL || target.getTag() == Opcodes.H_INVOKEINTERFACE;
    return isVirtual
        && (isToColumn(target)
            || (TAKERS.matcher(target.getOwner()).matches()
                && !ON_DRIVER.contains(target.getName())
                && Arrays.stream(Type.getArgumentTypes(target.getDesc()))
                    .anyMatch(HandOffRewriter::isFunction)));
  }

  private boolean isToColumn(Handle target) {
    return target.getName().equals("toColumn")
        && target.getDesc().startsWith("()")
        && classes.isOrExtends(target.getOwner(), AGGREGATOR);
  }

  /** A static method that makes the same call with its functions bound. */
  private Handle addBridge(ClassNode type, Handle target, int number) {
    String owner = isToColumn(target) ? AGGREGATOR : target.getOwner();
    MethodNode bridge =
        new MethodNode(
            BRIDGE,
            "handOff$" + number,
            "(L" + owner + ";" + target.getDesc().substring(1),
            null,
            null);
    GeneratorAdapter code = new GeneratorAdapter(bridge, BRIDGE, bridge.name, bridge.desc);
    Type[] operands = Type.getArgumentTypes(bridge.desc);
    for (int i = 0; i < operands.length; i++) {
      code.loadArg(i);
      if (isFunction(operands[i]) || operands[i].getInternalName().equals(AGGREGATOR)) {
        code.push(operands[i]);
        call(code, HandOff.class, "bind");
        code.checkCast(operands[i]);
      }
    }
    code.visitMethodInsn(
        target.isInterface() ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKEVIRTUAL,
        owner,
        target.getName(),
        target.getDesc(),
        target.isInterface());
    code.returnValue();
    type.methods.add(bridge);
    return new Handle(
        Opcodes.H_INVOKESTATIC,
        type.name,
        bridge.name,
        bridge.desc,
        ClassFiles.has(type.access, Opcodes.ACC_INTERFACE));
  }

  private static boolean isFunction(Type type) {
    return FUNCTIONS.matcher(type.getInternalName()).matches();
  }

  /** What an initializer makes belongs to no one task. */
  private static boolean mayRunInTask(MethodNode method) {
    return !method.name.startsWith(CellNames.STEP) && !method.name.equals(ClassFiles.INITIALIZER);
  }

  /** A wrapper would lack the lambda's other interfaces. */
  private static boolean hasMarkers(InvokeDynamicInsnNode site) {
    return site.bsmArgs.length > 3
        && ClassFiles.has((Integer) site.bsmArgs[3], LambdaMetafactory.FLAG_MARKERS);
  }
}
