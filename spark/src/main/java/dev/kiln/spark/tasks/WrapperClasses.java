package dev.kiln.spark.tasks;

import static dev.kiln.kernel.bytecode.ClassFiles.call;
import static java.util.stream.Collectors.toSet;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/**
 * Writes the classes of {@link Closure.Wrapper}s. A JDK proxy couldn't extend an Aggregator, and
 * would box each row's arguments.
 */
final class WrapperClasses {
  private static final Type CLOSURE = Type.getType(Closure.class);
  private static final Type SCOPE = Type.getType(Scope.class);
  private static final Type BINDINGS = Type.getType(Bindings.class);

  /** By the function's class, so that the JIT can inline it, and then by the closure's type. */
  private static final ClassValue<Map<Class<?>, Constructor<?>>> CONSTRUCTORS =
      new ClassValue<>() {
        @Override
        protected Map<Class<?>, Constructor<?>> computeValue(Class<?> functionClass) {
          return new ConcurrentHashMap<>();
        }
      };

  private final Class<?> type;
  private final Type self;
  private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);

  private WrapperClasses(Class<?> type, Class<?> functionClass) {
    this.type = type;
    // Spark names an aggregate's column after its class.
    self =
        Type.getObjectType(
            "closure/"
                + (functionClass.getSimpleName().matches("[^/]+")
                    ? functionClass.getSimpleName()
                    : "Function"));
  }

  /** {@code function} is the closure's, or one that does the same. */
  static Object wrap(Closure closure, Object function) {
    Class<?> functionClass = function.getClass();
    try {
      return CONSTRUCTORS
          .get(functionClass)
          .computeIfAbsent(
              closure.type(), type -> new WrapperClasses(type, functionClass).define(functionClass))
          .newInstance(closure, function, closure.bindings());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("A wrapper can't be made for " + functionClass, e);
    }
  }

  private Constructor<?> define(Class<?> functionClass) {
    Type parent = Type.getType(type.isInterface() ? Object.class : type);
    writer.visit(
        Opcodes.V17,
        Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL,
        self.getInternalName(),
        null,
        parent.getInternalName(),
        Stream.of(Closure.Wrapper.class, type)
            .filter(Class::isInterface)
            .map(Type::getInternalName)
            .toArray(String[]::new));
    writeConstructor(parent);
    writeOnClosure("closure", CLOSURE, code -> {});
    writeOnClosure("writeReplace", Type.getType(Object.class), code -> {});
    writeOnClosure("hashCode", Type.INT_TYPE, code -> call(code, Closure.class, "hashCode"));
    writeOnClosure(
        "toString", Type.getType(String.class), code -> call(code, Closure.class, "toString"));
    writeOnClosure(
        "equals",
        Type.BOOLEAN_TYPE,
        code -> {
          code.loadArg(0);
          call(code, Closure.class, "isWrappedBy");
        },
        Type.getType(Object.class));
    Set<String> ofObject =
        Arrays.stream(Object.class.getMethods()).map(WrapperClasses::signatureOf).collect(toSet());
    Set<String> overridden =
        Arrays.stream(functionClass.getMethods())
            .filter(method -> !method.getDeclaringClass().isAssignableFrom(type))
            .map(WrapperClasses::signatureOf)
            .collect(toSet());
    Arrays.stream(type.getMethods())
        .filter(
            method ->
                !Modifier.isStatic(method.getModifiers())
                    && !ofObject.contains(signatureOf(method))
                    && overridden.remove(signatureOf(method)))
        .forEach(this::writeDelegate);
    return new Loader(type).define(writer.toByteArray()).getConstructors()[0];
  }

  private void writeConstructor(Type parent) {
    Type[] fields = {CLOSURE, Type.getType(type), BINDINGS};
    GeneratorAdapter code = begin("<init>", Type.VOID_TYPE, fields);
    code.loadThis();
    code.visitMethodInsn(Opcodes.INVOKESPECIAL, parent.getInternalName(), "<init>", "()V", false);
    for (int i = 0; i < fields.length; i++) {
      writer.visitField(
          Opcodes.ACC_PRIVATE | Opcodes.ACC_FINAL, "part", fields[i].getDescriptor(), null, null);
      code.loadThis();
      code.loadArg(i);
      code.putField(self, "part", fields[i]);
    }
    code.returnValue();
    code.endMethod();
  }

  private void writeOnClosure(
      String name, Type result, Consumer<GeneratorAdapter> rest, Type... parameters) {
    GeneratorAdapter code = begin(name, result, parameters);
    load(code, CLOSURE);
    rest.accept(code);
    code.returnValue();
    code.endMethod();
  }

  /**
   * {@code if (bindings.isInForce()) return call; restored = scope.enter(bindings); try { return
   * call; } finally { scope.leave(restored); }}
   */
  private void writeDelegate(Method method) {
    GeneratorAdapter code =
        begin(method.getName(), Type.getReturnType(method), Type.getArgumentTypes(method));
    Label notInForce = code.newLabel();
    load(code, BINDINGS);
    call(code, Bindings.class, "isInForce");
    code.ifZCmp(GeneratorAdapter.EQ, notInForce);
    writeCall(code, method);
    code.returnValue();

    code.mark(notInForce);
    int scope = code.newLocal(SCOPE);
    int restored = code.newLocal(BINDINGS);
    Runnable leave =
        () -> {
          code.loadLocal(scope);
          code.loadLocal(restored);
          call(code, Scope.class, "leave");
        };
    call(code, Scope.class, "current");
    code.dup();
    code.storeLocal(scope);
    load(code, BINDINGS);
    call(code, Scope.class, "enter");
    code.storeLocal(restored);
    Label start = code.mark();
    writeCall(code, method);
    Label end = code.mark();
    leave.run();
    code.returnValue();

    code.catchException(start, end, null);
    leave.run();
    code.throwException();
    code.endMethod();
  }

  private void writeCall(GeneratorAdapter code, Method method) {
    load(code, Type.getType(type));
    code.loadArgs();
    code.visitMethodInsn(
        type.isInterface() ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKEVIRTUAL,
        Type.getInternalName(type),
        method.getName(),
        Type.getMethodDescriptor(method),
        type.isInterface());
    if (method.getReturnType().equals(Iterator.class)) {
      load(code, CLOSURE);
      code.swap();
      call(code, Closure.class, "extendTo");
    }
  }

  private GeneratorAdapter begin(String name, Type result, Type... parameters) {
    String descriptor = Type.getMethodDescriptor(result, parameters);
    return new GeneratorAdapter(
        writer.visitMethod(Opcodes.ACC_PUBLIC, name, descriptor, null, null),
        Opcodes.ACC_PUBLIC,
        name,
        descriptor);
  }

  /** The JVM tells the fields apart by their types. */
  private void load(GeneratorAdapter code, Type field) {
    code.loadThis();
    code.getField(self, "part", field);
  }

  private static String signatureOf(Method method) {
    return method.getName() + Type.getMethodDescriptor(method);
  }

  /** Sees Kiln's classes, and those that the type sees. */
  private static final class Loader extends ClassLoader {
    private final Class<?> type;

    Loader(Class<?> type) {
      super(Closure.class.getClassLoader());
      this.type = type;
    }

    Class<?> define(byte[] classFile) {
      return defineClass(null, classFile, 0, classFile.length);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      return Class.forName(name, false, type.getClassLoader());
    }
  }
}
