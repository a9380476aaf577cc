package dev.kiln.magics.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.dbfs.DbfsFolder;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DbfsRewriterTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "@",
        "ls @/a @;",
        "cat \"@/a b\" '@'",
        "a=@/x b=\"@\"",
        "x >@/a",
        "x >\"@/a\" <'@/b'",
        "[\"@/a\"]",
        "$(ls @)",
        "tar -C@",
        "${A:-@/a}",
        "curl file://@/a",
        "PATH=$PATH:@/bin",
        "open('@/a')",
        "@/mnt/s3x"
      })
  void rewritesAPathThatBeginsWithDbfs(String script) {
    assertThat(rewrite(script.replace("@", "/dbfs"))).isEqualTo(script.replace("@", "/R"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a/dbfs/x",
        "./dbfs",
        "~/dbfs",
        "/dbfs2",
        "/dbfs.txt",
        "/dbfs-old",
        "$HOME/dbfs",
        "${A}/dbfs",
        "\"$A\"/dbfs",
        "http://dbfs/x",
        "/a/*/dbfs"
      })
  void leavesOtherPaths(String script) {
    assertThat(rewrite(script)).isEqualTo(script);
  }

  @Test
  void anObjectStoreLeadsNowhere() {
    assertThat(rewrite("mv a /dbfs/mnt/s3"))
        .isEqualTo("mv a " + DbfsFolder.OUT_OF_REACH + "/mnt/s3");
  }

  @Property(seed = "1", tries = 300)
  void nothingButTheWordIsEverChanged(@ForAll("script") String script) {
    assertThat(rewrite(script).replace("/R", "/dbfs")).isEqualTo(script);
  }

  @Provide
  Arbitrary<String> script() {
    return Arbitraries.of("/dbfs", "/", "a", " ", "\"", "'", "$1", "\\", "\n", "=")
        .list()
        .ofMaxSize(10)
        .map(parts -> String.join("", parts));
  }

  private static String rewrite(String script) {
    return DbfsRewriter.rewrite(script, "/R", List.of("/mnt/s3"));
  }
}
