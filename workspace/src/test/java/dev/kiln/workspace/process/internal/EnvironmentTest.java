package dev.kiln.workspace.process.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class EnvironmentTest {
  @Test
  void mInTheMapOfGetenvIsTheEnvironment() {
    Environment.set("KILN_TEST_VARIABLE", "set late");
    assertThat(System.getenv("KILN_TEST_VARIABLE")).isEqualTo("set late");
  }
}
