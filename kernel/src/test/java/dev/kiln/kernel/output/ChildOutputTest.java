package dev.kiln.kernel.output;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.JavaNotebook;
import dev.kiln.kernel.testing.Outcome;
import dev.kiln.kernel.testing.TestNotebook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ChildOutputTest {
  @RegisterExtension static final TestNotebook NOTEBOOK = new JavaNotebook();

  @Test
  void childrenDoNotMixTheirLines() {
    Outcome cell = NOTEBOOK.run("1");
    Output parent = NOTEBOOK.kernel().output();
    Output first = parent.newChild();
    Output second = parent.newChild();
    first.print("stdout", "a");
    second.print("stdout", "x");
    first.print("stdout", "b\nc");
    second.print("stdout", "y\n");
    first.close();
    first.print("stdout", "d");
    second.close();
    parent.finish();
    assertThat(cell.stdout()).isEqualTo("ab\nxy\ncd");
  }
}
