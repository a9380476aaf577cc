package dev.kiln.kernel.output;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Where a child notebook's output goes: into that of its parent. */
final class ParentFrontend implements Frontend {
  private final Output parent;
  private final Map<String, Consumer<MimeBundle>> updatersById = new ConcurrentHashMap<>();

  ParentFrontend(Output parent) {
    this.parent = parent;
  }

  @Override
  public void stream(String name, String text) {
    parent.print(name, text);
  }

  @Override
  public void display(MimeBundle bundle) {
    parent.display(bundle);
  }

  @Override
  public void display(String id, MimeBundle bundle) {
    updatersById.put(id, parent.displayUpdatable(bundle));
  }

  @Override
  public void update(String id, MimeBundle bundle) {
    updatersById.getOrDefault(id, parent::announce).accept(bundle);
  }

  @Override
  public Optional<String> readLine() throws InterruptedException {
    return parent.readLine();
  }
}
