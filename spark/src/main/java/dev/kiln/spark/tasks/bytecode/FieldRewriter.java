package dev.kiln.spark.tasks.bytecode;

import static dev.kiln.kernel.bytecode.ClassFiles.call;
import static dev.kiln.kernel.bytecode.ClassFiles.code;

import dev.kiln.kernel.bytecode.ClassFiles;
import dev.kiln.kernel.loading.Slot;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.spark.tasks.Lazy;
import dev.kiln.spark.tasks.Scope;
import dev.kiln.spark.tasks.Statics;
import dev.kiln.spark.tasks.VariableException;
import dev.kiln.spark.tasks.Variables;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * Sends the uses of variables and static fields through {@link Variables} and {@link Statics}, in
 * code that a task may run.
 */
final class FieldRewriter {
  /** Begins the name of the method that reads a variable. Its number follows. */
  static final String VARIABLE_READER = "variable$";

  private static final AtomicInteger IDS = new AtomicInteger();
  private static final int READER =
      Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;

  private record Read(Fields.Declared field, boolean isCache) {}

  private final Fields fields;
  private final Map<Object, Integer> ids = new HashMap<>();
  private final Set<Fields.Declared> memos = new HashSet<>();
  private final Set<Fields.Declared> lazy = new HashSet<>();

  FieldRewriter(Fields fields) {
    this.fields = fields;
  }

  void rewrite(List<ClassNode> batch) {
    OnDemand onDemand = new OnDemand(batch, fields);
    memos.addAll(onDemand.memos());
    lazy.addAll(onDemand.lazyFields());
    Stream.concat(
            onDemand.lazyFields().stream(),
            onDemand.memos().stream().filter(memo -> !memo.is(Opcodes.ACC_STATIC)))
        .distinct()
        .forEach(field -> field.node().visitAnnotation(Type.getDescriptor(Lazy.class), true));
    for (ClassNode type : batch) {
      Map<Read, MethodNode> readers = new LinkedHashMap<>();
      for (MethodNode method : type.methods) {
        reportResets(method, onDemand);
        if (!method.name.startsWith(CellNames.STEP)) {
          rewrite(
              type,
              method,
              onDemand,
              read -> {
                MethodNode reader = readers.computeIfAbsent(read, this::readerOf);
                return new MethodInsnNode(
                    Opcodes.INVOKESTATIC,
                    type.name,
                    reader.name,
                    reader.desc,
                    ClassFiles.has(type.access, Opcodes.ACC_INTERFACE));
              });
        }
      }
      type.methods.addAll(readers.values());
      if (!CellNames.isHolder(type.name) && !ClassFiles.staticFieldsOf(type).isEmpty()) {
        reportInitializer(type);
      }
    }
  }

  private void rewrite(
      ClassNode type,
      MethodNode method,
      OnDemand onDemand,
      Function<Read, AbstractInsnNode> readerCall) {
    InsnList code = method.instructions;
    Set<Fields.Declared> tested = new LinkedHashSet<>();
    for (AbstractInsnNode use : code.toArray()) {
      Fields.Declared field = fields.usedBy(use).filter(FieldRewriter::isShared).orElse(null);
      if (field == null
          || (method.name.equals(ClassFiles.INITIALIZER) && field.owner().name.equals(type.name))) {
        continue;
      }
      boolean isSetUp = onDemand.isSettingUp(use) && !field.isVariable();
      boolean isLazyObject = onDemand.lazyFields().contains(field) && isReference(field);
      if (use.getOpcode() == Opcodes.GETFIELD) {
        code.insertBefore(
            use,
            code(
                out -> {
                  out.dup();
                  out.push(firstIdOfConstants(field.owner()));
                  call(out, Statics.class, "touch");
                }));
      } else if (use.getOpcode() == Opcodes.PUTSTATIC && isSetUp) {
        code.insert(use, code(out -> call(out, Statics.class, "afterLazyWrite")));
      } else if (use.getOpcode() == Opcodes.PUTSTATIC) {
        code.insertBefore(
            use,
            code(
                out -> {
                  out.push(field.label());
                  call(out, field.isVariable() ? Variables.class : Statics.class, "beforeWrite");
                }));
      } else if (use.getOpcode() == Opcodes.GETSTATIC
          && isLazyObject
          && (isSetUp || onDemand.isTest(use))) {
        // Each JVM makes its own, which is brought up to date once it is whole.
        if (onDemand.isTest(use)) {
          tested.add(field);
          code.insertBefore(
              use,
              code(
                  out -> {
                    readerCall.apply(new Read(field, true)).accept(out);
                    out.pop();
                  }));
        }
      } else if (use.getOpcode() == Opcodes.GETSTATIC) {
        code.set(
            use,
            readerCall.apply(
                new Read(field, isSetUp || (memos.contains(field) && !field.isVariable()))));
      }
    }
    for (Fields.Declared field : tested) {
      ClassFiles.beforeEachReturn(
          method,
          out -> {
            readerCall.apply(new Read(field, memos.contains(field))).accept(out);
            out.pop();
          });
    }
  }

  /**
   * The driver may empty what only the executors have filled, which no comparison of values would
   * show.
   */
  private void reportResets(MethodNode method, OnDemand onDemand) {
    AbstractInsnNode[] code = method.instructions.toArray();
    boolean empties =
        Arrays.stream(code)
            .anyMatch(
                each ->
                    each instanceof MethodInsnNode call
                        && (call.name.equals("clear") || call.name.startsWith("remove")));
    for (AbstractInsnNode use :
        method.name.equals(ClassFiles.INITIALIZER) ? new AbstractInsnNode[0] : code) {
      fields
          .usedBy(use)
          .filter(field -> !field.isVariable() && isShared(field) && !onDemand.isSettingUp(use))
          .filter(
              field ->
                  use.getOpcode() == Opcodes.PUTSTATIC
                      ? lazy.contains(field) || memos.contains(field)
                      : use.getOpcode() == Opcodes.GETSTATIC
                          && empties
                          && field.node().desc.matches("L.*(Map|List|Set);"))
          .ifPresent(
              field ->
                  method.instructions.insert(
                      use,
                      code(
                          out -> {
                            out.push(Type.getObjectType(field.owner().name));
                            out.push(field.node().name);
                            call(out, Statics.class, "afterReset");
                          })));
    }
  }

  /** Static fields that can differ between JVMs, and the state of enums' constants. */
  private static boolean isShared(Fields.Declared field) {
    if (field.is(Opcodes.ACC_TRANSIENT | Opcodes.ACC_SYNTHETIC) || field.node().value != null) {
      return false;
    }
    if (field.is(Opcodes.ACC_ENUM)) {
      return field.owner().fields.stream()
          .map(each -> new Fields.Declared(field.owner(), each))
          .anyMatch(each -> !each.is(Opcodes.ACC_STATIC) && isShared(each));
    }
    boolean canChange =
        !field.is(Opcodes.ACC_FINAL)
            || (isReference(field) && !field.node().desc.equals(Type.getDescriptor(String.class)));
    return field.is(Opcodes.ACC_STATIC)
        || (canChange && ClassFiles.has(field.owner().access, Opcodes.ACC_ENUM));
  }

  private static boolean isReference(Fields.Declared field) {
    return Type.getType(field.node().desc).getSort() >= Type.ARRAY;
  }

  private int firstIdOfConstants(ClassNode type) {
    return ids.computeIfAbsent(type, unused -> IDS.getAndAdd(type.fields.size()));
  }

  /**
   * Writes {@code if (mayBeTask() && (value = read(...)) != OWN) return value; return field;}. Each
   * class has its own copy, so the JIT profiles the driver's code apart from the tasks'.
   */
  private MethodNode readerOf(Read read) {
    Fields.Declared field = read.field();
    int id =
        field.isVariable()
            ? Variables.idOf(new Slot(field.owner().name, field.node().name))
            : ids.computeIfAbsent(read, unused -> IDS.getAndIncrement());
    MethodNode reader =
        new MethodNode(
            READER,
            (field.isVariable() ? VARIABLE_READER : "static$") + id,
            "()" + field.node().desc,
            null,
            null);
    GeneratorAdapter code = new GeneratorAdapter(reader, READER, reader.name, reader.desc);
    Type owner = Type.getObjectType(field.owner().name);
    Type type = Type.getType(field.node().desc);
    Type object = Type.getType(Object.class);
    Runnable getOwn = () -> code.getStatic(owner, field.node().name, type);
    Label outsideTasks = new Label();
    Runnable returnUnlessOwn =
        () -> {
          Label isOwn = new Label();
          code.dup();
          code.getStatic(Type.getType(Scope.class), "OWN", object);
          code.ifCmp(object, GeneratorAdapter.EQ, isOwn);
          unbox(code, type);
          code.returnValue();
          code.mark(isOwn);
          reader.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {object.getInternalName()});
          code.pop();
        };

    if (field.isVariable()) {
      code.push(id);
      call(code, Variables.class, "peek");
      returnUnlessOwn.run();
    }
    call(code, Scope.class, "mayBeTask");
    code.ifZCmp(GeneratorAdapter.EQ, outsideTasks);
    if (!field.isVariable()) {
      // A primitive is read too, as that initializes its class.
      getOwn.run();
      if (!isReference(field)) {
        code.visitInsn(type.getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
        code.visitInsn(Opcodes.ACONST_NULL);
      }
      code.push(read.isCache());
    }
    code.push(id);
    code.push(owner);
    code.push(field.node().name);
    call(code, field.isVariable() ? Variables.class : Statics.class, "read");
    returnUnlessOwn.run();

    code.mark(outsideTasks);
    reader.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
    getOwn.run();
    if (field.isVariable() && isReference(field)) {
      code.dup();
      code.push(owner);
      code.push(field.node().name);
      call(code, Variables.class, "refuseIfReleased");
    }
    code.returnValue();
    return reader;
  }

  /** With the exact box, which the JIT can inline. */
  private static void unbox(GeneratorAdapter code, Type type) {
    if (type.getSort() >= Type.ARRAY) {
      code.checkCast(type);
    } else {
      String box =
          Type.getInternalName(
              MethodType.fromMethodDescriptorString("()" + type.getDescriptor(), null)
                  .wrap()
                  .returnType());
      code.visitTypeInsn(Opcodes.CHECKCAST, box);
      code.visitMethodInsn(
          Opcodes.INVOKEVIRTUAL,
          box,
          type.getClassName() + "Value",
          "()" + type.getDescriptor(),
          false);
    }
  }

  private static void reportInitializer(ClassNode type) {
    MethodNode initializer = ClassFiles.initializerOf(type);
    Type self = Type.getObjectType(type.name);
    LabelNode start = new LabelNode();
    initializer.instructions.insert(start);
    initializer.instructions.insert(code(out -> call(out, Statics.class, "beginInitializer")));
    // An enum is nothing without its constants.
    if (!ClassFiles.has(type.access, Opcodes.ACC_ENUM)) {
      LabelNode handler = new LabelNode();
      String cause = Type.getInternalName(VariableException.class);
      initializer.instructions.add(handler);
      initializer.visitFrame(Opcodes.F_FULL, 0, new Object[0], 1, new Object[] {cause});
      initializer.instructions.add(
          code(
              out -> {
                out.push(self);
                call(out, Statics.class, "cutInitializer");
                out.returnValue();
              }));
      initializer.tryCatchBlocks.add(new TryCatchBlockNode(start, handler, handler, cause));
    }
    ClassFiles.beforeEachReturn(
        initializer,
        out -> {
          out.push(self);
          call(out, Statics.class, "endInitializer");
        });
  }
}
