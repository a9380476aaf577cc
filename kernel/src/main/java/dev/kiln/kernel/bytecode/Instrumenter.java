package dev.kiln.kernel.bytecode;

import dev.kiln.kernel.libraries.ScalaOverloads;
import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.loading.CodeGraph;
import dev.kiln.kernel.runtime.Assertions;
import dev.kiln.kernel.runtime.CellObjectInput;
import dev.kiln.kernel.runtime.ClassesByName;
import dev.kiln.kernel.runtime.ExitGuard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.tree.ClassNode;

/** The changes that every cell class gets before it is loaded. */
public final class Instrumenter {
  private final CallRedirects redirects = new CallRedirects();
  private final PackageAccess packageAccess = new PackageAccess();
  private final List<Consumer<List<ClassNode>>> adapters = new ArrayList<>();
  private final List<Consumer<Map<String, byte[]>>> listeners = new ArrayList<>();
  private final CellClassLoader loader;

  public Instrumenter(CellClassLoader loader) {
    this.loader = loader;
    redirects.add(System.class, ExitGuard.class);
    redirects.add(Runtime.class, ExitGuard.class);
    redirects.add(Class.class, Assertions.class);
    redirects.add(Class.class, ClassesByName.class);
    redirects.addSubclass(CellObjectInput.class);
  }

  public CallRedirects redirects() {
    return redirects;
  }

  /** Adds a step that may change each batch of classes. */
  public void adaptWith(Consumer<List<ClassNode>> adapter) {
    adapters.add(adapter);
  }

  /** Adds a receiver of each finished batch, by internal name. */
  public void onLoad(Consumer<Map<String, byte[]>> listener) {
    listeners.add(listener);
  }

  /**
   * Loads the classes of another language's compiler, which only become stoppable and redirected.
   */
  public void loadForeign(List<byte[]> classFiles) {
    List<ClassNode> batch = classFiles.stream().map(bytes -> ClassFiles.parse(bytes, 0)).toList();
    batch.forEach(this::guard);
    define(batch);
  }

  /** {@code afterGraph} adds code that the {@link CodeGraph} must not take for the author's. */
  void load(List<ClassNode> batch, Runnable afterGraph) {
    batch.forEach(type -> type.methods.forEach(ScalaOverloads::restoreCalls));
    batch.forEach(loader.graph()::add);
    batch.forEach(CarriedStatics::reportInitialization);
    afterGraph.run();
    batch.forEach(this::guard);
    adapters.forEach(adapter -> adapter.accept(batch));

    packageAccess.apply(batch);
    batch.forEach(LambdaDeserializer::add);
    define(batch);
  }

  private void guard(ClassNode type) {
    type.methods.forEach(redirects::apply);
    type.methods.forEach(Checkpoints::insert);
  }

  private void define(List<ClassNode> batch) {
    Map<String, byte[]> finished = new HashMap<>();
    for (ClassNode type : batch) {
      finished.put(type.name, ClassFiles.write(type));
    }
    loader.add(finished);
    listeners.forEach(listener -> listener.accept(finished));
  }
}
