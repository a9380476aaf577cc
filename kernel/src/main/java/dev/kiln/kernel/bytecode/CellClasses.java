package dev.kiln.kernel.bytecode;

import static java.util.Objects.requireNonNull;

import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.runtime.Assertions;
import dev.kiln.kernel.runtime.ExitGuard;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import jdk.jshell.spi.ExecutionControl;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;

/**
 * Takes the classes that JShell compiles. JShell only compiles here: the evaluator runs the code.
 *
 * <p>A loaded class never changes, so values keep the definitions that they were made with. When
 * JShell asks to redefine one with different code it is refused, and compiles under a new name.
 */
public final class CellClasses implements ExecutionControl {
  private final CellClassLoader loader;
  private final VariableSlots slots = new VariableSlots();
  private final References references = new References();
  private final CallRedirects redirects = new CallRedirects();
  private final List<Consumer<List<ClassNode>>> adapters = new ArrayList<>();
  private final List<Consumer<Map<String, byte[]>>> listeners = new ArrayList<>();
  private final Map<String, Map<String, byte[]>> compiledByWrapper = new HashMap<>();
  private final Path replacedTypes;

  /**
   * Starts with no classes.
   *
   * @param replacedTypes a folder on the compiler's class path. JShell overwrites its own copy of a
   *     type that it tries to redefine, and variables may still be of that type.
   */
  public CellClasses(CellClassLoader loader, Path replacedTypes) {
    this.loader = loader;
    this.replacedTypes = replacedTypes;
    redirects.add(System.class, ExitGuard.class);
    redirects.add(Runtime.class, ExitGuard.class);
    redirects.add(Class.class, Assertions.class);
  }

  public CellClassLoader loader() {
    return loader;
  }

  public VariableSlots slots() {
    return slots;
  }

  public References references() {
    return references;
  }

  public CallRedirects redirects() {
    return redirects;
  }

  /** Adds a step that may change each batch of classes before it is loaded. */
  public void adaptWith(Consumer<List<ClassNode>> adapter) {
    adapters.add(adapter);
  }

  /** Adds a receiver of each finished batch, by internal name. */
  public void onLoad(Consumer<Map<String, byte[]>> listener) {
    listeners.add(listener);
  }

  @Override
  public void load(ClassBytecodes[] batch) {
    List<ClassNode> types = new ArrayList<>();
    for (ClassBytecodes compiled : batch) {
      ClassNode type = parse(compiled.bytecodes(), 0);
      classesOfSameSnippet(type.name).put(type.name, compiled.bytecodes());
      slots.declare(type);
      types.add(type);
    }
    for (ClassNode type : types) {
      slots.redirect(type);
      references.record(type);
      type.methods.forEach(redirects::apply);
      type.methods.forEach(Checkpoints::insert);
    }
    adapters.forEach(adapter -> adapter.accept(types));
    Map<String, byte[]> finished = new HashMap<>();
    types.forEach(type -> finished.put(type.name, write(type)));
    loader.add(finished);
    listeners.forEach(listener -> listener.accept(finished));
  }

  @Override
  public void redefine(ClassBytecodes[] batch) throws ClassInstallException {
    for (ClassBytecodes compiled : batch) {
      String name = compiled.name().replace('.', '/');
      Map<String, byte[]> loaded = classesOfSameSnippet(name);
      if (!Arrays.equals(
          behaviour(requireNonNull(loaded.get(name))), behaviour(compiled.bytecodes()))) {
        keepForCompiler(loaded);
        throw new ClassInstallException("Loaded classes don't change", new boolean[batch.length]);
      }
    }
  }

  private Map<String, byte[]> classesOfSameSnippet(String className) {
    return compiledByWrapper.computeIfAbsent(
        CellNames.wrapperOf(className).orElse(className), unused -> new HashMap<>());
  }

  /** The class without line numbers, which any new import shifts. */
  private byte[] behaviour(byte[] classFile) {
    ClassNode type = parse(classFile, ClassReader.SKIP_DEBUG);
    slots.redirect(type);
    return write(type);
  }

  private void keepForCompiler(Map<String, byte[]> wrapperAndMembers) {
    if (wrapperAndMembers.size() == 1) {
      return;
    }
    try {
      for (Map.Entry<String, byte[]> type : wrapperAndMembers.entrySet()) {
        Path file = replacedTypes.resolve(type.getKey() + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, type.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ClassNode parse(byte[] classFile, int options) {
    ClassNode type = new ClassNode();
    new ClassReader(classFile).accept(type, options);
    return type;
  }

  private static byte[] write(ClassNode type) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    type.accept(writer);
    return writer.toByteArray();
  }

  @Override
  public String invoke(String className, String methodName) {
    return "";
  }

  @Override
  public String varValue(String className, String varName) throws InternalException {
    throw new NotImplementedException("The evaluator reads variables itself");
  }

  @Override
  public Object extensionCommand(String command, Object argument) throws InternalException {
    throw new NotImplementedException(command);
  }

  @Override
  public void addToClasspath(String path) {}

  @Override
  public void stop() {}

  @Override
  public void close() {}
}
