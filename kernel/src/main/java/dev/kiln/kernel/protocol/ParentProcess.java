package dev.kiln.kernel.protocol;

import java.util.Optional;

/** The process that started this kernel, and the Jupyter server behind it if a wrapper did. */
final class ParentProcess {

  private final Optional<Long> firstParent = parentId();
  private final Optional<ProcessHandle> jupyter =
      Optional.ofNullable(System.getenv("JPY_PARENT_PID"))
          .filter(id -> id.matches("\\d{1,18}"))
          .flatMap(id -> ProcessHandle.of(Long.parseLong(id)));

  /** An orphan gets a new parent at once, even while the dead one still counts as alive. */
  boolean isGone() {
    return !parentId().equals(firstParent)
        || jupyter.filter(server -> !server.isAlive()).isPresent();
  }

  private static Optional<Long> parentId() {
    return ProcessHandle.current().parent().map(ProcessHandle::pid);
  }
}
