package dev.kiln.spark.tasks;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Sends cell code's uses of static fields through {@link TaskVariables}. */
public final class FieldRewriter {
  private static final Type RUNTIME = Type.getType(TaskVariables.class);
  private static final Type OBJECT = Type.getType(Object.class);
  private static final int EXEMPT =
      Opcodes.ACC_TRANSIENT | Opcodes.ACC_SYNTHETIC | Opcodes.ACC_ENUM;

  /** The method that holds a snippet's top-level code, which never runs in a task. */
  private static final String ENTRY_POINT = "do_it$";

  private record Name(String owner, String field) {}

  private final WeakReference<ClassLoader> loader;
  private final Map<Name, Optional<SharedField>> declared = new HashMap<>();
  private final Map<String, List<String>> supertypes = new HashMap<>();
  private final Map<SharedField, Integer> ids = new HashMap<>();

  public FieldRewriter(ClassLoader loader) {
    this.loader = new WeakReference<>(loader);
  }

  public void rewrite(List<ClassNode> batch) {
    batch.forEach(this::declare);
    batch.forEach(this::rewrite);
  }

  private void declare(ClassNode type) {
    supertypes.put(
        type.name, Stream.concat(type.interfaces.stream(), Stream.of(type.superName)).toList());
    String className = type.name.replace('/', '.');
    boolean isWrapper = type.nestHostClass == null;
    String qualifier = isWrapper ? "" : type.name.substring(type.name.lastIndexOf('$') + 1) + ".";
    boolean hasChangingField = false;
    for (FieldNode field : type.fields) {
      if ((field.access & Opcodes.ACC_STATIC) != 0) {
        boolean isFinal = (field.access & Opcodes.ACC_FINAL) != 0;
        boolean isShared = (field.access & EXEMPT) == 0 && field.value == null;
        SharedField shared =
            new SharedField(
                loader, className, field.name, qualifier + field.name, isWrapper, isFinal);
        declared.put(
            new Name(type.name, field.name), isShared ? Optional.of(shared) : Optional.empty());
        hasChangingField |= isShared && !isFinal && !isWrapper;
      }
    }
    if (hasChangingField) {
      reportInitialization(type, className);
    }
  }

  private void rewrite(ClassNode type) {
    Map<SharedField, MethodNode> readers = new LinkedHashMap<>();
    boolean isInterface = (type.access & Opcodes.ACC_INTERFACE) != 0;
    for (MethodNode method : type.methods) {
      if (method.name.equals(ENTRY_POINT)) {
        continue;
      }
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (!(instruction instanceof FieldInsnNode access)) {
          continue;
        }
        SharedField field = resolve(access.owner, access.name).orElse(null);
        if (field == null
            || (method.name.equals("<clinit>")
                && field.owner().equals(type.name.replace('/', '.')))) {
          continue;
        }
        if (access.getOpcode() == Opcodes.GETSTATIC) {
          MethodNode reader = readers.computeIfAbsent(field, unused -> reader(field, access));
          method.instructions.set(
              access,
              new MethodInsnNode(
                  Opcodes.INVOKESTATIC, type.name, reader.name, reader.desc, isInterface));
        } else if (access.getOpcode() == Opcodes.PUTSTATIC) {
          method.instructions.insertBefore(
              access, call("beforeWrite", field.owner(), field.label()));
        }
      }
    }
    type.methods.addAll(readers.values());
  }

  private Optional<SharedField> resolve(String owner, String name) {
    Optional<SharedField> own = declared.get(new Name(owner, name));
    return own != null
        ? own
        : supertypes.getOrDefault(owner, List.of()).stream()
            .flatMap(parent -> resolve(parent, name).stream())
            .findFirst();
  }

  /**
   * Writes {@code if (mayBeTask() && (v = read(id)) != OWN) return v; return field;}. Each class
   * has its own copy, so the JIT profiles the driver's code apart from the tasks'.
   */
  private MethodNode reader(SharedField field, FieldInsnNode access) {
    int id = ids.computeIfAbsent(field, Snapshots.DRIVER::register);
    int flags = Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;
    MethodNode reader = new MethodNode(flags, "read$" + id, "()" + access.desc, null, null);
    GeneratorAdapter code = new GeneratorAdapter(reader, flags, reader.name, reader.desc);
    Type type = Type.getType(access.desc);
    Label own = new Label();
    Label direct = new Label();
    code.invokeStatic(RUNTIME, Method.getMethod("boolean mayBeTask()"));
    code.ifZCmp(GeneratorAdapter.EQ, direct);
    code.push(id);
    code.push(field.owner());
    code.invokeStatic(RUNTIME, Method.getMethod("Object read(int, String)"));
    code.dup();
    code.getStatic(RUNTIME, "OWN", OBJECT);
    code.ifCmp(OBJECT, GeneratorAdapter.EQ, own);
    code.unbox(type);
    code.returnValue();
    code.mark(own);
    reader.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {OBJECT.getInternalName()});
    code.pop();
    code.mark(direct);
    reader.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
    code.getStatic(Type.getObjectType(access.owner), access.name, type);
    code.returnValue();
    return reader;
  }

  /** A job's snapshot must not set off the initializers of classes that nothing has used yet. */
  private static void reportInitialization(ClassNode type, String className) {
    MethodNode initializer =
        type.methods.stream()
            .filter(method -> method.name.equals("<clinit>"))
            .findFirst()
            .orElse(null);
    if (initializer == null) {
      initializer = new MethodNode(Opcodes.ACC_STATIC, "<clinit>", "()V", null, null);
      initializer.visitInsn(Opcodes.RETURN);
      type.methods.add(initializer);
    }
    for (AbstractInsnNode instruction : initializer.instructions.toArray()) {
      if (instruction.getOpcode() == Opcodes.RETURN) {
        initializer.instructions.insertBefore(instruction, call("initialized", className));
      }
    }
  }

  private static InsnList call(String name, String... arguments) {
    InsnList code = new InsnList();
    Arrays.stream(arguments).map(LdcInsnNode::new).forEach(code::add);
    String descriptor = "(" + "Ljava/lang/String;".repeat(arguments.length) + ")V";
    code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, RUNTIME.getInternalName(), name, descriptor));
    return code;
  }
}
