package dev.kiln.workspace.magics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.Outcome;
import dev.kiln.kernel.testing.TestNotebook;
import dev.kiln.workspace.SparkNotebook;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ShellTest {
  @RegisterExtension static final SparkNotebook NOTEBOOK = new SparkNotebook();

  @Test
  void outputAndExitStatus() {
    assertThat(NOTEBOOK.run("%sh\r\necho a; echo b >&2\r\nread x || echo c\r\n").stdout())
        .isEqualTo("a\nb\nc\n");
    assertThat(NOTEBOOK.run("!printf 'caf\\351\\n\\342\\202'; sleep .2; printf '\\254'").stdout())
        .isEqualTo("caf\uFFFD\n€");
    assertThat(NOTEBOOK.run("%sh false; echo on").stdout()).isEqualTo("on\n");
    assertThat(NOTEBOOK.error("%sh -e\nfalse; exit 0"))
        .isEqualTo("ShellError: The script ended with exit status 1.");
    assertThat(NOTEBOOK.error("!exit 77"))
        .isEqualTo("ShellError: The script ended with exit status 77.");
    assertThat(NOTEBOOK.run("!yes | head -c 3000000; echo END").stdout()).endsWith("y\nEND\n");
  }

  @Test
  void aBackgroundChildNeitherHoldsTheCellNorDiesWithIt() throws Exception {
    NOTEBOOK.run("!(until [ -e go ]; do sleep .1; done; echo spoke; touch done) &");
    Files.createFile(Path.of("go"));
    TestNotebook.eventually(() -> Files.exists(Path.of("done")));
  }

  @Test
  void anInterruptEndsTheWholeProcessTree() throws Exception {
    String script =
        "%sh\ntrap '' INT TERM\n(sleep 600 & echo $! > pids)\nsetsid sleep 600 & echo $! >> pids\necho go\nsleep 600 | cat";
    assertThat(NOTEBOOK.interrupt(script, "go").error()).startsWith("Interrupted");
    List<String> pids = Files.readAllLines(Path.of("pids"));
    assertThat(pids).hasSize(2);
    // A zombie has no command.
    TestNotebook.eventually(
        () ->
            pids.stream()
                .allMatch(
                    pid ->
                        ProcessHandle.of(Long.parseLong(pid))
                            .flatMap(process -> process.info().command())
                            .isEmpty()));
  }

  @Test
  void anInterruptLetsATrapRun() {
    Outcome outcome =
        NOTEBOOK.interrupt(
            "%sh trap 'sleep .5; echo tidied' EXIT; (sleep .2; echo go) & sleep 600", "go");
    assertThat(outcome.error()).startsWith("Interrupted");
    assertThat(outcome.stdout()).endsWith("\ntidied\n");
  }

  @Test
  void scriptsHaveARealDbfsAndTheirTextStays() throws Exception {
    Assumptions.assumeTrue(
        NOTEBOOK.attempt("%sh --no-namespace unshare -rm true").error().isEmpty(),
        "no namespaces here");
    String script =
        "%sh\ncat > called.sh <<'END'\necho /dbfs/raw > /dbfs/tmp/called\nEND\nbash called.sh; id -u; pwd";
    assertThat(NOTEBOOK.run(script).stdout())
        .isEqualTo(
            Files.getAttribute(Path.of("called.sh"), "unix:uid")
                + "\n"
                + SparkNotebook.FOLDER
                + "\n");
    assertThat(NOTEBOOK.value("%fs head /tmp/called")).isEqualTo("/dbfs/raw\n");
    assertThat(Path.of("/dbfs")).doesNotExist();
    NOTEBOOK.run("!ln -s /dbfs/tmp/called /dbfs/tmp/linked");
    assertThat(NOTEBOOK.value("%fs head /tmp/linked")).isEqualTo("/dbfs/raw\n");
    assertThat(NOTEBOOK.run("!mkdir /kiln-test || true").stderr()).contains("--no-namespace");
  }

  @Test
  void withoutANamespaceOnlySurePathsAreRewritten() {
    NOTEBOOK.run("%sh --no-namespace -e\ncat > /dbfs/tmp/job.conf <<'END'\ninput=/dbfs/raw\nEND");
    assertThat(NOTEBOOK.value("%fs head /tmp/job.conf")).isEqualTo("input=/dbfs/raw\n");
    assertThat(NOTEBOOK.error("%sh --no-namespace\ntouch ran; echo /dbfs/raw > list"))
        .contains("$DBFS_ROOT");
    assertThat(Path.of("ran")).doesNotExist();
  }
}
