package dev.kiln.kernel.bytecode;

import dev.kiln.kernel.naming.CellNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Lets all of a notebook's code use each other's package-private members. The JVM wouldn't, since a
 * redefined type lies in another package than its neighbours. The members themselves don't become
 * public, or Jackson and Spark would take them for properties: each gets a static accessor.
 */
final class PackageAccess {
  private static final int NOT_PACKAGE_PRIVATE =
      Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED | Opcodes.ACC_PRIVATE;
  private static final int ACCESSOR =
      Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;

  /** A class's superclass, and for each of its members whether it has an accessor. */
  private record Members(String superclass, Map<String, Boolean> hasAccessor) {}

  private final Map<String, Members> byClass = new HashMap<>();

  static void openToCompiler(ClassNode type) {
    type.fields.forEach(field -> field.access = publicIfPackagePrivate(field.access));
    type.methods.forEach(method -> method.access = publicIfPackagePrivate(method.access));
    type.innerClasses.forEach(inner -> inner.access = publicIfPackagePrivate(inner.access));
    type.access |= Opcodes.ACC_PUBLIC;
  }

  void apply(List<ClassNode> batch) {
    batch.forEach(this::declare);
    for (ClassNode type : batch) {
      type.methods.forEach(method -> useAccessors(type, method));
      addAccessors(type);
      // The code that Spark generates for an encoder lies in another package too.
      type.access |= Opcodes.ACC_PUBLIC;
      type.innerClasses.stream()
          .filter(inner -> byClass.containsKey(inner.name))
          .forEach(inner -> inner.access = madePublic(inner.access));
    }
  }

  private void declare(ClassNode type) {
    Map<String, Boolean> members = new HashMap<>();
    type.fields.forEach(field -> members.put(field.name + field.desc, needsAccessor(field.access)));
    type.methods.forEach(
        method ->
            members.put(
                method.name + method.desc,
                needsAccessor(method.access) && !method.name.startsWith("<")));
    byClass.put(type.name, new Members(type.superName, members));
  }

  private static void addAccessors(ClassNode type) {
    Type self = Type.getObjectType(type.name);
    for (MethodNode method : List.copyOf(type.methods)) {
      if (method.name.equals("<init>") && needsAccessor(method.access)) {
        method.access = madePublic(method.access);
      } else if (needsAccessor(method.access) && !method.name.startsWith("<")) {
        // So that a subclass in another package overrides it.
        method.access |= Opcodes.ACC_PROTECTED;
        int opcode =
            ClassFiles.has(method.access, Opcodes.ACC_STATIC)
                ? Opcodes.INVOKESTATIC
                : Opcodes.INVOKEVIRTUAL;
        add(
            type,
            accessorOf(type.name, opcode, method.name, method.desc),
            code ->
                code.visitMethodInsn(
                    opcode, self.getInternalName(), method.name, method.desc, false));
      }
    }
    // javac's bridges override too.
    type.methods.stream()
        .filter(
            method ->
                ClassFiles.has(method.access, Opcodes.ACC_BRIDGE)
                    && !ClassFiles.has(method.access, NOT_PACKAGE_PRIVATE))
        .forEach(method -> method.access |= Opcodes.ACC_PROTECTED);
    for (FieldNode field : type.fields) {
      if (needsAccessor(field.access)) {
        int get =
            ClassFiles.has(field.access, Opcodes.ACC_STATIC) ? Opcodes.GETSTATIC : Opcodes.GETFIELD;
        int put = get + 1;
        for (int opcode :
            ClassFiles.has(field.access, Opcodes.ACC_FINAL) ? List.of(get) : List.of(get, put)) {
          add(
              type,
              accessorOf(type.name, opcode, field.name, field.desc),
              code -> code.visitFieldInsn(opcode, type.name, field.name, field.desc));
        }
      }
    }
  }

  private static void add(ClassNode type, Handle accessor, Consumer<GeneratorAdapter> use) {
    MethodNode method =
        new MethodNode(ACCESSOR, accessor.getName(), accessor.getDesc(), null, null);
    GeneratorAdapter code = new GeneratorAdapter(method, ACCESSOR, method.name, method.desc);
    code.loadArgs();
    use.accept(code);
    code.returnValue();
    type.methods.add(method);
  }

  private void useAccessors(ClassNode user, MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      Optional<Handle> accessor = Optional.empty();
      if (instruction instanceof FieldInsnNode field) {
        accessor = accessorFor(user, field.getOpcode(), field.owner, field.name, field.desc);
      } else if (instruction instanceof MethodInsnNode call
          && call.getOpcode() != Opcodes.INVOKESPECIAL) {
        accessor = accessorFor(user, call.getOpcode(), call.owner, call.name, call.desc);
      } else if (instruction instanceof InvokeDynamicInsnNode site
          && ClassFiles.isLambda(site)
          && site.bsmArgs[1] instanceof Handle target
          && target.getTag() != Opcodes.H_INVOKESPECIAL) {
        int opcode =
            target.getTag() == Opcodes.H_INVOKESTATIC
                ? Opcodes.INVOKESTATIC
                : Opcodes.INVOKEVIRTUAL;
        accessorFor(user, opcode, target.getOwner(), target.getName(), target.getDesc())
            .ifPresent(to -> CallRedirects.retarget(site, to));
      }
      accessor.ifPresent(
          to ->
              method.instructions.set(
                  instruction,
                  new MethodInsnNode(
                      Opcodes.INVOKESTATIC, to.getOwner(), to.getName(), to.getDesc())));
    }
  }

  private Optional<Handle> accessorFor(
      ClassNode user, int opcode, String owner, String name, String descriptor) {
    Members members = byClass.get(owner);
    if (members == null) {
      return Optional.empty();
    }
    Boolean hasAccessor = members.hasAccessor().get(name + descriptor);
    if (hasAccessor == null) {
      return accessorFor(user, opcode, members.superclass(), name, descriptor);
    }
    return hasAccessor && !CellNames.packageOf(owner).equals(CellNames.packageOf(user.name))
        ? Optional.of(accessorOf(owner, opcode, name, descriptor))
        : Optional.empty();
  }

  private static Handle accessorOf(String owner, int opcode, String name, String descriptor) {
    String receiver = "L" + owner + ";";
    String operands =
        switch (opcode) {
          case Opcodes.GETSTATIC -> "()" + descriptor;
          case Opcodes.PUTSTATIC -> "(" + descriptor + ")V";
          case Opcodes.GETFIELD -> "(" + receiver + ")" + descriptor;
          case Opcodes.PUTFIELD -> "(" + receiver + descriptor + ")V";
          case Opcodes.INVOKESTATIC -> descriptor;
          default -> "(" + receiver + descriptor.substring(1);
        };
    return new Handle(
        Opcodes.H_INVOKESTATIC, owner, "access$" + opcode + "$" + name, operands, false);
  }

  private static boolean needsAccessor(int access) {
    return !ClassFiles.has(
        access, Opcodes.ACC_PUBLIC | Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC);
  }

  private static int publicIfPackagePrivate(int access) {
    return ClassFiles.has(access, NOT_PACKAGE_PRIVATE) ? access : madePublic(access);
  }

  private static int madePublic(int access) {
    return (access & ~NOT_PACKAGE_PRIVATE) | Opcodes.ACC_PUBLIC;
  }
}
